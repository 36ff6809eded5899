"""`search` finds the documents that are most like a file or a paragraph."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from typing import Unpack

import numpy as np

from leitong.index.inverted import InvertedIndex
from leitong.jobs.documents import notices, read_documents, with_unique_ids
from leitong.library.candidates import sources_of
from leitong.library.ranking import is_indexed, top_candidates, whole
from leitong.library.reader import LibraryReader
from leitong.methods.bags import Bags, Idf
from leitong.methods.base import Method, count_features, method_for, settings_from
from leitong.methods.cosine import TfidfCosine
from leitong.methods.scores import intersect
from leitong.passages.prose.aligner import Aligner
from leitong.reading.batch import Batch
from leitong.reading.inputs import Given, Inputs, Reading
from leitong.reading.records.fields import Fields, TextField
from leitong.reading.structure.parts import divide, only_sections
from leitong.results import Skipped
from leitong.results.similarity import Hit, Paragraph, SearchResult
from leitong.runtime.arrays import F64, U64, bounds_of
from leitong.runtime.errors import JobError
from leitong.runtime.messages import Message
from leitong.runtime.progress import no_progress
from leitong.runtime.settings import TOP, Options, Settings, require_whole
from leitong.text.document import Document, paragraphs
from leitong.text.features import units_of
from leitong.text.texts import Texts
from leitong.text.tokenizer import tokenize

MIN_HELD_SHARE = 0.5  # A document "holds" the query if it has this share of it.
MIN_PASSAGE_TOKENS = 15  # A shorter query is only keywords, which nobody "holds".
MIN_SHARED_FEATURES = 0.4  # A document with this share of the query's features is aligned.


def search(
    query: Inputs,
    within: Inputs,
    *,
    top: int = TOP,
    section: Sequence[str] = (),
    text_field: TextField = None,
    id_field: str | None = None,
    lines: bool = False,
    encoding: str | None = None,
    ocr: bool = True,
    **options: Unpack[Options],
) -> SearchResult:
    """Return the `top` documents of `within` that are most like `query`.

    The score is exact, and by default is TF-IDF cosine on words. Unless a method is chosen,
    documents that hold the query as a passage come first. Every document is scored, so there is no
    threshold unless one is given.

    With `containment`, the score is the share of the query that a document has. `section` limits
    the documents to parts such as "abstract" and "conclusion", or to chapters with those words in
    their titles. `Settings` explains the other options.
    """
    require_whole("top", top, 1)
    settings = settings_from(options, method="minhash" if options.get("containment") else "cosine")
    method, given = method_for(settings), Given.of(within)
    reading = Reading(Fields.of(text_field, id_field, lines, encoding, ocr))
    asked, batch = read_documents(Given.of(query), given.without_libraries(), reading=reading)
    text = asked.single("purpose.search_for").text
    if (units := len(units_of(Texts.of([text]), settings).ids)) < settings.shingle_size:
        raise JobError(
            "error.few_words" if settings.unit == "word" else "error.short_query",
            count=units,
            needed=settings.shingle_size,
            unit=settings.unit,
        )
    query_counts = method.count([text])
    with ExitStack() as stack:
        readers = [stack.enter_context(LibraryReader.opened(folder)) for folder in given.libraries]
        if section or not is_indexed(settings):
            every = (whole(document) for reader in readers for document in reader.documents())
            batch.documents.extend(with_unique_ids(every, (d.id for d in batch.documents)))
            readers = []
        if not readers:
            sections = _sections_of(batch.required("purpose.search_in"), section)
            batch = sections.required("purpose.section")
        documents, searched = batch.documents, len(batch.documents) + sum(s.size for s in readers)
        counts = method.count([document.counted_text for document in documents])
        if readers:
            stored, counts, method.idf = _with_top_candidates(
                readers, counts, text, query_counts, settings, top
            )
            documents = documents + with_unique_ids(stored, (document.id for document in documents))

    scores = _scores(method, query_counts, counts)
    is_limited = settings.threshold is not None or settings.distance is not None
    held = _held(text, query_counts, documents, counts)
    # As a whole, a thesis is less like its own paragraph than a short paper on that subject is.
    is_ranked_by_score = options.get("method") or settings.containment
    by_passage = np.where((held < MIN_HELD_SHARE) | bool(is_ranked_by_score), 0, held.round(1))
    ranked = np.lexsort((-scores, -by_passage))
    best = ranked[scores[ranked] >= method.threshold if is_limited else scores[ranked] > 0][:top]
    closest = _best_paragraphs(method, query_counts, [documents[n] for n in best])
    hits = tuple(
        Hit(
            documents[n].id,
            float(scores[n]),
            paragraph,
            float(held[n]),
            bool(held[n] >= MIN_HELD_SHARE),
        )
        for n, paragraph in zip(best, closest, strict=True)
    )
    warnings = notices(asked.documents + batch.documents)
    return SearchResult(hits, searched, tuple(batch.skipped), warnings, settings)


def _with_top_candidates(
    readers: list[LibraryReader], counts: Bags, text: str, query: Bags, settings: Settings, top: int
) -> tuple[list[Document], Bags, Idf]:
    """Return the libraries' best documents, `counts` with theirs added, and the overall IDF."""
    given = Idf.fit(counts)

    def idf_for(terms: U64) -> Idf:
        terms = InvertedIndex.build(terms).keys
        in_libraries = (reader.frequencies(terms) for reader in readers)
        frequencies = sum(in_libraries, given.frequencies_of(terms))
        return Idf(terms, frequencies.astype(np.int32), counts.rows + sum(s.size for s in readers))

    idf = idf_for(query.terms)
    stored = list[Document]()
    for reader in readers:
        sources = sources_of(reader, [Document("", text)], no_progress) if _is_passage(text) else {}
        numbers = sorted({*top_candidates(reader, query, idf, settings, top), *sources})
        stored += map(whole, reader.catalogue.documents(numbers))
    every = Bags.join([counts, count_features([document.text for document in stored], settings)])
    return stored, every, idf_for(np.r_[every.terms, query.terms])


def _is_passage(text: str) -> bool:
    return len(tokenize(Texts.of([text])).ids) >= MIN_PASSAGE_TOKENS


def _held(text: str, query: Bags, documents: list[Document], counts: Bags) -> F64:
    """Return the share of the query that each document has as passages."""
    held, every = np.zeros(len(documents)), np.arange(len(documents), dtype=np.int32)
    shares = intersect(query, np.zeros_like(every), counts, every).containment
    candidates = np.flatnonzero(shares >= MIN_SHARED_FEATURES).tolist()
    if candidates and _is_passage(text):
        aligner = Aligner([text, *(documents[n].counted_text for n in candidates)])
        for match in aligner.matches(0):  # The matches of one source never overlap.
            held[candidates[match.source - 1]] += match.end - match.start
        held /= aligner.bounds[1]
    return held


def _sections_of(batch: Batch, section: Sequence[str]) -> Batch:
    given = section.split(",") if isinstance(section, str) else section
    if not (names := [name.strip() for name in given if name.strip()]):
        return batch
    limited = Batch([], list(batch.skipped))
    for document in batch.documents:
        document = only_sections(divide(document), names)
        if document.counted_text.strip():
            limited.documents.append(document)
        else:
            reason = Message("unread.no_section", names=" or ".join(names))
            limited.skipped.append(Skipped(document.id, reason))
    return limited


def _scores(method: Method, query_counts: Bags, counts: Bags) -> F64:
    rows = method.encode(counts)  # The documents go first, so that the IDF is theirs.
    query = method.encode(query_counts)
    every = np.arange(rows.rows, dtype=np.int32)
    if method.settings.containment:
        return intersect(query, np.zeros_like(every), rows, every).containment
    return method.score(query, np.zeros_like(every), rows, every)


def _best_paragraphs(
    method: Method, query_counts: Bags, documents: list[Document]
) -> Iterator[Paragraph | None]:
    texts = [document.counted_text for document in documents]
    spans = list(map(paragraphs, texts))
    every = [
        text[start:end] for text, some in zip(texts, spans, strict=True) for start, end in some
    ]
    # If the method has no IDF of the documents, that of these paragraphs is used.
    cosine = TfidfCosine(method.settings, method.idf)
    scores = _scores(cosine, query_counts, count_features(every, method.settings))
    by_document = np.split(scores, bounds_of(list(map(len, spans)))[1:-1])
    for document, some, theirs in zip(documents, spans, by_document, strict=False):
        start, end = some[int(theirs.argmax())] if theirs.any() else (0, 0)
        yield Paragraph(start, end, document.text[start:end]) if end else None
