"""How figures are put, in the report and in the terminal alike."""


def percent(ratio: float) -> str:
    """To one decimal. Only none is 0%, and only all is 100%."""
    shown = ratio if ratio in (0, 1) else min(max(ratio, 0.001), 0.999)
    return f"{shown:.1%}"
