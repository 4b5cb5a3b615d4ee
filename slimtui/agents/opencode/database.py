"""OpenCode's session tables, as rows in version 2's form, whichever version wrote them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any
lazy import sqlite3

from slimtui.stores.databases import SessionDatabase, Version
lazy from slimtui.stores.logs.values import as_row, as_rows, as_text, parse_object

CLEARED = "[Old tool result content cleared]"

_TABLES = {
    "session": ("message", "part"),
    "session_v2": ("session_message", "session_part"),
}
"""Version 2 imports version 1's sessions under the same ids, so its tables come last and count."""
_LATEST_MESSAGES = 2000

type Fields = dict[str, Any]


class OpenCodeDatabase(SessionDatabase):
    file_pattern = "opencode*.db"
    tables = (*_TABLES, *(table for tables in _TABLES.values() for table in tables))

    def versions(self, connection: sqlite3.Connection) -> dict[str, Version]:
        versions = {}
        for sessions in _present(connection, _TABLES):
            sums: dict[str, list[tuple[int, int, int]]] = defaultdict(list)
            for table in _present(connection, _TABLES[sessions]):
                figures = "total(length(data)), count(*), total(time_updated)"
                query = f"SELECT session_id, {figures} FROM {table} GROUP BY 1"
                for session, *values in connection.execute(query):
                    sums[session].append(tuple(values))
            for session in _select(connection, sessions):
                size = sum(length for length, _count, _times in sums[session["id"]])
                versions[session["id"]] = Version(int(size), (session, sums[session["id"]]))
        return versions

    def rows(self, connection: sqlite3.Connection, session_id: str) -> Iterator[Fields | None]:
        for table in _present(connection, reversed(_TABLES)):
            for session in _select(connection, table, "WHERE id = ?", session_id):
                yield session | {"type": "session"}
                read = _version_1 if table == "session" else _version_2
                yield from read(connection, session_id)
                yield session | {"type": "totals"}
                return

    def latest_models(self, connection: sqlite3.Connection) -> tuple[set[str], bool]:
        """As `provider/model`, and whether version 2 is what wrote the latest session."""
        latest = f"ORDER BY rowid DESC LIMIT {_LATEST_MESSAGES}"
        models, started = set(), []
        for table in _present(connection, _TABLES):
            for session in _select(connection, table):
                started.append((session["time_created"], as_text(session.get("version"))))
            for message in _select(connection, _TABLES[table][0], latest):
                models.add(model_of(parse_object(as_text(message["data"])) or {}))
        return models - {""}, max(started, default=(0, ""))[1].startswith("2.")


def model_of(message: Fields) -> str:
    model = as_row(message.get("model")) or message
    names = model.get("providerID"), model.get("modelID") or model.get("id")
    return "/".join(map(as_text, names)) if all(names) else ""


def _present(connection: sqlite3.Connection, tables: Iterable[str]) -> list[str]:
    names = {name for (name,) in connection.execute("SELECT name FROM sqlite_master")}
    return [table for table in tables if table in names]


def _select(
    connection: sqlite3.Connection, table: str, clause: str = "", *values: str
) -> Iterator[Fields]:
    """All the columns, since each release adds some."""
    cursor = connection.execute(f"SELECT * FROM {table} {clause}", values)
    names = [name for name, *_rest in cursor.description]
    return (dict(zip(names, row, strict=True)) for row in cursor)


def _messages(
    connection: sqlite3.Connection, session_id: str, sessions: str, order: str, part_order: str
) -> Iterator[tuple[Fields | None, list[Fields]]]:
    """Each message's data, with those of its parts. None for one that cannot be parsed."""
    messages, parts = _TABLES[sessions]
    has_parts = _present(connection, [parts])
    for row in _select(connection, messages, f"WHERE session_id = ? ORDER BY {order}", session_id):
        clause = f"WHERE session_id = ? AND message_id = ? ORDER BY {part_order}"
        found = _select(connection, parts, clause, session_id, row["id"]) if has_parts else ()
        own = [parse_object(as_text(part["data"])) for part in found]
        data = parse_object(as_text(row.pop("data")))
        if None in own:
            yield None, []
        yield data and data | row, as_rows(own)


def _version_2(connection: sqlite3.Connection, session_id: str) -> Iterator[Fields | None]:
    for message, parts in _messages(connection, session_id, "session_v2", "seq", "ordinal"):
        yield message and message | ({"content": parts} if parts else {})


def _version_1(connection: sqlite3.Connection, session_id: str) -> Iterator[Fields | None]:
    request: Fields = {}
    for message, parts in _messages(connection, session_id, "session", "time_created, id", "id"):
        if message is None:
            yield None
        elif message.get("role") == "user":
            request = next((part for part in parts if part.get("type") == "compaction"), {})
            texts = [p for p in parts if p.get("type") == "text" and not p.get("ignored")]
            is_typed = any(not part.get("synthetic") for part in texts)
            yield message | {"type": "user" if is_typed else "synthetic", "text": texts}
        elif message.get("summary") is True:
            texts = [part for part in parts if part.get("type") == "text"]
            yield message | {
                "type": "compaction",
                "status": "failed" if message.get("error") or not texts else "completed",
                "reason": "auto" if request.get("auto") else "manual",
                "summary": texts,
                "tail_start_id": request.get("tail_start_id"),
            }
        else:
            yield message | {"type": "assistant", "content": list(map(_as_version_2, parts))}


def _as_version_2(part: Fields) -> Fields:
    if part.get("type") != "tool":
        return part
    state = as_row(part.get("state"))
    text = state.get("error" if state.get("status") == "error" else "output")
    times = as_row(state.get("time"))
    return part | {
        "id": part.get("callID"),
        "name": part.get("tool"),
        "state": state | {"content": text, "error": None},
        "time": {"completed": times.get("end"), "pruned": times.get("compacted")},
    }
