"""How figures are put, in the report and in the terminal alike."""

from itertools import islice

from leitong.language import Language
from leitong.results import CheckedDocument, CheckResult, Source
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


def closeness(document: CheckedDocument) -> float:
    """What documents are ranked by."""
    return document.closest.ratio if document.closest else 0.0


def strength(source: Source) -> float:
    """The one figure to show beside a source."""
    return source.ratio if source.similarity is None else source.similarity


def telling_sources(document: CheckedDocument) -> list[Source]:
    """Other authors' first, by distinctive text or by the score of code."""
    return sorted(document.sources, key=lambda s: (s.own, -(s.similarity or s.distinctive_ratio)))


def named_sources(document: CheckedDocument) -> tuple[list[Source], int]:
    """The few to name beside a document, and how many more it has. Common text names no one."""
    telling = (s for s in telling_sources(document) if s.own or s.distinctive_ratio or s.is_link)
    named = list(islice(telling, SOURCES_NAMED))
    return named, len(document.sources) - len(named) + document.more_sources


def rank_name(result: CheckResult, say: Language) -> str:
    return say("Similarity") if result.is_code else say("Closest")


def legend(result: CheckResult, say: Language) -> str:
    if result.is_code:
        return say(
            "Similarity: the score with the closest other author, less what most of the class has."
        )
    return say(
        "Closest: the most text shared with one other author, less what over half the class has."
    )


def scope(result: CheckResult, say: Language) -> str:
    return say(
        "Other documents compared with: {count}. Nothing was compared with CNKI or the web.",
        count=result.compared_with,
    )


def medians(result: CheckResult, say: Language) -> str:
    closest, ratio = percent(result.median_closest_ratio), percent(result.median_ratio)
    return say(
        "The batch's medians: closest {closest}, ratio {ratio}.", closest=closest, ratio=ratio
    )


def grouping(result: CheckResult, say: Language) -> str:
    rule = say.message(result.authors.rule)
    return say("Authors: {count}, by {rule}.", count=result.authors.count, rule=rule)


def ratios(document: CheckedDocument, say: Language) -> dict[str, tuple[str, float]]:
    """Each one's label and value."""
    return {
        "ratio": (say("Overall"), document.ratio),
        "unmarked": (say("Without quotations"), document.ratio_without_quotations),
        "others": (say("Without own work"), document.ratio_without_own),
        "largest": (say("Largest source"), document.largest_source_ratio),
        "distinctive": (say("Without common text"), document.distinctive_ratio),
    }
