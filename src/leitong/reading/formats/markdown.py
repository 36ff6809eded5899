"""Read Markdown as it is rendered, without its marks, link targets and front matter."""

import re

from markdown_it import MarkdownIt

from leitong.reading.decoding import read_text
from leitong.reading.formats.html import read_markup
from leitong.text.document import Document

FRONT_MATTER = re.compile(r"\A---\s*\n(?:(?:[\w-]+:|[ \t]+\S|- ).{,200}\n){1,40}---\s*\n")


def read(data: bytes) -> Document:
    renderer = MarkdownIt("commonmark", {"maxNesting": 200}).enable(["table", "strikethrough"])
    return read_markup(renderer.render(FRONT_MATTER.sub("", read_text(data))))
