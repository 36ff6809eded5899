"""Decide which fields of a record are compared, and encode the record as `dedup` compares it.

A record that is only a document is its text. Any other is written as a digest of its shape and of
the values that must be equal, such as roles, pictures and labels, followed by each of its texts.
"""

import hashlib
import re
from collections.abc import Collection, Iterable, Mapping
from functools import lru_cache
from typing import Any, NamedTuple

from leitong.reading.records.fields import (
    SPEAKER_KEYS,
    SYSTEM_SPEAKERS,
    USUAL_TEXT_FIELDS,
    Fields,
    values_at,
    words_of,
)
from leitong.text.items import is_null

# No UTF-8 text has these bytes. The first also opens the record.
PART, SYSTEM_PART = b"\xff", b"\xfe"

DOCUMENT = re.compile("text|content", re.IGNORECASE)
# These hold the text of a record that has neither of the above.
OTHER_TEXT = re.compile(
    "(?i)review|comment|body|article|document|passage|tokens|正文|内容|文本|评论"
)
CONTENT = re.compile(
    r"(?i)(\w+_)?messages|conversations?|dialog(ue)?|turns|instruction|inputs?|outputs?|targets?|prompt"
    r"|completion|responses?|chosen|rejected|questions?|answers?|query|problem|solution|choices"
    r"|options|context|sentence\d?|premise|hypothesis|translation|caption|summary|code|text_?[12ab]"
    r"|answer_?key|claim|candidates|endings|rationale|reply|问题|答案|回答|回复|选项"
)
MUST_BE_EQUAL = re.compile(
    r"(?i)(\w+_)?(image|img|picture|photo|audio|wav|video|label)s?(_\w+|id|url|path)?"
    r"|file_name|sentiment|intents?|标签|tools|tool_calls|functions|function_call"
)
IN_A_TURN = (*SPEAKER_KEYS, "type", "name")
OWN_IDS = ("id", "tool_call_id", "timestamp")
SIZED = (str, list, dict, bytes)
BOOKKEEPING = re.compile(
    r"(?i)(?!answer|choice|class|correct|db_|gold|target)(\w*_)?(id|uid|uuid|url|timestamp|hash)|qid|idx|index"
    r"|date|(created|updated)(_at)?|meta(data)?|source|origin|dataset|split|licen[sc]e"
    r"|__index_level_\d__|unnamed: \d+"
)
# Beside these, a source is the text that was rewritten, and a URL is a picture.
COUNTS_BESIDE = {"source": {"target", "translation", "summary"}, "url": {"caption", "width"}}


class Schema(NamedTuple):
    compared: tuple[str, ...]
    """This is empty if no field is known to hold text."""
    is_document: bool
    exact: tuple[str, ...] = ()
    """These compared fields must be exactly equal, as pictures and labels must."""


class Record(NamedTuple):
    data: bytes
    compared: tuple[str, ...]


@lru_cache(1024)
def schema_of(names: tuple[str, ...], fields: Fields) -> Schema:
    """Say which of a record's fields are compared.

    A record that is read as one text has the usual text field, or else those of its parts that
    are prose: no picture, label or system prompt.
    """
    compared, _, exact = schema = _schema_of_parts(names, fields)
    if fields.in_parts:
        return schema
    if fields.text:
        texts = [name for name in compared if name not in exact]
    elif not (texts := [name for name in USUAL_TEXT_FIELDS if name in names]):
        is_known = any(p.fullmatch(name) for p in (DOCUMENT, OTHER_TEXT, CONTENT) for name in names)
        if is_known and not fields.is_wary:
            texts = [name for name in names if name in compared and name not in (*exact, "system")]
    return Schema(tuple(texts), is_document=len(texts) == 1)


def _schema_of_parts(names: tuple[str, ...], fields: Fields) -> Schema:
    """Say which fields are the parts of a record.

    A document's other fields describe it, and are ignored. In any other record, a field that is
    not plainly bookkeeping may be what tells two rows apart, so it is compared.
    """
    spared = {fields.id, fields.rank, *fields.ignored}
    lower = set(map(str.lower, names))
    paired = [n for n in names if n not in spared and lower & COUNTS_BESIDE.get(n.lower(), set())]
    exact = [name for name in names if name not in spared and _must_be_equal(name)]
    exact += [name for name in paired if name.lower() == "url"]
    if fields.text:
        named = [path for path in fields.text if path in names or path.partition(".")[0] in names]
        exact = [name for name in exact if name not in fields.text]
        is_document = len(fields.text) == 1 and not exact
        return Schema((*named, *exact) if named else (), is_document, tuple(exact))
    names = tuple(name for name in names if name not in spared)
    compared = sorted(
        name
        for name in names
        if name in exact + paired or not BOOKKEEPING.fullmatch(name or "index")
    )
    documents = [*filter(DOCUMENT.fullmatch, names)]
    if not documents and any(map(OTHER_TEXT.fullmatch, names)):
        return Schema(tuple(compared), len(compared) == 1, tuple(exact))
    if len(documents) < 2 and not exact and not any(map(CONTENT.fullmatch, names)):
        return Schema(tuple(documents), is_document=True)
    return Schema(tuple(compared), is_document=False, exact=tuple(exact))


def document_field(names: Iterable[str], fields: Fields) -> str | None:
    """Return the one field to compare, if records with these fields are plain documents."""
    compared, is_document, _ = schema_of(tuple(names), fields)
    return compared[0] if compared and is_document else None


def ignored_fields(names: Iterable[str], compared: Collection[str], fields: Fields) -> list[str]:
    """Return the fields not compared, except the id and the rank, which are meant to differ."""
    return [name for name in names if name not in compared and name not in (fields.id, fields.rank)]


def record_of(record: Mapping[str, Any], fields: Fields) -> Record | None:
    """Encode a record, or return None if it has no text field. An empty field counts as absent."""
    names = tuple(map(str, record))
    if not (schema := schema_of(names, fields)).compared:
        return None
    if not fields.in_parts:
        return _as_one_text(record, schema.compared, fields)
    filled = {str(name): value for name, value in record.items() if not _is_empty(value)}
    is_full = len(filled) == len(names)
    compared, is_document, exact = schema if is_full else schema_of(tuple(filled), fields)
    encoder = _RecordEncoder(fields.is_verbatim)
    for name in compared:
        values = [filled[name]] if name in filled else values_at(filled, name)
        if is_document and len(values) == 1 and not isinstance(values[0], Mapping | list | tuple):
            return Record(_encoded(values[0]), compared)
        for value in values:
            if isinstance(value, (int, float)) and not fields.is_verbatim:
                value = str(value)  # A CSV file has the same number as text.
            encoder.walk(name, value, name in exact, SYSTEM_PART if name == "system" else PART)
    found = (name for name in schema.compared if name in filled or values_at(record, name))
    return Record(encoder.finish(), compared if is_full and not fields.text else tuple(found))


def _as_one_text(
    record: Mapping[str, Any], names: tuple[str, ...], fields: Fields
) -> Record | None:
    values = [value for name in names for value in values_at(record, name)]
    if not fields.text and names[0] in USUAL_TEXT_FIELDS:
        values = [value for value in values if not is_null(value)][:1] or values
    return Record(_encoded(words_of(values)), names) if values else None


def _is_empty(value: Any) -> bool:
    return not value if isinstance(value, SIZED) else is_null(value)


def _encoded(value: Any) -> bytes:
    text = value.decode(errors="replace") if isinstance(value, bytes) else str(value)
    return text.encode("utf-8", "surrogatepass")


def _must_be_equal(name: str) -> bool:
    return bool(MUST_BE_EQUAL.fullmatch(name))


class _Key(NamedTuple):
    key: Any
    name: str
    is_exact: bool
    is_id: bool


@lru_cache(1024)
def _keys(keys: tuple[Any, ...]) -> tuple[str | None, list[_Key]]:
    """Return the key that names an object's speaker, and describe every key in a fixed order."""
    described = [
        _Key(key, name, name in IN_A_TURN or _must_be_equal(name), name in OWN_IDS)
        for key in sorted(keys, key=str)
        for name in [str(key)]
    ]
    return next((key for key in SPEAKER_KEYS if key in keys), None), described


class _RecordEncoder:
    """The encoder walks a record, and sets its texts apart from its shape."""

    def __init__(self, is_verbatim: bool) -> None:
        self._is_verbatim = is_verbatim
        self._shape: list[Any] = []
        self._parts: list[bytes] = []

    def walk(self, name: str, value: Any, is_exact: bool, opening: bytes) -> None:
        self._shape.append(name)
        if isinstance(value, str):
            if is_exact:
                self._shape.append([value if self._is_verbatim else value.strip()])
            else:
                self._parts += opening, value.encode("utf-8", "surrogatepass")
        elif isinstance(value, (list, tuple)):
            for item in value:
                self.walk("", item, is_exact, opening)
        elif isinstance(value, (dict, Mapping)):
            self._walk_fields(value, is_exact, opening)
        elif isinstance(value, bytes):
            self._shape.append([hashlib.blake2b(value).hexdigest()])
        elif hasattr(value, "tolist"):  # A large array prints as its corners alone.
            self.walk("", value.tolist(), is_exact, opening)
        else:
            self._shape.append((str(value),))
        self._shape.append(None)

    def _walk_fields(self, value: Mapping[Any, Any], is_exact: bool, opening: bytes) -> None:
        speaker, keys = _keys(tuple(value))
        if speaker and str(value[speaker]).lower() in SYSTEM_SPEAKERS:
            opening = SYSTEM_PART
        # A turn and a call of a tool have ids of their own. The arguments of a call all count.
        has_ids = (speaker and not is_exact) or "function" in value
        for key, name, is_fixed, is_id in keys:
            if not (has_ids and is_id) and not _is_empty(value[key]):
                self.walk(name, value[key], is_exact or is_fixed, opening)

    def finish(self) -> bytes:
        if not any(self._parts[1::2]):
            return b""
        digest = hashlib.blake2b(repr(self._shape).encode(), digest_size=12)
        return b"".join([PART, digest.hexdigest().encode(), *self._parts])
