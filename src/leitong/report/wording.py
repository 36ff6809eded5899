"""How figures are put, in the report and in the terminal alike."""

from leitong.results import CheckedDocument, CheckResult, Grouping, Source
from leitong.settings import Settings

SUSPECTED, WORTH_A_LOOK = 0.6, 0.4
SOURCES_NAMED = 3


def percent(ratio: float) -> str:
    """To one decimal. Only none is 0%, and only all is 100%."""
    shown = ratio if ratio in (0, 1) else min(max(ratio, 0.001), 0.999)
    return f"{shown:.1%}"


def verdict(similarity: float, settings: Settings) -> str:
    """A label for Jaccard on words. Other scores run on other scales, and get none."""
    measure = (settings.method, settings.unit, settings.shingle_size, settings.containment)
    if measure != ("minhash", "word", 1, False) or similarity < WORTH_A_LOOK:
        return ""
    return "suspected duplicate" if similarity >= SUSPECTED else "worth a look"


def telling_sources(document: CheckedDocument) -> list[Source]:
    """The few to name beside a document: distinctive text first."""
    return sorted(document.sources, key=lambda source: -source.distinctive_ratio)[:SOURCES_NAMED]


def scope(compared_with: int) -> str:
    documents = "1 other document" if compared_with == 1 else f"{compared_with:,} other documents"
    return f"Compared with the {documents} given, not with CNKI or the web."


def medians(result: CheckResult) -> str:
    closest, ratio = percent(result.median_closest_ratio), percent(result.median_ratio)
    return f"The batch's medians: closest {closest}, ratio {ratio}."


def grouping(authors: Grouping) -> str:
    return f"Authors: {authors.count:,}, by {authors.rule}."
