"""The matcher for programs. It scores sets of features, and tiles runs of symbols."""
