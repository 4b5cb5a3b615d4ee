"""Fit a ranked text to a budget. The work here follows the lines kept, not the lines there are."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from slimtui.engines.focus import markers
from slimtui.engines.focus.ranked import CHARACTER, TOKEN, RankedLines, cost_of
from slimtui.engines.measure import tokens
from slimtui.engines.result import Fate, Span

# A line dearer than this share of the budget is passed over when it does not fit; a cheaper one
# ends the choice, so that nothing is shown in place of something better.
_LARGE_SHARE = 16
_MOST_PASSED_OVER = 200
_MOST_DESCRIBED = 8
_FILL_AGAIN_AFTER = 8
_FAILURE_QUOTE = 60 * TOKEN


class Style(NamedTuple):
    """How much the markers can afford to say."""

    notes: Mapping[int, str]
    """The recovery notes to name, by block."""
    has_remarks: bool


class Selection:
    """The lines that fit a budget, and the text that they and their markers make."""

    def __init__(self, ranked: RankedLines, budget: int, notes: Sequence[str | None]) -> None:
        self._ranked = ranked
        self.kept: set[int] = set()
        self.fillers: set[int] = set()
        """Lines kept because a marker would have cost more than they do."""
        self._described: dict[int, str] = {}
        self.blocks: list[str] = []
        self.spans: list[Span] = []
        for style, room in self._styles(budget, notes):
            if room >= 0:
                self._choose(room, ranked.tidy_cost if style.has_remarks else ranked.raw_cost)
                self._write(style)
                return
        self._omit_everything(budget)

    def _styles(self, budget: int, notes: Sequence[str | None]) -> Iterator[tuple[Style, int]]:
        """The styles from the fullest down, each with the room that it leaves for lines."""
        ranked = self._ranked
        # Each block starts as one omission, and its tokens are rounded up on their own.
        room = TOKEN * budget - len(ranked.blocks) * (ranked.marker_cost + TOKEN)
        remarks = markers.remarks(len(ranked.failure_heads), 0, ranked.may_drop)
        room_with_remarks = room - (cost_of(markers.notice(remarks)) if remarks else 0)
        given = {block: note for block, note in enumerate(notes) if note}
        costs = {block: cost_of(f"; {note}") for block, note in given.items()}
        if 2 * sum(costs.values()) < room_with_remarks:
            yield Style(given, True), room_with_remarks - sum(costs.values())
        if given:
            largest = max(given, key=lambda block: len(ranked.blocks[block].text))
            yield Style({largest: given[largest]}, True), room_with_remarks - costs[largest]
        yield Style({}, True), room_with_remarks
        yield Style({}, False), room

    def _choose(self, room: int, cost: Callable[[int], int]) -> None:
        ranked, kept = self._ranked, self.kept
        marker, edges = ranked.marker_cost, set(ranked.starts)

        def price_of(line: int) -> int:
            """A line splits its omission in two, shortens it or closes it."""
            if line in kept:
                return 0
            opens_above = line - 1 not in kept and line not in edges
            opens_below = line + 1 not in kept and line + 1 not in edges
            return cost(line) + marker * (opens_above + opens_below - 1)

        whole_room = room
        passed_over: list[int] = []
        next_filling = 0
        for line in ranked.order:
            price = price_of(line)
            if room < price < whole_room and len(kept) > next_filling:
                room += self._fill_small_gaps(cost)
                next_filling = len(kept) + _FILL_AGAIN_AFTER
                price = price_of(line)
            if price <= room:
                kept.add(line)
                room -= price
                continue
            if price <= whole_room // _LARGE_SHARE or len(passed_over) == _MOST_PASSED_OVER:
                break
            passed_over.append(line)
            if price > whole_room and line in ranked.failure_heads:
                room -= self._describe(line, cost(line), min(room, _FAILURE_QUOTE))
        room += self._fill_small_gaps(cost)
        giants = [line for line in passed_over if cost(line) > whole_room][:_MOST_DESCRIBED]
        for line in giants:
            if line not in self._described:
                self._describe(line, cost(line), room // len(giants))

    def _describe(self, line: int, size: int, room: int) -> int:
        """Say what a line that can never fit is, within `room`. Returns the cost."""
        ranked = self._ranked
        block, place = ranked.locate(line)
        number, _last = ranked.blocks[block].file_lines(place, place + 1) or (place + 1, 0)
        text = ranked.tidied[line][0] if line in ranked.tidied else ranked.lines[line]
        length = room // CHARACTER
        while length > 0:
            said = markers.long_line(number, size // TOKEN, text[:length])
            if (price := cost_of(f"; {said}")) <= room:
                self._described[line] = said
                return price
            length = min(length * room // price, length - 20)
        return 0

    def _fill_small_gaps(self, cost: Callable[[int], int]) -> int:
        """Keep each run of lines that is cheaper than its marker. Returns what that saves."""
        marker = self._ranked.marker_cost
        saved = 0
        for _block, start, stop, is_kept in self._runs():
            if not is_kept and stop - start <= 4:
                gain = marker - sum(map(cost, range(start, stop)))
                if gain >= 0:
                    saved += gain
                    self.kept.update(range(start, stop))
                    self.fillers.update(range(start, stop))
        return saved

    def _runs(self) -> list[tuple[int, int, int, bool]]:
        """Each run of kept or omitted lines: its block, start, stop and whether it is kept."""
        kept, starts = self.kept, self._ranked.starts
        turns = kept.symmetric_difference([line + 1 for line in kept])
        edges = sorted(turns.union(starts))
        return [
            (bisect_right(starts, start) - 1, start, stop, start in kept)
            for start, stop in pairwise(edges)
        ]

    def _write(self, style: Style) -> None:
        ranked = self._ranked
        rewritten = (
            sorted(filter(ranked.tidied.__contains__, self.kept)) if style.has_remarks else []
        )
        lost = {name for line in rewritten for name in ranked.tidied[line][1]}
        left_out = len(ranked.failure_heads) - len(self.kept & ranked.failure_heads)
        dropped = [name for name in ranked.may_drop if name in lost]
        remarks = markers.remarks(left_out, 0, dropped) if style.has_remarks else []
        notes = dict(style.notes)
        outputs: list[list[str]] = [[] for _ in ranked.blocks]
        described = sorted(self._described.items())
        runs = self._runs()
        at = 0
        if rewritten and all(is_kept for *_, is_kept in runs):
            said = markers.notice([*remarks, *notes.values()])
            self.spans.append(Span(Fate.KEPT, 0, 0, 0, (said,)))
            outputs[0].append(said)
            at = 1
        for block, start, stop, is_kept in runs:
            if is_kept:
                changed = rewritten[bisect_left(rewritten, start) : bisect_left(rewritten, stop)]
                spans = list(self._kept_spans(start, stop, at, changed))
            else:
                giants = [said for line, said in described if start <= line < stop]
                note = [notes.pop(block)] if block in notes else []
                spans = [self._omission(block, start, stop, at, [*remarks, *giants, *note])]
                remarks = []
            for span in spans:
                outputs[block] += span.output or ranked.lines[span.start : span.stop]
            self.spans += spans
            at += stop - start if is_kept else 1
        self.blocks = ["\n".join(output) for output in outputs]

    def _kept_spans(self, start: int, stop: int, at: int, changed: list[int]) -> Iterator[Span]:
        shift = at - start
        for line in changed:
            if line > start:
                yield Span(Fate.KEPT, start, line, start + shift)
            yield Span(
                Fate.REWRITTEN, line, line + 1, line + shift, (self._ranked.tidied[line][0],)
            )
            start = line + 1
        if start < stop:
            yield Span(Fate.KEPT, start, stop, start + shift)

    def _omission(self, block: int, start: int, stop: int, at: int, remarks: list[str]) -> Span:
        offset = self._ranked.starts[block]
        of_file = self._ranked.blocks[block].file_lines(start - offset, stop - offset)
        claim = of_file or (start - offset + 1, stop - offset)
        marker = markers.omission(*claim, bool(of_file), remarks)
        return Span(Fate.OMITTED, start, stop, at, (marker,), claim, bool(of_file))

    def _omit_everything(self, budget: int) -> None:
        starts = self._ranked.starts
        spare = budget - tokens("\n" * (len(starts) - 2))
        said = next((text for text in markers.last_resort(starts[-1]) if tokens(text) <= spare), "")
        self.blocks = [said] + [""] * (len(starts) - 2)
        self.spans = [
            Span(Fate.OMITTED, starts[block], starts[block + 1], block, (text,))
            for block, text in enumerate(self.blocks)
        ]
