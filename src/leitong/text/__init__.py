"""Documents, and their text as tokens and shingles."""
