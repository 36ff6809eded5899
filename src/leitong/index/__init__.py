"""This package holds an inverted index of 64-bit keys, its joins, and an external sort."""
