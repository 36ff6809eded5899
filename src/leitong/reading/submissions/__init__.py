"""This package decides which files are one student's, and which are only side files."""
