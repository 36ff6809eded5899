"""Fetch the web pages that the user names. Nothing else in Leitong reaches another site."""
