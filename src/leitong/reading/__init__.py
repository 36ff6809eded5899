"""The input layer turns anything that a verb takes into rows, documents and submissions."""
