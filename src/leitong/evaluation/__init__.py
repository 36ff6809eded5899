"""Measuring the methods on a user's own documents."""
