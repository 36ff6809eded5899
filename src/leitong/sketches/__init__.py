"""Shingles to short summaries whose keys collide when the texts are alike."""
