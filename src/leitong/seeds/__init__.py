"""Tokens to anchors: places where two documents agree on something rare."""
