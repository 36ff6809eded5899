"""Text to one stream of tokens, and tokens to shingles."""
