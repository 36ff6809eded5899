"""What `check` and `compare` return."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from leitong.results import Notice, Pair, Result, SideFiles, Skipped
from leitong.results.library import AddResult
from leitong.runtime.messages import Lang, Message
from leitong.runtime.settings import Settings
from leitong.text.document import Document

Attribution: TypeAlias = Literal["quoted", "cited"]
MUCH, NEARLY_ALL, ALIKE_PROGRAMS = 0.2, 0.9, 0.6


@dataclass(frozen=True, slots=True)
class Passage:
    source: str
    start: int
    end: int
    source_start: int
    source_end: int
    kind: Literal["verbatim", "edited"]
    """Verbatim: the same tokens, whatever the spacing, punctuation, case or script."""
    similarity: float
    """The share of the longer side's tokens that have a match on the other."""
    attribution: Attribution | None
    page: int | None
    source_page: int | None


@dataclass(frozen=True, slots=True)
class Source:
    id: str
    ratio: float
    """The share of the checked document that it shares with this one."""
    distinctive_ratio: float
    similarity: float | None
    """Of two programs."""
    own: bool
    """Whether both have one author."""
    author: str | None
    """As a library was told, like the year."""
    year: int | None

    @property
    def is_link(self) -> bool:
        """Whether the two belong in one group."""
        if self.similarity is not None:
            return not self.own and self.similarity >= ALIKE_PROGRAMS
        return not self.own and (self.distinctive_ratio >= MUCH or self.ratio >= NEARLY_ALL)


@dataclass(frozen=True, slots=True)
class Closest:
    """The other author with whom a document shares the most distinctive text, or the best score."""

    author: str
    ratio: float


@dataclass(frozen=True, slots=True)
class Part:
    kind: str
    """cover, declaration, contents, abstract, chapter, references, acknowledgements, appendix, or
    body for what is none of these."""
    title: str
    start: int
    end: int
    counted_characters: int
    ratio: float | None
    """None if nothing in it counts."""


@dataclass(frozen=True, slots=True)
class LeftOut:
    reason: str
    characters: int


@dataclass(frozen=True, slots=True)
class Pieces:
    """A text cut wherever a passage, a part, or quoted, common or left-out text begins or ends.

    With these a page works out its ratios anew when the reader dismisses a passage.
    """

    edges: list[int]
    counted: list[int]
    """The characters of each."""
    unmarked: list[int]
    """Those that are neither quoted nor cited."""
    distinctive: list[int]
    common: list[bool]


@dataclass(frozen=True, slots=True)
class CheckedDocument:
    id: str
    author: str
    ratio: float
    """总文字复制比: `matched_characters` over `counted_characters`."""
    ratio_without_quotations: float
    """去除引用"""
    ratio_without_own: float
    """去除本人"""
    largest_source_ratio: float
    """单篇最大"""
    distinctive_ratio: float
    """Without own work, and without text that over half of the class has."""
    closest: Closest | None
    counted_characters: int
    matched_characters: int
    parts: tuple[Part, ...]
    left_out: tuple[LeftOut, ...]
    sources: tuple[Source, ...]
    """Largest first."""
    more_sources: int
    """Documents that share passages which already have ten sources listed."""
    passages: tuple[Passage, ...]
    properties: Mapping[str, str]
    """What the file says of its author and dates. Only a hint: anyone can set these."""
    warnings: tuple[Message, ...]
    """Text that was not read, signs of evasion, and that a library has this very text."""
    in_library: str | None
    """The stored document with the very same text: a source, or else this one, filed earlier."""
    pieces: Pieces = field(repr=False, compare=False)

    @property
    def closeness(self) -> float:
        """What documents are ranked by."""
        return self.closest.ratio if self.closest else 0.0


@dataclass(frozen=True, slots=True)
class MostCopied:
    """The substantial document of a submission that shares the most with one other author."""

    id: str
    author: str
    """That other author."""
    ratio: float


@dataclass(frozen=True, slots=True)
class Submission:
    """All that one author handed in. Text that several of their documents have counts once."""

    author: str
    name: str
    """What their files' paths call them besides, such as the name beside a student number."""
    documents: tuple[str, ...]
    """The most copied first."""
    ratio: float
    """The share of their text that any other author has."""
    ratio_without_quotations: float
    closest: Closest | None
    most_copied: MostCopied | None
    counted_characters: int
    versions: tuple[str, ...]
    """Those of the documents that only repeat another, as a PDF repeats its Word file."""
    skipped: tuple[str, ...]
    """Their files that could not be read."""

    @property
    def closeness(self) -> float:
        """What submissions are ranked by. Honest extra files do not lower it."""
        return max((one.ratio for one in (self.most_copied, self.closest) if one), default=0.0)


@dataclass(frozen=True, slots=True)
class Author:
    name: str
    documents: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Grouping:
    rule: Message
    count: int
    """Authors of the checked documents."""
    with_several_files: tuple[Author, ...]
    unmatched: tuple[str, ...]
    """Files that the pattern did not match. Each is an author of its own."""


@dataclass(frozen=True, slots=True)
class Group:
    """Authors who share much text, and the documents in which they do."""

    documents: tuple[str, ...]
    authors: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class CommonPassage:
    """Text that over half of a class has: the assignment, or an essay that most copied."""

    text: str
    """As one of them has it. An ellipsis stands for what lies between its pieces."""
    characters: int
    authors: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Occurrence:
    id: str
    start: int
    end: int


@dataclass(frozen=True, slots=True)
class SharedSpan:
    """Text with too many holders to list under each of them."""

    holders: tuple[Occurrence, ...]


@dataclass(frozen=True)
class CheckResult(Result):
    submissions: tuple[Submission, ...]
    """The most copied first."""
    documents: tuple[CheckedDocument, ...]
    """By the ratio of `closest`, highest first. Slight ones, such as a README, come last."""
    compared_with: int
    """The documents that each was compared with. Ratios say nothing of any others."""
    median_ratio: float
    median_closest_ratio: float
    """Both are those of the submissions."""
    authors: Grouping
    groups: tuple[Group, ...]
    pairs: tuple[Pair, ...]
    """Each document with its largest source of another author, by the `similarity` of `compare`."""
    common: tuple[CommonPassage, ...]
    """Longest first."""
    shared: tuple[SharedSpan, ...]
    skipped: tuple[Skipped, ...]
    side_files: tuple[SideFiles, ...]
    filing: AddResult | None
    """What `add_to` did."""
    language: Lang
    """Of the report."""
    read: Mapping[str, Document] = field(repr=False, compare=False)
    """Every document by id, with the text that offsets refer to."""
    author_of: Mapping[str, str] = field(repr=False, compare=False)
    """By the id of every checked file and every source."""

    @property
    def kind(self) -> str:
        return self.read[self.documents[0].id].kind


@dataclass(frozen=True, slots=True)
class Scores:
    """Two documents as wholes."""

    jaccard: float
    containment: float
    """The share of the first one's features that the second has."""
    source_containment: float
    cosine: float
    simhash_distance: int
    """Of 64 bits. Unrelated texts differ in about 32."""


@dataclass(frozen=True)
class Comparison(Result):
    a: str
    b: str
    similarity: float
    """The larger of the two ratios, or the score of two programs."""
    ratio: float
    """The share of `a` that it shares with `b`."""
    source_ratio: float
    """The share of `b` that it shares with `a`."""
    passages: tuple[Passage, ...]
    """In `a`, with `b` as their source."""
    scores: Scores
    warnings: tuple[Notice, ...]
    read: Mapping[str, Document] = field(repr=False, compare=False)
    settings: Settings = field(repr=False)
