"""Deleting a snapshot: only its own files, by name, so that nothing else can go with them."""

import os
import re
import time
from contextlib import suppress
from pathlib import Path

from slimtui.recovery.locations import LIVE_FOLDER, MANIFEST, SHORT_ID_DIGITS
from slimtui.recovery.snapshots import open_snapshot

_ID = rf"[0-9a-f]{{{SHORT_ID_DIGITS}}}|[0-9a-f]{{8}}(?:-[0-9a-f]{{4}}){{4}}[0-9a-f]{{8}}"
_OWN_FILE = r"block-\d+\.txt|served\.txt|\.manifest\.json\.[0-9a-f]{8}\.tmp"
_ABANDONED_SECONDS = 600


def has_snapshot_name(folder: str | Path) -> bool:
    return re.fullmatch(_ID, os.path.basename(folder)) is not None


def remove_snapshot(folder: str | Path) -> None:
    """The manifest goes last, so that what a failure leaves is still listed."""
    for name in filter(re.compile(_OWN_FILE).fullmatch, os.listdir(folder)):
        os.unlink(os.path.join(folder, name))
    with suppress(FileNotFoundError):
        os.unlink(os.path.join(folder, MANIFEST))
    parent = os.path.dirname(folder)
    with suppress(OSError):
        os.rmdir(folder)
        if os.path.basename(os.path.dirname(parent)) == LIVE_FOLDER:
            os.rmdir(parent)


def is_being_written(folder: str) -> bool:
    """Deleting such a one would send its command's whole output to the model."""
    snapshot = open_snapshot(folder)
    if snapshot.is_unfinished or snapshot.problem:
        with suppress(OSError):
            paths = [Path(folder), *Path(folder).iterdir()]
            return time.time() - max(path.lstat().st_mtime for path in paths) < _ABANDONED_SECONDS
    return False


def remove_expired(folder: str) -> None:
    """A folder that an index names, unless it turns out to hold a snapshot that is kept."""
    if has_snapshot_name(folder) and not os.path.islink(folder):
        snapshot = open_snapshot(folder)
        if snapshot.expires or snapshot.problem:
            with suppress(OSError):
                remove_snapshot(folder)
