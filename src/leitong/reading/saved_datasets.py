"""Recognise the folders of Arrow shards and JSON that Hugging Face's `save_to_disk` writes."""

import json
from pathlib import Path

STATE, INFO, SPLITS = "state.json", "dataset_info.json", "dataset_dict.json"


def shards_in(folder: Path) -> list[str] | None:
    """Return the names of the shards, or None if the folder holds no `Dataset`."""
    try:
        state = json.loads((folder / STATE).read_bytes())
        return [file["filename"] for file in state["_data_files"]]
    except (OSError, ValueError, KeyError, TypeError):
        return None


def splits_in(folder: Path) -> list[str] | None:
    """Return the names of the splits, or None if the folder holds no `DatasetDict`."""
    try:
        return list(map(str, json.loads((folder / SPLITS).read_bytes())["splits"]))
    except (OSError, ValueError, KeyError, TypeError):
        return None


def sort_out(folder: Path, names: set[str]) -> tuple[set[str], set[str]]:
    """Return the files that describe a data set, and the Arrow files that `map` cached there."""
    metadata = {SPLITS} if SPLITS in names and splits_in(folder) is not None else set()
    if {STATE, INFO} <= names and (shards := shards_in(folder)) is not None:
        return metadata | {STATE, INFO}, {n for n in names if n.endswith(".arrow")} - set(shards)
    return metadata, set()
