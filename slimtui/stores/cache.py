"""The cache: one SQLite file of values, each under a log and a name.

Nothing here is needed: a value that is missing, damaged or cannot be written costs only the time
to read the log again. Deleted values are overwritten, since they hold a log's text.
"""

import os
import sqlite3
import threading
import weakref
import zlib
from collections.abc import Collection
from contextlib import suppress
from hashlib import blake2b
from typing import Any
lazy import shutil
lazy from glob import glob

from slimtui.folders import user_folder
from slimtui.stores.files import is_unchanged, stamps_of, still_holds
from slimtui.stores.packing import from_bytes, to_bytes
from slimtui.stores.records import Source

DERIVED = "derived "
KEPT_DERIVED = 256
WAIT_SECONDS = 2.0
_SOURCES = "sources"
"""Lists the files whose text may be held. It is written before any of that text."""
_ORIGINALS = "originals"
"""Lists the snapshot files whose text the derived values may hold."""
_CHECKED = "checked"
_ANY_VERSION = 0
"""Those three are read by every version of the code."""
_SETUP = """
    PRAGMA page_size = 16384; PRAGMA auto_vacuum = FULL; PRAGMA journal_mode = WAL;
    CREATE TABLE IF NOT EXISTS kept (log, name, data, PRIMARY KEY (log, name));
"""
_MATCHING = "FROM kept WHERE log = ? AND name GLOB ?"
_DAMAGED = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR)


def hashed(text: str) -> str:
    return blake2b(text.encode("utf-8", "surrogatepass"), digest_size=16).hexdigest()


class Cache:
    """It can be sent to another process, and used from any thread."""

    def __init__(self, folder: str = "") -> None:
        self._folder = folder or os.path.abspath(user_folder("cache"))
        self._path = os.path.join(self._folder, "cache.sqlite")
        self._lock = threading.Lock()
        self._connection: sqlite3.Connection | None = None
        self._wait_seconds = WAIT_SECONDS
        self.has_deleted = False

    def __reduce__(self) -> tuple[Any, ...]:
        return Cache, (self._folder,)

    def of(self, key: str) -> LogCache:
        return LogCache(self, hashed(key))

    def logs(self) -> list[LogCache]:
        return [LogCache(self, key) for (key,) in self.run("SELECT DISTINCT log FROM kept") or ()]

    def run(self, statement: str, *values: object) -> list[Any] | None:
        """None if it failed."""
        with self._lock:
            try:
                return (self._connection or self._connect()).execute(statement, values).fetchall()
            except OSError, sqlite3.ProgrammingError:
                pass
            except (sqlite3.Error, UnicodeError) as error:
                code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) & 0xFF
                if code in _DAMAGED:
                    self._discard()
                elif code == sqlite3.SQLITE_BUSY:
                    # A process that is stopped while it writes must not hold this one up for long.
                    self._wait_seconds /= 4
                    self._disconnect()
            return None

    def discard(self) -> None:
        with self._lock:
            self._discard()

    def finish_deleting(self) -> None:
        """The write-ahead log still has what was deleted. Release 0.2.0 kept a folder for each."""
        if self.has_deleted:
            self.has_deleted = False
            self.run("PRAGMA wal_checkpoint(TRUNCATE)")
        old = os.path.join(self._folder, "logs")
        if os.path.isdir(old):
            for name in glob("[0-9a-f]" * 32 + ".slimtui", root_dir=old):
                shutil.rmtree(os.path.join(old, name), ignore_errors=True)
            with suppress(OSError):
                os.rmdir(old)

    def _connect(self) -> sqlite3.Connection:
        os.makedirs(self._folder, 0o700, exist_ok=True)
        # SQLite gives its side files the mode of this one.
        with suppress(FileExistsError):
            os.close(os.open(self._path, os.O_CREAT | os.O_EXCL, 0o600))
        self._connection = connection = sqlite3.connect(
            self._path, timeout=self._wait_seconds, autocommit=True, check_same_thread=False
        )
        weakref.finalize(self, _close, connection, self._lock)
        connection.executescript("PRAGMA secure_delete = ON; PRAGMA synchronous = OFF;")
        if not connection.execute("SELECT name FROM sqlite_master").fetchall():
            connection.executescript(_SETUP)
        return connection

    def _disconnect(self) -> None:
        if self._connection:
            self._connection.close()
        self._connection = None

    def _discard(self) -> None:
        self._disconnect()
        for ending in ("", "-wal", "-shm"):
            with suppress(OSError):
                os.unlink(self._path + ending)


def _close(connection: sqlite3.Connection, lock: threading.Lock) -> None:
    with lock:
        connection.close()


class LogCache:
    """What is kept of one log, or of one store's snapshots, whichever `--home` covers it."""

    def __init__(self, cache: Cache, key: str) -> None:
        self._cache = cache
        self.key = key

    def load(self, name: str, version: int = _ANY_VERSION) -> Any:
        """None if it is absent, damaged or of another version."""
        found = self._cache.run("SELECT data FROM kept WHERE log = ? AND name = ?", self.key, name)
        for (saved,) in found or ():
            data = memoryview(saved if isinstance(saved, bytes) else b"")
            if data[:4] == self._checksum(name, data[4:], version):
                # Another version's record may have other fields.
                with suppress(Exception):
                    return from_bytes(data[4:])
        return None

    def save(self, name: str, value: Any, version: int = _ANY_VERSION) -> bool:
        """Failing to is no error."""
        data = to_bytes(value)
        saved = self._checksum(name, data, version) + data
        done = self._cache.run("REPLACE INTO kept VALUES (?, ?, ?)", self.key, name, saved)
        if name.startswith(DERIVED):
            oldest = f"SELECT rowid {_MATCHING} ORDER BY rowid DESC"
            statement = f"DELETE FROM kept WHERE rowid IN ({oldest} LIMIT -1 OFFSET ?)"
            self._cache.run(statement, self.key, f"{DERIVED}*", KEPT_DERIVED)
        return done is not None

    def has(self, pattern: str) -> bool:
        return bool(self._cache.run(f"SELECT 1 {_MATCHING} LIMIT 1", self.key, pattern))

    def delete(self, pattern: str = "*") -> None:
        if self.has(pattern):
            self._cache.run(f"DELETE {_MATCHING}", self.key, pattern)
            self._cache.has_deleted = True

    def sources(self) -> list[Source]:
        return self.load(_SOURCES) or []

    def set_sources(self, sources: list[Source]) -> None:
        self.save(_SOURCES, sources)

    def is_backed_by(self, sources: list[Source]) -> bool:
        """Whether these files still hold what was read. One that has grown is checked just once."""
        changed = [source for source in sources if source.path and not is_unchanged(source)]
        if not changed:
            return True
        state = changed, stamps_of((source.path for source in changed), follow_symlinks=True)
        if self.load(_CHECKED) == state:
            return True
        if holds := all(map(still_holds, changed)):
            self.save(_CHECKED, state)
        return holds

    def set_originals(self, identity: str, paths: Collection[str]) -> None:
        """Say which snapshot files the session with this identity has its originals in."""
        checked, stamps = self.load(_ORIGINALS) or (None, {})
        if checked != identity:
            self.check_originals()
            if paths:
                stamps |= stamps_of(paths)
                self.save(_ORIGINALS, (identity, {path: s for path, s in stamps.items() if s}))

    def check_originals(self, identity: str | None = None) -> None:
        """Drop the derived values if a snapshot behind them is no longer as it was."""
        checked, stamps = self.load(_ORIGINALS) or (identity, {})
        if checked != identity and stamps_of(stamps) != stamps:
            self.delete(f"{DERIVED}*")
            self.delete(_ORIGINALS)

    def _checksum(self, name: str, data: bytes | memoryview, version: int) -> bytes:
        return zlib.crc32(data, zlib.crc32(f"{self.key}{name}".encode(), version)).to_bytes(4)
