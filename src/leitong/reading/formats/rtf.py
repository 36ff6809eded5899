"""Read RTF files, which are often named .doc."""

from striprtf.striprtf import rtf_to_text

from leitong.text.document import Document


def read(data: bytes) -> Document:
    return Document("", rtf_to_text(data.decode("latin-1"), errors="replace"))
