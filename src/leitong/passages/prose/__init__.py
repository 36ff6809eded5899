"""The matcher for prose. It aligns texts by seed and extend."""
