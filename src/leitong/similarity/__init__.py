"""Whole-document similarity: each method's candidates, decided by its exact score."""
