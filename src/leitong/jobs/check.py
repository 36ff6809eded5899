"""`check`: which documents share text, how much, and where."""

from collections import defaultdict
from functools import cache
from pathlib import Path

from leitong.alignment.aligner import Aligner
from leitong.alignment.crowds import Crowd, gather_crowds
from leitong.errors import LeitongError
from leitong.jobs.comparable import comparable
from leitong.jobs.tally import Tally, passages_of, tally
from leitong.reading import Inputs, read_batches
from leitong.report.pages import ensure_writable, write_report
from leitong.results import CheckedDocument, CheckResult, Holder, Pair, SharedSpan, Source
from leitong.threads import thread_map


def check(inputs: Inputs, *, against: Inputs = (), output: Path | str | None = None) -> CheckResult:
    """Seek each input's passages in every other input, and in `against`.

    With `output`, also write the HTML report to that folder.
    """
    if output is not None:
        ensure_writable(Path(output))
    checked, references = map(comparable, read_batches(inputs, against))
    checked.required("to check")
    if against:
        references.required("to check against")
    documents = checked.documents + references.documents
    if len(documents) < 2:
        cause = "".join(f"; {file.id}: {file.reason}" for file in checked.skipped[:1])
        raise LeitongError(f"nothing to compare {documents[0].id} with: give more files{cause}")

    ids = [document.id for document in documents]
    aligner = Aligner([document.counted_text for document in documents])
    tallies = thread_map(lambda number: tally(aligner, number), range(len(checked.documents)))
    crowds = gather_crowds(aligner.batch, [found.crowded for found in tallies])
    source_counts = _count_sources(tallies, crowds)

    def describe(number: int, found: Tally) -> CheckedDocument:
        listed = {match.source for match in found.listed}
        return CheckedDocument(
            id=ids[number],
            ratio=found.matched / max(found.counted, 1),
            counted_characters=found.counted,
            matched_characters=found.matched,
            sources=tuple(
                Source(ids[s], ratio) for s, ratio in found.ratios.items() if s in listed
            ),
            more_sources=source_counts[number] - len(listed),
            passages=passages_of(aligner, number, found.listed, ids),
            warnings=documents[number].warnings,
        )

    described = (describe(number, found) for number, found in enumerate(tallies))
    result = CheckResult(
        documents=tuple(sorted(described, key=lambda document: -document.ratio)),
        pairs=_closest_pairs(tallies, ids),
        shared=tuple(
            SharedSpan(tuple(Holder(ids[h], *aligner.span(h, *crowd[h])) for h in sorted(crowd)))
            for crowd in crowds
        ),
        compared_with=len(documents) - 1,
        skipped=(*checked.skipped, *references.skipped),
        read=dict(zip(ids, documents, strict=True)),
    )
    if output is not None:
        write_report(result, Path(output))
    return result


def _count_sources(tallies: list[Tally], crowds: list[Crowd]) -> list[int]:
    """For each document, the sources aligned with it or in a crowd with it."""
    memberships = defaultdict[int, tuple[int, ...]](tuple)
    for number, crowd in enumerate(crowds):
        for holder in crowd:
            memberships[holder] += (number,)

    @cache
    def members(crowd: int) -> int:
        return _as_bits(list(crowds[crowd]))

    counts = []
    for document, found in enumerate(tallies):
        sources = _as_bits([document, *found.ratios])
        for number in memberships[document]:
            sources |= members(number)
        counts.append(sources.bit_count() - 1)
    return counts


def _as_bits(documents: list[int]) -> int:
    return sum(1 << document for document in documents)


def _closest_pairs(tallies: list[Tally], ids: list[str]) -> tuple[Pair, ...]:
    pairs = set()
    for document, found in enumerate(tallies):
        for source, ratio in list(found.ratios.items())[:1]:
            back = tallies[source].ratios.get(document, 0.0) if source < len(tallies) else 0.0
            a, b = sorted((document, source))
            pairs.add(Pair(ids[a], ids[b], max(ratio, back)))
    return tuple(sorted(pairs, key=lambda pair: (-pair.similarity, pair.a, pair.b)))
