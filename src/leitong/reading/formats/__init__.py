"""This package has the registry of formats, and a reader for each format that is one document."""
