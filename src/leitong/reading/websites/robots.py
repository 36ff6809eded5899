"""Keep a crawl to what a site's robots.txt allows, and to a polite rate."""

import math
import time
from urllib.parse import urljoin

from protego import Protego

from leitong.reading.urls import Url
from leitong.reading.websites.fetching import AGENT, Fetcher, StatusError
from leitong.runtime.errors import UnreadableError
from leitong.runtime.messages import Message

PAUSE_SECONDS, MAX_PAUSE_SECONDS = 1.0, 120.0
MAX_RULE_BYTES = 500 << 10  # RFC 9309 asks for this much to be read.


class Robots:
    def __init__(self, fetcher: Fetcher) -> None:
        self._fetcher, self._last_request = fetcher, -math.inf
        self._rules: dict[str, Protego | Message] = {}

    def admit(self, url: Url) -> None:
        """Wait until the address may be fetched, or raise `UnreadableError` if it may not."""
        self._wait(self.require_allowed(url))

    def require_allowed(self, url: Url) -> float:
        """Return the seconds to leave between requests, or raise `UnreadableError`."""
        if (address := urljoin(url.address, "/robots.txt")) not in self._rules:
            self._rules[address] = self._read(Url(address))
        if isinstance(rules := self._rules[address], Message):
            raise UnreadableError(rules)
        if not rules.can_fetch(url.address, AGENT):
            raise UnreadableError("unread.robots_forbid")
        if (pause := rules.crawl_delay(AGENT) or 0.0) > MAX_PAUSE_SECONDS:
            raise UnreadableError("unread.robots_pause", seconds=f"{pause:g}")
        return max(PAUSE_SECONDS, pause)

    def _read(self, url: Url) -> Protego | Message:
        """As RFC 9309 says, a missing file allows everything, and one that fails allows nothing."""
        try:
            data = self._fetcher.get(url, lambda _: self._wait(PAUSE_SECONDS)).data
        except UnreadableError as error:
            if isinstance(error, StatusError) and error.status < 500 and error.status != 429:
                return Protego.parse("")
            return Message("unread.robots_unread", cause=error.reason)
        return Protego.parse(data[:MAX_RULE_BYTES].decode("utf-8-sig", "replace"))

    def _wait(self, pause: float) -> None:
        time.sleep(max(self._last_request + pause - time.monotonic(), 0))
        self._last_request = time.monotonic()
