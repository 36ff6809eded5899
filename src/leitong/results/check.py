"""`check` and `compare` return these results."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from leitong.results import Notice, Pair, Result, SideFiles, Skipped
from leitong.results.library import AddResult
from leitong.runtime.messages import Lang, Message
from leitong.runtime.settings import Settings
from leitong.text.document import Document

Attribution: TypeAlias = Literal["quoted", "cited"]
# A source links two authors from this distinctive ratio, overall ratio or score of programs.
MIN_DISTINCT, MIN_RATIO, MIN_ALIKE_SCORE = 0.2, 0.9, 0.6


@dataclass(frozen=True, slots=True)
class Passage:
    """A passage is a stretch of a document that matches a stretch of the document `source`."""

    source: str
    start: int
    end: int
    source_start: int
    source_end: int
    kind: Literal["verbatim", "edited"]
    """A verbatim passage has the same tokens, whatever the spacing, punctuation, case or script."""
    similarity: float
    """This share of the longer side's tokens has a match on the other side."""
    attribution: Attribution | None
    page: int | None
    source_page: int | None


@dataclass(frozen=True, slots=True)
class Source:
    """A source is a document with which the checked document shares text."""

    id: str
    ratio: float
    """This share of the checked document is also in the source."""
    distinctive_ratio: float
    similarity: float | None
    """This is the score of two programs. It is None for prose."""
    own: bool
    """This is true if the source and the checked document have the same author."""
    author: str | None
    """The author and the year are those that a library has stored for the source."""
    year: int | None

    @property
    def is_link(self) -> bool:
        """Say whether the source and the checked document belong in one group."""
        if self.similarity is not None:
            return not self.own and self.similarity >= MIN_ALIKE_SCORE
        return not self.own and (self.distinctive_ratio >= MIN_DISTINCT or self.ratio >= MIN_RATIO)


@dataclass(frozen=True, slots=True)
class Closest:
    """This names the other author who shares the most distinctive text, or has the best score."""

    author: str
    ratio: float


@dataclass(frozen=True, slots=True)
class Part:
    """A part is a section of a document, such as a chapter, with a ratio of its own."""

    kind: str
    """The kind is cover, declaration, contents, abstract, chapter, references, acknowledgements or
    appendix. Anything else is body."""
    title: str
    start: int
    end: int
    counted_characters: int
    ratio: float | None
    """The ratio is None if nothing in the part counts."""


@dataclass(frozen=True, slots=True)
class LeftOut:
    """This many characters of a document do not count, for the given reason."""

    reason: str
    characters: int


@dataclass(frozen=True, slots=True)
class Pieces:
    """A text is cut wherever a passage, a part, or quoted, common or left-out text begins or ends.

    A page uses the pieces to work out its ratios again when the reader dismisses a passage.
    """

    edges: list[int]
    counted: list[int]
    """Each piece has this many characters that count."""
    unmarked: list[int]
    """This many of those characters are neither quoted nor cited."""
    distinctive: list[int]
    common: list[bool]


@dataclass(frozen=True, slots=True)
class CheckedDocument:
    """This holds what `check` found in one document: its ratios, sources and passages."""

    id: str
    author: str
    ratio: float
    """The overall ratio (总文字复制比) is `matched_characters` over `counted_characters`."""
    ratio_without_quotations: float
    """This ratio leaves out quoted and cited text (去除引用)."""
    ratio_without_own: float
    """This ratio leaves out the author's own work (去除本人)."""
    largest_source_ratio: float
    """This is the largest ratio of any one source (单篇最大)."""
    distinctive_ratio: float
    """This ratio leaves out the author's own work, and text that over half of the class has."""
    closest: Closest | None
    counted_characters: int
    matched_characters: int
    parts: tuple[Part, ...]
    left_out: tuple[LeftOut, ...]
    sources: tuple[Source, ...]
    """The largest source comes first."""
    more_sources: int
    """This many more documents share only passages that already have ten sources listed."""
    passages: tuple[Passage, ...]
    properties: Mapping[str, str]
    """The file says this of its author and dates. It is only a hint, since anyone can set it."""
    warnings: tuple[Message, ...]
    """Warnings tell of text that was not read, signs of evasion, and an exact copy in a library."""
    in_library: str | None
    """This is the id of a stored exact copy: a source, or else this document as added earlier."""
    pieces: Pieces = field(repr=False, compare=False)

    @property
    def closeness(self) -> float:
        """Return the ratio by which documents are ranked."""
        return self.closest.ratio if self.closest else 0.0


@dataclass(frozen=True, slots=True)
class MostCopied:
    """This names a submission's substantial document that shares the most with one other author."""

    id: str
    author: str
    """This is the other author."""
    ratio: float


@dataclass(frozen=True, slots=True)
class Submission:
    """A submission is all that one author handed in.

    Text that several of the author's documents have counts once.
    """

    author: str
    name: str
    """The files' paths also call the author this, as with a name beside a student number."""
    documents: tuple[str, ...]
    """The most copied document comes first."""
    ratio: float
    """This share of the author's text is also in some other author's."""
    ratio_without_quotations: float
    closest: Closest | None
    most_copied: MostCopied | None
    counted_characters: int
    versions: tuple[str, ...]
    """These documents only repeat another of the author's, as a PDF repeats its Word file."""
    skipped: tuple[str, ...]
    """These files of the author's could not be read."""

    @property
    def closeness(self) -> float:
        """Return the ratio by which submissions are ranked. Honest extra files do not lower it."""
        return max((one.ratio for one in (self.most_copied, self.closest) if one), default=0.0)


@dataclass(frozen=True, slots=True)
class Author:
    """This lists the documents of one author."""

    name: str
    documents: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Grouping:
    """A grouping says how the files were assigned to authors."""

    rule: Message
    count: int
    """The checked documents have this many authors."""
    with_several_files: tuple[Author, ...]
    unmatched: tuple[str, ...]
    """The pattern did not match these files, so each counts as an author of its own."""


@dataclass(frozen=True, slots=True)
class Group:
    """A group lists authors who share much text, and the documents in which they share it."""

    documents: tuple[str, ...]
    authors: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class CommonPassage:
    """Over half of a class has this text: the assignment, or an essay that most copied."""

    text: str
    """This is one author's version. An ellipsis stands for what lies between its pieces."""
    characters: int
    authors: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Occurrence:
    """An occurrence is the place of a shared span in one document."""

    id: str
    start: int
    end: int


@dataclass(frozen=True, slots=True)
class SharedSpan:
    """This text is in too many documents to be listed under each of them."""

    holders: tuple[Occurrence, ...]


@dataclass(frozen=True)
class CheckResult(Result):
    """`check` returns this, with an entry for each author and for each checked document."""

    submissions: tuple[Submission, ...]
    """The most copied submission comes first."""
    documents: tuple[CheckedDocument, ...]
    """The highest `closeness` comes first. Slight documents, such as a README, come last."""
    compared_with: int
    """Each document was compared with this many others. The ratios say nothing about any more."""
    median_ratio: float
    median_closest_ratio: float
    """Both medians are taken over the submissions."""
    authors: Grouping
    groups: tuple[Group, ...]
    pairs: tuple[Pair, ...]
    """Each document is paired with its largest source by another author, and the pair has the
    `similarity` that `compare` gives."""
    common: tuple[CommonPassage, ...]
    """The longest passage comes first."""
    shared: tuple[SharedSpan, ...]
    skipped: tuple[Skipped, ...]
    side_files: tuple[SideFiles, ...]
    filing: AddResult | None
    """This says what `add_to` added to the library."""
    language: Lang
    """The report is written in this language."""
    read: Mapping[str, Document] = field(repr=False, compare=False)
    """This maps each id to its document, which has the text that offsets refer to."""
    author_of: Mapping[str, str] = field(repr=False, compare=False)
    """This maps the id of every checked file and every source to its author."""

    @property
    def kind(self) -> str:
        return self.read[self.documents[0].id].kind


@dataclass(frozen=True, slots=True)
class Scores:
    """These scores compare two documents as wholes."""

    jaccard: float
    containment: float
    """This share of the first document's features is also in the second."""
    source_containment: float
    cosine: float
    simhash_distance: int
    """The fingerprints differ in this many of 64 bits. Unrelated texts differ in about 32."""


@dataclass(frozen=True)
class Comparison(Result):
    """`compare` returns this for the two documents with the ids `a` and `b`."""

    a: str
    b: str
    similarity: float
    """This is the larger of the two ratios, or the score of two programs."""
    ratio: float
    """This share of `a` is also in `b`."""
    source_ratio: float
    """This share of `b` is also in `a`."""
    passages: tuple[Passage, ...]
    """The passages lie in `a`, and have `b` as their source."""
    scores: Scores
    warnings: tuple[Notice, ...]
    read: Mapping[str, Document] = field(repr=False, compare=False)
    settings: Settings = field(repr=False)
