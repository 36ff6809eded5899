"""This package removes near-duplicates from a corpus of any size.

docs/dedup.md describes the stages.
"""
