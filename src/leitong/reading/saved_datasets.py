"""The folders that Hugging Face's `save_to_disk` writes: Arrow shards, and JSON about them."""

import json
from pathlib import Path

STATE, INFO, SPLITS = "state.json", "dataset_info.json", "dataset_dict.json"


def shards_in(folder: Path) -> list[str] | None:
    """Their names, if the folder holds a `Dataset`."""
    try:
        return [
            file["filename"] for file in json.loads((folder / STATE).read_bytes())["_data_files"]
        ]
    except (OSError, ValueError, KeyError, TypeError):
        return None


def splits_in(folder: Path) -> list[str] | None:
    """Their names, if the folder holds a `DatasetDict`."""
    try:
        return list(map(str, json.loads((folder / SPLITS).read_bytes())["splits"]))
    except (OSError, ValueError, KeyError, TypeError):
        return None


def sort_out(folder: Path, names: set[str]) -> tuple[set[str], set[str]]:
    """The files that describe a data set, and the Arrow files that `map` cached beside it."""
    metadata = {SPLITS} if SPLITS in names and splits_in(folder) is not None else set()
    if {STATE, INFO} <= names and (shards := shards_in(folder)) is not None:
        return metadata | {STATE, INFO}, {n for n in names if n.endswith(".arrow")} - set(shards)
    return metadata, set()
