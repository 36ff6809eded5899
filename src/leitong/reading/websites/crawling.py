"""Load the pages at the addresses given, and on request those that they lead to on their site."""

import io
import re
from collections import deque
from collections.abc import Iterator, Sequence
from functools import partial
from urllib.parse import urlsplit

from leitong.reading.files import File
from leitong.reading.formats.registry import FORMATS, format_of
from leitong.reading.inputs import Crawl
from leitong.reading.loading import Loader, Loading
from leitong.reading.urls import Url, is_fetchable
from leitong.reading.websites.fetching import HTML_TYPES, Download, Fetcher, StatusError
from leitong.reading.websites.robots import Robots
from leitong.runtime.errors import UnreadableError
from leitong.runtime.messages import Message
from leitong.runtime.progress import ProgressCallback, within
from leitong.text.document import Document, Origin

ARTICLES = "leitong.reading.websites.articles:"
NEVER_AN_ARTICLE = re.compile(
    r"(?i)\.(jpe?g|png|gif|webp|svg|ico|bmp|tiff?|css|js|json|xml|rss|atom|mp[34]|avi|flv|mov|wav"
    r"|zip|rar|7z|tar|t?gz|xz|bz2|exe|msi|apk|dmg|iso|xlsx?|csv|woff2?|ttf)$"
)


class Crawler:
    def __init__(self, loader: Loader, crawl: Crawl | None) -> None:
        """Without a `crawl`, only the addresses given are read, even if they hold the same text."""
        self._loader, self._crawl, self._fetcher = loader, crawl, Fetcher()
        self._robots, self._follows = Robots(self._fetcher), bool(crawl and crawl.depth)
        self._texts = set[int]()

    def load(self, urls: Sequence[Url], on_progress: ProgressCallback) -> Iterator[Loading]:
        for number, url in enumerate(urls):
            (url_progress := within(on_progress, number, len(urls)))(0)
            if self._crawl and self._follows:
                loadings = self._site(url, self._crawl, url_progress)
            else:
                loadings = self._page(url)
            yield from (one for one in loadings if not (self._crawl and self._is_repeat(url, one)))

    def _page(self, url: Url) -> Iterator[Loading]:
        try:
            yield from self._read(url, self._fetcher.get(url), is_given=True)
        except UnreadableError as error:
            yield Loading(_origin(url), error.reason)

    def _site(self, start: Url, crawl: Crawl, on_progress: ProgressCallback) -> Iterator[Loading]:
        """Go breadth first, so that the cap on pages cuts off the farthest."""
        queue, known, visited, fetched = deque([(start, 0)]), {start.key}, set[str](), 0
        while queue:
            url, depth = queue.popleft()
            if url.key in visited:  # A redirect has led to it already.
                continue
            try:
                self._robots.require_allowed(url)
                if (fetched := fetched + 1) > crawl.max_pages:
                    reason = Message("unread.page_cap", limit=crawl.max_pages, count=len(queue) + 1)
                    yield Loading(_origin(url), reason)
                    return
                on_progress((fetched - 1) / min(fetched + len(queue), crawl.max_pages))
                download = self._fetcher.get(url, self._robots.admit)
                if download.url.key in visited:
                    continue
                visited.add(download.url.key)
                yield from self._read(download.url if depth else url, download, not depth)
                for link in self._links(download) if depth < crawl.depth else ():
                    if link.site == start.site and link.key not in known:
                        known.add(link.key)
                        queue.append((link, depth + 1))
            except UnreadableError as error:
                if queue and isinstance(error, StatusError) and error.status == 429:
                    yield Loading(_origin(url), Message("unread.told_to_stop", count=len(queue)))
                    return
                yield Loading(_origin(url), error.reason)

    def _read(self, url: Url, download: Download, is_given: bool) -> Iterator[Loading]:
        """A link may lead to a paper, but a picture, a feed or an archive must be asked for."""
        name = _format(download)
        is_paper = FORMATS[name].magic or download.media_type in ("text/plain", "text/markdown")
        if name == "html":
            reader = ARTICLES + ("read_in_crawl" if self._follows else "read")
            yield Loading(_origin(url), self._loader.workers.submit(reader, download.data))
        elif is_given or (is_paper and FORMATS[name].role == "document" and name != "image"):
            yield from self._loader.load([File(_origin(url), partial(io.BytesIO, download.data))])
        else:
            raise UnreadableError("unread.not_a_page")

    def _links(self, download: Download) -> list[Url]:
        if _format(download) != "html":
            return []
        request = f"{download.url.address}\n".encode() + download.data
        found = self._loader.workers.submit(ARTICLES + "links", request).result()
        if isinstance(found, Message):
            raise UnreadableError("unread.links_unread", cause=found)
        addresses = filter(is_fetchable, found.text.split("\n"))
        return [Url(one) for one in addresses if not NEVER_AN_ARTICLE.search(urlsplit(one).path)]

    def _is_repeat(self, url: Url, loading: Loading) -> bool:
        """Say whether the site has given this text already, under another address."""
        if not isinstance(outcome := loading.outcome(), Document):
            return False
        is_known = (digest := hash((url.site, outcome.text))) in self._texts
        self._texts.add(digest)
        return is_known


def _format(download: Download) -> str:
    """A server often calls a PDF a page, or gives a page the name of a PDF."""
    name = format_of(io.BytesIO(download.data), urlsplit(download.url.address).path)
    return "html" if download.media_type in HTML_TYPES and not FORMATS[name].magic else name


def _origin(url: Url) -> Origin:
    return Origin((url.id,), is_given=True)
