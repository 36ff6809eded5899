"""Take the article out of a web page, or its links. This runs in a reader's process."""

import re
from contextlib import suppress
from dataclasses import replace
from urllib.parse import quote, urljoin

import trafilatura
from lxml import html

from leitong.reading.decoding import encoding_of, read_text
from leitong.reading.formats.html import read_markup
from leitong.runtime.errors import UnreadableError
from leitong.runtime.messages import Message
from leitong.text.document import Document

# These sizes count Chinese characters, or pairs of Latin letters.
MIN_ARTICLE = 30
MAX_NOTICE = 150  # A shorter text that speaks of logins or errors is no article.
MAX_CAPTIONS, MAX_LINKED_SHARE = 200, 0.75  # A list of links has little text around them.
MAX_TEASER = 400
MIN_TEASERS, MAX_LINKS = 3, 5000

NOTICE = re.compile(
    r"登[录陆]|验证码|(安全|人机|完成)验证|不存在|已?被?删除|未找到|找不到|加载中|正在加载"
    r"|(?i:javascript|captcha|cookies|\b(log|sign) ?in\b|not found|access denied|are (a )?human)"
)
WALL = re.compile(
    r"(登[录陆]|付费|订阅|购买|关注|会员).{0,8}(查看|阅读|解锁)(全文|全部内容|完整内容|剩余)"
    r"|(?i:(subscribe|(log|sign) ?(in|up)) to (continue reading|keep reading|read the (full|rest)))"
)
LINK = "a[@href and not(contains(@href, '#'))]"
TITLE_LINKS = f"//*[self::h1 or self::h2 or self::h3 or self::h4][.//{LINK} or parent::{LINK}]"


def read(data: bytes) -> Document:
    """Return the article. A page that may be only a part of one, or of several, gets a warning."""
    page = _parsed(data)
    article = _extracted(page)
    letters = _letters(article.text)
    links = {_letters(link.text_content()) for link in page.xpath(f"//{LINK}")}
    size, linked = _size(letters), sum(_size(link) for link in links if link in letters)
    if linked > max(size - MAX_CAPTIONS, size / 2) or linked > MAX_LINKED_SHARE * size:
        raise UnreadableError("unread.index_page")
    if size - linked < (MAX_NOTICE if NOTICE.search(article.text) else MIN_ARTICLE):
        raise UnreadableError("unread.no_article")
    doubts = {
        "warning.behind_wall": any(map(WALL.search, page.xpath("//text()[not(parent::script)]"))),
        "warning.teasers": _has_only_teasers(page, letters),
    }
    return replace(article, warnings=tuple(Message(id_) for id_, holds in doubts.items() if holds))


def read_in_crawl(data: bytes) -> Document:
    """A crawl goes on to the articles themselves, so it has no use for their first lines."""
    if Message("warning.teasers") in (article := read(data)).warnings:
        raise UnreadableError("unread.index_page")
    return article


def links(request: bytes) -> Document:
    """Take an address, a line break and its page. Return the addresses that it links to."""
    address, _, data = request.partition(b"\n")
    page, base, found = _parsed(data), address.decode(), dict[str, None]()
    with suppress(ValueError):
        base = urljoin(base, page.xpath("string(//base/@href)").strip())
    encoding = encoding_of(data)
    for link in page.xpath("//a/@href | //area/@href | //frame/@src"):
        path, mark, query = link.strip().partition("#")[0].partition("?")
        # A browser sends a path in UTF-8, but a query in the page's own encoding.
        with suppress(ValueError):
            query = re.sub(r"[^\0-\x7f]+", lambda run: quote(run[0], encoding=encoding), query)
            found[urljoin(base, path + mark + query)] = None
    return Document("", "\n".join(list(found)[:MAX_LINKS]))


def _parsed(data: bytes) -> html.HtmlElement:
    parser = html.HTMLParser(encoding="utf-8", huge_tree=True, remove_comments=True)
    # A browser reads on past a stray end of the page, but lxml drops what follows.
    markup = re.sub(r"(?i)</(html|body)\s*>", "", read_text(data))
    return html.document_fromstring(f"{markup}<p>".encode(), parser)


def _extracted(page: html.HtmlElement) -> Document:
    markup = trafilatura.extract(
        page, output_format="html", favor_recall=True, include_comments=False, prune_xpath="//rt"
    )
    # WeChat hides the whole article until its script has run.
    return read_markup(re.sub(r' style="[^"]*"', "", markup or "<p>"))


def _has_only_teasers(page: html.HtmlElement, article: str) -> bool:
    """A blog's front page has a few lines of each post, under a title that links to it."""
    sizes = [0.0]
    for node in page.xpath(f"{TITLE_LINKS} | //text()[not(ancestor::a or parent::script)]"):
        if not isinstance(node, str):
            sizes.append(0)
        elif (letters := _letters(node)) in article:
            sizes[-1] += _size(letters)
    teasers = [size for size in sizes[1:] if size >= MIN_ARTICLE / 4]
    return len(teasers) >= MIN_TEASERS and max(sizes) < min(MAX_TEASER, sum(sizes) / 2)


def _letters(text: str) -> str:
    return re.sub(r"[\W\d_]+", "", text)


def _size(letters: str) -> float:
    return len(letters) - len(letters.encode("ascii", "ignore")) / 2
