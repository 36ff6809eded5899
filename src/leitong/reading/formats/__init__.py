"""A reader for each format. Each module has `read(data: bytes) -> Document`."""
