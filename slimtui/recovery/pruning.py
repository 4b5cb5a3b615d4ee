"""Deleting the snapshots that the user has chosen, those that never expire included."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from slimtui.recovery.index import open_index
from slimtui.recovery.locations import INDEX
from slimtui.recovery.removal import has_snapshot_name, remove_snapshot
from slimtui.recovery.snapshots import Snapshot


def can_prune(snapshot: Snapshot) -> bool:
    """Other programs have a manifest.json too, so the folder must be named as a snapshot's is."""
    return has_snapshot_name(snapshot.folder) and (
        bool(snapshot.files) or (snapshot.folder / "block-0.txt").exists()
    )


def prune(snapshots: Sequence[Snapshot], stores: Sequence[Path]) -> dict[Path, OSError]:
    """Delete them, and tell the indexes of `stores`. Returns the failures, by folder."""
    errors = {}
    for snapshot in snapshots:
        try:
            remove_snapshot(snapshot.folder)
        except OSError as error:
            errors[snapshot.folder] = error
    for store in stores:
        if snapshots and (store / INDEX).exists():
            with suppress(Exception), open_index(str(store)) as index:
                index.forget_missing()
    return errors
