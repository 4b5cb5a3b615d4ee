"""Write a selection out: its lines, and markers that say as much as the budget allows."""

from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from slimtui.engines.focus import markers
from slimtui.engines.focus.ranked import TOKEN, RankedLines, cost_of
from slimtui.engines.focus.selection import Run, Selection
from slimtui.engines.result import Fate, Span
from slimtui.engines.text.measure import tokens

_SHORTEST_DESCRIBED = 12
_MOST_DESCRIBED = 8
_DESCRIPTIONS_SHARE = 64


class Style(NamedTuple):
    """How much the markers can afford to say."""

    notes: Mapping[int, str]
    """The recovery notes to name, by block."""
    has_remarks: bool


class CutText:
    """The text that fits a budget, and what became of each line."""

    def __init__(
        self, ranked: RankedLines, budget: int, notes: Sequence[str | None], wanted: Sequence[int]
    ) -> None:
        self._ranked = ranked
        self._wanted = wanted
        self.selection: Selection | None = None
        self.blocks: list[str] = []
        self.spans: list[Span] = []
        for style, room in self._styles(budget, notes):
            if room >= 0:
                is_described = style.has_remarks and any(each.kinds for each in ranked.rankings)
                reserve = (
                    min(max(room // _DESCRIPTIONS_SHARE, 7 * TOKEN), room // 16) * is_described
                )
                cost = ranked.tidy_cost if style.has_remarks else ranked.raw_cost
                self.selection = Selection(ranked, room - reserve, cost, wanted)
                self._write(self.selection, style, reserve + self.selection.room)
                return
        self._omit_everything(budget)

    def _styles(self, budget: int, notes: Sequence[str | None]) -> Iterator[tuple[Style, int]]:
        """The styles from the fullest down, each with the room that it leaves for lines."""
        ranked = self._ranked
        # Each block starts as one omission, and its tokens are rounded up on their own.
        room = TOKEN * budget - len(ranked.blocks) * (ranked.marker_cost + TOKEN)
        remarks = markers.remarks(ranked.failure_count, len(self._wanted), ranked.may_drop)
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

    def _write(self, selection: Selection, style: Style, spare: int) -> None:
        ranked, short_forms = self._ranked, selection.short_forms
        tidied = (selection.kept & ranked.tidied.keys()) - short_forms.keys()
        tidied = tidied if style.has_remarks else set()
        changed = sorted(tidied | short_forms.keys())
        remarks = self._remarks(selection.kept, tidied) if style.has_remarks else []
        notes = dict(style.notes)
        runs = selection.runs()
        descriptions = self._descriptions(runs, spare) if style.has_remarks else {}
        outputs: list[list[str]] = [[] for _ in ranked.blocks]
        at = 0

        def add(block: int, span: Span) -> None:
            nonlocal at
            lines = span.output or ranked.lines[span.start : span.stop]
            outputs[block] += lines
            self.spans.append(span)
            at += len(lines)

        def unsaid(block: int) -> list[str]:
            said = [*remarks, *([notes.pop(block)] if block in notes else [])]
            remarks.clear()
            return said

        if tidied and not short_forms and all(run.is_kept for run in runs):
            add(0, Span(Fate.KEPT, 0, 0, 0, (markers.notice([*remarks, *notes.values()]),)))
        for block, start, stop, is_kept in runs:
            if not is_kept:
                said = [*descriptions.get(start, ()), *unsaid(block)]
                claim, of_file = self._claim(block, start, stop)
                marker = markers.omission(*claim, of_file, said)
                add(block, Span(Fate.OMITTED, start, stop, at, (marker,), claim, of_file))
                continue
            for line in changed[bisect_left(changed, start) : bisect_left(changed, stop)]:
                if line > start:
                    add(block, Span(Fate.KEPT, start, line, at))
                if line in short_forms:
                    add(block, self._shortened(block, line, at, short_forms[line], unsaid(block)))
                else:
                    output = tuple(ranked.tidied[line][0].split("\n"))
                    add(block, Span(Fate.REWRITTEN, line, line + 1, at, output))
                start = line + 1
            if start < stop:
                add(block, Span(Fate.KEPT, start, stop, at))
        self.blocks = ["\n".join(output) for output in outputs]

    def _remarks(self, kept: set[int], tidied: set[int]) -> list[str]:
        ranked = self._ranked
        lost = {name for line in tidied for name in ranked.tidied[line][1]}
        left_out = sum(
            ranking.failures.left_out([line - start - block.body.start for line in kept])
            for start, block, ranking in zip(
                ranked.starts, ranked.blocks, ranked.rankings, strict=False
            )
            if ranking.failures.count
        )
        unwanted = len(self._wanted) - len(kept.intersection(self._wanted))
        return markers.remarks(left_out, unwanted, [x for x in ranked.may_drop if x in lost])

    def _descriptions(self, runs: Sequence[Run], room: int) -> dict[int, list[str]]:
        """What the longest omissions were, by their first lines, as far as `room` goes."""
        ranked = self._ranked
        long = [
            run for run in runs if not run.is_kept and run.stop - run.start >= _SHORTEST_DESCRIBED
        ]
        long.sort(key=lambda run: run.start - run.stop)
        descriptions = {}
        for block, start, stop, _is_kept in long[:_MOST_DESCRIBED]:
            offset = ranked.starts[block] + ranked.blocks[block].body.start
            said = ranked.rankings[block].kinds.describe(max(start - offset, 0), stop - offset)
            if said and cost_of(f"; {said}") <= room:
                room -= cost_of(f"; {said}")
                descriptions[start] = [said]
        return descriptions

    def _claim(self, block: int, start: int, stop: int) -> tuple[tuple[int, int], bool]:
        """The numbers by which a marker names these lines, and whether they are a file's own."""
        offset = self._ranked.starts[block]
        of_file = self._ranked.blocks[block].file_lines(start - offset, stop - offset)
        return of_file or (start - offset + 1, stop - offset), bool(of_file)

    def _shortened(self, block: int, line: int, at: int, text: str, remarks: list[str]) -> Span:
        claim, of_file = self._claim(block, line, line + 1)
        marker = markers.shortened(claim[0], of_file, len(self._ranked.lines[line]), remarks)
        return Span(Fate.REWRITTEN, line, line + 1, at, (text, marker), claim, of_file)

    def _omit_everything(self, budget: int) -> None:
        starts = self._ranked.starts
        spare = budget - tokens("\n" * (len(starts) - 2))
        said = next((text for text in markers.last_resort(starts[-1]) if tokens(text) <= spare), "")
        self.blocks = [said] + [""] * (len(starts) - 2)
        self.spans = [
            Span(Fate.OMITTED, starts[block], starts[block + 1], block, (text,))
            for block, text in enumerate(self.blocks)
        ]
