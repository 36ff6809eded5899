"""The matcher for programs scores sets of features, and tiles runs of symbols."""
