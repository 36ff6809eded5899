"""Matches to the figures that a university asks for."""
