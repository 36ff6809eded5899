"""Read around the files that turn out to be unreadable midway.

Such a file's first rows must neither be dropped nor cause others to be, since the file is copied
whole and other programs may not read it at all. So one pass notes all such files, and a second goes
without them.
"""

import json
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from leitong.deduplication.budget import Budget
from leitong.deduplication.cluster import ClusterError
from leitong.deduplication.pipeline import Pipeline, Plan
from leitong.deduplication.sources import RowSource, TableFile, WholeFile
from leitong.deduplication.workspace import Workspace
from leitong.runtime.errors import LeitongError
from leitong.runtime.messages import Message

NOTES, KNOWN = "damage", "damaged.json"


def read_around_damage(
    plan: Plan, workspace: Workspace, budget: Budget, restart: Callable[[dict[str, bytes]], None]
) -> Pipeline:
    """Read the input, and start again without any file that proves damaged.

    `restart` empties the workspace, and begins it anew with the given files.
    """
    notes, known = workspace.folder / NOTES, workspace.folder / KNOWN
    while True:
        reasons: dict[str, str] = json.loads(known.read_bytes()) if known.exists() else {}
        notes.mkdir(exist_ok=True)
        own = [_checked(source, reasons, notes) for source in plan.own]
        against = [_checked(source, reasons, notes) for source in plan.against]
        try:
            pipeline = Pipeline(replace(plan, own=own, against=against), workspace, budget)
            if not _noted(notes):
                return pipeline
        except ClusterError:
            raise
        except LeitongError:  # The damaged files may be the cause of the error.
            if not _noted(notes):
                raise
        restart({KNOWN: json.dumps(reasons | _noted(notes)).encode()})


def _checked(source: RowSource, reasons: dict[str, str], notes: Path) -> RowSource:
    if not isinstance(source, TableFile):
        return source
    if reason := reasons.get(str(source.path)):
        warning = Message("warning.stored", text=reason)
        return WholeFile(source.name, source.size, source.path, warning)
    return replace(source, damage_notes=notes)


def _noted(notes: Path) -> dict[str, str]:
    """Map the path of each damaged file to the first fault in it."""
    noted = sorted((json.loads(note.read_bytes()) for note in notes.glob("*.json")), reverse=True)
    return {path: reason for path, _, reason in noted}
