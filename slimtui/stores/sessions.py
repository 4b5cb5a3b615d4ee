"""From a log's plain records to the model's objects."""

import marshal
from functools import lru_cache, partial
from itertools import accumulate
from typing import Any, NamedTuple

from slimtui.engines.base import TextStats
from slimtui.engines.context import FileChange, Origin
from slimtui.i18n import _
from slimtui.stores.cache import Log
from slimtui.stores.deferred import Deferring
from slimtui.stores.lineage import Lineage
from slimtui.stores.model import (
    Call,
    Compaction,
    Entry,
    EntryKind,
    Request,
    Result,
    Session,
    SideRequest,
    Usage,
)
from slimtui.stores.originals import Provenance
from slimtui.stores.records import ENTRY_FIELDS, ENTRY_TYPE, LABELS, Digest

_KINDS = {"result": EntryKind.RESULT, "pruned": EntryKind.RESULT, "reasoning": EntryKind.REASONING}
_OTHER = EntryKind.OTHER
_MADE_BY_A_REQUEST = ("reply", "reasoning")
_new = tuple.__new__
"""Makes a named tuple from a plain one, in a third of the time."""


_shared_origin = lru_cache(256)(Origin._make)


class _Session(Deferring, Session):
    """The first screen needs only the results, which are a small part of the objects."""


class _LoggedText:
    __slots__ = ("_log", "_number")

    def __init__(self, log: Log, number: int) -> None:
        self._log = log
        self._number = number

    def load(self) -> list[str]:
        return self._log.text(self._number)


class _LoggedEdits(_LoggedText):
    __slots__ = ()

    def __call__(self) -> list[FileChange]:
        texts = self.load()
        return list(map(FileChange, texts[::3], texts[1::3], texts[2::3]))


class Sources(NamedTuple):
    """All that a session is made from."""

    log: Log
    digest: Digest
    lineage: Lineage
    provenance: dict[int, Provenance]


def build_session(sources: Sources, before: tuple[Sources, Session] | None) -> Session:
    """What has not changed since `before` stays the same object, so that others' caches hold."""
    log, digest, lineage, provenance = sources
    kept: dict[int, Result] = {}
    if before and before[0].log is log and before[0].lineage == lineage:
        old, session = before
        if old.digest is digest and old.provenance == provenance:
            return session
        kept = dict(enumerate(session.results))
        for index in old.provenance.keys() | provenance.keys():
            if old.provenance.get(index) != provenance.get(index):
                kept.pop(index, None)
    results = [
        kept.get(index) or _result(log, lineage.session_id, record)
        for index, record in enumerate(digest.results())
    ]
    if lineage.copied_requests or lineage.owners:
        _inherit(results, kept, lineage)
    for index in provenance.keys() - kept.keys():
        _apply(provenance[index], results[index])
    built = _Session(**{**digest.facts, "id": lineage.session_id}, path=log.path, results=results)
    built.gaps = [_(message).format(count=count) for message, count in digest.gaps.items()]
    for result in results:
        result.project = built.project
    built.ended = digest.ended or None
    built.identity = f"{digest.stamp[0]}-{digest.fingerprint}"
    built.skipped_rows += digest.unfinished
    built.defer(
        ("requests", "entries", "compactions", "side_requests"), partial(_replay, sources, results)
    )
    return built


def _result(log: Log, session_id: str, record: tuple[Any, ...]) -> Result:
    (call_id, same_id_before, tool, subject, arguments, signature, path, edits, origin) = record[:9]
    time, turn, request, number, facts, _slimmed_by, _notes, approximate = record[9:]
    load_edits = None if edits is None else _LoggedEdits(log, edits)
    text = _LoggedText(log, number)
    text_stats = _new(TextStats, facts)
    result = Result(
        session_id,
        Call(call_id, tool, subject, _LoggedText(log, arguments), signature, path, load_edits),
        _shared_origin(origin),
        time,
        turn,
        request if request > 0 else 0,
        text,
        text_stats,
        text,
        text_stats.tokens,
    )
    result.approximate, result.same_id_before = approximate, same_id_before
    return result


def _own_before(requests: int, copied: frozenset[int]) -> list[int]:
    """For each request of the log, and for the end, how many of the session's own precede it."""
    return list(accumulate((index not in copied for index in range(requests)), initial=0))


def _inherit(results: list[Result], done: dict[int, Result], lineage: Lineage) -> None:
    fresh = [(index, result) for index, result in enumerate(results) if index not in done]
    own = _own_before(max((r.request for _index, r in fresh), default=0), lineage.copied_requests)
    for index, result in fresh:
        result.request = own[result.request]
        result.inherited = index in lineage.owners
        result.session_id = lineage.owners.get(index, result.session_id)


def _apply(provenance: Provenance, result: Result) -> None:
    result.original, saved, result.slimmed_by, result.logged_notes = provenance[:4]
    result.recovery_read, result.recovers = provenance[4:]
    if saved:
        result.text, result.text_stats = saved, _new(TextStats, saved.text_stats)


def _replay(
    sources: Sources, results: list[Result]
) -> tuple[list[Request], list[Entry], list[Compaction], list[SideRequest]]:
    entry_rows, request_rows, compaction_rows = marshal.loads(sources.digest.replay)
    copied = sources.lineage.copied_requests
    own = _own_before(len(request_rows), copied)
    requests = [
        Request(time, turn, model, Usage(*usage))
        for index, (time, turn, model, usage) in enumerate(request_rows)
        if index not in copied
    ]
    del request_rows
    compactions = [
        Compaction(kind, own[request], removed, added, usage and Usage(*usage))
        for kind, request, removed, added, usage in compaction_rows[sources.digest.seed[3] :]
        if request not in copied
    ]
    side = [
        SideRequest(near.time, near.model, c.usage, "compaction")
        for c in compactions
        if c.usage and requests and (near := requests[min(c.request, len(requests) - 1)])
    ]
    return requests, _entries(sources, results, entry_rows, own), compactions, side


def _entries(sources: Sources, results: list[Result], rows: bytes, own: list[int]) -> list[Entry]:
    numbers, width = memoryview(rows).cast(ENTRY_TYPE), len(ENTRY_FIELDS)
    seeded, copied = sources.digest.seed[2], sources.lineage.copied_requests
    entries = []
    for index, row in enumerate(zip(*[iter(numbers)] * width, strict=True)):
        _place, code, tokens, turn, first, stop, number, result_index = row[:8]
        label = LABELS[code]
        entry = Entry(_KINDS.get(label, _OTHER), label, tokens, turn, own[first], own[stop])
        entry.results_before, entry.results_until, entry.features = row[8], row[9], row[10:]
        if result_index < 0:
            entry.text = _LoggedText(sources.log, number)
            entry.inherited = index < seeded or first - (label in _MADE_BY_A_REQUEST) in copied
        else:
            entry.result = result = results[result_index]
            entry.text, entry.inherited = result.logged, result.inherited
        entries.append(entry)
    places = iter(numbers[::width])
    entries.sort(key=lambda _entry: next(places))
    return entries
