"""What the agents' readers share: requests, calls and results as plain records."""

import os
import re
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import lru_cache
from sys import intern
from typing import Any, ClassVar, NamedTuple

from slimtui.engines import Markers, recognise
from slimtui.engines.base import TextStats
from slimtui.engines.text.measure import tokens
from slimtui.engines.text_stats import measure_text
from slimtui.i18n import N_
from slimtui.recovery.locations import fetches_snapshot
from slimtui.stores.gaps import NO_CALL, NO_PARENT, TOO_MANY_RETURNS, UNREADABLE
from slimtui.stores.logs.calls import Meaning, describe_call, one_line, signature
from slimtui.stores.logs.context import ContextReplay
from slimtui.stores.logs.entries import EntryRecord, NewEntry, total_tokens
from slimtui.stores.logs.rows import to_json
from slimtui.stores.logs.values import JsonObject, as_dicts, as_text, text_blocks
from slimtui.stores.model import Compaction, Prompt, Request, SideRequest, Usage, count_result
from slimtui.stores.packing import packed, packed_records, unpacked, unpacked_records
from slimtui.stores.records import LogIndex, ResultRecord, Seed, SideRecord, Source
from slimtui.stores.texts import TextWriter
from slimtui.tokens.features import FEATURE_COUNT, Features, text_features

SKILL_LIST, INTRODUCTION = N_("list of skills"), N_("introduction to instructions")
"""The names of what is left around the sections of a message."""
NO_USAGE = Usage(None, None, None)

_BATCH_RESULTS = 1000
_SHORT_CHARS = 300
_IMAGE = NewEntry("image", 0, -1, -1, (0,) * FEATURE_COUNT)
_IMAGE_TYPES = ("image", "input_image", "image_url")
_NOT_STATE = ("texts", "path", "rows_of", "context", "requests", "result_batches")

RowsOf = Callable[[str | None], Iterator[JsonObject | None]]
"""Gives the rows of another log. None says that one is still wanted."""


class OpenCall(NamedTuple):
    tool: str
    source: str
    """Its arguments as text…"""
    request: int
    parsed: JsonObject | None = None
    """…and as they came, if that was as an object."""


class SessionBuilder:
    """A subclass reads one agent's rows.

    Its attributes must be plain data or named tuples, so that reading can go on in another run.
    """

    agent: ClassVar[str] = ""
    row_type: ClassVar[Any] = JsonObject
    """`only_fields` gives one that names the fields that are read."""
    frames_end_with_rows: ClassVar[bool] = False
    copies_without_parent: ClassVar[bool] = False

    def __init__(self, texts: TextWriter, path: str, rows_of: RowsOf) -> None:
        self.texts = texts
        self.path = path
        self.rows_of = rows_of
        self.context = ContextReplay()
        name = os.path.basename(path).partition(".jsonl")[0]
        self.facts: dict[str, Any] = {"id": name, "project": "", "skipped_rows": 0}
        self.is_supplement = False
        self.gaps: dict[str, int] = {}
        self.time: float | None = None
        self.folder = ""
        """The working directory now."""
        self.model = ""
        self.seed = Seed()
        self.requests: list[Request] = []
        self.request_ids: list[str] = []
        self.other_ids: list[str] = []
        self.side_requests: dict[Hashable, SideRecord] = {}
        self.has_markers = False
        self.sizes_by_tool: dict[str, tuple[int, int]] = {}
        self.result_batches: list[bytes] = []
        self.latest_results: list[ResultRecord] = []
        self.compactions: list[Compaction] = []
        self.prompts: list[Prompt] = []
        self.tools: dict[str, tuple[int, ...]] = {}
        self.recurring: dict[str, list[NewEntry]] = {}
        self.open_calls: dict[str, list[OpenCall]] = {}
        self.answers: dict[str, int] = {}
        self.start()

    def start(self) -> None:
        """Set the subclass's own attributes."""

    @staticmethod
    def recognises(row: JsonObject) -> bool:
        """Whether the row shows the log to be this agent's."""
        return False

    @staticmethod
    def leaves(row: JsonObject) -> bool:
        """Whether the agent leaves files among its logs that hold only such rows."""
        return False

    def read(self, row: JsonObject) -> bool:
        """False for a row of an unknown type. One of the wrong shape raises what it may."""
        raise NotImplementedError

    def interpret(
        self, tool: str, arguments: JsonObject, folder: str, blocks: Sequence[str], failed: bool
    ) -> Meaning:
        raise NotImplementedError

    def is_cut_late(self, blocks: list[str]) -> bool:
        """Whether the host cut this result after plugins would have seen it."""
        return False

    def is_session(self) -> bool:
        """Some logs hold nothing but a title."""
        return bool(self.texts.count or self.requests or self.gaps) and not self.is_supplement

    def suspend(
        self, sources: list[Source], resume_at: tuple[int, int] | None, unfinished: bool
    ) -> LogIndex:
        self._close_batch()
        self.texts.flush()
        return LogIndex(
            sources=sources,
            tail_checksum=0,
            resume_at=resume_at,
            unfinished=unfinished,
            agent=self.agent,
            facts={**self.facts, "ended": self.time},
            is_session=self.is_session(),
            is_supplement=self.is_supplement,
            gaps=self.gaps,
            seed=self.seed,
            request_ids=self.request_ids,
            other_ids=self.other_ids,
            copies_without_parent=self.copies_without_parent,
            side_requests=list(self.side_requests.values()),
            compactions=self.compactions,
            prompts=self.prompts,
            tools=self.tools,
            has_markers=self.has_markers,
            result_count=self.context.result_count,
            sizes_by_tool=self.sizes_by_tool,
            result_batches=self.result_batches,
            requests=packed_records(self.requests),
            entries=packed_records(self.context.records),
            state=self._packed_state() if resume_at else b"",
            generation="",
            chunks=self.texts.chunks,
            text_count=self.texts.count,
        )

    def _packed_state(self) -> bytes:
        state = {name: value for name, value in vars(self).items() if name not in _NOT_STATE}
        return packed((state, vars(self.context) | {"records": None}))

    def resume(self, index: LogIndex) -> None:
        state, context = unpacked(index.state)
        vars(self).update(state)
        vars(self.context).update(context, records=unpacked_records(index.entries, EntryRecord))
        self.requests = unpacked_records(index.requests, Request)
        self.result_batches = index.result_batches.copy()

    def feed(self, rows: Iterable[JsonObject | None]) -> None:
        for row in rows:
            try:
                if row is None:
                    self.note_gap(UNREADABLE)
                elif self.read(row):
                    continue
            except LookupError, TypeError, AttributeError, RecursionError:
                self.note_gap(UNREADABLE)
            self.facts["skipped_rows"] += 1

    def note_gap(self, message: str) -> None:
        self.gaps[message] = self.gaps.get(message, 0) + 1

    def set_time(self, time: float | None) -> None:
        if time:
            self.time = time
            self.facts.setdefault("started", time)

    def set_title(self, title: str) -> None:
        if title:
            self.facts["title"] = one_line(title)

    def mark_inherited(self) -> None:
        """All that has been read so far is a copy of the parent's."""
        results, entries = self.context.result_count, len(self.context.records)
        self.seed = Seed(len(self.requests), results, entries, len(self.compactions))
        self.side_requests.clear()
        self.other_ids.clear()
        self.prompts.clear()

    def inherit(self, rows: Iterable[JsonObject | None]) -> None:
        """Replay a parent's rows that this log only refers to. Their faults are the parent's."""
        gaps, skipped = dict(self.gaps), self.facts["skipped_rows"]
        self.feed(rows)
        self.mark_inherited()
        self.gaps = gaps | {gap: n for gap, n in self.gaps.items() if gap == NO_PARENT}
        self.facts["skipped_rows"] = skipped

    def miss_parent(self) -> None:
        """Its rows may yet be written, so this log is read again next time."""
        self.rows_of(None)
        self.gaps[NO_PARENT] = 1

    def go_to(self, step: int) -> None:
        if self.context.go_to(step) is None:
            self.note_gap(TOO_MANY_RETURNS)

    def add_request(self, usage: Usage, request_id: str = "") -> None:
        self.requests.append(Request(self.time, self.context.turn, intern(self.model), usage))
        self.request_ids.append(request_id)
        self.context.request_count += 1

    def set_usage(self, request: int, usage: Usage, model: str = "") -> None:
        was = self.requests[request]
        self.requests[request] = Request(was.time, was.turn, intern(model) or was.model, usage)

    def add_side_request(
        self,
        kind: str,
        usage: Usage,
        model: str = "",
        side_id: str = "",
        *,
        key: Hashable = None,
    ) -> None:
        """A later one with the same `key` or id replaces it."""
        request = SideRequest(self.time, model or self.model, usage, kind)
        record = SideRecord(request, side_id, len(self.requests) - 1)
        self.side_requests[key or side_id or len(self.side_requests)] = record

    def add_call(self, call_id: str, name: object, arguments: object) -> list[str]:
        """Returns the call as text, for the reply that made it."""
        tool = as_text(name) or "unknown"
        source = arguments if isinstance(arguments, str) else to_json(arguments or {})
        parsed = arguments if isinstance(arguments, dict) else None
        self.open_calls.setdefault(call_id, []).append(
            OpenCall(tool, source, len(self.requests) - 1, parsed)
        )
        return [tool, source]

    def add_compaction(
        self, kind: str, removed: int, added: int, usage: Usage | None = None, **details: Any
    ) -> None:
        """The `details` are further fields of a `Compaction`."""
        made = Compaction(kind, len(self.requests), removed, added, usage, self.time, **details)
        self.compactions.append(made)

    def prune(self, position: int, left: list[str]) -> None:
        """The agent has cut what stands there down to the text that is `left`."""
        result = self.context.result_at(position)
        entries = self.entries("pruned" if result >= 0 else "injected", left, result)
        removed = self.context.replace([position], entries)
        self.add_compaction("prune", removed, total_tokens(entries))

    def add_prompt(self) -> None:
        """The user has typed one."""
        if not self.facts.get("is_subagent"):
            self.prompts.append(Prompt(self.time, len(self.requests)))

    def entries(
        self, label: str, blocks: list[str], result: int = -1, name: str = ""
    ) -> list[NewEntry]:
        """One entry, or none for no text."""
        if not any(blocks):
            return []
        if label == "prompt" and "title" not in self.facts:
            self.set_title(blocks[0])
        size = sum(map(tokens, blocks))
        return [NewEntry(label, size, self.texts.add(blocks), result, text_features(blocks), name)]

    def message(self, label: str, content: object, name: str = "") -> list[NewEntry]:
        """A message's text and images."""
        return self.entries(label, text_blocks(content), name=name) + images_in(content)

    def reply(self, thoughts: Iterable[str], said: list[str]) -> list[NewEntry]:
        """An entry for each block of reasoning, and one for the words and calls."""
        entries = [entry for each in thoughts for entry in self.entries("reasoning", [each])]
        return entries + self.entries("reply", said)

    def sections(
        self, label: str, text: str, section: re.Pattern[str], rest: str
    ) -> list[NewEntry]:
        """An entry for each match, named by its first group. What is left is instructions."""
        found = [self.entries(label, [match[0]], name=match[1]) for match in section.finditer(text)]
        left = self.entries("instructions", [section.sub("", text)], name=rest)
        return left + [entry for entries in found for entry in entries]

    def recurring_entries(self, label: str, blocks: list[str]) -> list[NewEntry]:
        """As `entries`, but the text is kept once, however often the log repeats it."""
        key = signature(label, "\0".join(blocks))
        if key not in self.recurring:
            self.recurring[key] = self.entries(label, blocks)
        return list(self.recurring[key])

    def tool_entries(self, definitions: Iterable[JsonObject]) -> list[NewEntry]:
        """Record the definitions of the tools on offer."""
        texts = []
        for definition in definitions:
            texts.append(to_json(definition))
            if name := as_text(definition.get("name")):
                self.tools[name] = text_features(texts[-1:])
        return self.recurring_entries("tools", texts)

    def add_result(
        self, call_id: str, blocks: list[str], failed: bool, images: list[NewEntry], name: Hashable
    ) -> int:
        """Record a result with its call, and put it in the context. Returns its position."""
        blocks = blocks or [""]
        tool, source, request, parsed = self._take_call(call_id)
        origin, call, meaning = describe_call(
            self.interpret, call_id, tool, parsed or source, self.folder, blocks, failed
        )
        is_short = len(blocks) == 1 and len(blocks[0]) < _SHORT_CHARS
        text_stats, (engine, notes), features = (_measure_again if is_short else _measure)(*blocks)
        changed = [text for change in call.changes for text in change]
        record = ResultRecord(
            call_id,
            self.answers.get(call_id, 0),
            intern(tool),
            call.subject,
            self.texts.add([source]),
            call.signature,
            call.path,
            meaning.other_reads,
            self.texts.add(changed) if changed else None,
            origin,
            self.time,
            self.context.turn,
            request,
            self.texts.add(blocks),
            text_stats,
            engine,
            notes,
            self.is_cut_late(blocks),
        )
        self.answers[call_id] = record.same_id_before + 1
        count_result(self.sizes_by_tool, record.tool, text_stats.tokens)
        self.latest_results.append(record)
        self.has_markers |= bool(engine or notes) or fetches_snapshot(origin, call)
        if len(self.latest_results) == _BATCH_RESULTS:
            self._close_batch()
        number = self.context.result_count
        self.context.result_count += 1
        entry = NewEntry("result", text_stats.tokens, record.text, number, features)
        return self.context.append([entry, *images], name)

    def _close_batch(self) -> None:
        if self.latest_results:
            self.result_batches.append(packed(self.latest_results))
            self.latest_results = []

    def _take_call(self, call_id: str) -> OpenCall:
        calls = self.open_calls.pop(call_id, None)
        if not calls:
            self.note_gap(NO_CALL)
            return OpenCall("unknown", "{}", len(self.requests) - 1)
        if len(calls) == 1:
            return calls[0]
        # Of calls that share an id, those of earlier requests were never answered.
        call, *others = (call for call in calls if call.request == calls[-1].request)
        if others:
            self.open_calls[call_id] = others
        return call


def _measure(*blocks: str) -> tuple[TextStats, Markers, Features]:
    return measure_text(blocks), recognise(blocks), text_features(blocks)


_measure_again = lru_cache(1024)(_measure)
"""Short results recur, such as the word that an edit has been made."""


def images_in(content: object) -> list[NewEntry]:
    if isinstance(content, str):
        return []
    return [_IMAGE for block in as_dicts(content) if block.get("type") in _IMAGE_TYPES]
