"""Matchers find the passages that documents share, and ratios are computed from those passages."""
