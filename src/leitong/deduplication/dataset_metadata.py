"""Update the JSON files of a saved Hugging Face data set to match its kept rows."""

import hashlib
import json
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from leitong.deduplication.sources import WholeFile
from leitong.reading.saved_datasets import INFO, STATE, shards_in, splits_in
from leitong.runtime.errors import UnreadableError


@dataclass(frozen=True)
class DatasetMetadata(WholeFile):
    def complete(self, kept: Path, job: str) -> None:
        target = kept / self.name
        with suppress(UnreadableError, ValueError):  # A damaged file stays as it was copied.
            content = json.loads(self.path.read_bytes())
            if target.name == STATE:  # With the old fingerprint, `map` could serve stale results.
                seed = f"{content.get('_fingerprint')} {job}".encode()
                content["_fingerprint"] = hashlib.sha256(seed).hexdigest()[:16]
            elif target.name == INFO and content.get("splits"):
                _recount(content, _split_folders(target.parent, kept))
            else:
                return
            target.write_bytes(json.dumps(content, indent=2).encode())


def _split_folders(folder: Path, kept: Path) -> dict[str, Path]:
    """Return the folder of every split, since each split's info also counts the others' rows."""
    own = json.loads((folder / STATE).read_bytes()).get("_split")
    siblings = (folder != kept and splits_in(folder.parent)) or []
    return {own: folder} | {name: folder.parent / name for name in siblings}


def _recount(info: dict[str, Any], folders: dict[str, Path]) -> None:
    splits = info["splits"]
    for name, split in splits.items():
        if len(splits) == 1 or name in folders:
            folder = folders.get(name) or next(iter(folders.values()))
            split["num_examples"], split["num_bytes"] = _rows_and_bytes(folder)
            for key in ("shard_lengths", "original_shard_lengths"):
                split.pop(key, None)
    if "dataset_size" in info:
        info["dataset_size"] = sum(split.get("num_bytes", 0) for split in splits.values())
        if "size_in_bytes" in info:
            info["size_in_bytes"] = info["dataset_size"] + (info.get("download_size") or 0)


def _rows_and_bytes(folder: Path) -> tuple[int, int]:
    """Count a split's rows and bytes. The shards are mapped, so only batch headers are read."""
    import pyarrow as pa

    from leitong.reading.records.arrow_rows import damage_explained

    rows, size = 0, 0
    for shard in filter(Path.is_file, (folder / name for name in shards_in(folder) or ())):
        with damage_explained("Arrow"), pa.memory_map(str(shard)) as mapped:
            for batch in pa.ipc.open_stream(mapped):
                rows, size = rows + len(batch), size + batch.nbytes
    return rows, size
