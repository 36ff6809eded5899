"""Anchors to passages: regions worth a look, their tiles, and the best-scoring spans."""
