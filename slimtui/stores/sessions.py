"""From a log's plain records to the model's objects, each kind when it is first wanted."""

import marshal
import zlib
from functools import lru_cache, partial
from itertools import accumulate
from pathlib import Path
from typing import Any, NamedTuple

from slimtui.engines.base import TextStats
from slimtui.engines.context import FileChange, Origin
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
    SideRequest,
    ToolDefinition,
    Usage,
)
from slimtui.stores.records import (
    ENTRY_FIELDS,
    ENTRY_TYPE,
    ENTRY_WIDTH,
    LABELS,
    LogIndex,
    unpacked,
)
lazy from slimtui.stores.originals import Provenance

_KINDS = {"result": EntryKind.RESULT, "pruned": EntryKind.RESULT, "reasoning": EntryKind.REASONING}
_KIND_OF_LABEL = [(_KINDS.get(label, EntryKind.OTHER), label) for label in LABELS]
_MADE_BY_A_REQUEST = ("reply", "reasoning")
_new = tuple.__new__
"""Makes a named tuple from a plain one, in a third of the time."""
_shared_origin = lru_cache(256)(Origin._make)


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
        return (*self.inputs[:3], self.home) == (log, index, lineage, home)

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
    is_same = before and before.inputs.log is log and before.inputs.lineage[:3] == lineage[:3]
    session.inputs, session.made_results = inputs, before.made_results if before and is_same else {}
    session.gaps = describe_gaps(index.gaps)
    session.skipped_rows += index.unfinished
    session.inherits_from = frozenset(lineage.owners.values())
    contents = [(source.stamp[0], source.checksum) for source in index.sources]
    side = zlib.crc32(marshal.dumps(lineage.side_requests, 2))
    session.identity = hashed(f"{log.version} {contents} {_basis(inputs)} {side}")
    session.cache = DerivedValues(log, session.identity, partial(_files, provenance))
    session.defer("results", lambda: _results(session))
    session.defer("requests", partial(_requests, inputs))
    session.defer("side_requests", partial(_side_requests, lineage))
    session.defer("compactions", partial(_compactions, inputs))
    session.defer("prompts", partial(_prompts, inputs))
    session.defer("entries", lambda: _entries(inputs, session.results))
    session.defer("tools", partial(_tools, index))
    return session


def _basis(inputs: SessionInputs) -> str:
    """Tells what, apart from the log, its results were made from."""
    session_id, copied, owners, _side = inputs.lineage
    return hashed(repr((session_id, sorted(copied), owners, inputs.provenance)))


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
        traced, earlier = provenance.get(number), made.get(number)
        if earlier is None or earlier[0] != traced:
            result = _result(log, lineage.owners.get(number, session.id), record, own)
            result.inherited, result.project = number in lineage.owners, session.project
            result.home = session.home
            if traced:
                _apply(traced, result)
            earlier = made[number] = traced, result
        results.append(earlier[1])
    return results


def _result(log: CachedLog, session_id: str, record: tuple[Any, ...], own: list[int]) -> Result:
    call_id, same_id_before, tool, subject, arguments, signature, path, other_reads = record[:8]
    changes, origin, time, turn, request, number, stats, _engine, _notes, approximate = record[8:]
    load_changes = None if changes is None else _LoggedChanges(log, changes)
    given, text = _LoggedText(log, arguments), _LoggedText(log, number)
    text_stats = _new(TextStats, stats)
    result = Result(
        session_id,
        Call(call_id, tool, subject, given, signature, path, load_changes, other_reads),
        _shared_origin(origin),
        time,
        turn,
        own[request] if request > 0 else 0,
        text,
        text_stats,
        text,
        text_stats.tokens,
    )
    result.approximate, result.same_id_before = approximate, same_id_before
    return result


def _apply(provenance: Provenance, result: Result) -> None:
    result.original, saved, result.slimmed_by, result.logged_notes = provenance[:4]
    result.recovery_read, result.recovers = provenance[4:]
    if saved:
        result.text, result.text_stats = saved, _new(TextStats, saved.text_stats)


def _requests(inputs: SessionInputs) -> list[Request]:
    copied = inputs.lineage.copied_requests
    return [
        _new(Request, (time, turn, model, _new(Usage, usage)))
        for number, (time, turn, model, usage) in enumerate(unpacked(inputs.log_index.requests))
        if number not in copied
    ]


def _side_requests(lineage: Lineage) -> list[SideRequest]:
    return [
        SideRequest(time, model, _new(Usage, usage), kind)
        for time, model, usage, kind, *_copy_marks in lineage.side_requests
    ]


def _compactions(inputs: SessionInputs) -> list[Compaction]:
    index = inputs.log_index
    own = _own_before(inputs) if index.compactions else []
    return [
        each._replace(request=own[each.request], usage=each.usage and Usage(*each.usage))
        for each in map(Compaction._make, index.compactions[index.seed.compactions :])
        if each.request not in inputs.lineage.copied_requests
    ]


def _prompts(inputs: SessionInputs) -> list[Prompt]:
    own, copied = _own_before(inputs), inputs.lineage.copied_requests
    typed = inputs.log_index.prompts
    return [Prompt(time, own[request]) for time, request in typed if request not in copied]


def _tools(index: LogIndex) -> list[ToolDefinition]:
    return list(map(ToolDefinition._make, index.tools.items()))


def _entries(inputs: SessionInputs, results: list[Result]) -> list[Entry]:
    log, index, lineage, _provenance = inputs
    numbers = memoryview(unpacked(index.entries)).cast(ENTRY_TYPE).tolist()
    own, copied, seeded = _own_before(inputs), lineage.copied_requests, index.seed.entries
    fields, names = len(ENTRY_FIELDS), index.entry_names
    entries = []
    for start in sorted(range(0, len(numbers), ENTRY_WIDTH), key=numbers.__getitem__):
        code, tokens, turn, first, stop, text, result, before, until, name = numbers[
            start + 1 : start + fields
        ]
        kind, label = _KIND_OF_LABEL[code]
        entry = Entry(kind, label, tokens, turn, own[first], own[stop])
        entry.results_before, entry.results_until, entry.name = before, until, names[name]
        entry.features = tuple(numbers[start + fields : start + ENTRY_WIDTH])
        if label == "result":
            entry.result = whole = results[result]
            entry.text, entry.inherited = whole.logged, whole.inherited
        else:
            entry.text = None if text < 0 else _LoggedText(log, text)
            entry.remains_of = None if result < 0 else results[result]
            entry.inherited = (
                start < seeded * ENTRY_WIDTH or first - (label in _MADE_BY_A_REQUEST) in copied
            )
        entries.append(entry)
    return entries
