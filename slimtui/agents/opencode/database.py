"""OpenCode's session tables, as rows in version 2's form, whichever version wrote them."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import Any
lazy import sqlite3

from slimtui.stores.databases import SessionDatabase, Version
lazy from slimtui.stores.logs.values import as_count, as_dict, as_dicts, as_text, parse_object

CLEARED = "[Old tool result content cleared]"
COUNTS = ("input", "output", "reasoning", "cache_read", "cache_write")

_TABLES = {
    "session": ("message", "part"),
    "session_v2": ("session_message", "session_part"),
}
"""Version 2 imports version 1's sessions under the same ids, so its tables come last and count."""
_LATEST_MESSAGES = 10_000

type Fields = dict[str, Any]


class OpenCodeDatabase(SessionDatabase):
    file_pattern = "opencode*.db"
    tables = (*_TABLES, *(table for tables in _TABLES.values() for table in tables))

    def versions(self, connection: sqlite3.Connection) -> dict[str, Version]:
        versions = {}
        # The newer function does not read the text.
        length = "octet_length" if sqlite3.sqlite_version_info >= (3, 43) else "length"
        figures = f"total({length}(data)), count(*), total(time_updated)"
        for sessions in _present(connection, _TABLES):
            sums: dict[str, list[tuple[int, int, int]]] = defaultdict(list)
            for table in _present(connection, _TABLES[sessions]):
                query = f"SELECT session_id, {figures} FROM {table} GROUP BY 1"
                for session, *values in connection.execute(query):
                    sums[session].append(tuple(values))
            for session in _select(connection, sessions):
                size = sum(octets for octets, _count, _times in sums[session["id"]])
                versions[session["id"]] = Version(int(size), (session, sums[session["id"]]))
        return versions

    def rows(
        self, connection: sqlite3.Connection, session_id: str, has_texts: bool = True
    ) -> Iterator[Fields | None]:
        for table in _present(connection, reversed(_TABLES)):
            for session in _select(connection, table, "WHERE id = ?", session_id):
                yield session | {"type": "session"}
                if table == "session":
                    yield from _version_1(connection, session_id, has_texts)
                else:
                    yield from _version_2(connection, session_id)
                yield session | {"type": "totals"}
                return

    def usage_rows(
        self, connection: sqlite3.Connection, session_id: str
    ) -> Iterator[Fields | None]:
        return self.rows(connection, session_id, has_texts=False)

    def largest_prompts(self, connection: sqlite3.Connection) -> tuple[dict[str, int], int]:
        """By `provider/model`, of late; and the version that wrote the latest session, or 0."""
        latest = f"ORDER BY rowid DESC LIMIT {_LATEST_MESSAGES}"
        sizes, started = Counter[str](), list[tuple[int, str]]()
        for table in _present(connection, _TABLES):
            started += connection.execute(f"SELECT time_created, version FROM {table}")
            for row in _select(connection, _TABLES[table][0], latest):
                message = parse_object(as_text(row["data"])) or {}
                if model := model_of(message):
                    counts = counts_of(message)
                    size = counts["input"] + counts["cache_read"] + counts["cache_write"]
                    sizes[model] = max(sizes[model], size)
        return sizes, (2 if as_text(max(started)[1]).startswith("2.") else 1) if started else 0


def counts_of(message: Fields) -> dict[str, int]:
    tokens = as_dict(message.get("tokens"))
    named = tokens | {f"cache_{key}": count for key, count in as_dict(tokens.get("cache")).items()}
    return {key: as_count(named.get(key)) or 0 for key in COUNTS}


def model_of(message: Fields) -> str:
    model = as_dict(message.get("model")) or message
    names = model.get("providerID"), model.get("modelID") or model.get("id")
    return "/".join(map(as_text, names)) if all(names) else ""


def _present(connection: sqlite3.Connection, tables: Iterable[str]) -> list[str]:
    query = "SELECT 1 FROM sqlite_master WHERE name = ?"
    return [table for table in tables if connection.execute(query, [table]).fetchone()]


def _select(
    connection: sqlite3.Connection, table: str, clause: str = "", *values: str
) -> Iterator[Fields]:
    """All the columns, since each release adds some."""
    cursor = connection.execute(f"SELECT * FROM {table} {clause}", values)
    names = [name for name, *_rest in cursor.description]
    return (dict(zip(names, row, strict=True)) for row in cursor)


def _messages(
    connection: sqlite3.Connection, session_id: str, sessions: str, has_texts: bool
) -> Iterator[tuple[Fields | None, list[Fields]]]:
    """Each message's data, with those of its parts. None for one that cannot be parsed."""
    messages, parts = _TABLES[sessions]
    order, part_order = ("time_created, id", "id") if sessions == "session" else ("seq", "ordinal")
    has_parts = _present(connection, [parts])
    query = f"SELECT data FROM {parts} WHERE message_id = ? ORDER BY {part_order}"
    for row in _select(connection, messages, f"WHERE session_id = ? ORDER BY {order}", session_id):
        data = parse_object(as_text(row.pop("data")))
        is_reply = data and data.get("role") == "assistant" and data.get("summary") is not True
        is_needed = has_parts and (has_texts or not is_reply)
        found = connection.execute(query, [row["id"]]) if is_needed else ()
        own = [parse_object(as_text(part)) for (part,) in found]
        if None in own:
            yield None, []
        yield data and data | row, as_dicts(own)


def _version_2(connection: sqlite3.Connection, session_id: str) -> Iterator[Fields | None]:
    for message, parts in _messages(connection, session_id, "session_v2", has_texts=True):
        if message and message["type"] == "compaction" and "tokens" not in message:
            message = _imported_summary(connection, message) | message
        yield message and message | ({"content": parts} if parts else {})


def _imported_summary(connection: sqlite3.Connection, compaction: Fields) -> Fields:
    """Version 2 leaves its usage behind, in version 1's reply."""
    for table in _present(connection, ["message"]):
        for row in _select(connection, table, "WHERE session_id = ?", compaction["session_id"]):
            reply = parse_object(as_text(row["data"])) or {}
            if reply.get("parentID") == compaction["id"]:
                return reply
    return {}


def _version_1(
    connection: sqlite3.Connection, session_id: str, has_texts: bool
) -> Iterator[Fields | None]:
    request: Fields = {}
    for message, parts in _messages(connection, session_id, "session", has_texts):
        texts = [part for part in parts if part.get("type") == "text" and not part.get("ignored")]
        if message is None:
            yield None
        elif message.get("role") == "user":
            request = next((part for part in parts if part.get("type") == "compaction"), {})
            is_typed = any(not part.get("synthetic") for part in texts)
            yield message | {"type": "user" if is_typed else "synthetic", "text": texts}
        elif message.get("summary") is True:
            yield message | {
                "type": "compaction",
                "status": "failed" if message.get("error") or not texts else "completed",
                "reason": "auto" if request.get("auto") else "manual",
                "summary": texts,
                "tail_start_id": request.get("tail_start_id"),
            }
        else:
            is_sent = as_dict(message.get("error")).get("name") in (None, "MessageAbortedError")
            content = list(map(_as_version_2, parts)) if is_sent else []
            yield message | {"type": "assistant", "content": content}


def _as_version_2(part: Fields) -> Fields:
    if part.get("type") != "tool":
        return part
    state = as_dict(part.get("state"))
    text = state.get("error" if state.get("status") == "error" else "output")
    times = as_dict(state.get("time"))
    return part | {
        "id": part.get("callID"),
        "name": part.get("tool"),
        "state": state | {"content": text, "error": None},
        "time": {"completed": times.get("end"), "pruned": times.get("compacted")},
    }
