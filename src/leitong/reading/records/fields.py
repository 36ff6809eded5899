"""Say which fields of a record are its text and its id, and read their values."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

from leitong.reading.decoding import codec_named
from leitong.runtime.errors import SettingsError
from leitong.runtime.messages import Message
from leitong.text.items import is_null

TextField: TypeAlias = str | Sequence[str] | None

USUAL_TEXT_FIELDS = ("text", "messages", "conversations")
INVISIBLE = re.compile(r"[\s\u200b\ufeff]+")
SPEAKER_KEYS, SYSTEM_SPEAKERS = ("role", "from"), ("system", "developer")
WORDS_KEYS = ("content", "value", "text", "tool_calls", "function_call")


@dataclass(frozen=True)
class Fields:
    text: tuple[str, ...] = ()
    """These fields are joined in order. The default is a record's first of `USUAL_TEXT_FIELDS`."""
    id: str = "id"
    lines: bool = False
    """If true, each line of a plain file is a record."""
    encoding: str | None = None
    """Text that is not UTF-8 is read in this encoding. Without one, it is detected."""
    ocr: bool = True
    """If true, scans are recognised, provided that the extra `ocr` is installed."""
    rank: str | None = None
    """This field holds a number or a date, which is read as well."""
    ignored: tuple[str, ...] = ()
    """These fields are not compared, whatever their names."""
    in_parts: bool = False
    """If true, a record is read as its parts, as `dedup` compares it, and not as one text."""
    is_wary: bool = False
    """If true, only the usual text fields make a table a corpus: it may be a list of marks."""
    is_verbatim: bool = False
    """If true, even the spaces around a label count."""

    @classmethod
    def of(
        cls, text: TextField, id_: str | None, lines: bool, encoding: str | None, ocr: bool
    ) -> "Fields":
        """Make the fields from a job's arguments."""
        if text and lines:
            raise SettingsError("give lines or text-field, not both")
        return cls(_names(text), id_ or cls.id, lines, encoding and codec_named(encoding), ocr)

    def for_documents(self) -> "Fields":
        """Keep the choices that apply to any file, and drop those that describe records."""
        return Fields(encoding=self.encoding, ocr=self.ocr)

    def by_parts(self, ignored: TextField, rank: str | None, is_verbatim: bool) -> "Fields":
        names = _names(ignored)
        return replace(self, ignored=names, rank=rank, in_parts=True, is_verbatim=is_verbatim)

    @property
    def candidates(self) -> tuple[str, ...]:
        return self.text or USUAL_TEXT_FIELDS

    def header(self, given: Iterable[str]) -> list[str]:
        """Spell a header's names as the user did, and each only once.

        Spreadsheet users vary the case of a name, and leave spaces around it.
        """
        names = [name.strip() for name in given]
        for name in (*self.candidates, self.id, self.rank, *self.ignored):
            if name and name not in names:
                bare = [INVISIBLE.sub("", other).casefold() for other in (*names, name)]
                if bare[-1] in bare[:-1]:
                    names[bare.index(bare[-1])] = name
        return distinct_names(names)

    def lacking(self, present: Iterable[str]) -> Message:
        """Return the message for a table in which most rows have no text field."""
        wanted = " or ".join(map(repr, self.text or USUAL_TEXT_FIELDS[:1]))
        return Message("unread.field_lacking", wanted=wanted, names=_listed(present))


USUAL_FIELDS = Fields()


def no_such_field(name: str, present: Iterable[str]) -> str:
    return f"no row has the field {name!r}. Present: {_listed(present)}"


def _listed(names: Iterable[str]) -> str:
    return ", ".join(name[:40] for name in list(dict.fromkeys(names))[:30]) or "none"


def _names(given: TextField) -> tuple[str, ...]:
    return (given,) if isinstance(given, str) else tuple(given or ())


def values_at(value: Any, path: str) -> list[Any]:
    """Return the values at a path such as `meta.title`. A list stands for each of its items."""
    name, _, rest = path.partition(".")
    if isinstance(value, Mapping):
        if path in value:
            return [value[path]]
        return values_at(value[name], rest) if rest and name in value else []
    if not isinstance(value, list):
        return []
    if name.isdecimal():
        return values_at(dict(zip(map(str, range(len(value))), value, strict=True)), path)
    return [found for item in value for found in values_at(item, path)]


def distinct_names(names: Sequence[str]) -> list[str]:
    """A column whose name is taken goes by its number."""
    return [
        f"column {n + 1}" if name and name in names[:n] else name for n, name in enumerate(names)
    ]


def field_names(record: Mapping[str, Any]) -> list[str]:
    inner = {name: value for name, value in record.items() if isinstance(value, Mapping)}
    return [*record, *(f"{outer}.{name}" for outer, value in inner.items() for name in value)]


def words_of(value: Any) -> str:
    """Return a value as text. A chat loses its system turns, which whole data sets share."""
    if isinstance(value, str):
        return value
    if is_null(value):
        return ""
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    if isinstance(value, list):
        return "\n".join(filter(None, map(words_of, value)))
    if not isinstance(value, Mapping):
        return str(value)
    if any(str(value.get(key)).lower() in SYSTEM_SPEAKERS for key in SPEAKER_KEYS):
        return ""
    spoken = [value[key] for key in WORDS_KEYS if value.get(key) is not None]
    is_turn = any(key in value for key in (*SPEAKER_KEYS, "type"))
    return words_of(spoken if spoken and is_turn else list(value.values()))


def id_of(value: Any) -> str:
    if isinstance(value, bool | list | Mapping):
        return json.dumps(value, ensure_ascii=False, default=str)
    return value.hex() if isinstance(value, bytes) else words_of(value)
