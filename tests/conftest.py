import json
import os
import shutil
import subprocess
import sys

import pytest
from hypothesis import settings
from samples import PAPERS

import leitong

settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture
def folder(tmp_path):
    """Make a folder of files from a mapping of names to text or bytes."""

    def make(files, name="in"):
        for path, content in files.items():
            target = tmp_path / name / path
            target.parent.mkdir(parents=True, exist_ok=True)
            target.write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return make


@pytest.fixture
def run(tmp_path):
    """Run the command as its own process, in a scratch folder."""

    def leitong(*arguments, **environment):
        done = subprocess.run(
            [sys.executable, "-m", "leitong", *map(str, arguments)],
            capture_output=True,
            encoding="utf-8",
            cwd=tmp_path,
            env=os.environ | environment,
        )
        done.json = lambda: json.loads(done.stdout)
        return done

    return leitong


@pytest.fixture
def library(tmp_path):
    (library := leitong.Library(tmp_path / "library")).add(PAPERS)
    return library


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        outcome = pytest.fail if os.environ.get("LEITONG_REQUIRE_BROWSER") else pytest.skip
        outcome("chromium is not on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def page(browser):
    """It fails the test on a script's error, a dialog, or a request to another machine."""
    context, faults = browser.new_context(locale="en-GB"), []
    context.set_default_timeout(60_000)
    context.on("weberror", lambda error: faults.append(error.error))
    context.on("dialog", lambda dialog: faults.append(dialog.message) or dialog.dismiss())
    local = ("file:", "data:", "blob:", "http://127.0.0.1:")
    context.on("request", lambda asked: asked.url.startswith(local) or faults.append(asked.url))
    yield context.new_page()
    context.close()
    assert not faults
