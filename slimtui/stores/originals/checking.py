"""Checking snapshots, and remembering the outcome for as long as their files stay as they are."""

import os
from pathlib import Path
from typing import Any, NamedTuple

from slimtui.engines.base import TextStats
from slimtui.recovery.locations import MANIFEST
from slimtui.recovery.snapshots import (
    Snapshot,
    SnapshotError,
    SnapshotFile,
    open_snapshot,
    snapshot_folders,
)
from slimtui.stores.files import stamps_of
from slimtui.stores.model import Progress
from slimtui.stores.records import Stamp
lazy from slimtui.engines.text_stats import measure_text

Records = dict[str, "Checked"]
"""The key of a snapshot in one of the store's roots is its folder. Others start with `NAMED`."""
NAMED = "named:"


class Checked(NamedTuple):
    value: Any
    stamps: dict[str, Stamp | None]
    """Of the files that it was worked out from."""


class CheckedSnapshot(NamedTuple):
    """A snapshot as it was when it was checked. It is the `Text` of an intact one."""

    folder: str
    session_id: str
    call_id: str
    created: float
    state: str
    files: tuple[SnapshotFile, ...]
    intact_files: tuple[str, ...]
    text_stats: TextStats
    engine: str | None
    is_unfinished: bool

    @property
    def paths(self) -> list[str]:
        return [os.path.join(self.folder, file.name) for file in self.files]

    def load(self) -> list[str]:
        snapshot = Snapshot("", "", self.call_id, None, Path(self.folder), 0, self.files)
        texts = snapshot._replace(engine=self.engine, is_unfinished=self.is_unfinished).load()
        return [texts[index] for index in sorted(texts)]


def check_snapshots(roots: list[Path], known: Records, progress: Progress) -> Records:
    """Hash those that differ from `known`, which comes back itself if none does."""
    folders = [folder for root in roots for folder in snapshot_folders(root, known=known)]
    named = (key for key in known if key.startswith(NAMED))
    records = {
        key: record
        for key in (*folders, *named)
        if (record := known.get(key)) and stamps_of(record.stamps) == record.stamps
    }
    stale = [folder for folder in folders if folder not in records]
    for done, folder in enumerate(stale):
        progress(done, len(stale))
        records[folder] = check_snapshot(folder)
    return known if not stale and len(records) == len(known) else records


def check_snapshot(folder: str) -> Checked:
    stamps = stamps_of([os.path.join(folder, MANIFEST)])
    snapshot = open_snapshot(folder)
    stamps |= stamps_of(os.path.join(folder, file.name) for file in snapshot.files)
    try:
        texts = snapshot.load()
        state, intact = "intact" if texts else "missing", snapshot.files
    except SnapshotError as error:
        state, texts = error.state, {}
        intact = tuple(file for file in snapshot.files if snapshot.state(file) == "intact")
    checked = CheckedSnapshot(
        folder,
        snapshot.session_id,
        snapshot.call_id,
        snapshot.created or 0.0,
        state,
        tuple(snapshot.files),
        tuple(file.name for file in intact),
        measure_text([texts[index] for index in sorted(texts)]),
        snapshot.engine,
        snapshot.is_unfinished,
    )
    return Checked(checked, stamps)
