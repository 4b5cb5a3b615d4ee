"""From a log's plain records to the model's objects, each kind when it is first wanted."""

from functools import partial
from itertools import accumulate
from pathlib import Path
from sys import intern
from typing import NamedTuple

from slimtui.engines.context import FileChange
from slimtui.stores.cache import hashed
from slimtui.stores.cached_log import CachedLog
from slimtui.stores.databases import file_of
from slimtui.stores.deferred import Deferring
from slimtui.stores.derived import DerivedValues
from slimtui.stores.gaps import describe_gaps
from slimtui.stores.lineage import Lineage
from slimtui.stores.model import (
    Call,
    Compaction,
    Entry,
    EntryKind,
    Home,
    Prompt,
    Request,
    Result,
    Session,
    ToolDefinition,
)
from slimtui.stores.packing import unpacked_records
from slimtui.stores.records import LogIndex, ResultRecord
lazy from slimtui.stores.logs.entries import EntryRecord
lazy from slimtui.stores.originals.matching import Provenance

_KINDS = {"result": EntryKind.RESULT, "pruned": EntryKind.RESULT, "reasoning": EntryKind.REASONING}
_MADE_BY_A_REQUEST = ("reply", "reasoning")


class SessionInputs(NamedTuple):
    """All that a session is made from."""

    log: CachedLog
    log_index: LogIndex
    lineage: Lineage
    provenance: "dict[int, Provenance]"


class LoggedSession(Deferring, Session):
    inputs: SessionInputs
    made_results: dict[int, tuple[Provenance | None, Result]]
    """Shared with its later versions, so that a result stays the same object as the log grows."""

    def is_of(self, log: CachedLog, index: LogIndex, lineage: Lineage, home: Home) -> bool:
        return self.inputs == (log, index, lineage, self.inputs.provenance) and self.home == home

    @property
    def request_count(self) -> int:
        return len(self.inputs.log_index.request_ids) - len(self.inputs.lineage.copied_requests)

    @property
    def result_count(self) -> int:
        return self.inputs.log_index.result_count - len(self.inputs.lineage.owners)

    @property
    def sizes_by_tool(self) -> dict[str, tuple[int, int]]:
        _log, index, lineage, provenance = self.inputs
        return super().sizes_by_tool if lineage.owners or provenance else index.sizes_by_tool


class _LoggedText:
    __slots__ = ("_log", "_number")

    def __init__(self, log: CachedLog, number: int) -> None:
        self._log = log
        self._number = number

    def load(self) -> list[str]:
        return self._log.text(self._number)


class _LoggedChanges(_LoggedText):
    __slots__ = ()

    def __call__(self) -> list[FileChange]:
        texts = self.load()
        return list(map(FileChange, texts[::3], texts[1::3], texts[2::3]))


def build_session(inputs: SessionInputs, home: Home, before: LoggedSession | None) -> LoggedSession:
    """What has not changed since `before` stays the same object, so that others' caches hold."""
    log, index, lineage, provenance = inputs
    if before and (before.inputs, before.home) == (inputs, home):
        return before
    session = LoggedSession(
        **{**index.facts, "id": lineage.session_id}, path=Path(file_of(log.path)), home=home
    )
    is_same = before and before.inputs.log is log and before.inputs.lineage.has_results_of(lineage)
    session.inputs, session.made_results = inputs, before.made_results if before and is_same else {}
    session.gaps = describe_gaps(index.gaps)
    session.skipped_rows += index.unfinished
    session.inherits_from = frozenset(lineage.owners.values())
    contents = [(source.stamp.size, source.checksum) for source in index.sources]
    own = lineage.session_id, sorted(lineage.copied_requests), lineage.owners, provenance
    side = [each.id for each in lineage.side_requests]
    session.identity = hashed(f"{log.version} {contents} {own} {side}")
    session.cache = DerivedValues(log, session.identity, partial(_files, provenance))
    session.defer("results", lambda: _results(session))
    session.defer("requests", partial(_requests, inputs))
    session.defer("side_requests", lambda: [each.side_request for each in lineage.side_requests])
    session.defer("compactions", partial(_own, inputs, index.compactions[index.seed.compactions :]))
    session.defer("prompts", partial(_own, inputs, index.prompts))
    session.defer("entries", lambda: _entries(inputs, session.results))
    session.defer("tools", lambda: list(map(ToolDefinition._make, index.tools.items())))
    return session


def _files(provenance: dict[int, Provenance]) -> list[str]:
    return [path for each in provenance.values() if each.saved for path in each.saved.paths]


def _own_before(inputs: SessionInputs) -> list[int]:
    """For each request of the log, and for the end, how many of the session's own precede it."""
    requests, copied = range(len(inputs.log_index.request_ids)), inputs.lineage.copied_requests
    return list(accumulate((request not in copied for request in requests), initial=0))


def _results(session: LoggedSession) -> list[Result]:
    log, index, lineage, provenance = session.inputs
    own, made = _own_before(session.inputs), session.made_results
    results = []
    for number, record in enumerate(index.results()):
        traced = provenance.get(number)
        earlier, result = made.get(number, (None, None))
        if result is None or earlier != traced:
            result = _result(log, lineage.owners.get(number, session.id), record, own)
            result.inherited, result.project = number in lineage.owners, session.project
            result.home = session.home
            if traced:
                _apply(traced, result)
            made[number] = traced, result
        results.append(result)
    return results


def _result(log: CachedLog, session_id: str, record: ResultRecord, own: list[int]) -> Result:
    call = Call(
        record.call_id,
        record.tool,
        record.subject,
        _LoggedText(log, record.arguments),
        record.signature,
        record.path,
        None if record.changes is None else _LoggedChanges(log, record.changes),
        record.other_reads,
    )
    text, stats = _LoggedText(log, record.text), record.text_stats
    when = record.time, record.turn, own[max(record.request, 0)]
    result = Result(session_id, call, record.origin, *when, text, stats, text, stats.tokens)
    result.approximate, result.same_id_before = record.approximate, record.same_id_before
    return result


def _apply(traced: Provenance, result: Result) -> None:
    result.original, result.slimmed_by = traced.original, traced.slimmed_by
    result.logged_notes = traced.notes
    result.recovery_read, result.recovers = traced.recovery_read, traced.recovers
    if traced.saved:
        result.text, result.text_stats = traced.saved, traced.saved.text_stats


def _requests(inputs: SessionInputs) -> list[Request]:
    requests = enumerate(unpacked_records(inputs.log_index.requests, Request))
    return [request for number, request in requests if number not in inputs.lineage.copied_requests]


def _own[T: (Compaction, Prompt)](inputs: SessionInputs, events: list[T]) -> list[T]:
    """Those that are no copies, with their requests counted as the session counts them."""
    own, copied = _own_before(inputs), inputs.lineage.copied_requests
    return [e._replace(request=own[e.request]) for e in events if e.request not in copied]


def _entries(inputs: SessionInputs, results: list[Result]) -> list[Entry]:
    log, index, lineage, _provenance = inputs
    own, copied, seeded = _own_before(inputs), lineage.copied_requests, index.seed.entries
    records = enumerate(unpacked_records(index.entries, EntryRecord))
    entries = []
    for number, record in sorted(records, key=lambda each: each[1].position):
        label = intern(record.label)
        kind = _KINDS.get(label, EntryKind.OTHER)
        entry = Entry(kind, label, record.tokens, record.turn, own[record.first], own[record.stop])
        entry.results_before, entry.results_until = record.results_before, record.results_until
        entry.features, entry.name = record.features, record.name
        if label == "result":
            entry.result = whole = results[record.result]
            entry.text, entry.inherited = whole.logged, whole.inherited
        else:
            entry.text = None if record.text < 0 else _LoggedText(log, record.text)
            entry.remains_of = None if record.result < 0 else results[record.result]
            made_by = record.first - (label in _MADE_BY_A_REQUEST)
            entry.inherited = number < seeded or made_by in copied
        entries.append(entry)
    return entries
