"""This package measures the methods on a user's own documents."""
