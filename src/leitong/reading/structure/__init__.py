"""This package finds the parts of a thesis, and decides which of its text counts."""
