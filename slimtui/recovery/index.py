"""A store's list of the snapshots that slimtui wrote, so that a save need not walk the store.

The manifests are the truth: the index is rebuilt from them if it is lost.
"""

import os
import sqlite3
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from typing import Any
lazy from pathlib import Path

from slimtui.atomic import open_private
from slimtui.errors import SlimtuiError
from slimtui.recovery.locations import INDEX
lazy from slimtui.recovery.removal import is_being_written, remove_expired
lazy from slimtui.recovery.snapshots import open_snapshot, snapshot_folders

LOCK_SECONDS = 10
DAY_SECONDS = 86_400
_VERSION = 2
_SCHEMA = (
    "CREATE TABLE snapshots (folder TEXT, id TEXT, created REAL, size INTEGER, expires INTEGER,"
    " PRIMARY KEY (folder, id))",
    "CREATE INDEX by_age ON snapshots (expires, created)",
    "CREATE TABLE totals (expires INTEGER PRIMARY KEY, size INTEGER)",
    "INSERT INTO totals VALUES (0, 0), (1, 0)",
    "CREATE TRIGGER added AFTER INSERT ON snapshots BEGIN"
    " UPDATE totals SET size = size + new.size WHERE expires = new.expires; END",
    "CREATE TRIGGER removed AFTER DELETE ON snapshots BEGIN"
    " UPDATE totals SET size = size - old.size WHERE expires = old.expires; END",
    "CREATE TABLE age_limit (days INTEGER)",
    "INSERT INTO age_limit VALUES (NULL)",
    f"PRAGMA user_version = {_VERSION}",
)
_FORGET = "DELETE FROM snapshots WHERE folder = ? AND id = ?"


class Index:
    """Locked for as long as it is open. It names folders from the store, which may be moved."""

    def __init__(self, store: str, database: sqlite3.Connection) -> None:
        self._store = store
        self._run = database.execute
        if self._value("PRAGMA user_version") != _VERSION:
            for table in ("snapshots", "totals", "age_limit"):
                self._run(f"DROP TABLE IF EXISTS {table}")
            for statement in _SCHEMA:
                self._run(statement)
            # A new store is spared the imports.
            if any(not name.startswith(INDEX) for name in os.listdir(store)):
                self.recount()

    def put(self, path: str, created: float, size: int, expires: bool) -> None:
        self.forget(path)
        row = (*self._key(path), created, size, expires)
        self._run("INSERT INTO snapshots VALUES (?, ?, ?, ?, ?)", row)

    def forget(self, path: str) -> None:
        self._run(_FORGET, self._key(path))

    def forget_missing(self) -> None:
        for folder, snapshot_id in self._run("SELECT folder, id FROM snapshots").fetchall():
            if not os.path.lexists(path := self._path(folder, snapshot_id)):
                self.forget(path)

    def size(self, expires: bool) -> int:
        """The bytes of the snapshots that expire, or of those that are kept."""
        return int(self._value("SELECT size FROM totals WHERE expires = ?", (expires,)))

    def size_beside(self, path: str) -> int:
        """The bytes of the snapshots in the same folder as this one, its own included."""
        folder, _id = self._key(path)
        query = "SELECT total(size) FROM snapshots WHERE folder = ?"
        return int(self._value(query, (folder,)))

    def set_age_limit(self, days: int) -> None:
        """0 is none. It holds until the next save, for runs that do not know the settings."""
        self._run("UPDATE age_limit SET days = ?", (days,))

    def expire(self, max_bytes: int | None, spare: str = "") -> None:
        """Delete what is too old, then the oldest until the rest fit. Kept snapshots stay."""
        days = self._value("SELECT days FROM age_limit")
        cutoff = time.time() - days * DAY_SECONDS if days else 0
        oldest = (
            "SELECT folder, id, created FROM snapshots WHERE expires = 1 AND id != ?"
            " ORDER BY created LIMIT 1 OFFSET ?"
        )
        in_use = 0
        while found := self._run(oldest, (spare, in_use)).fetchone():
            folder, snapshot_id, created = found
            path, is_recent = self._path(folder, snapshot_id), created >= cutoff
            if is_recent and (max_bytes is None or self.size(True) <= max_bytes):
                return
            if is_recent and is_being_written(path):
                in_use += 1
            else:
                remove_expired(path)
                self._run(_FORGET, (folder, snapshot_id))

    def recount(self, elsewhere: Sequence[Path] = ()) -> None:
        """Take in what is really there: others may have saved, moved or deleted snapshots."""
        self.forget_missing()
        known = set(self._run("SELECT folder, id FROM snapshots"))
        found = (
            each for root in {Path(self._store), *elsewhere} for each in snapshot_folders(root)
        )
        new = [open_snapshot(each) for each in found if self._key(each) not in known]
        for each in new:
            self.put(str(each.folder), each.created or 0, each.total_bytes, each.expires)
        if latest := max(new, key=lambda each: each.created or 0, default=None):
            self._run("UPDATE age_limit SET days = ? WHERE days IS NULL", (latest.max_age_days,))

    def _value(self, query: str, values: Sequence[object] = ()) -> Any:
        (value,) = self._run(query, values).fetchone()
        return value

    def _path(self, folder: str, snapshot_id: str) -> str:
        return os.path.normpath(os.path.join(self._store, folder, snapshot_id))

    def _key(self, path: str) -> tuple[str, str]:
        return os.path.relpath(os.path.dirname(path), self._store), os.path.basename(path)


@contextmanager
def open_index(store: str) -> Iterator[Index]:
    """All that is done with it is one transaction, which other processes wait for."""
    path = os.path.join(store, INDEX)
    try:
        database = _connect(path)
        with closing(database), database:
            yield Index(store, database)
    except sqlite3.Error as error:
        if _is_damage(error):
            os.unlink(path)
        raise SlimtuiError(f"{path}: {error}") from None


def _connect(path: str, may_start_again: bool = True) -> sqlite3.Connection:
    # SQLite would create it readable by all. Closing any descriptor drops its locks, so look first.
    if not os.path.exists(path):
        os.close(open_private(path, os.O_CREAT))
    database = sqlite3.connect(path, timeout=LOCK_SECONDS, isolation_level=None)
    try:
        database.execute("PRAGMA synchronous = OFF")
        database.execute("BEGIN IMMEDIATE")
    except sqlite3.Error as error:
        database.close()
        if not (may_start_again and _is_damage(error)):
            raise
        os.unlink(path)
        return _connect(path, False)
    return database


def _is_damage(error: sqlite3.Error) -> bool:
    return getattr(error, "sqlite_errorcode", 0) in (sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_CORRUPT)
