"""A real scheduler and two worker processes, on 127.0.0.1."""

import json
import random
import subprocess
import sys
import time

import pytest
from corpora import contents, family_corpus, han, jsonl
from distributed import Client

import leitong
from leitong.deduplication import cluster as clusters
from leitong.deduplication import inputs

LOCAL = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


@pytest.fixture
def cluster(tmp_path):
    def start(program, *arguments):
        command = [sys.executable, "-m", f"distributed.cli.{program}", *LOCAL, *arguments]
        return subprocess.Popen([*command, "--scheduler-file", card], stderr=subprocess.DEVNULL)

    card = tmp_path / "scheduler.json"
    processes = [start("dask_scheduler", "--port", "0")]
    processes += [start("dask_worker", "--no-nanny", "--nthreads", "1") for _ in range(2)]
    try:
        with Client(scheduler_file=card, timeout=60) as client:
            client.wait_for_workers(2, timeout=60)
        yield json.loads(card.read_bytes())["address"], processes
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_the_output_is_the_local_one_even_if_a_worker_dies(cluster, folder, tmp_path, monkeypatch):
    (address, (_, *workers)), rng = cluster, random.Random(0)
    boilerplate = han(rng, 150)
    crowd = [boilerplate + han(rng, 80) for _ in range(1500)]
    root = folder({"a.jsonl": jsonl(family_corpus(0, 3000)), "b.jsonl": jsonl(crowd + crowd[::9])})
    monkeypatch.setattr(inputs, "MIN_PART_BYTES", 100_000)
    leitong.dedup(root, tmp_path / "local")
    leitong.dedup(root, tmp_path / "whole", cluster=address)

    def kill_half_way(stage, share):
        if stage == "Reading" and share >= 0.5:
            workers[0].kill()

    leitong.dedup(root, tmp_path / "hurt", cluster=address, progress=kill_half_way)
    assert workers[0].wait(10) != 0
    assert (
        contents(tmp_path / "local") == contents(tmp_path / "whole") == contents(tmp_path / "hurt")
    )


@pytest.mark.parametrize(
    ("lost", "message"), [(slice(1), "lost the Dask scheduler"), (slice(1, 3), "has no workers")]
)
def test_a_lost_cluster_is_an_error(lost, message, cluster, folder, tmp_path, monkeypatch):
    (address, processes), root = cluster, folder({"a.jsonl": jsonl(family_corpus(0, 3000))})
    monkeypatch.setattr(inputs, "MIN_PART_BYTES", 100_000)
    monkeypatch.setattr(clusters, "MAX_EMPTY_SECONDS", 2)

    def kill(stage, share):
        for process in processes[lost]:
            process.kill()

    with pytest.raises(leitong.LeitongError, match=message):
        leitong.dedup(root, tmp_path / "out", cluster=address, progress=kill)
    assert list(tmp_path.glob("out/.leitong-work/*/read-*"))
    assert leitong.dedup(root, tmp_path / "out").counts == leitong.dedup(root).counts


def test_a_killed_command_resumes(folder, run, tmp_path):
    root = folder({f"{n}.jsonl": jsonl(family_corpus(n, 200)) * 40 for n in range(4)})
    leitong.dedup(root, tmp_path / "whole")
    command = [sys.executable, "-m", "leitong", "dedup", root, "-o", tmp_path / "out"]
    with subprocess.Popen(command) as process:
        while not list(tmp_path.glob("out/.leitong-work/*/read-1")) and process.poll() is None:
            time.sleep(0.002)
        process.kill()
    assert not (tmp_path / "out/summary.json").exists()
    assert run("dedup", root, "-o", "out").returncode == 0
    assert contents(tmp_path / "out") == contents(tmp_path / "whole")
