"""Matchers find the passages that documents share, and these become ratios."""
