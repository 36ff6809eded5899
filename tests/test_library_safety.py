"""A library under kills, a full disk, damage, and other processes."""

import errno
import os
import sqlite3
import subprocess
import sys
import threading
import time
from contextlib import closing
from pathlib import Path
from random import Random

import pytest
from samples import PAPERS, filler
from shelves import CATALOGUE, files, ids, key_files, sources_of

import leitong
from leitong import LeitongError
from leitong.library import segment, writer

KILLS = int(os.environ.get("LEITONG_TEST_KILLS", "12"))
CHURN = """
import itertools, sys
import leitong
from leitong.library import merging, writer
from samples import filler

merging.SMALL_SEGMENT, writer.COMMIT_CHARACTERS = 3000, 1500
library, first = leitong.Library(sys.argv[1]), int(sys.argv[2])
for n in itertools.count(first, 3):
    library.add({str(seed): filler(seed) for seed in range(n, n + 3)})
    print("added", n, n + 1, n + 2, flush=True)
    print("removing", n + 1, flush=True)
    library.remove(str(n + 1))
    print("removed", n + 1, flush=True)
"""


def churning(library, first):
    return subprocess.Popen(
        [sys.executable, "-c", CHURN, library, str(first)],
        stdout=subprocess.PIPE,
        encoding="ascii",
        cwd=Path(__file__).parent,
    )


def test_kills_lose_nothing_that_was_reported(library):
    rng, kept, gone = Random(1), set(PAPERS), set()
    for kill in range(KILLS):
        with churning(library, 1000 * (kill + 1)) as process:
            said = process.stdout.readline()
            time.sleep(rng.uniform(0, 0.2))
            process.kill()
            said += process.stdout.read()
        for word, *numbers in (line.split() for line in said.splitlines()):
            kept = kept | set(numbers) if word == "added" else kept - set(numbers)
            gone |= set(numbers) if word == "removed" else set()
        assert not library.verify().faults
        assert kept <= set(ids(library)) and not gone & set(ids(library))
    assert sources_of(filler(1000 * KILLS, 3), library) == [str(1000 * KILLS)]


def test_readers_work_during_writes(library):
    with churning(library, 1000) as process:
        try:
            process.stdout.readline()
            for _ in range(15):
                assert sources_of(PAPERS["03"][:200], library)[0] == "03"
                assert leitong.search(PAPERS["02"], library).hits[0].id == "02"
                assert not library.verify().faults
            assert process.poll() is None
        finally:
            process.kill()


def test_a_second_writer_waits_or_is_told(library, monkeypatch):
    second = threading.Thread(target=library.add, args=[{"second": filler(1)}])
    with writer.writing(library.folder):
        with monkeypatch.context() as patch, pytest.raises(LeitongError, match="another run"):
            patch.setattr(writer, "WAIT_SECONDS", 0)
            library.remove("01")
        second.start()
        assert ids(library) == list(PAPERS)
    second.join()
    assert ids(library) == [*PAPERS, "second"]


def test_a_disk_too_full_for_the_keys(library, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    before = files(library)
    monkeypatch.setattr(os, "fsync", full)
    for change in (lambda: library.add(filler(1)), lambda: library.remove("01")):
        with pytest.raises(LeitongError, match="disk is full"):
            change()
        assert files(library) == before


def test_a_disk_too_full_for_the_catalogue(library, monkeypatch):
    def limited(*arguments, connect=sqlite3.connect, **options):
        (connection := connect(*arguments, **options)).execute("PRAGMA max_page_count = 1")
        return connection

    monkeypatch.setattr(sqlite3, "connect", limited)
    with pytest.raises(LeitongError, match="disk is full"):
        library.add(filler(1, 999))
    assert ids(library) == list(PAPERS) and not library.verify().faults


def flip(data):
    return data[:999] + bytes([data[999] ^ 1]) + data[1000:]


@pytest.mark.parametrize("damage", [flip, lambda data: data[:-8], lambda data: b""])
def test_verify_finds_and_repairs_a_damaged_key_file(library, run, damage):
    (path,) = key_files(library)
    path.write_bytes(damage(whole := path.read_bytes()))
    done = run("library", "verify", library.folder)
    assert done.returncode == 1 and path.name in done.stdout and "--repair" in done.stdout
    assert library.verify(repair=True).repaired and not library.verify().faults
    assert [path.read_bytes() for path in key_files(library)] == [whole]


@pytest.mark.parametrize("small_file", [0, 1 << 20])
def test_a_blank_key_file_gives_no_clean_answer(library, monkeypatch, small_file):
    monkeypatch.setattr(segment, "SMALL_FILE", small_file)
    (path,) = key_files(library)
    path.write_bytes(bytes(path.stat().st_size))
    assert sources_of(PAPERS["03"][:200], library)[0] == "03" and not library.verify().faults


def test_the_catalogue_alone_is_enough(library):
    key_files(library)[0].unlink()
    (library.folder / "keys").rmdir()
    assert sources_of(PAPERS["03"][:200], library)[0] == "03"


def test_a_damaged_text_is_named_and_can_be_removed(library):
    with closing(sqlite3.connect(library.folder / CATALOGUE)) as connection, connection:
        connection.execute("UPDATE texts SET text = substr(text, 1, 99) WHERE number = 3")
    assert "text of 03 is damaged" in library.verify(repair=True).faults[0]
    library.remove("03")
    assert not library.verify().faults


def test_a_damaged_catalogue_is_a_clear_error(library):
    (library.folder / CATALOGUE).write_bytes(b"not a database" * 99)
    with pytest.raises(LeitongError, match=r"catalogue .* is damaged"):
        library.list()
