"""A Numba that is newer than any that was tested gets only its public interfaces."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

from samples import filler

import leitong
from leitong.runtime.numba_internals import IS_TESTED

PROGRAM = """
import json, sys
import numba
from numba.core import caching

if sys.argv[1] == "newer":
    numba.__version__ = "0.999.0"
import leitong
from pathlib import Path
from leitong.text.tokenizer import _scan

assert (type(_scan._cache) is caching.FunctionCache) == (sys.argv[1] == "newer")
print(leitong.dedup(Path(sys.argv[2]), threshold=0.7).duplicates)
"""


def test_the_public_interfaces_give_the_same_result(folder, tmp_path):
    rows = "".join(json.dumps({"text": filler(n % 3) + "。再说" * n}) + "\n" for n in range(6))
    path, own_cache = folder({"a.jsonl": rows}), {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
    tested, newer = (
        subprocess.run(
            [sys.executable, "-c", PROGRAM, name, path], env=os.environ | extra, capture_output=True
        )
        for name, extra in (("tested", {}), ("newer", own_cache))
    )
    assert newer.stdout.count(b"Duplicate(") == 3, newer.stderr.decode()
    assert newer.stdout == tested.stdout or not IS_TESTED


def test_no_other_file_uses_a_private_interface():
    private = re.compile(r"numba\.(core|cpython|extending)|llvmlite|from numba")
    sources = Path(leitong.__file__).parent.rglob("*.py")
    users = [path.name for path in sources if private.search(path.read_text(encoding="utf-8"))]
    assert users == ["numba_internals.py"]
