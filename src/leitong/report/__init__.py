"""The HTML report, which opens from disk with no network."""
