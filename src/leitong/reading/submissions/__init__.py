"""Which files are one student's, and which are only side files."""
