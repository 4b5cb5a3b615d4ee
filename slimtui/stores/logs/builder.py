"""What the agents' readers share: pairing calls with results, and replaying the context."""

import marshal
from abc import ABC, abstractmethod
from array import array
from bisect import bisect_left
from collections.abc import Hashable
from sys import intern
from typing import Any, ClassVar

from slimtui.engines.measure import tokens
from slimtui.engines.text_stats import measure_text
from slimtui.i18n import N_
from slimtui.stores.logs.calls import Meaning, describe_call, one_line
from slimtui.stores.logs.values import Row, as_text, parse_object, to_json
from slimtui.stores.pack import PackWriter
from slimtui.stores.records import (
    ENTRY_FIELDS,
    ENTRY_TYPE,
    LABELS,
    Counts,
    Digest,
    ResultRecord,
    packed,
)
from slimtui.tokens.features import text_features

UNREADABLE = N_("rows that could not be read, so that results or requests may be missing: {count}")
NO_SUCH_NODE = N_("replacements that name no node, so that sends may be too high: {count}")
NO_CALL = N_("results without their call: {count}")
NO_USAGE: Counts = (None, None, None)

_STANDING_PLACES = {"system": -2, "tools": -1}
_WIDTH, _STOP, _TOKENS = len(ENTRY_FIELDS), ENTRY_FIELDS.index("stop"), ENTRY_FIELDS.index("tokens")
_BATCH_RESULTS = 1000
_MAX_TURN = 2**31 - 1
_KEPT_APART = ("pack", "result_batches", "request_ids", "entries", "requests", "compactions")

Part = tuple[str, int, int, int, tuple[int, ...]]
"""An entry that has no place yet: its label, tokens, text number and result index."""


class SessionBuilder(ABC):
    """A subclass reads one agent's rows.

    A subclass's attributes must be plain data, so that reading can stop and go on in another run.
    The context is a list of nodes, each of which is a few entries.
    """

    agent: ClassVar[str]

    def __init__(self, pack: PackWriter, name: str) -> None:
        self.pack = pack
        self.facts: dict[str, Any] = {"id": name, "project": "", "skipped_rows": 0}
        self.gaps: dict[str, int] = {}
        self.time: float | None = None
        self.turn = 0
        self.model = ""
        self.seed = (0, 0, 0, 0)
        self.requests: list[tuple[float | None, int, str, Counts]] = []
        self.request_ids: list[str] = []
        self.has_markers = False
        self.result_count = 0
        self.result_batches: list[bytes] = []
        self.latest_results: list[tuple[Any, ...]] = []
        self.entries = array(ENTRY_TYPE)
        self.compactions: list[tuple[str, int, int, int, Counts | None]] = []
        self.context: list[tuple[int, Hashable, int, int]] = []
        """Each node's place and name, and the slice of `entries` that it has."""
        self.places: dict[Hashable, int] = {}
        self.next_place = 0
        self.standing: dict[str, tuple[int, list[str]]] = {}
        self.open_calls: dict[str, list[tuple[str, str, int]]] = {}
        self.answers: dict[str, int] = {}

    @staticmethod
    @abstractmethod
    def recognises(row: Row) -> bool: ...

    @abstractmethod
    def read(self, row: Row) -> bool:
        """False for a row of an unknown type. One of the wrong shape raises what it may."""

    @abstractmethod
    def understand(self, tool: str, arguments: Row, blocks: list[str], failed: bool) -> Meaning: ...

    def traces(self, blocks: list[str]) -> tuple[str | None, tuple[str | None, ...], bool]:
        """What plugins and the host did to a result: `slimmed_by`, the notes, `approximate`."""
        return None, (), False

    def suspend(self) -> tuple[list[bytes], bytes, bytes]:
        """A `Digest`'s `result_batches`, `replay` and `state`."""
        self._close_batch()
        state = {name: value for name, value in vars(self).items() if name not in _KEPT_APART}
        replay = self.entries, self.requests, self.compactions
        return self.result_batches, marshal.dumps(replay), marshal.dumps(state)

    def resume(self, digest: Digest) -> None:
        vars(self).update(marshal.loads(digest.state))
        entries, self.requests, self.compactions = marshal.loads(digest.replay)
        self.entries.frombytes(entries)
        self.result_batches, self.request_ids = (
            list(digest.result_batches),
            list(digest.request_ids),
        )

    def feed(self, row: Row | None) -> None:
        try:
            if row is not None:
                self.facts["skipped_rows"] += not self.read(row)
                return
        except (LookupError, TypeError, AttributeError, RecursionError):
            pass
        self.facts["skipped_rows"] += 1
        self.note_gap(UNREADABLE)

    def note_gap(self, message: str) -> None:
        self.gaps[message] = self.gaps.get(message, 0) + 1

    def set_time(self, time: float | None) -> None:
        self.time = time or self.time
        if time:
            self.facts.setdefault("started", time)

    def set_title(self, title: str) -> None:
        if title:
            self.facts["title"] = one_line(title)

    def mark_inherited(self) -> None:
        """All that has been read so far is a copy of the parent's."""
        entries = len(self.entries) // _WIDTH
        self.seed = len(self.requests), self.result_count, entries, len(self.compactions)

    def add_request(self, usage: Counts) -> None:
        self.requests.append((self.time, self.turn, intern(self.model), usage))

    def set_usage(self, request: int, usage: Counts) -> None:
        self.requests[request] = (*self.requests[request][:3], usage)

    def add_call(self, call_id: str, name: object, arguments: object) -> list[str]:
        """Returns the call as text, for the reply that made it."""
        tool = as_text(name) or "unknown"
        source = arguments if isinstance(arguments, str) else to_json(arguments or {})
        self.open_calls.setdefault(call_id, []).append((tool, source, len(self.requests) - 1))
        return [tool, source]

    def add_compaction(self, kind: str, removed: int, added: int, usage: Counts | None) -> None:
        self.compactions.append((kind, len(self.requests), removed, added, usage))

    def part(self, label: str, blocks: list[str]) -> list[Part]:
        """No part at all for no text."""
        if not any(blocks):
            return []
        if label == "prompt" and "title" not in self.facts:
            self.set_title(blocks[0])
        return [(label, sum(map(tokens, blocks)), self.pack.add(blocks), -1, text_features(blocks))]

    def result(self, call_id: str, blocks: list[str], failed: bool) -> list[Part]:
        """Record a result with its call."""
        blocks = blocks or [""]
        tool, source, request = self._take_call(call_id)
        arguments = parse_object(source)
        meaning = self.understand(tool, arguments or {"input": source}, blocks, failed)
        facts = measure_text(blocks)
        origin, call = describe_call(
            call_id, tool, source if arguments is None else arguments, meaning, failed
        )
        record = ResultRecord(
            call_id,
            self.answers.get(call_id, 0),
            intern(tool),
            call.subject,
            self.pack.add([source]),
            call.signature,
            call.path,
            self.pack.add([t for c in call.changes for t in c]) if call.changes else None,
            origin[:],
            self.time,
            self.turn,
            request,
            self.pack.add(blocks),
            tuple(facts),
            *self.traces(blocks),
        )
        self.answers[call_id] = record.same_id_before + 1
        self.latest_results.append(tuple(record))
        self.result_count += 1
        self.has_markers |= record.slimmed_by is not None
        if len(self.latest_results) == _BATCH_RESULTS:
            self._close_batch()
        return [("result", facts.tokens, record.text, self.result_count - 1, text_features(blocks))]

    def _close_batch(self) -> None:
        if self.latest_results:
            self.result_batches.append(packed(self.latest_results))
            self.latest_results = []

    def _take_call(self, call_id: str) -> tuple[str, str, int]:
        calls = self.open_calls.pop(call_id, None)
        if not calls:
            self.note_gap(NO_CALL)
            return "unknown", "{}", len(self.requests) - 1
        # Of calls that share an id, those of earlier requests were never answered.
        call, *others = (call for call in calls if call[2] == calls[-1][2])
        if others:
            self.open_calls[call_id] = others
        return call

    def append(self, parts: list[Part], name: Hashable = None) -> None:
        place, _name, start, stop = node = self._node(self.next_place, name, parts)
        self.next_place += 1
        # Nothing can name a cut between two nameless nodes, so they may as well be one.
        if name is None and self.context and self.context[-1][1::2] == (None, start):
            place, _name, start, _stop = self.context.pop()
            node = place, None, start, stop
        self.context.append(node)

    def index_of(self, name: Hashable) -> int | None:
        """Where in the context a node stands, if it still does."""
        place = self.places.get(name)
        return None if place is None else bisect_left(self.context, (place,))

    def replace(self, start: int, stop: int, parts: list[Part], name: Hashable = None) -> int:
        """Put a node in place of a slice of the context. Returns the tokens removed."""
        gone = self.context[start:stop]
        removed = 0
        for _place, old_name, first, end in gone:
            self.places.pop(old_name, None)
            for entry in range(first, end, _WIDTH):
                self.entries[entry + _STOP] = len(self.requests)
                self.entries[entry + 9] = self.result_count
                removed += self.entries[entry + _TOKENS]
        if gone:
            self.context[start:stop] = [self._node(gone[0][0], name, parts)]
        else:
            self.append(parts, name)
        return removed

    def summarise(self, parts: list[Part]) -> None:
        """A compaction of the whole context."""
        removed = self.replace(0, len(self.context), parts)
        self.add_compaction("summary", removed, weight(parts), None)

    def set_standing(self, label: str, blocks: list[str]) -> None:
        """The system prompt or the tools, which go with every request and are no node."""
        index, before = self.standing.get(label, (None, None))
        if blocks != before and (parts := self.part(label, blocks)):
            if index is not None:
                self.entries[index + _STOP] = len(self.requests)
            self.standing[label] = len(self.entries), blocks
            self._node(_STANDING_PLACES[label], None, parts)

    def _node(
        self, place: int, name: Hashable, parts: list[Part]
    ) -> tuple[int, Hashable, int, int]:
        start, first, turn = len(self.entries), len(self.requests), min(self.turn, _MAX_TURN)
        for label, size, text, result, features in parts:
            self.entries.extend((place, LABELS.index(label), size, turn, first, -1, text, result))
            self.entries.extend((self.result_count, _MAX_TURN, *features))
        if name is not None:
            self.places[name] = place
        return place, name, start, len(self.entries)


def weight(parts: list[Part]) -> int:
    return sum(part[1] for part in parts)
