"""How figures are put, in the report and in the terminal alike."""

from leitong.settings import Settings

SUSPECTED, WORTH_A_LOOK = 0.6, 0.4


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
