"""Following a store as the agent works, without walking its folders while nothing happens."""

import os
import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

lazy from watchfiles import watch

from slimtui.agents.opening import refresh
from slimtui.stores.databases import database_stamps
from slimtui.stores.model import Progress, Store, no_progress

WALK_SECONDS = 20
"""Network drives report no changes, so the folders are still walked this often."""


class StoreFollower:
    def __init__(self) -> None:
        self._folders: list[Path] = []
        self._changes: Iterator[object] = iter(())
        self._file_stamps: list[object] = []
        self._walk_due = 0.0
        self._lock = threading.Lock()

    def refresh(self, store: Store, progress: Progress = no_progress) -> Store:
        """As `opening.refresh`, but a change may only show at the next call."""
        with self._lock:
            folders = _folders_of(store)
            if folders != self._folders:
                self._folders, self._changes = folders, _watch(folders)
            stamps = _file_stamps(store)
            if next(self._changes, True) or stamps != self._file_stamps:
                self._walk_due, self._file_stamps = 0, stamps
            if time.monotonic() >= self._walk_due:
                store = refresh(store, progress)
                self._walk_due = time.monotonic() + WALK_SECONDS
            return store


def _file_stamps(store: Store) -> list[object]:
    """Of its databases and single logs, which are as quick to look at as to watch."""
    with suppress(OSError):
        return [database_stamps(str(root)) for root in store.log_roots if root.is_file()]
    return []


def _folders_of(store: Store) -> list[Path]:
    within = tuple(os.path.join(root, "") for root in store.log_roots)
    others = (root for root in store.snapshot_roots if not str(root).startswith(within))
    return list(filter(os.path.isdir, (*store.log_roots, *others)))


def _watch(folders: list[Path]) -> Iterator[object]:
    """For each look, whether anything has changed. It ends if the system will not tell."""
    if not folders:
        return
    try:
        looks = watch(
            *folders,
            watch_filter=None,
            debounce=1,
            step=1,
            rust_timeout=1,
            yield_on_timeout=True,
            force_polling=False,
        )
        # The first look starts the watch, so it knows nothing of what came before.
        next(looks)
        yield True
        yield from looks
    except ImportError, OSError, RuntimeError:
        return
