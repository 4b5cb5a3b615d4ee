"""The cache's folders, and clearing out what the logs no longer hold.

Each log has one folder, whichever `--home` covers it. Nothing here is needed: a file that is
missing, damaged or cannot be written costs only the time to read the log again.
"""

import os
import re
from collections.abc import Callable, Collection
from contextlib import suppress
from hashlib import blake2b
from typing import Any

from slimtui.folders import user_folder
from slimtui.stores.files import (
    is_unchanged,
    load_checked,
    remove,
    save_checked,
    scan,
    stamp_of,
    still_holds,
)
from slimtui.stores.records import Source, plain_sources

DERIVED = ".derived"
_SOURCES = "sources"
"""Lists the files whose text the folder may hold. It is written before any of that text."""
_ORIGINALS = "originals"
"""Lists the snapshot files whose text the derived figures may hold."""
_CHECKED = "checked"
_LAYOUT = 2
"""Those three are read by every version of the code."""
_OWN_FOLDER = re.compile(r"[0-9a-f]{32}\.slimtui")
_OLD_FILE = re.compile(
    r"(?:source|snapshots|[0-9a-f]{16}\.(?:index|[0-9a-f]{8}\.pack))(?:\.[0-9a-f]{8})?"
)


def hashed(text: str, size: int = 16) -> str:
    return blake2b(text.encode("utf-8", "surrogatepass"), digest_size=size).hexdigest()


class CacheFolder:
    """What is kept of one log, or of one store's snapshots."""

    def __init__(self, path: str) -> None:
        self.path = path

    def file(self, name: str) -> str:
        return f"{self.path}{os.sep}{name}"

    def sources(self) -> list[Source] | None:
        saved = load_checked(self.file(_SOURCES), _LAYOUT)
        return None if saved is None else list(map(Source._make, saved))

    def set_sources(self, sources: list[Source]) -> None:
        """Also makes the folder."""
        logs = os.path.dirname(self.path)
        with suppress(OSError):
            for level in (os.path.dirname(logs), logs, self.path):
                os.makedirs(level, 0o700, exist_ok=True)
        save_checked(self.file(_SOURCES), plain_sources(sources), _LAYOUT)

    def is_backed_by(self, sources: list[Source]) -> bool:
        """Whether these files still hold what was read. One that has grown is checked just once."""
        changed = [source for source in sources if source.path and not is_unchanged(source)]
        if not changed:
            return True
        state = plain_sources(changed), _stamps([source.path for source in changed])
        if load_checked(self.file(_CHECKED), _LAYOUT) == state:
            return True
        if holds := all(map(_holds, changed)):
            save_checked(self.file(_CHECKED), state, _LAYOUT)
        return holds

    def set_originals(self, identity: str, paths: Collection[str]) -> None:
        """Say which snapshot files the session with this identity has its originals in."""
        saved = load_checked(self.file(_ORIGINALS), _LAYOUT)
        if saved is None or saved[0] != identity:
            self.check_originals()
            if paths:
                stamps = (saved[1] if saved else {}) | _stamps(paths)
                stamps = {path: stamp for path, stamp in stamps.items() if stamp}
                save_checked(self.file(_ORIGINALS), (identity, stamps), _LAYOUT)

    def check_originals(self, identity: str | None = None) -> None:
        """Drop the derived figures if a snapshot behind them is no longer as it was."""
        saved = load_checked(self.file(_ORIGINALS), _LAYOUT)
        if saved and saved[0] != identity and _stamps(saved[1]) != saved[1]:
            for entry in scan(self.path):
                if DERIVED in entry.name:
                    remove(entry.path)
            remove(self.file(_ORIGINALS))

    def clear(self) -> None:
        for entry in scan(self.path):
            remove(entry.path)

    def delete(self) -> None:
        self.clear()
        with suppress(OSError):
            os.rmdir(self.path)


class Cache:
    def __init__(self) -> None:
        self._root = os.path.abspath(user_folder("cache"))
        self._logs = os.path.join(self._root, "logs")

    def folder(self, key: str) -> CacheFolder:
        return CacheFolder(os.path.join(self._logs, f"{hashed(key)}.slimtui"))

    def tidy(
        self,
        checked: Collection[CacheFolder],
        is_backed: Callable[[CacheFolder, list[Source]], bool],
    ) -> None:
        """Delete all that is held of deleted or rewritten logs, apart from those just `checked`."""
        skipped = {folder.path for folder in checked}
        for entry in scan(self._logs):
            if entry.path not in skipped and _is_folder_named(entry, _OWN_FOLDER):
                folder = CacheFolder(entry.path)
                if (sources := folder.sources()) and is_backed(folder, sources):
                    folder.check_originals()
                else:
                    folder.delete()
        self._delete_first_layout()

    def _delete_first_layout(self) -> None:
        """Release 0.1.0 had a folder for each store, named by the hash of the path in `source`."""
        for folder in scan(os.path.join(self._root, "stores")):
            if not _is_folder_named(folder, re.compile("[0-9a-f]{16}")):
                continue
            store = load_checked(os.path.join(folder.path, "source"), 0)
            if isinstance(store, str) and hashed(store, 8) == folder.name:
                for entry in scan(folder.path):
                    if _OLD_FILE.fullmatch(entry.name):
                        remove(entry.path)
                with suppress(OSError):
                    os.rmdir(folder.path)


def _is_folder_named(entry: os.DirEntry[str], pattern: re.Pattern[str]) -> bool:
    return bool(pattern.fullmatch(entry.name)) and entry.is_dir(follow_symlinks=False)


def _holds(source: Source) -> bool:
    """A source of no size stands for a store, which need only be there."""
    return still_holds(source) if source.stamp[0] else os.path.exists(source.path)


def _stamps(paths: Collection[str]) -> dict[str, Any]:
    stamps: dict[str, Any] = dict.fromkeys(paths)
    for path in paths:
        with suppress(OSError):
            stamps[path] = stamp_of(os.stat(path))
    return stamps
