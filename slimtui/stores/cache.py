"""What has been read of a store's logs, kept for the next run.

Each store has a folder, and each log an index and a pack in it. Nothing here is needed: a file
that is missing, damaged or cannot be written costs only the time to read the log again.
"""

import os
import sys
import threading
import time
import zlib
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from functools import cache
from hashlib import blake2b
from pathlib import Path
from typing import Any

import slimtui
from slimtui.errors import SlimtuiError
from slimtui.folders import user_folder
from slimtui.i18n import _
from slimtui.stores.files import (
    fingerprint,
    load_checked,
    remove,
    save_checked,
    scan,
)
from slimtui.stores.pack import DamagedPack, read_text
from slimtui.stores.records import Digest, Stamp

_SOURCE = "source"
"""The file that names the store, so that the folder can go when the store does."""
_SNAPSHOTS = "snapshots"
_WRITER_SECONDS = 60
"""A file that no index names may be another instance's work for this long after a write."""
_SAVED_PER_SECOND = 200_000
"""Bytes: a large log that keeps growing has its index written less often."""
_MEASURING_CODE = ("content_type.py", "markers.py", "measure.py", "text_stats.py", "base.py")


@cache
def code_version() -> int:
    """Changes with any code that the cached figures depend on, in a checkout too."""
    here = Path(__file__).parent
    files = [*here.glob("*.py"), *here.glob("logs/*.py"), *here.parent.glob("tokens/*.py")]
    files += [here.parent / "engines" / name for name in _MEASURING_CODE]
    checksum = zlib.crc32(f"{slimtui.__version__} {sys.version_info[:2]}".encode())
    for file in sorted(files):
        with suppress(OSError):
            checksum = zlib.crc32(file.read_bytes(), checksum)
    return checksum


def _key(path: Path) -> str:
    return blake2b(os.fsencode(path), digest_size=8).hexdigest()


class Cache:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._next_save: dict[str, float] = {}

    @classmethod
    def of(cls, store: Path) -> "Cache":
        root = user_folder("cache").absolute()
        folder = root / "stores" / _key(store)
        with suppress(OSError):
            for level in (root, folder.parent, folder):
                level.mkdir(0o700, parents=True, exist_ok=True)
        if load_checked(folder / _SOURCE, 0) is None:
            save_checked(folder / _SOURCE, str(store), 0)
        return cls(folder)

    def recall(self, log: Path) -> Digest | None:
        saved = load_checked(self.folder / f"{_key(log)}.index", code_version())
        return Digest._make(saved) if saved else None

    def read(
        self, log: Path, before: Digest | None, advance: Callable[[int], None] = lambda done: None
    ) -> Digest:
        """Read the log, or what was added to it since `before`, and keep that."""
        from slimtui.stores.logs.reading import read_log

        pack = self.folder / f"{_key(log)}.{os.urandom(4).hex()}.pack"
        try:
            digest = read_log(log, pack, before, advance)
        except BaseException:
            remove(pack)
            raise
        # An index that lags only leaves the next run a little more to read.
        if time.monotonic() >= self._next_save.get(digest.pack, 0):
            save_checked(self.folder / f"{_key(log)}.index", tuple(digest), code_version())
            self._next_save[digest.pack] = time.monotonic() + len(digest.replay) / _SAVED_PER_SECOND
        return digest

    def recall_snapshots(self) -> Any:
        return load_checked(self.folder / _SNAPSHOTS, code_version())

    def keep_snapshots(self, records: Any) -> None:
        save_checked(self.folder / _SNAPSHOTS, records, code_version())

    def tidy(self, logs: Iterable[Path], packs: Collection[str], replaced: Iterable[str]) -> None:
        """Drop all that is held of other logs than these, and of stores that are gone."""
        for pack in replaced:
            remove(self.folder / pack)
        keys = {_SOURCE, _SNAPSHOTS, *map(_key, logs)}
        for entry in scan(self.folder):
            key, _dot, rest = entry.name.partition(".")
            in_use = rest in ("", "index") or entry.name in packs
            with suppress(OSError):
                if key not in keys or (
                    not in_use and time.time() - entry.stat().st_mtime > _WRITER_SECONDS
                ):
                    remove(entry.path)
        for other in scan(self.folder.parent):
            if not os.path.lexists(load_checked(Path(other.path, _SOURCE), 0) or ""):
                for entry in scan(other.path):
                    remove(entry.path)
                with suppress(OSError):
                    os.rmdir(other.path)


class Log:
    """A log's digest and texts. It follows the log as it grows; a replaced log is a new `Log`."""

    def __init__(self, path: Path, digest: Digest, cache: Cache) -> None:
        self.path = path
        self.digest = digest
        self._cache = cache
        self._folder = os.path.join(cache.folder, "")
        self._lock = threading.Lock()

    def updated(self, stamp: Stamp, advance: Callable[[int], None]) -> "Log":
        before = self.digest
        if stamp == before.stamp:
            return self
        digest = self._cache.read(self.path, before, advance)
        if digest.pack != before.pack:
            return Log(self.path, digest, self._cache)
        with self._lock:
            if digest.texts >= self.digest.texts:
                self.digest = digest
        return self

    def text(self, number: int) -> list[str]:
        for _attempt in range(3):
            digest = self.digest
            try:
                return read_text(self._folder + digest.pack, digest.chunks, number)
            except DamagedPack:
                self._read_again(digest)
        raise self._gone()

    def _read_again(self, damaged: Digest) -> None:
        """The same bytes give the same numbers to the same texts."""
        with self._lock:
            if self.digest is not damaged:
                return
            try:
                digest = self._cache.read(self.path, None)
                with self.path.open("rb") as file:
                    is_same = fingerprint(file, damaged.stamp[0]) == damaged.fingerprint
            except (OSError, SlimtuiError):
                raise self._gone() from None
            if not is_same or digest.texts < damaged.texts:
                raise self._gone()
            self.digest = digest
            remove(self._folder + damaged.pack)

    def _gone(self) -> SlimtuiError:
        message = _("{path} has been replaced or deleted since it was read")
        return SlimtuiError(message.format(path=self.path))
