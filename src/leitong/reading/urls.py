"""A `Url` marks an address that is to be fetched. No `str` is ever fetched."""

import re
from dataclasses import dataclass
from urllib.parse import unquote, urlsplit

from leitong.runtime.errors import JobError

MAX_PAGES = 200
"""Unless told otherwise, a crawl fetches this many pages from each address."""
SCHEME = re.compile(r"https?://", re.IGNORECASE)
ESCAPED_LETTERS = re.compile(r"(?:%[89a-f][0-9a-f])+", re.IGNORECASE)
TRACKING = re.compile(r"(?:utm_\w+|spm|fbclid|gclid)=")


@dataclass(frozen=True)
class Url:
    """Give `Url("https://…")` as an input to have that web page fetched and its article read."""

    address: str

    def __post_init__(self) -> None:
        if not is_fetchable(self.address):
            raise JobError("error.not_an_address", address=re.sub("//.*@", "//…@", self.address))

    @property
    def id(self) -> str:
        """Return the address as a browser shows it, with Chinese in place of its escapes."""
        return ESCAPED_LETTERS.sub(_unescaped, self.address.partition("#")[0])

    @property
    def site(self) -> str:
        """A site is one host and port, with or without www, over http or https."""
        parts = urlsplit(self.address)
        host = str(parts.hostname).encode("idna").decode().removeprefix("www.")
        return host if parts.port in (None, 80, 443) else f"{host}:{parts.port}"

    @property
    def key(self) -> str:
        """The addresses that differ only in spelling have one key."""
        parts = urlsplit(self.id)
        query = "&".join(pair for pair in parts.query.split("&") if not TRACKING.match(pair))
        return f"{self.site}{parts.path or '/'}?{query}"


def is_fetchable(address: str) -> bool:
    """An address with a password is refused, since an id is shown in reports."""
    try:
        parts = urlsplit(address)
        has_host = parts.hostname and parts.hostname.encode("idna") and parts.port != 0
    except ValueError:
        return False
    is_plain = address.isprintable() and not re.search("[@ ]", parts.netloc)
    return bool(SCHEME.match(address) and has_host and is_plain)


def _unescaped(escapes: re.Match[str]) -> str:
    letters = unquote(escapes[0])
    return letters if letters.isprintable() and "\ufffd" not in letters else escapes[0]
