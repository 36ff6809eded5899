"""Texts for the tests: the example papers, and seeded filler that shares nothing by chance."""

import re
from pathlib import Path
from random import Random

from leitong.reading.batch import read_batches
from leitong.reading.inputs import Given, Reading

EXAMPLES = Path(__file__).parents[1] / "examples" / "papers"
PAPERS = {path.name[:2]: path.read_text(encoding="utf-8") for path in sorted(EXAMPLES.iterdir())}
CHARACTERS = sorted(
    set(re.findall("[\u4e00-\u9fff]", "".join(PAPERS[n] for n in ("01", "02", "03"))))
)


def filler(seed, sentences=20):
    """Sentences of 30 characters, one comma and a full stop."""
    rng = Random(seed)
    clauses = ["".join(rng.choices(CHARACTERS, k=15)) for _ in range(2 * sentences)]
    return "".join(f"{a}，{b}。" for a, b in zip(clauses[::2], clauses[1::2], strict=True))


def paragraph(paper, number):
    return PAPERS[paper].split("\n\n")[number].strip()


def by_id(result):
    return {document.id: document for document in result.documents}


def read_batch(inputs):
    return read_batches(Given.of(inputs), reading=Reading())[0]
