"""Which parts of a log are copies of another's, so that each is counted once."""

from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from slimtui.stores.records import LogIndex, SideRecord


class Lineage(NamedTuple):
    session_id: str
    """Unique in the store."""
    copied_requests: frozenset[int]
    owners: dict[int, str]
    """For each inherited result, by index, the session that holds it first."""
    side_requests: list[SideRecord]
    """Those that are counted for this session."""

    def has_results_of(self, other: Lineage) -> bool:
        return self._replace(side_requests=[]) == other._replace(side_requests=[])


def lineages(indexes: list[LogIndex], supplements: list[LogIndex]) -> list[Lineage]:
    """`indexes` must be oldest first: of two logs with the same reply, the earlier owns it."""
    logs = _Logs(dict(zip(_unique_ids(indexes), indexes, strict=True)))
    parents = {index.facts.get("parent_id") for index in indexes}
    replies: dict[str, str] = {}
    found = {}
    for session_id, index in logs.by_id.items():
        may_copy = index.copies_without_parent or index.facts.get("parent_id")
        copied = {}
        if may_copy and not replies.keys().isdisjoint(index.request_ids):
            copied = {i: replies[r] for i, r in enumerate(index.request_ids) if r in replies}
        if may_copy or session_id in parents:
            own = {*index.request_ids[index.seed.requests :], *index.other_ids} - {""}
            replies.update(dict.fromkeys(own.difference(replies), session_id))
        requests = frozenset((*range(index.seed.requests), *copied))
        found[session_id] = Lineage(session_id, requests, logs.owners(session_id, copied), [])
    # A subagent's own log comes after the one that echoes it, and is the better record.
    counted = set(replies)
    listed = [*logs.by_id.items(), *((each.facts["parent_id"], each) for each in supplements)]
    for session_id, index in listed:
        if lineage := found.get(session_id):
            lineage.side_requests.extend(_uncounted(index, lineage.copied_requests, counted))
    return list(found.values())


def _uncounted(index: LogIndex, copied: frozenset[int], counted: set[str]) -> Iterator[SideRecord]:
    for record in index.side_requests:
        if not (side_id := record.id):
            if record.request not in copied:
                yield record
        elif side_id not in counted:
            counted.add(side_id)
            yield record


class _Found(NamedTuple):
    """A call's result in a log, if it is there."""

    number: int | None = None
    text_stats: object = None


class _Logs:
    def __init__(self, by_id: dict[str, LogIndex]) -> None:
        self.by_id = by_id
        self._calls: dict[str, dict[tuple[str, int], _Found]] = {}

    def owners(self, session_id: str, copied: dict[int, str]) -> dict[int, str]:
        index = self.by_id[session_id]
        parent = index.facts.get("parent_id")
        owners = {
            number: self._first_holder(parent, record.call) if parent else session_id
            for number, record in enumerate(islice(index.results(), index.seed.results))
        }
        for number, record in enumerate(index.results() if copied else ()):
            owner = copied.get(record.request)
            # A fork may get an answer of its own to the call that started it.
            if owner and self._find(owner, record.call).text_stats == record.text_stats:
                owners[number] = owner
        return owners

    def _find(self, session_id: str, call: tuple[str, int]) -> _Found:
        if session_id not in self._calls:
            results = enumerate(self.by_id[session_id].results())
            self._calls[session_id] = {
                r.call: _Found(number, r.text_stats) for number, r in results
            }
        return self._calls[session_id].get(call, _Found())

    def _first_holder(self, session_id: str, call: tuple[str, int]) -> str:
        for _step in self.by_id:
            index = self.by_id.get(session_id)
            number = self._find(session_id, call).number if index else None
            if not index or number is None or number >= index.seed.results:
                break
            session_id = index.facts.get("parent_id") or session_id
        return session_id


def _unique_ids(indexes: list[LogIndex]) -> Iterator[str]:
    seen: Counter[str] = Counter()
    for index in indexes:
        session_id = index.facts["id"]
        while count := seen[session_id]:
            seen[session_id] += 1
            session_id = f"{session_id}~{count + 1}"
        seen[session_id] = 1
        yield session_id
