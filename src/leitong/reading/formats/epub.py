"""Read an EPUB's chapters in the order of its spine, with their style sheets."""

import posixpath
from functools import cache, partial
from urllib.parse import unquote

from leitong.reading import limits
from leitong.reading.decoding import read_text
from leitong.reading.formats import html
from leitong.reading.formats.office.package import Budget, Package, Part
from leitong.reading.formats.office.transcript import Transcript
from leitong.runtime.errors import UnreadableError
from leitong.text.document import Document

ENCRYPTION = "META-INF/encryption.xml"


def read(data: bytes) -> Document:
    package = Package(data, Budget())
    container = Part(package, "META-INF/container.xml").xml
    root_file = container.find(".//{*}rootfile")
    contents = Part(package, "?" if root_file is None else root_file.get("full-path", "?"))
    chapters = _chapters(contents)
    # Fonts alone are often scrambled in books that are not locked.
    if _encrypted(package) & set(chapters):
        raise UnreadableError("unread.drm")

    @cache
    def sheet(name: str) -> str | None:
        return package.read(name).decode("utf-8-sig", "replace") if name in package else None

    def linked_sheet(chapter: str, address: str) -> str | None:
        return sheet(_resolved(chapter, address))

    transcript, size, tags = Transcript(), 0, 0
    for name in chapters:
        markup = page = None
        with transcript.attempt(Part(package, name), name):
            markup = package.read(name)
        if markup:
            size, tags = size + len(markup), tags + markup.count(b"<")
            limits.require_within(size, limits.MAX_TEXT_BYTES, "subject.unpacked_text")
            html.require_few_tags(tags)
            with transcript.attempt(Part(package, name), name):
                page = html.parse(read_text(markup))
        if page is not None:
            transcript.pictures += sum(e.tag in ("img", "image") for e in page.iter())
            html.write_page(page, transcript, partial(linked_sheet, name))
    modified = contents.xml.findtext(".//{*}meta[@property='dcterms:modified']")
    author, created = (contents.xml.findtext(".//{*}" + tag) for tag in ("creator", "date"))
    return transcript.document({"author": author, "created": created, "modified": modified})


def _chapters(contents: Part) -> list[str]:
    items = {item.get("id"): item.get("href", "") for item in contents.xml.iter("{*}item")}
    spine = (reference.get("idref", "") for reference in contents.xml.iter("{*}itemref"))
    return list(dict.fromkeys(_resolved(contents.name, items.get(id, id)) for id in spine))


def _encrypted(package: Package) -> set[str]:
    if ENCRYPTION not in package:
        return set()
    references = Part(package, ENCRYPTION).xml.iter("{*}CipherReference")
    return {_resolved("", reference.get("URI", "")) for reference in references}


def _resolved(base: str, address: str) -> str:
    path = unquote(address.partition("#")[0])
    return posixpath.normpath(posixpath.join(posixpath.dirname(base), path))
