"""Random corpora with planted copies, and the answer by brute force."""

import json
import random

from samples import CHARACTERS

from leitong.text.tokenizer import FOLDED, folding_table

# Common characters that fold to no other, so that plain Python can score these texts.
PLAIN = [c for c in CHARACTERS if folding_table()[ord(c)] & FOLDED == ord(c)]


def han(rng, size):
    return "".join(rng.choices(PLAIN, k=size))


def edited(rng, text, edits):
    characters = list(text)
    for _ in range(edits):
        characters[rng.randrange(len(characters))] = han(rng, 1)
    return "".join(characters)


def family_corpus(seed, rows, size=200):
    """Half are copies, and copies of copies, so that there are chains to resist."""
    rng, texts = random.Random(seed), []
    while len(texts) < rows:
        is_copy = texts and rng.random() < 0.5
        parent = rng.choice(texts[-20:]) if is_copy else han(rng, rng.randint(size // 2, size))
        texts.append(edited(rng, parent, rng.randint(0, size // 60)))
    return texts


def grams(text):
    return {text[at : at + 5] for at in range(len(text) - 4)}


def jaccard(a, b):
    return len(grams(a) & grams(b)) / len(grams(a) | grams(b))


def brute_force(texts, order=None, threshold=0.8):
    """Each dropped row with the earliest kept row that it is like."""
    sets, kept, keepers = [grams(text) for text in texts], [], {}
    for row in order or range(len(texts)):
        ours = sets[row]
        alike = (
            k
            for k in kept
            if ours & sets[k] and len(ours & sets[k]) / len(ours | sets[k]) >= threshold
        )
        if (keeper := next(alike, None)) is None:
            kept.append(row)
        else:
            keepers[row] = keeper
    return keepers


def jsonl(texts, **options):
    rows = (
        json.dumps({"id": f"r{n}", "text": t}, ensure_ascii=False, **options)
        for n, t in enumerate(texts)
    )
    return "".join(row + "\n" for row in rows)


def listing(folder):
    return [json.loads(line) for line in (folder / "duplicates.jsonl").read_bytes().splitlines()]


def contents(folder):
    files = (path for path in sorted(folder.rglob("*")) if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}
