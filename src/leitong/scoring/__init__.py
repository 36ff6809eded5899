"""Exact arithmetic on bags of features. Hashing proposes; this decides."""
