"""Web pages as sources. Every address here is that of the test's own server on 127.0.0.1."""

import gzip
import json
import subprocess
import sys
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import pairwise, repeat
from urllib.parse import unquote

import pytest
from playwright.sync_api import expect
from samples import PAPERS, filler
from test_serve import SLOW, server, upload  # noqa: F401

import leitong
from leitong import Url
from leitong.reading.websites import articles, fetching, robots
from leitong.runtime.errors import JobError, UnreadableError

HTML = {"Content-Type": "text/html"}


def post(text, *links):
    menu = "".join(f'<li><a href="{link}">栏目导航</a>' for link in links)
    body = "".join(f"<p>{line}</p>" for line in text.splitlines())
    return (
        f"<html><head><title>博客</title></head><body><nav><ul>{menu}</ul></nav>"
        f"<article>{body}</article><footer>版权所有，转载必究</footer></body></html>"
    )


def index(*links):
    items = (f'<li><a href="{link}">{filler(n, 1)[:20]}</a>' for n, link in enumerate(links))
    return f"<html><body><ul>{''.join(items)}</ul></body></html>"


def moved(address):
    return 302, {"Location": address}, []


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append((unquote(self.path), time.monotonic(), str(self.headers)))
        answer = self.server.pages.get(unquote(self.path), (404, {}, []))
        answer = answer.encode() if isinstance(answer, str) else answer
        status, headers, blocks = (200, HTML, [answer]) if isinstance(answer, bytes) else answer
        with suppress(OSError):
            if status:
                self.send_response(status)
                for header in headers.items():
                    self.send_header(*header)
                self.end_headers()
            for block in blocks:
                self.wfile.write(block)

    def log_message(self, *_):
        pass


class Site(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.root, self.pages, self.requests = f"http://127.0.0.1:{self.server_port}", {}, []
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def __call__(self, path):
        return Url(self.root + path)

    @property
    def asked(self):
        return [path for path, _, _ in self.requests]

    def causes(self, result):
        return {file.id.removeprefix(self.root): file.reason.id for file in result.skipped}

    def added(self, result):
        return [document.id.removeprefix(self.root) for document in result.added]


@pytest.fixture
def site(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(robots, "PAUSE_SECONDS", 0)
    with Site() as site:
        yield site


@pytest.fixture
def other():
    with Site() as site:
        yield site


@pytest.fixture
def library(tmp_path):
    return leitong.Library(tmp_path / "library")


def test_a_gbk_page_at_a_chinese_address_is_a_source(site, other, folder, tmp_path):
    site.pages["/博客/文章"] = post(PAPERS["01"], other.root).encode("gb18030")
    papers = folder({"甲.txt": f"{PAPERS['01']}\n{other.root}/cited", "乙.txt": other.root})
    command = [sys.executable, "-m", "leitong", "check", papers, "-o", tmp_path / "out", "--json"]
    command += ["--against", f"{site.root}/博客/%E6%96%87章#top", "--against", f"{site.root}/gone"]
    result = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    assert result["documents"][0]["sources"][0]["id"] == f"{site.root}/博客/文章"
    assert result["documents"][0]["ratio"] > 0.9
    assert "404 Not Found" in result["skipped"][0]["reason"]
    assert (site.asked, other.asked) == (["/博客/文章", "/gone"], [])
    names = {line.partition(":")[0] for line in site.requests[0][2].split("\n") if line}
    assert names == {"Host", "Accept", "Accept-Encoding", "Connection", "User-Agent"}


def test_two_pages_with_one_text_can_be_compared(site):
    site.pages = dict.fromkeys(("/a", "/b"), post(PAPERS["01"]))
    assert leitong.compare(site("/a"), site("/b")).ratio > 0.9


def test_a_source_that_is_cut_short_by_a_login_is_named(site):
    site.pages["/"] = post(PAPERS["01"] + "\n登录后查看全文")
    assert site.causes(leitong.check([PAPERS["01"]], against=site("/"))) == {"/": "unread.in_part"}


def test_a_number_in_an_address_names_no_student(site, folder, library):
    site.pages = dict.fromkeys(("/p/2021001234.html", "/q/2021001234.html"), post(PAPERS["01"]))
    assert len(leitong.check(map(site, site.pages)).submissions) == 2
    library.add(site("/p/2021001234.html"))
    papers = folder({"2021001234.txt": PAPERS["01"], "2021001235.txt": PAPERS["04"]})
    result = leitong.check(papers, against=[library, site("/q/2021001234.html")])
    assert not any(source.own for paper in result.documents for source in paper.sources)


def test_a_str_is_never_fetched(site, library):
    with pytest.raises(JobError, match=r"leitong\.Url"):
        leitong.check([PAPERS["01"]], against=site.root)
    with pytest.raises(JobError, match=r"leitong\.Url"):
        library.add([site.root])
    assert len(library.add({"row": site.root}).added) == 1
    with pytest.raises(JobError, match="dedup does not fetch"):
        leitong.dedup(["text"], against=site("/"))
    with pytest.raises(JobError, match="not as programs"):
        library.add(site("/"), code=True)
    assert not site.asked


@pytest.mark.parametrize("address", ["file:///a", "http://", "http://[", "http://a:pw@127.0.0.1"])
def test_what_is_no_address_is_refused(address):
    with pytest.raises(JobError, match="not a web address") as caught:
        Url(address)
    assert "pw" not in str(caught.value)


def test_a_site_is_its_host_with_or_without_www():
    assert Url("http://a.invalid/?utm_source=x").key == Url("https://WWW.a.invalid:443").key
    assert Url("http://a.invalid").site != Url("http://b.a.invalid").site


def test_each_failure_is_listed_with_its_cause(site, other, library):
    rtf = rb"{\rtf1 A paper that a site serves under any name is read as the file that it is.}"
    site.pages = {
        "/old": moved("/new"),
        "/new": (200, {"Content-Encoding": "gzip"}, [gzip.compress(post(PAPERS["01"]).encode())]),
        "/download?id=1": rtf,
        "/away": moved(other.root),
        "/file": moved("file:///a"),
        "/loop": moved("/loop"),
        "/members": (403, HTML, [post(PAPERS["04"]).encode()]),
        "/login": post(
            "本站的文章只向注册用户开放，请先登录您的账号；如果还没有账号，请联系管理员为您开通。"
        ),
        "/app": "<div id=app></div><noscript>You need to enable JavaScript.</noscript>",
        "/list": index("/a", "/b", "/c"),
        "/half": (200, {"Content-Length": "99999"}, [post(PAPERS["04"]).encode()]),
    }
    result = library.add(map(site, site.pages))
    assert site.added(result) == ["/old", "/download?id=1"]
    assert site.causes(result) == {
        "/away": "unread.web_elsewhere",
        "/file": "unread.web_elsewhere",
        "/loop": "unread.web_redirects",
        "/members": "unread.web_refused",
        "/login": "unread.no_article",
        "/app": "unread.no_article",
        "/list": "unread.index_page",
        "/half": "unread.web_failed",
    }
    assert not other.asked
    assert [known.id for known in library.add(site("/new")).already] == [f"{site.root}/old"]
    with pytest.raises(JobError, match="403"):
        leitong.check([PAPERS["01"], PAPERS["04"]], against=site("/members"))


def dripping(start):
    yield start
    while True:
        time.sleep(0.02)
        yield b"a"


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        ((200, HTML, repeat(b"a" * 65536)), "larger"),
        (
            (200, HTML | {"Content-Encoding": "gzip"}, [gzip.compress(bytes(1 << 20))] * 99),
            "larger",
        ),
        ((200, HTML, dripping(b"<p>")), "too long"),
        ((None, {}, dripping(b"HTTP/1.1 200 OK\r\nX: ")), "too long"),
    ],
)
def test_endless_and_slow_answers_are_cut_off(site, monkeypatch, answer, cause):
    monkeypatch.setattr(fetching, "REQUEST_SECONDS", 0.4 if cause == "too long" else 60)
    site.pages["/"] = answer
    with pytest.raises(UnreadableError, match=cause):
        fetching.Fetcher().get(site("/"))


def test_a_public_site_may_not_turn_private(site, monkeypatch):
    monkeypatch.setattr(fetching, "getproxies", dict)
    (fetcher := fetching.Fetcher())._public_sites.add(site("/").site)
    with pytest.raises(UnreadableError, match="private network"):
        fetcher.get(site("/"))
    assert not site.asked


def test_a_crawl_keeps_to_its_site_its_depth_and_robots_txt(site, other, library):
    first = "/a", "/a#end", "/a?utm_source=x", "/print/a", "/private/b", "/jump", "/logo.png"
    site.pages = {
        "/robots.txt": "User-agent: *\nDisallow: /private\nCrawl-delay: 0.1",
        "/": index(*first, "/gone", other.root, "mailto:a@b.invalid", "http://["),
        "/a": post(PAPERS["01"], "/", "文章"),
        "/print/a": post(PAPERS["01"]),
        "/jump": moved("/private/c"),
        "/文章": post(PAPERS["04"], "/deeper"),
    }
    result = library.add(site("/"), follow=2)
    assert site.added(result) == ["/a", "/文章"]
    assert site.causes(result) == {
        "/": "unread.index_page",
        "/private/b": "unread.robots_forbid",
        "/jump": "unread.robots_forbid",
        "/gone": "unread.web_status",
    }
    assert site.asked == ["/robots.txt", "/", "/a", "/print/a", "/jump", "/gone", "/文章"]
    assert min(b[1] - a[1] for a, b in pairwise(site.requests)) > 0.05
    assert not other.asked


def test_a_crawl_stops_at_its_cap_or_when_it_is_told_to(site, library):
    site.pages = {"/": post(PAPERS["01"], "/a", "/b", "/c"), "/b": (429, {}, [])}
    assert site.causes(library.add(site("/"), follow=1, max_pages=2))["/b"] == "unread.page_cap"
    assert site.causes(library.add(site("/"), follow=1))["/b"] == "unread.told_to_stop"
    assert "/c" not in site.asked
    site.pages["/robots.txt"] = 503, {}, []
    with pytest.raises(JobError, match=r"robots\.txt could not be read"):
        library.add(site("/"), follow=1)


def test_an_article_is_taken_out_of_its_menus():
    article = articles.read(post(PAPERS["01"], "/a", "/b").encode())
    assert "".join(article.text.split()) == "".join(PAPERS["01"].split())
    assert not article.warnings
    hidden = f'<div id="js_content" style="visibility: hidden;">{filler(1, 30)}</div>'
    assert filler(1, 30)[:20] in articles.read(hidden.encode()).text


def test_a_front_page_of_teasers_is_no_article_in_a_crawl():
    posts = (f'<h2><a href="/{n}">随笔</a></h2><p>{filler(n, 9)[:120]}……</p>' for n in range(5))
    data = f"<html><body><main>{''.join(posts)}</main></body></html>".encode()
    assert [warning.id for warning in articles.read(data).warnings] == ["warning.teasers"]
    with pytest.raises(UnreadableError, match="list of links"):
        articles.read_in_crawl(data)


def test_extraction_touches_no_socket():
    script = (
        "import os, sys\n"
        "watched = ('socket.connect', 'socket.getaddrinfo', 'socket.sendto')\n"
        "sys.addaudithook(lambda event, _: event in watched and os._exit(9))\n"
        "from leitong.reading.websites import articles, robots\n"
        "articles.read(sys.stdin.buffer.read())"
    )
    subprocess.run([sys.executable, "-c", script], input=post(PAPERS["01"]).encode(), check=True)


def test_the_box_on_the_page(site, page, server):  # noqa: F811
    site.pages["/文章"] = post(PAPERS["01"])
    page.goto(server.address + "?lang=zh")
    upload(page, "papers", {"甲.txt": PAPERS["01"].encode()})
    page.get_by_label("网页来源").fill("博客")
    page.locator("#read").click()
    expect(page.locator("#error")).to_contain_text("博客 不是网址")
    page.get_by_label("网页来源").fill(f"{site.root}/文章\n\n{site.root}/gone\n")
    page.locator("#read").click()
    expect(page.locator("#skipped")).to_contain_text("/gone — 网站返回 404", **SLOW)
    page.locator("#check").click()
    expect(page.locator("#report")).to_be_visible(**SLOW)
    with page.expect_popup() as popup:
        page.locator("#open").click()
    expect(popup.value.locator("#papers")).to_contain_text("文章")
