"""This package defines documents, and turns their text into tokens and shingles."""
