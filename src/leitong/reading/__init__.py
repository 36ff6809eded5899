"""The one input layer: anything that a verb takes, to rows, documents and submissions."""
