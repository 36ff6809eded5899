import csv
import os
import subprocess
import sys

import pytest
from samples import EXAMPLES, PAPERS, filler

import leitong


def test_check_prints_a_table_and_writes_a_report(run, tmp_path):
    done = run("check", EXAMPLES)
    assert done.returncode == 0
    assert "01-海绵城市.txt" in next(
        row for row in done.stdout.splitlines() if row.startswith("04")
    )
    assert "04-城市内涝.txt" in (tmp_path / "leitong-report" / "index.html").read_text(
        encoding="utf-8"
    )


def test_the_same_bytes_for_any_threads_hash_seed_and_locale(run, folder, tmp_path):
    root = folder({f"{n}.txt": filler(n, 150) + PAPERS[f"0{n % 3 + 1}"] for n in range(40)})

    def outputs(name, **environment):
        done = run("check", root, "--json", "-o", name, **environment)
        assert len(done.json()["shared"]) == 3
        pages = sorted((tmp_path / name).rglob("*.html"))
        return done.stdout, [page.read_bytes() for page in pages]

    assert outputs("a", LEITONG_THREADS="1", PYTHONHASHSEED="1") == outputs(
        "b", LEITONG_THREADS="5", PYTHONHASHSEED="2", PYTHONIOENCODING="gbk"
    )


def test_json_is_what_python_returns(run):
    assert run("check", EXAMPLES, "--json").stdout.strip() == leitong.check(EXAMPLES).to_json()
    pairs = leitong.pairs(EXAMPLES, threshold=0.2, method="cosine").to_json()
    assert (
        run("pairs", EXAMPLES, "--threshold", 0.2, "--method", "cosine", "--json").stdout.strip()
        == pairs
    )
    hits = run("search", "--text", "电子围栏", "--in", EXAMPLES, "--top", 1, "--json").json()[
        "hits"
    ]
    assert [hit["id"] for hit in hits] == [leitong.search("电子围栏", EXAMPLES).hits[0].id]


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["check", "missing"], 1, "no such file or folder: missing"),
        (["check", "in"], 1, "no readable file"),
        (["check", EXAMPLES, "-o", "in"], 1, "holds other files"),
        (["compare", EXAMPLES, "in/a.txt"], 1, "give one document"),
        (["pairs", EXAMPLES, "--threshold", "7"], 2, "not 7"),
        (["pairs", EXAMPLES, "--stopwords", "missing"], 1, "cannot read missing"),
        (["search", "--in", EXAMPLES], 2, "either a FILE or --text"),
        (["tune", "--threshold", "0.5", "--bands", "50", "--rows", "3"], 2, "150"),
    ],
)
def test_errors_are_one_line(run, folder, arguments, status, message):
    folder({"a.txt": ""})
    done = run(*arguments)
    assert (done.returncode, done.stdout) == (status, "")
    (line,) = done.stderr.splitlines()
    assert message in line


def test_labels_are_for_jaccard_on_words_only(run, folder):
    root = folder({"a.txt": PAPERS["01"], "b.txt": PAPERS["01"], "c.txt": PAPERS["01"][:330]})
    table = run("pairs", root, "--threshold", 0.4).stdout
    assert (table.count("suspected duplicate"), table.count("worth a look")) == (1, 2)
    assert "suspected" not in run("pairs", root, "--method", "simhash").stdout
    assert "suspected duplicate" in run("compare", root / "a.txt", root / "b.txt").stdout


def test_names_stay_text_in_the_terminal_and_in_csv(run, folder, tmp_path):
    root = folder({"=SUM(1).txt": PAPERS["01"], "[bold]甲.txt": PAPERS["01"]})
    assert "[bold]甲.txt" in run("pairs", root, "--csv", "pairs.csv").stdout
    saved = (tmp_path / "pairs.csv").read_text(encoding="utf-8")
    assert saved.startswith("\ufeff")
    assert list(csv.reader(saved.splitlines()))[1] == ["'=SUM(1).txt", "[bold]甲.txt", "1.0"]


def test_tune_and_evaluate_draw_their_curves(run):
    assert (
        "probability 0.2374" in run("tune", "--threshold", 0.6, "--bands", 16, "--rows", 8).stdout
    )
    printed = run("evaluate", EXAMPLES, "--sample", 3).stdout
    assert all(
        words in printed for words in ("R recall", "0.95–1.00", "Recommended for pairs: --method")
    )


def test_help_does_not_load_the_kernels():
    probe = "import sys, leitong.cli; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", probe]).returncode == 0


def test_it_runs_where_no_cache_can_be_written_and_says_that_it_compiles(folder):
    root = folder({"a.txt": PAPERS["01"], "b.txt": PAPERS["01"]})
    # Even root can write no cache when the only place on offer lies below a file.
    nowhere = {
        "NUMBA_CACHE_LOCATOR_CLASSES": "UserProvidedCacheLocator",
        "NUMBA_CACHE_DIR": str(root / "a.txt" / "x"),
    }
    command = [sys.executable, "-m", "leitong", "pairs", root, "--unit", "token"]
    done = subprocess.run(command, env=os.environ | nowhere, capture_output=True, encoding="utf-8")
    assert "1.000" in done.stdout
    assert done.stderr.count("Compiling") == 1
