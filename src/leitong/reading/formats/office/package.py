"""Open the parts of an Office Open XML package, within one limit on all that is unpacked."""

import io
import posixpath
import re
import zipfile
import zlib
from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias
from urllib.parse import unquote

from lxml import etree

from leitong.reading import limits
from leitong.reading.archives import open_zip
from leitong.runtime.errors import UnreadableError

Element: TypeAlias = etree._Element

OOXML = "http://schemas.openxmlformats.org/"
NAMESPACES = {
    "a": OOXML + "drawingml/2006/main",
    "p": OOXML + "presentationml/2006/main",
    "w": OOXML + "wordprocessingml/2006/main",
}
R = f"{{{OOXML}officeDocument/2006/relationships}}"
MC = f"{{{OOXML}markup-compatibility/2006}}"
STRICT = re.compile(rb"http://purl\.oclc\.org/ooxml/(\w+)/")
WORD_2003 = b"http://schemas.microsoft.com/office/word/2003/wordml"
UNDERSTOOD = (OOXML, "http://schemas.microsoft.com/", "urn:schemas-microsoft-com:")
PROPERTIES = {
    "author": "creator",
    "last_modified_by": "lastModifiedBy",
    "created": "created",
    "modified": "modified",
}
MIN_NODE_BYTES = 32  # A tag or an attribute counts this much, since each takes memory once parsed.
MIN_PART_BYTES = 16_384  # A part counts this much, so that none is read without end.


@dataclass
class Budget:
    """A file shares one budget with the files that are embedded in it."""

    spent: int = 0

    def spend(self, size: int) -> None:
        self.spent += size
        limits.require_within(self.spent, limits.MAX_XML_BYTES, "subject.unpacked_text")

    @property
    def is_overdrawn(self) -> bool:
        return self.spent > limits.MAX_XML_BYTES


def parse(xml: bytes, budget: Budget, encoding: str | None = None) -> Element:
    """Parse any dialect into the usual namespaces, with one of each set of alternatives."""
    budget.spend(max(MIN_NODE_BYTES * (xml.count(b"<") + xml.count(b"=")) - len(xml), 0))
    xml = STRICT.sub(OOXML.encode() + rb"\1/2006/", xml)
    xml = xml.replace(WORD_2003, NAMESPACES["w"].encode())
    parser = etree.XMLParser(
        encoding=encoding, resolve_entities=False, remove_comments=True, remove_pis=True
    )
    try:
        root = etree.fromstring(xml, parser)
    except etree.XMLSyntaxError as error:
        raise UnreadableError("unread.damaged_office", error=error.msg[:80]) from error
    for choices in list(root.iter(MC + "AlternateContent")):
        choices[:] = [choice for choice in choices if _is_understood(choice)][:1]
    etree.strip_tags(root, MC + "AlternateContent", MC + "Choice", MC + "Fallback")
    return root


def _is_understood(choice: Element) -> bool:
    required = choice.get("Requires", "").split()
    return all(choice.nsmap.get(prefix, "").startswith(UNDERSTOOD) for prefix in required)


def find(element: Element | None, path: str) -> Element | None:
    return None if element is None else element.find(path, NAMESPACES)


def attribute(element: Element | None, path: str, name: str) -> str | None:
    found = find(element, path)
    return None if found is None else found.get(name)


def name_of(element: Element) -> str:
    return str(element.tag).rpartition("}")[2]


class Package:
    def __init__(self, data: bytes, budget: Budget) -> None:
        self.budget, self._zip = budget, open_zip(io.BytesIO(data))
        self._members = {_key(member.filename): member for member in self._zip.infolist()}
        self.root = Part(self, "")

    def __contains__(self, name: str) -> bool:
        return _key(name) in self._members

    def size_of(self, name: str) -> int:
        return max(self._members[_key(name)].file_size if name in self else 0, MIN_PART_BYTES)

    def read(self, name: str) -> bytes:
        member = self._members.get(_key(name))
        # Python unpacks the other methods without a bound on memory, and Office writes none.
        if not member or member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise UnreadableError("unread.damaged_office", error=name)
        self.budget.spend(self.size_of(name))
        try:
            with self._zip.open(member) as stream:
                return stream.read(member.file_size)
        except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
            raise UnreadableError("unread.damaged_office", error=name) from error

    def main(self, usual_name: str) -> "Part":
        return self.root.related("officeDocument") or Part(self, usual_name)

    def properties(self) -> dict[str, str | None]:
        if not (core := self.root.related("core-properties")):
            return {}
        return {name: core.xml.findtext("{*}" + tag) for name, tag in PROPERTIES.items()}


def _key(name: str) -> str:
    return unquote(name).replace("\\", "/").lstrip("/").lower()


@dataclass
class Part:
    package: Package
    name: str

    @property
    def file_name(self) -> str:
        return posixpath.basename(self.name)

    @cached_property
    def xml(self) -> Element:
        return parse(self.package.read(self.name), self.package.budget)

    def linked(self, link_id: str | None) -> "Part":
        """Return the part with this id. If it is missing, reading it raises the error."""
        return Part(self.package, self._links.get(link_id or "", ("", link_id or "?"))[1])

    def related(self, kind: str) -> "Part | None":
        names = (name for its_kind, name in self._links.values() if its_kind == kind)
        return next((Part(self.package, name) for name in names if name in self.package), None)

    @cached_property
    def _links(self) -> dict[str, tuple[str, str]]:
        folder, name = posixpath.split(self.name)
        listing = Part(self.package, posixpath.join(folder, "_rels", f"{name}.rels"))
        if listing.name not in self.package:
            return {}
        return {
            link.get("Id", ""): (
                link.get("Type", "").rpartition("/")[2],
                posixpath.normpath(posixpath.join(folder, link.get("Target", ""))),
            )
            for link in listing.xml
        }
