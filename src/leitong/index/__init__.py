"""The one index: sorted 64-bit keys and their postings."""
