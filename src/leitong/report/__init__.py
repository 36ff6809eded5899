"""This package writes the HTML report, which opens from disk with no network, and spreadsheets."""
