"""What the model could still read at a request, under each of many settings."""

from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from operator import attrgetter

from slimtui.engines.text.ranges import Ranges
from slimtui.ledger.replay.batch_changes import BatchChanges, Changes
from slimtui.ledger.replay.lines import Lines
from slimtui.ledger.replay.settings_sets import SettingsSet
from slimtui.ledger.sums.records import Effect
from slimtui.stores.model import NEVER, Entry

_GENERATED = ("reply", "reasoning")
_NOT_INDEXED = (*_GENERATED, "tools", "system")
_BLANK = hash("")


class ContextLines:
    """Each question names some settings, and is answered by those of them that hide the text."""

    def __init__(self, changes: BatchChanges) -> None:
        self._replay, self._changes_of = changes.replay, changes.of
        self._all_settings = changes.all_settings
        self._coming = sorted(changes.replay.session.entries, key=attrgetter("first"), reverse=True)
        self._request = -1
        self._entries: list[Entry] = []
        self._texts: dict[Entry, Lines] = {}
        self._first_to_leave = NEVER
        """The earliest request by which one of the entries may have left."""
        self._indexed = 0
        self._always_shown = {_BLANK}
        self._hidden_under: dict[int, SettingsSet] = {}
        """For lines that only some settings hide."""

    def move_to(self, request: int) -> None:
        """Only forwards."""
        if request == self._request:
            return
        self._request, has_left = request, self._replay.lifetimes.has_left
        if request >= self._first_to_leave and any(has_left(e, request) for e in self._entries):
            self._entries = [entry for entry in self._entries if not has_left(entry, request)]
            self._first_to_leave = min((entry.stop for entry in self._entries), default=NEVER)
            self._texts, self._indexed = {}, 0
            self._always_shown, self._hidden_under = {_BLANK}, {}
        while self._coming and self._coming[-1].first <= request:
            if not has_left(entry := self._coming.pop(), request):
                self._entries.append(entry)
                self._first_to_leave = min(self._first_to_leave, entry.stop)

    def hiding_line(self, line: str, among: SettingsSet) -> SettingsSet:
        """`line` is one of a file. A diff that adds it shows it too."""
        self._note_lines()
        for content in (hash(line.strip()), hash(f"+{line.rstrip()}")):
            shown = content in self._always_shown
            among &= 0 if shown else self._hidden_under.get(content, among)
        return among

    def hidden_tokens(self, text: Lines, changes: Changes) -> dict[SettingsSet, int]:
        """The tokens of the omitted lines of a result that stand nowhere else."""
        self._note_lines()
        always_shown, hidden_under = self._always_shown, self._hidden_under
        if len(changes) == 1 and not hidden_under:
            [(chosen, change)] = changes
            tokens = text.tokens_missing(change.losses.omitted, always_shown)
            return {chosen: tokens} if tokens else {}
        sums: dict[SettingsSet, int] = {}
        for start, stop, omitting in _runs([(s, c.losses.omitted) for s, c in changes]):
            for content, size in zip(text.hashes[start:stop], text.sizes[start:stop], strict=True):
                if content not in always_shown:
                    hiding = omitting & hidden_under.get(content, omitting)
                    sums[hiding] = sums.get(hiding, 0) + size
        sums.pop(0, None)
        return sums

    def hiding_part(
        self,
        part: str,
        among: SettingsSet,
        written_before: int,
        is_in: Callable[[str], bool] = bool,
    ) -> SettingsSet:
        """`part` may stand anywhere in a line that passes `is_in`.

        What the model wrote after request `written_before` may have been copied from the very
        lines in question, so it proves nothing.
        """
        for entry in reversed(self._entries):
            if not among:
                break
            if entry.label in _GENERATED and entry.first > written_before:
                continue
            text = self._texts.get(entry) or self._load(entry)
            if part in text.text:
                lines = [number for number, line in text.holding(part) if is_in(line)]
                among &= hiding(part, lines, self._changes(entry)) if lines else among
        return among

    def _load(self, entry: Entry) -> Lines:
        return self._texts.setdefault(entry, self._replay.loaded.entry(entry))

    def _changes(self, entry: Entry) -> Changes:
        index_of = self._replay.lifetimes.index_of
        return self._changes_of(index_of[entry.result]) if entry.result else ()

    def _note_lines(self) -> None:
        always_shown, hidden_under = self._always_shown, self._hidden_under
        for entry in self._entries[self._indexed :]:
            if entry.label in _NOT_INDEXED:
                continue
            hashes, done = self._load(entry).hashes, 0
            for start, stop, hiding in _runs([(s, c.not_shown) for s, c in self._changes(entry)]):
                always_shown.update(hashes[done:start])
                for content in hashes[start:stop] if hiding != self._all_settings else ():
                    hidden_under[content] = hidden_under.get(content, hiding) & hiding
                done = stop
            always_shown.update(hashes[done:])
            if entry.result:
                always_shown.update(self._replay.loaded.result(entry.result).call_lines.hashes)
        self._indexed = len(self._entries)


Question = tuple[int, Callable[[ContextLines], Iterator[Effect]]]
"""A request, and what gives the effects once the context has moved there."""


def hiding(part: str, lines: Sequence[int], changes: Changes) -> SettingsSet:
    """The settings under which a result shows `part` in none of the `lines` that have it."""
    return sum(
        chosen
        for chosen, change in changes
        if all(map(change.not_shown.__contains__, lines)) and part not in change.losses.rewriting
    )


def _runs(marked: Sequence[tuple[SettingsSet, Ranges]]) -> Iterator[tuple[int, int, SettingsSet]]:
    """The runs of lines that are in some of the ranges, each with the settings that have it."""
    switches: dict[int, SettingsSet] = {}
    for chosen, ranges in marked:
        for run in ranges:
            for line in run:
                switches[line] = switches.get(line, 0) ^ chosen
    having = 0
    for start, stop in pairwise(sorted(switches)):
        having ^= switches[start]
        if having:
            yield start, stop, having
