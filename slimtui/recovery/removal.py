"""Deleting a snapshot: only its own files, by name, so that nothing else can go with them."""

import os
import re
from contextlib import suppress
from pathlib import Path

from slimtui.recovery.locations import LIVE_FOLDER, MANIFEST
from slimtui.recovery.snapshots import open_snapshot

_ID = r"[0-9a-f-]{10,36}"
_OWN_FILE = r"block-\d+\.txt|served\.txt|\.manifest\.json\.[0-9a-f]{8}\.tmp"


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


def remove_expired(folder: str) -> None:
    """A folder that an index names, unless it turns out to hold a snapshot that is kept."""
    if re.fullmatch(_ID, os.path.basename(folder)) and not os.path.islink(folder):
        snapshot = open_snapshot(Path(folder))
        if snapshot.expires or snapshot.problem:
            with suppress(OSError):
                remove_snapshot(folder)
