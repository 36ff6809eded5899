"""Looking into a library."""

import leitong

CATALOGUE = "leitong-library.sqlite"


def ids(library):
    return [document.id for document in library.list().documents]


def files(library):
    return {path: path.read_bytes() for path in library.folder.rglob("*") if path.is_file()}


def key_files(library):
    return sorted(library.folder.glob("keys/*"))


def sources_of(text, against):
    return [
        source.id for source in leitong.check({"new": text}, against=against).documents[0].sources
    ]
