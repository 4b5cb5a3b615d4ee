"""The place where other layers keep the figures that they derive from one session."""

import os
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from slimtui.stores.cache import DERIVED, CacheFolder, hashed
from slimtui.stores.cached_log import CachedLog
from slimtui.stores.files import load_checked, remove, save_checked, scan

KEPT_VALUES = 256


class DerivedValues:
    """A `SessionCache` in the folder of the session's log, which a rewrite of it empties."""

    def __init__(
        self, log: CachedLog, identity: str, snapshot_files: Callable[[], list[str]]
    ) -> None:
        self._log = log
        self._identity = identity
        self._snapshot_files: Callable[[], list[str]] | None = snapshot_files

    def load(self, name: str) -> Any:
        identity, value = load_checked(self._path(name), self._log.version) or (None, None)
        return value if identity == self._identity else None

    def save(self, name: str, value: Any) -> None:
        if not self._log.is_kept():
            return
        folder = self._log.folder
        if files := self._snapshot_files:
            folder.set_originals(self._identity, files())
            self._snapshot_files = None
        save_checked(self._path(name), (self._identity, value), self._log.version)
        _keep_newest(folder)

    def _path(self, name: str) -> str:
        return self._log.folder.file(hashed(name) + DERIVED)


def _keep_newest(folder: CacheFolder) -> None:
    files = [entry.path for entry in scan(folder.path) if entry.name.endswith(DERIVED)]
    if len(files) > KEPT_VALUES:
        with suppress(OSError):
            for path in sorted(files, key=os.path.getmtime)[:-KEPT_VALUES]:
                remove(path)
