"""Recognise the text of scanned and photographed pages. Only workers load the models."""
