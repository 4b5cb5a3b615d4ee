"""Matching logged results with the snapshots that hold their originals."""

import os
import re
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import NamedTuple

from slimtui.engines import COMMAND_ENGINE, token_slimmer
from slimtui.engines.base import TextStats
from slimtui.engines.context import CallDetails
from slimtui.errors import SlimtuiError
from slimtui.recovery.locations import MANIFEST, command_location, fetched_snapshot, session_folder
from slimtui.stores.model import Original, RecoveryRead
from slimtui.stores.originals.checking import (
    NAMED,
    Checked,
    CheckedSnapshot,
    Records,
    check_snapshot,
)
from slimtui.stores.originals.slim_output import (
    Replacement,
    RestoredText,
    find_replacements,
    named_folders,
    restore,
    runs_slim,
)
from slimtui.stores.records import ResultRecord
lazy from slimtui.engines.text_stats import measure_text

_NOTED_FILE = r"[\\/]([^\\/]+)[\\/](block-\d+\.txt)(?: — |$)"
_CLOCK_SLACK_SECONDS = 2


class Provenance(NamedTuple):
    """What the snapshots say of one result. Its `repr` is the same in every run."""

    original: Original = Original.LOGGED
    saved: CheckedSnapshot | RestoredText | None = None
    slimmed_by: str | None = None
    notes: tuple[str | None, ...] = ()
    recovery_read: RecoveryRead | None = None
    recovers: str | None = None


_AS_LOGGED = Provenance()


class _Holder(NamedTuple):
    """The result whose original a snapshot holds, or held."""

    session_id: str
    call_id: str
    folder: str = ""
    """Set for a snapshot of the `slim` command."""


class Originals:
    """A store's snapshots, found by session and call: the paths in a log die with a move.

    Those of the `slim` command know neither, and are found by the notes in its markers.
    """

    def __init__(self, records: Records, roots: list[Path]) -> None:
        self._records = records
        self._shared_roots = set(map(str, roots[1:]))
        self._by_call: dict[tuple[str, str], list[CheckedSnapshot]] = {}
        self._by_id: dict[str, CheckedSnapshot] = {}
        for key, (saved, _stamps) in records.items():
            if not key.startswith(NAMED):
                self._by_call.setdefault((saved.session_id, saved.call_id), []).append(saved)
                self._by_id[os.path.basename(saved.folder).lower()] = saved
        self._sessions = {session_id for session_id, _call_id in self._by_call}
        self._is_shared = any(
            os.path.dirname(saved.folder) in self._shared_roots
            for saved in self._by_id.values()
            if saved.engine is None
        )

    def provenance(
        self,
        load_results: Callable[[], list[ResultRecord]],
        session_id: str,
        owners: Mapping[int, str],
        has_markers: bool,
        load_text: Callable[[int], list[str]],
    ) -> dict[int, Provenance]:
        """By index, for the results that were slimmed and those that fetched lines back."""
        has_own = not self._sessions.isdisjoint((session_id, *owners.values()))
        if not (has_markers or has_own or self._is_shared):
            return {}
        results = load_results()
        by_call = self._by_session_and_call(results, session_id, owners)
        started = next((result.time for result in results if result.time), None)
        holders: dict[str, _Holder] = {}
        found = {}
        for index, result in enumerate(results):
            holder = _Holder(owners.get(index, session_id), result.call_id)
            read, recovers = self._fetch(result, holder.session_id, holders)
            traced = _AS_LOGGED
            if index not in by_call and (folders := named_folders(result.notes)):
                folders = [f for f in folders if os.path.basename(f) not in holders]
                folders = [f for f in folders if self._was_printed(f, result, started)]
                holders |= {os.path.basename(f): holder._replace(folder=f) for f in folders}
                if folders:
                    traced = self._of_command(result, folders, partial(load_text, result.text))
            elif index in by_call or result.slimmed_by:
                traced, snapshot_ids = self._of_engine(result, by_call.get(index))
                holders |= dict.fromkeys(snapshot_ids, holder)
            if read or traced is not _AS_LOGGED:
                found[index] = traced._replace(recovery_read=read, recovers=recovers)
        return found

    def _by_session_and_call(
        self, results: list[ResultRecord], session_id: str, owners: Mapping[int, str]
    ) -> dict[int, CheckedSnapshot]:
        """Finds a snapshot that no marker names. Some providers reuse call ids, so time decides."""
        indices_by_call: dict[tuple[str, str], list[int]] = {}
        for index, result in enumerate(results):
            if (key := (owners.get(index, session_id), result.call_id)) in self._by_call:
                indices_by_call.setdefault(key, []).append(index)
        return {
            min(indices, key=lambda i: abs((results[i].time or 0) - saved.created)): saved
            for key, indices in indices_by_call.items()
            for saved in self._by_call[key]
        }

    def _of_engine(
        self, result: ResultRecord, by_call: CheckedSnapshot | None
    ) -> tuple[Provenance, list[str]]:
        """Of a result that was slimmed inside the agent, with the ids of its snapshot."""
        noted = [m[1].lower() for note in result.notes if (m := re.search(_NOTED_FILE, note or ""))]
        named = self._by_id.get(noted[0]) if noted else None
        own = named if named and named.call_id == result.call_id else by_call
        if own is None:
            if named and named.files:
                # The output only quotes what was slimmed for another call.
                return _AS_LOGGED, []
            state = Original.CHANGED if named else Original.MISSING
            return Provenance(state, None, result.slimmed_by, result.notes), noted
        engine, notes = token_slimmer.ENGINE.name, result.notes
        if own.engine:
            engine, notes = own.engine, tuple(file.note for file in own.files)
        if own.state != "intact":
            traced = Provenance(Original(own.state), None, engine, notes)
        elif own.engine and not _is_shorter(result, own):
            # The agent gave up waiting after the save, and sent the original.
            return _AS_LOGGED, []
        else:
            traced = Provenance(Original.SNAPSHOT, own, engine, notes)
        return traced, [*noted, os.path.basename(own.folder).lower()]

    def _was_printed(self, folder: str, result: ResultRecord, started: float | None) -> bool:
        """Whether `slim` printed this output for this session. Otherwise it is only quoted."""
        if result.origin.tool == "read":
            return False
        if runs_slim(result.origin.command):
            return True
        # A script ran it, or the output of a background command was collected later.
        saved = self._named(folder)
        if saved is None or started is None or result.time is None:
            return False
        return started <= saved.created <= result.time + _CLOCK_SLACK_SECONDS

    def _of_command(
        self, result: ResultRecord, folders: list[str], load_logged: Callable[[], list[str]]
    ) -> Provenance:
        snapshots = [saved for folder in folders if (saved := self._named(folder))]
        engines = (saved.engine for saved in snapshots if saved.engine)
        engine = next(engines, result.slimmed_by or COMMAND_ENGINE)
        states = [saved.state for saved in snapshots if saved.state != "intact"]
        if states or len(snapshots) < len(folders):
            return Provenance(Original(states[0]) if states else Original.MISSING, None, engine)
        key = f"{NAMED}{(folders, result.call_id, result.text_stats)}"
        if key not in self._records:
            stamps = {p: s for f in folders for p, s in self._records[NAMED + f].stamps.items()}
            try:
                self._records[key] = Checked(_restore(snapshots, load_logged), stamps)
            except SlimtuiError:
                return Provenance(Original.MISSING, None, engine)
        if (restored := self._records[key].value) is None:
            return Provenance(Original.MISSING, None, engine)
        replacements, text_stats = restored
        text = RestoredText(replacements, text_stats, load_logged)
        return Provenance(Original.SNAPSHOT, text, engine)

    def _named(self, folder: str) -> CheckedSnapshot | None:
        """A snapshot that a log names, wherever it is."""
        if NAMED + folder not in self._records:
            if not os.path.lexists(os.path.join(folder, MANIFEST)):
                return None
            self._records[NAMED + folder] = check_snapshot(folder)
        saved: CheckedSnapshot = self._records[NAMED + folder].value
        return saved

    def _fetch(
        self, result: ResultRecord, owner: str, holders: dict[str, _Holder]
    ) -> tuple[RecoveryRead | None, str | None]:
        """Whether the call fetched lines back, and the call id of the result that they were of."""
        call = CallDetails(subject=result.subject, path=result.path)
        if fetched_id := fetched_snapshot(result.origin, call):
            full_id = next((each for each in holders if each.startswith(fetched_id)), fetched_id)
            holder = holders.get(full_id)
            folder = holder.folder if holder else os.path.join(command_location().store, full_id)
            saved = self._by_id.get(full_id) or (self._named(folder) if folder else None)
            is_intact = saved is not None and saved.state == "intact"
            read = RecoveryRead.VERIFIED if is_intact else RecoveryRead.UNVERIFIED
            return read, holder.call_id if holder else None
        return self._plugin_read(result.path, owner, holders) if result.path else (None, None)

    def _plugin_read(
        self, path: str, owner: str, holders: dict[str, _Holder]
    ) -> tuple[RecoveryRead | None, str | None]:
        """As the dsh plugin counts them: reads of the files in the session's own root."""
        *_above, folder, name = ["", *path.replace("\\", "/").split("/")]
        saved = self._by_id.get(folder.lower())
        if saved is None or not saved.files:
            holder = holders.get(folder.lower())
            if holder and holder.session_id == owner and name.startswith("block-"):
                return RecoveryRead.UNVERIFIED, holder.call_id
            return None, None
        root = os.path.dirname(saved.folder)
        if root not in self._shared_roots and os.path.basename(root) != session_folder(owner):
            return None, None
        if name == MANIFEST or name in saved.intact_files:
            return RecoveryRead.VERIFIED, saved.call_id
        is_listed = any(file.name == name for file in saved.files)
        return (RecoveryRead.UNVERIFIED, saved.call_id) if is_listed else (None, None)


def _is_shorter(result: ResultRecord, saved: CheckedSnapshot) -> bool:
    logged, original = result.text_stats, saved.text_stats
    return logged.tokens < original.tokens or logged.units < original.units


def _restore(
    snapshots: list[CheckedSnapshot], load_logged: Callable[[], list[str]]
) -> tuple[tuple[Replacement, ...], TextStats] | None:
    """The replacements and the text stats of a `RestoredText`."""
    found = find_replacements(load_logged(), snapshots)
    if found is None:
        return None
    return tuple(found), measure_text(restore(load_logged(), found))
