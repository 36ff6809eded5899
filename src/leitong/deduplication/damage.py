"""Files that turn out unreadable midway.

Such a file's first rows must neither go nor make others go, since it is copied whole and other
programs may not read it at all. So one pass notes all such files, and a second goes without them.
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
    """`restart` empties the workspace, and begins it anew with the given files."""
    notes, known = workspace.folder / NOTES, workspace.folder / KNOWN
    while True:
        reasons: dict[str, str] = json.loads(known.read_bytes()) if known.exists() else {}
        notes.mkdir(exist_ok=True)
        own, against = (
            [_checked(s, reasons, notes) for s in side] for side in (plan.own, plan.against)
        )
        try:
            pipeline = Pipeline(replace(plan, own=own, against=against), workspace, budget)
            if not _noted(notes):
                return pipeline
        except ClusterError:
            raise
        except LeitongError:  # It may be that only damaged files were left to judge by.
            if not _noted(notes):
                raise
        restart({KNOWN: json.dumps(reasons | _noted(notes)).encode()})


def _checked(source: RowSource, reasons: dict[str, str], notes: Path) -> RowSource:
    if not isinstance(source, TableFile):
        return source
    if reason := reasons.get(str(source.path)):
        return WholeFile(
            source.name, source.size, source.path, Message("warning.stored", text=reason)
        )
    return replace(source, damage_notes=notes)


def _noted(notes: Path) -> dict[str, str]:
    """Each damaged file's path, and the first fault in it."""
    noted = sorted((json.loads(note.read_bytes()) for note in notes.glob("*.json")), reverse=True)
    return {path: reason for path, _, reason in noted}
