"""Download one address, within limits on time and size, and without leaving its site."""

import gzip
import io
import socket
import threading
import time
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from ipaddress import ip_address
from typing import Any, NamedTuple
from urllib.request import getproxies

import httpx

from leitong.reading.limits import MB, require_within
from leitong.reading.urls import Url, is_fetchable
from leitong.runtime.errors import UnreadableError, cause_of

AGENT = "Leitong"
HEADERS = {"User-Agent": f"Mozilla/5.0 (compatible; {AGENT})", "Accept-Encoding": "gzip"}
HTML_TYPES = ("text/html", "application/xhtml+xml")
MAX_PAGE_BYTES, MAX_DOWNLOAD_BYTES = 16 * MB, 128 * MB
SILENT_SECONDS, REQUEST_SECONDS = 20.0, 60.0
MAX_REDIRECTS = 5

_certificates = cache(httpx.create_ssl_context)


class Download(NamedTuple):
    url: Url
    """This is where the redirects ended."""
    media_type: str
    data: bytes


class StatusError(UnreadableError):
    """The server answered, but not with the page."""

    def __init__(self, status: int) -> None:
        self.status = status
        reason = "unread.web_refused" if status in (401, 402, 403, 429) else "unread.web_status"
        super().__init__(reason, status=f"{status} {httpx.codes.get_reason_phrase(status)}".strip())


class Fetcher:
    """A request holds the address, and at most the cookies that its own redirects have set."""

    def __init__(self) -> None:
        self._public_sites = set[str]()

    def get(self, url: Url, before_request: Callable[[Url], None] = lambda _: None) -> Download:
        """Follow redirects within the site. Any failure raises `UnreadableError`."""
        with _client() as client:
            for _ in range(MAX_REDIRECTS + 1):
                before_request(url)
                with self._response(client, url) as response:
                    if response.next_request is None:
                        return _download(url, response)
                    target = str(response.next_request.url)
                if not is_fetchable(target) or Url(target).site != url.site:
                    raise UnreadableError("unread.web_elsewhere", address=target[:300])
                url = Url(target)
        raise UnreadableError("unread.web_redirects", limit=MAX_REDIRECTS)

    @contextmanager
    def _response(self, client: httpx.Client, url: Url) -> Iterator[httpx.Response]:
        """Cut the connection at the deadline, since a server that drips bytes is never silent."""
        deadline, cleanup = time.monotonic() + REQUEST_SECONDS, ExitStack()

        def trace(event: str, details: dict[str, Any]) -> None:
            if event.endswith("connect_tcp.complete"):
                stream = details["return_value"]
                cleanup.callback(stream.close)
                # TLS takes the socket over, so the watchdog needs a copy.
                connection = cleanup.enter_context(stream.get_extra_info("socket").dup())
                self._require_same_network(url.site, connection.getpeername()[0])
                watchdog = threading.Timer(deadline - time.monotonic(), _cut, [connection])
                cleanup.callback(watchdog.cancel)
                watchdog.start()

        try:
            with cleanup, client.stream("GET", url.address, extensions={"trace": trace}) as answer:
                yield answer
        except (httpx.HTTPError, httpx.InvalidURL, OSError, UnicodeError) as error:
            if not isinstance(error, httpx.TimeoutException) and time.monotonic() < deadline:
                raise UnreadableError("unread.web_failed", error=cause_of(error)[:120]) from error
            raise UnreadableError("unread.web_slow") from error
        if time.monotonic() >= deadline:  # A page of no stated length seems to end where it is cut.
            raise UnreadableError("unread.web_slow")

    def _require_same_network(self, site: str, peer: str) -> None:
        """A public site must not point its name, or its www, at the user's own network."""
        if ip_address(peer).is_global:
            self._public_sites.add(site)
        elif site in self._public_sites and not getproxies().keys() & {"http", "https", "all"}:
            raise UnreadableError("unread.web_private")


def _client() -> httpx.Client:
    limits = httpx.Limits(max_keepalive_connections=0)  # Each request gets its own watchdog.
    try:
        return httpx.Client(
            headers=HEADERS, timeout=SILENT_SECONDS, limits=limits, verify=_certificates()
        )
    except (ImportError, ValueError, OSError, httpx.InvalidURL) as error:
        raise UnreadableError("unread.web_proxy", error=cause_of(error)[:120]) from error


def _cut(connection: socket.socket) -> None:
    with suppress(OSError):
        connection.shutdown(socket.SHUT_RDWR)


def _download(url: Url, response: httpx.Response) -> Download:
    """Unpack the body here, since httpx would do so without a limit."""
    if response.status_code not in (200, 203):
        raise StatusError(response.status_code)
    media_type = response.headers.get("content-type", "").partition(";")[0].strip().lower()
    limit, body = MAX_PAGE_BYTES if media_type in HTML_TYPES else MAX_DOWNLOAD_BYTES, io.BytesIO()
    for block in response.iter_raw():
        require_within(body.tell() + len(block), limit, "subject.file")
        body.write(block)
    data, packing = body.getvalue(), response.headers.get("content-encoding", "").lower()
    if any(name in packing for name in ("gzip", "deflate", "br", "zstd")):
        try:
            data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(limit + 1)
        except (OSError, EOFError, zlib.error) as error:
            raise UnreadableError("unread.web_failed", error=f"{packing}: {error}") from error
        require_within(len(data), limit, "subject.file")
    return Download(url, media_type, data)
