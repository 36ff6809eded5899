"""`unique`: a list of texts without its near-duplicates."""

from collections.abc import Iterable
from typing import Any

from leitong.items import listed
from leitong.jobs.dedup import dedup


def unique(texts: Iterable[str], **options: Any) -> list[str]:
    """The texts that `dedup` keeps, with the same options."""
    return list(dedup(listed(texts), **options).kept)
