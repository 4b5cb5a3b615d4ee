"""Matching logged results with the snapshots that hold their originals."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from slimtui.recovery.snapshots import (
    MANIFEST,
    Snapshot,
    SnapshotError,
    SnapshotFile,
    list_snapshots,
    session_folder,
)
from slimtui.stores.files import scan, stamp_of
from slimtui.stores.lineage import Lineage
from slimtui.stores.model import Original, Progress, RecoveryRead
from slimtui.stores.records import Digest, ResultRecord

Records = dict[str, tuple[Any, tuple[Any, ...] | None]]
"""By folder: the stamps of its files, and its `Saved` if it is a snapshot."""

_NOTED_FILE = r"[\\/]([^\\/]+)[\\/]([^\\/]+) — read it with "


class Saved(NamedTuple):
    """A snapshot as it was when it was checked. It is the `Text` of an intact one."""

    folder: str
    session_id: str
    call_id: str
    created: float
    state: str
    files: tuple[tuple[Any, ...], ...]
    intact_files: tuple[str, ...]
    text_stats: tuple[Any, ...]

    def load(self) -> list[str]:
        files = tuple(map(SnapshotFile._make, self.files))
        texts = Snapshot("", "", "", None, Path(self.folder), 0, files).load()
        return [texts[index] for index in sorted(texts)]


class Provenance(NamedTuple):
    """What the snapshots say of one result."""

    original: Original
    saved: Saved | None
    slimmed_by: str | None
    notes: tuple[str | None, ...]
    recovery_read: RecoveryRead | None
    recovers: str | None


def check_snapshots(roots: list[Path], known: Records, progress: Progress) -> Records:
    """Hash those that differ from `known`, which comes back itself if none does."""
    records: Records = {}
    for root in roots:
        stamps = dict(_stamped_folders(str(root), 2))
        stale = {name for name, stamp in stamps.items() if known.get(name, (None,))[0] != stamp}
        records.update({name: known[name] for name in stamps if name not in stale})
        records.update({name: (stamps[name], None) for name in stale})
        changed = [s for s in list_snapshots(root) if str(s.folder) in stale] if stale else []
        for done, snapshot in enumerate(changed):
            progress(done, len(changed))
            records[str(snapshot.folder)] = stamps[str(snapshot.folder)], tuple(_check(snapshot))
    return known if records == known else records


def _stamped_folders(parent: str, depth: int) -> Iterator[tuple[str, Any]]:
    for folder in scan(parent):
        with suppress(OSError):
            entries = scan(folder.path) if folder.is_dir(follow_symlinks=False) else []
            if any(entry.name == MANIFEST for entry in entries):
                yield folder.path, {e.name: stamp_of(os.lstat(e.path)) for e in entries}
            elif entries and depth > 1:
                yield from _stamped_folders(folder.path, depth - 1)


def _check(snapshot: Snapshot) -> Saved:
    from slimtui.engines.text_stats import measure_text

    try:
        texts = snapshot.load()
        state, intact = "intact" if texts else "missing", snapshot.files
        facts = tuple(measure_text([texts[index] for index in sorted(texts)]))
    except SnapshotError as error:
        state, facts = error.state, ()
        intact = tuple(file for file in snapshot.files if snapshot.state(file) == "intact")
    return Saved(
        str(snapshot.folder),
        snapshot.session_id,
        snapshot.call_id,
        snapshot.created or 0.0,
        state,
        tuple(map(tuple, snapshot.files)),
        tuple(file.name for file in intact),
        facts,
    )


class Originals:
    """A store's snapshots, found by session and call: the paths in a log die with a move."""

    def __init__(self, records: Records, roots: list[Path]) -> None:
        self._shared_roots = set(map(str, roots[1:]))
        self._by_call: dict[tuple[str, str], list[Saved]] = {}
        self._by_id: dict[str, Saved] = {}
        for _stamps, record in records.values():
            if record:
                saved = Saved._make(record)
                self._by_call.setdefault((saved.session_id, saved.call_id), []).append(saved)
                self._by_id[os.path.basename(saved.folder).lower()] = saved

    def trace(self, digest: Digest, lineage: Lineage) -> dict[int, Provenance]:
        """By index, for the results that a plugin slimmed and those that read a snapshot."""
        if not (self._by_id or digest.has_markers):
            return {}
        found = {}
        session_id, _requests, owners = lineage
        results = list(map(ResultRecord._make, digest.results()))
        unnamed = self._by_session_and_call(results, session_id, owners)
        noted: dict[tuple[str, str], tuple[str, str]] = {}
        for index, result in enumerate(results):
            if not (result.slimmed_by or result.path or index in unnamed):
                continue
            owner = owners.get(index, session_id)
            files = [
                match for note in result.notes if (match := re.search(_NOTED_FILE, note or ""))
            ]
            named = self._by_id.get(files[0][1].lower()) if files else None
            own = named if named and named.call_id == result.call_id else unnamed.get(index)
            original, saved = _original(result, own, named)
            if original != Original.LOGGED:
                noted.update({(f[1].lower(), f[2]): (owner, result.call_id) for f in files})
            read, recovers = self._recovery(result.path, owner, noted)
            if original != Original.LOGGED:
                engine = "token-slimmer" if own else result.slimmed_by
                found[index] = Provenance(original, saved, engine, result.notes, read, recovers)
            elif read:
                found[index] = Provenance(original, None, None, (), read, recovers)
        return found

    def _by_session_and_call(
        self, results: list[ResultRecord], session_id: str, owners: dict[int, str]
    ) -> dict[int, Saved]:
        """Finds a snapshot that no marker names: a reduction can leave none."""
        same_id_before: dict[tuple[str, str], list[int]] = {}
        for index, result in enumerate(results):
            if (key := (owners.get(index, session_id), result.call_id)) in self._by_call:
                same_id_before.setdefault(key, []).append(index)
        return {
            min(indices, key=lambda i: abs((results[i].time or 0) - saved.created)): saved
            for key, indices in same_id_before.items()
            for saved in self._by_call[key]
        }

    def _recovery(
        self, path: str | None, owner: str, noted: dict[tuple[str, str], tuple[str, str]]
    ) -> tuple[RecoveryRead | None, str | None]:
        if not path or not (self._by_id or noted):
            return None, None
        *_above, folder, name = ["", *path.replace("\\", "/").split("/")]
        saved = self._by_id.get(folder.lower())
        if saved is None or not saved.files:
            session_id, call_id = noted.get((folder.lower(), name), (None, None))
            return (RecoveryRead.UNVERIFIED, call_id) if session_id == owner else (None, None)
        root = os.path.dirname(saved.folder)
        if root not in self._shared_roots and os.path.basename(root) != session_folder(owner):
            return None, None
        if name == MANIFEST or name in saved.intact_files:
            return RecoveryRead.VERIFIED, saved.call_id
        is_listed = any(SnapshotFile._make(file).name == name for file in saved.files)
        return (RecoveryRead.UNVERIFIED, saved.call_id) if is_listed else (None, None)


def _original(
    result: ResultRecord, own: Saved | None, named: Saved | None
) -> tuple[Original, Saved | None]:
    if own:
        return (Original.SNAPSHOT, own) if own.state == "intact" else (Original(own.state), None)
    if named:
        # Either its manifest is damaged, or the output quotes what was slimmed for another call.
        return Original.LOGGED if named.files else Original.CHANGED, None
    return Original.MISSING if result.slimmed_by else Original.LOGGED, None
