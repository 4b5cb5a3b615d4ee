"""Expiry between saves, so that old snapshots go even if nothing is ever saved again."""

import os
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
lazy from pathlib import Path

from slimtui.recovery.locations import INDEX
lazy from slimtui.recovery.index import open_index

_IDLE_SECONDS = 3600


def expire_if_idle(store: str, folders: Callable[[], Sequence[Path]] = tuple) -> None:
    """By the age limit of the last save, at most once an hour. It never fails.

    `folders` finds those that hold the store's snapshots, where an agent may have moved them.
    """
    index = os.path.join(store, INDEX)
    with suppress(Exception):
        has_index = os.path.exists(index)
        if has_index and time.time() - os.stat(index).st_mtime < _IDLE_SECONDS:
            return
        if (found := folders()) or has_index:
            os.makedirs(store, 0o700, exist_ok=True)
            with open_index(store) as opened:
                opened.recount(found)
                opened.expire(None)
            os.utime(index)
