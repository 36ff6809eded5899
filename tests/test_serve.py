import http.client
import json
import os
import re
import subprocess
import sys
import zipfile
from types import SimpleNamespace

import pytest
from handins import zipped
from playwright.sync_api import expect
from programs import JAVA
from samples import PAPERS, filler, paragraph

import leitong

SLOW = {"timeout": 120_000}  # The kernels may have to be compiled.


@pytest.fixture
def server(tmp_path):
    (work := tmp_path / "temporary").mkdir()
    with subprocess.Popen(
        [
            sys.executable,
            "-m",
            "leitong",
            "serve",
            "--port",
            "0",
            "--library",
            tmp_path / "library",
        ],
        stdout=subprocess.PIPE,
        encoding="utf-8",
        env=os.environ | {"TMPDIR": str(work)},
    ) as process:
        address, port = re.search(r"http://127\.0\.0\.1:(\d+)/", process.stdout.readline()).group(
            0, 1
        )

        def ask(method, path, body=None, **headers):
            connection = http.client.HTTPConnection("127.0.0.1", int(port))
            connection.request(
                method, path, body, {n.replace("_", "-"): v for n, v in headers.items()}
            )
            with connection.getresponse() as response:
                return response.status, response.read()

        yield SimpleNamespace(address=address, port=port, ask=ask, work=work, process=process)
        process.terminate()


def upload(page, role, files):
    given = [{"name": name, "mimeType": "", "buffer": data} for name, data in files.items()]
    page.locator(f"[data-role={role}] input[multiple]").set_input_files(given)


def test_from_a_folder_to_the_report_the_library_and_a_search(page, server, folder, tmp_path):
    template = filler(9, 4)
    files = {
        "甲/论文.txt": template + PAPERS["01"],
        "乙/论文.txt": template + PAPERS["04"],
        "乙/初稿.txt": PAPERS["04"][:300],
        "乙/a.py": "b = 1",
        "丙.caj": b"CAJ\0",
    }
    page.goto(server.address)
    page.locator("[data-role=papers] input[webkitdirectory]").set_input_files(folder(files))
    upload(page, "template", {"模板.txt": template.encode("gb18030")})
    page.get_by_role("button", name="Continue").click()
    expect(page.locator("#skipped")).to_contain_text("丙.caj — a CAJ file", **SLOW)
    assert not list(server.work.rglob("*.txt"))

    expect(page.locator("#authors tbody tr")).to_have_count(2)
    expect(page.locator("#side-files")).to_contain_text("code 1")
    page.get_by_label("乙", exact=True).fill("丁")
    page.get_by_role("button", name="Check", exact=True).click()
    expect(page.locator("#report")).to_be_visible(**SLOW)
    page.reload()
    with page.expect_download() as download:
        page.get_by_role("link", name="Download").click()
    authors = {"乙/论文.txt": "丁", "乙/初稿.txt": "丁"}
    leitong.check(tmp_path / "in", template=template, authors=authors, output=tmp_path / "out")
    with zipfile.ZipFile(download.value.path()) as archive:
        assert archive.read("index.html") == (tmp_path / "out" / "index.html").read_bytes()
        assert {"handouts/甲_论文.txt.html", "handouts/丁.html"} <= set(archive.namelist())
    with page.expect_popup() as popup:
        page.get_by_role("link", name="Open the report").click()
    popup.value.locator("#papers").get_by_role("link", name="甲").click()
    popup.value.locator("mark").first.click()
    expect(popup.value.locator(".theirs h4")).to_contain_text("乙/")

    page.get_by_role("button", name="Add the batch").click()
    expect(page.locator("#filed")).to_contain_text("Added: 3.", **SLOW)
    page.get_by_label("Paste a paragraph").fill(paragraph("01", 1))
    page.get_by_role("button", name="Search").click()
    expect(page.locator("#hits b").first).to_have_text("甲/论文.txt", **SLOW)
    expect(page.locator(".holds").first).to_have_text("holds 100% of it")
    stored = leitong.Library(tmp_path / "library").list().documents
    assert [document.author for document in stored] == ["丁", "丁", "甲"]
    page.locator("#report").get_by_role("button", name="Start again").click()
    expect(page.locator("#files")).to_be_visible()
    assert not [path for path in server.work.rglob("*") if path.is_file()]


def test_a_dropped_zip_against_the_library_in_chinese(page, server, tmp_path):
    leitong.Library(tmp_path / "library").add({"去年": PAPERS["01"]})
    page.goto(server.address)
    page.get_by_role("link", name="中文").click()
    data = list(zipped({"<img src=x onerror=alert(1)>.txt": PAPERS["04"]}))
    drop = """data => {
        const transfer = new DataTransfer();
        transfer.items.add(new File([new Uint8Array(data)], "交.zip"));
        return transfer;
    }"""
    expect(page.locator("#files")).to_contain_text("拖到这里")
    page.wait_for_load_state()  # The text shows before the script listens for a drop.
    page.dispatch_event(".zone.main", "drop", {"dataTransfer": page.evaluate_handle(drop, data)})
    page.get_by_role("button", name="下一步").click()
    expect(page.locator("#authors td").last).to_have_text(
        "交.zip/<img src=x onerror=alert(1)>.txt", **SLOW
    )
    page.get_by_role("button", name="开始检测").click()
    expect(page.locator("#report")).to_be_visible(**SLOW)
    page.goto(server.address + page.locator("#open").get_attribute("href"))
    expect(page.locator("#papers")).to_contain_text("去年 44.2%")


def test_a_batch_that_cannot_be_checked_says_why(page, server):
    page.goto(server.address + "?lang=zh")
    upload(page, "papers", {"空.txt": b""})
    page.get_by_role("button", name="下一步").click()
    expect(page.locator("#error")).to_contain_text("空.txt：文件是空的", **SLOW)
    expect(page.locator("#files")).to_be_visible()


def test_what_it_refuses_and_what_it_leaves_behind(server):
    ask, own = server.ask, server.address.rstrip("/")
    assert ask("GET", "/", Host=f"localhost:{server.port}")[0] == 200
    assert ask("GET", "/", Host=f"site.invalid:{server.port}")[0] == 403
    for origin in ("http://site.invalid", "null", "http://127.0.0.1:1"):
        assert ask("POST", "/batches", Origin=origin)[0] == 403
    assert ask("GET", "/start.js", Sec_Fetch_Site="cross-site")[0] == 403

    batch = "/batches/" + json.loads(ask("POST", "/batches", Origin=own)[1])["id"]
    assert ask("PUT", f"{batch}/papers", Content_Length=str(1 << 30))[0] == 413
    for name in ("../../../a.txt", "/a.txt", "b.txt", "b.txt"):
        part = "--x\r\nContent-Disposition: form-data; name={}\r\n\r\n{}\r\n".format
        form = part("names", name) + part("files; filename=f", "text") + "--x--\r\n"
        kind = "multipart/form-data; boundary=x"
        assert ask("PUT", f"{batch}/papers", form, Content_Type=kind)[0] == 200
    saved = [path.as_posix().partition("/papers/")[2] for path in server.work.rglob("*.txt")]
    assert sorted(saved) == ["_/_/_/a.txt", "_/a.txt", "b (2).txt", "b.txt"]
    assert ask("GET", f"{batch}/report/../uploads/papers/b.txt")[0] == 404

    server.process.terminate()
    server.process.wait(30)
    assert os.name == "nt" or not list(server.work.iterdir())


def test_programs(page, server):
    page.goto(server.address)
    upload(page, "papers", {"A.java": JAVA[0].encode(), "B.java": JAVA[1].encode()})
    page.get_by_label("These are programs").check()
    page.get_by_role("button", name="Continue").click()
    page.get_by_role("button", name="Check", exact=True).click(**SLOW)
    expect(page.locator("#report")).to_be_visible(**SLOW)
    page.goto(server.address + page.locator("#open").get_attribute("href"))
    expect(page.locator(".group")).to_contain_text("B.java")
