"""The matcher for prose aligns texts by seed and extend."""
