import json
import os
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
