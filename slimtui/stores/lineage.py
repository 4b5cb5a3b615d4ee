"""Which parts of a log are copies of another's, so that each is counted once."""

from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from slimtui.stores.records import Digest, ResultRecord

_REQUEST = ResultRecord._fields.index("request")


class Lineage(NamedTuple):
    session_id: str
    """Unique in the store."""
    copied_requests: frozenset[int]
    owners: dict[int, str]
    """For each inherited result, by index, the session that holds it first."""


def lineages(digests: list[Digest]) -> list[Lineage]:
    """`digests` must be oldest first: of two logs with the same reply, the earlier owns it."""
    ids = list(_unique_ids(digests))
    by_id = dict(zip(ids, digests, strict=True))
    parents = {digest.facts.get("parent_id") for digest in digests}
    replies: dict[str, str] = {}
    calls: dict[str, dict[tuple[str, int], int]] = {}

    def index_in(session_id: str, call: tuple[str, int]) -> int | None:
        if session_id not in calls:
            calls[session_id] = {r[:2]: i for i, r in enumerate(by_id[session_id].results())}
        return calls[session_id].get(call)

    def first_holder(session_id: str, call: tuple[str, int]) -> str:
        for _step in by_id:
            digest = by_id.get(session_id)
            index = digest and index_in(session_id, call)
            if not digest or index is None or index >= digest.seed[1]:
                break
            session_id = digest.facts.get("parent_id") or session_id
        return session_id

    found = []
    for session_id, digest in by_id.items():
        parent = digest.facts.get("parent_id")
        # Claude Code's ids are unique everywhere. Codex has none, and only its forks copy.
        is_claude = digest.agent == "claude"
        copied = {}
        if is_claude or parent:
            copied = {i: replies[r] for i, r in enumerate(digest.request_ids) if r in replies}
        if is_claude or parent or session_id in parents:
            replies.update({r: session_id for r in digest.request_ids if r and r not in replies})
        owners = {
            index: first_holder(parent, record[:2]) if parent else session_id
            for index, record in enumerate(islice(digest.results(), digest.seed[1]))
        }
        for index, record in enumerate(digest.results() if copied else ()):
            owner = copied.get(record[_REQUEST])
            if owner and index_in(owner, record[:2]) is not None:
                owners[index] = owner
        found.append(Lineage(session_id, frozenset((*range(digest.seed[0]), *copied)), owners))
    return found


def _unique_ids(digests: list[Digest]) -> Iterator[str]:
    seen: Counter[str] = Counter()
    for digest in digests:
        session_id = digest.facts["id"]
        while count := seen[session_id]:
            seen[session_id] += 1
            session_id = f"{session_id}~{count + 1}"
        seen[session_id] = 1
        yield session_id
