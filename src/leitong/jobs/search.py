"""`search`: the documents most like a file or a paragraph."""

from collections.abc import Sequence
from typing import Unpack

import numpy as np

from leitong.arrays import F64
from leitong.document import Document, paragraphs
from leitong.errors import LeitongError
from leitong.jobs.documents import notices
from leitong.reading import Batch, Inputs, read_batches
from leitong.reading.batch import Input
from leitong.reading.records.fields import Fields, TextField
from leitong.results import Hit, Paragraph, SearchResult, Skipped
from leitong.scoring.bags import Bags, intersect
from leitong.settings import TOP, Options, require_whole
from leitong.similarity.measures import Cosine, Measure, count_features, measure_for
from leitong.similarity.options import settings_from
from leitong.structure.parts import divide, only_sections
from leitong.texts import Texts
from leitong.tokens.features import units_of

NOT_WORDS = " (stop words, single characters and numbers do not count)"


def search(
    query: Input,
    within: Inputs,
    *,
    top: int = TOP,
    section: Sequence[str] = (),
    text_field: TextField = None,
    id_field: str | None = None,
    lines: bool = False,
    **options: Unpack[Options],
) -> SearchResult:
    """The `top` documents by exact score: by default, TF-IDF cosine on words.

    Every document is scored, so there is no threshold unless one is given. With `containment`,
    the score is the share of the query that a document has. `section` limits the documents to
    parts such as "abstract" and "conclusion", or to chapters with those words in their titles.
    """
    require_whole("top", top, 1)
    settings = settings_from(options, method="minhash" if options.get("containment") else "cosine")
    asked, batch = read_batches(query, within, fields=Fields.of(text_field, id_field, lines))
    text = asked.single("to search for").text
    if (units := len(units_of(Texts.of([text]), settings).ids)) < settings.shingle_size:
        dropped = NOT_WORDS if settings.unit == "word" else ""
        raise LeitongError(
            f"the query has {units} of the {settings.shingle_size} {settings.unit}s that a shingle "
            f"needs{dropped}; lengthen it, or use --unit token --ngram 1"
        )
    batch = _sections_of(batch.required("to search in"), section)
    documents = batch.required("with such a section").documents

    measure = measure_for(settings)
    counts = count_features([document.counted_text for document in documents], settings)
    query_counts = count_features([text], settings)
    scores = _scores(measure, query_counts, counts)
    is_limited = settings.threshold is not None or settings.distance is not None
    best = np.argsort(-scores, kind="stable")[:top]
    best = best[scores[best] >= measure.threshold if is_limited else scores[best] > 0].tolist()
    return SearchResult(
        hits=tuple(
            Hit(
                documents[n].id,
                float(scores[n]),
                _best_paragraph(measure, query_counts, documents[n]),
            )
            for n in best
        ),
        documents=len(documents),
        skipped=tuple(batch.skipped),
        warnings=notices(asked.documents + documents),
        settings=settings,
    )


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
            limited.skipped.append(Skipped(document.id, f"it has no {' or '.join(names)}"))
    return limited


def _scores(measure: Measure, query_counts: Bags, counts: Bags) -> F64:
    rows = measure.encode(counts)  # First, so that the IDF is that of the documents.
    query = measure.encode(query_counts)
    every = np.arange(rows.rows, dtype=np.int32)
    if measure.settings.containment:
        return np.asarray(intersect(query, np.zeros_like(every), rows, every)[0] / len(query.terms))
    return measure.score(query, np.zeros_like(every), rows, every)


def _best_paragraph(measure: Measure, query_counts: Bags, document: Document) -> Paragraph | None:
    text = document.counted_text
    spans = paragraphs(text)
    counts = count_features([text[start:end] for start, end in spans], measure.settings)
    # Without the documents' IDF, each takes that of its own paragraphs.
    scores = _scores(Cosine(measure.settings, measure.idf), query_counts, counts)
    if not scores.any():
        return None
    start, end = spans[int(scores.argmax())]
    return Paragraph(start, end, document.text[start:end])
