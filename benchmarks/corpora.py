"""The public corpora, read as their makers publish them. docs/benchmarks.md says where they are."""

import json
import lzma
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

Extent = tuple[int, int, int, int]  # start, end, source start, source end


@dataclass
class LabelledPair:
    kind: str
    text: str
    source: str
    cases: list[Extent]


def fudan(folder: Path) -> dict[str, str]:
    """The Fudan papers by file name, which begins with their subject."""
    paths = sorted(folder.rglob("*.txt"))
    return {path.name: path.read_bytes().decode("gb18030", "replace") for path in paths}


def texts(path: Path) -> list[str]:
    """The Fudan papers from a folder, or the `text` fields of a JSONL file, which may be xz."""
    if path.is_dir():
        return list(fudan(path).values())
    with (lzma.open if path.suffix == ".xz" else open)(path, "rt", encoding="utf-8") as lines:
        return [json.loads(line)["text"] for line in lines]


def rewordings() -> list[dict]:
    """Model-written rewordings of passages of the Fudan papers."""
    path = Path(__file__).with_name("data") / "rewordings.jsonl"
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def pan(folder: Path) -> list[LabelledPair]:
    pairs = []
    for listing in sorted(folder.glob("*/pairs")):
        for line in listing.read_text(encoding="utf-8").splitlines():
            suspect, source = line.split()
            labels = listing.with_name(f"{Path(suspect).stem}-{Path(source).stem}.xml")
            features = ElementTree.parse(labels).iterfind("feature[@name='plagiarism']")
            pairs.append(
                LabelledPair(
                    listing.parent.name.partition("-")[2],
                    (folder / "susp" / suspect).read_bytes().decode("utf-8-sig"),
                    (folder / "src" / source).read_bytes().decode("utf-8-sig"),
                    [(*_range(f, "this"), *_range(f, "source")) for f in features],
                )
            )
    return pairs


def _range(feature: ElementTree.Element, side: str) -> tuple[int, int]:
    start = int(feature.attrib[f"{side}_offset"])
    return start, start + int(feature.attrib[f"{side}_length"])
