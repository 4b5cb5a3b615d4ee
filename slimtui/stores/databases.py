"""A SQLite database that holds many sessions. Each of them is cached as if it were a log."""

import os
import time
import zlib
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from typing import Any, NamedTuple
lazy import sqlite3
lazy from pathlib import Path

from slimtui.errors import SlimtuiError
from slimtui.i18n import _
lazy from slimtui.stores.files import stamp_of
lazy from slimtui.stores.records import Stamp

LOCK_SECONDS = 1.0
_SETTLED_NANOSECONDS = 50_000_000
"""A file's clock may not tick between two writes."""
_SCHEMA_TABLES = ("sqlite_master", "sqlite_schema")


class Version(NamedTuple):
    """Of one session."""

    size: int
    """About how many bytes its rows hold."""
    changes: object
    """Values that differ once a row is added, changed or deleted: a count, the latest time."""


class SessionDatabase:
    """How an agent keeps sessions. Each method runs in one read-only transaction."""

    file_pattern: str
    """Of the file's name, as a glob."""
    tables: Collection[str]
    """No other table can be read, since one may hold credentials."""

    def versions(self, connection: sqlite3.Connection) -> Mapping[str, Version]:
        """By the id of each session. It is asked whenever the database has changed."""
        raise NotImplementedError

    def rows(
        self, connection: sqlite3.Connection, session_id: str
    ) -> Iterable[dict[str, Any] | None]:
        """For the agent's reader, in order; None for one that cannot be parsed."""
        raise NotImplementedError

    def usage_rows(
        self, connection: sqlite3.Connection, session_id: str
    ) -> Iterable[dict[str, Any] | None]:
        """For its usage reader, so they may leave out texts."""
        return self.rows(connection, session_id)


class Address(NamedTuple):
    """Where a session lies. Joined, it stands in for a log's path."""

    database: str
    agent: str
    session: str

    def __str__(self) -> str:
        return "\0".join(self)


class UnreadableDatabase(SlimtuiError):
    pass


def address_of(path: str) -> Address | None:
    """None for the path of a log."""
    return Address(*path.split("\0", 2)) if "\0" in path else None


def file_of(path: str) -> str:
    """The log itself, or the database of a session."""
    return path.partition("\0")[0]


def database_stamps(path: str) -> list[Stamp]:
    """They change with every write. Reading may leave an empty side file, which does not count."""
    stamps = [stamp_of(os.stat(path))]
    for side in (f"{path}-wal", f"{path}-journal"):
        try:
            status = os.stat(side)
        except FileNotFoundError:
            continue
        # SQLite sets the owner of a side file that it opens, and that moves the other time.
        stamps += [stamp_of(status)._replace(changed=0)] * bool(status.st_size)
    return stamps


def is_settled(stamps: list[Stamp]) -> bool:
    return all(time.time_ns() - stamp.modified > _SETTLED_NANOSECONDS for stamp in stamps)


def session_stamps(database: SessionDatabase, agent: str, path: str) -> dict[str, Stamp]:
    """By the address of each session."""
    with reading_database(database, path) as connection:
        versions = database.versions(connection)
    return {
        str(Address(path, agent, session)): Stamp(size, zlib.crc32(ascii(changes).encode()))
        for session, (size, changes) in versions.items()
    }


@contextmanager
def reading_database(database: SessionDatabase, path: str) -> Iterator[sqlite3.Connection]:
    """Nothing is written, and no side file is made for a database that nobody has open."""
    before = database_stamps(path)
    is_closed = not any(os.path.exists(path + side) for side in ("-wal", "-journal"))
    # Windows would take the server of a UNC path for the URI's authority, which SQLite refuses.
    uri = Path(path).as_uri().replace("file://", "file:////", path.startswith("\\\\"))

    def authorise(action: int, table: str | None, *_rest: object) -> int:
        is_allowed = action != sqlite3.SQLITE_READ or table in (*database.tables, *_SCHEMA_TABLES)
        return sqlite3.SQLITE_OK if is_allowed else sqlite3.SQLITE_DENY

    try:
        options = "immutable=1" if is_closed else "mode=ro"
        connection = sqlite3.connect(f"{uri}?{options}", timeout=LOCK_SECONDS, uri=True)
        with closing(connection):
            connection.text_factory = lambda data: data.decode(errors="replace")
            connection.set_authorizer(authorise)
            connection.execute("BEGIN")
            yield connection
    except sqlite3.Error as error:
        raise UnreadableDatabase(str(error)) from None
    if is_closed and database_stamps(path)[0] != before[0]:
        raise UnreadableDatabase(_("it changed while it was being read; try again"))
