"""Fit what remains to a budget. `focus` chooses the lines, and `once` writes the markers."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate

from slimtui.engines.base import budget_key
from slimtui.engines.focus.analysis import FocusAnalysis, FocusSlimmed
from slimtui.engines.once import markers
from slimtui.engines.once.block import Block, Call
from slimtui.engines.once.gaps import Gap, address_in, with_way_back
from slimtui.engines.once.layout import Run
from slimtui.engines.once.result import OnceSlimmed
from slimtui.engines.once.writing import Written, write
from slimtui.engines.result import Fate, Slimmed, Span
from slimtui.engines.settings import Settings
from slimtui.engines.text.measure import tokens
from slimtui.engines.text.ranges import Ranges

_MOST_TRIES = 7
_CLOSE_ENOUGH = 0.94
_AIM = 0.97
_FOCUS_MARKER = r"⟪… (?:file |all \d+ )?lines?(?: \d+(?:-\d+)?)? (?:omitted|shortened)(.*)⟫"
# `focus` tidies the lines that it keeps, but here they stay as the steps left them.
_REMARK_ON_TIDYING = r"; (?:colour codes|redraws|timestamps)[a-z, ]* dropped"


class Cutter:
    """Cuts one result to any number of budgets."""

    def __init__(self, blocks: Sequence[Block], gaps: Sequence[list[Gap]], call: Call) -> None:
        self._blocks = blocks
        self._gaps = gaps
        self._call = call
        self._starts = [0, *accumulate(len(block.lines) for block in blocks)]
        remaining = list(map(_without_gaps, blocks, gaps))
        self._tokens = sum(map(tokens, remaining))
        self._focus = FocusAnalysis(remaining, call.origin)
        self._step = budget_key(call.origin)

    def cut(
        self, budget: int, uncut: int, settings: Settings, notes: Sequence[str | None]
    ) -> Slimmed:
        """`uncut` is the size after the steps that lose nothing.

        `focus` counts the numbers and paths that are then left out, so its room is found by trial.
        """
        best = None
        # A room that fits and one that does not, each with the size that it gives.
        low, high = (0, 0), (self._tokens, uncut)
        for _try in range(_MOST_TRIES):
            share = (_AIM * budget - low[1]) / (high[1] - low[1])
            room = max(low[0] + 1, int(low[0] + share * (high[0] - low[0])))
            if room >= high[0]:
                break
            choice = FocusSlimmed(self._focus, room, settings)
            written = [self._write(index, choice.spans, note) for index, note in enumerate(notes)]
            size = sum(each.tokens for each in written)
            if size > budget:
                high = (room, size)
                continue
            # `focus` leaves room unused when it has nothing more worth saying.
            is_all = size == low[1]
            best, low = OnceSlimmed(written, self._call, settings, "", choice), (room, size)
            if is_all or size >= _CLOSE_ENOUGH * budget:
                break
        if best:
            return best
        # The markers alone are over the budget, so there is no room for references.
        originals = self._call.original.texts
        return FocusSlimmed(FocusAnalysis(originals, self._call.origin), budget, settings, notes)

    def _write(self, index: int, spans: Sequence[Span], note: str | None) -> Written:
        block, offset = self._blocks[index], self._starts[index]
        lost = [
            span._replace(start=span.start - offset, stop=span.stop - offset)
            for span in spans
            if offset <= span.start < span.stop <= offset + len(block.lines)
            and (span.fate is Fate.OMITTED or span.claim)
        ]
        cut = Ranges((span.start, span.stop) for span in lost)
        kept = []
        for gap in self._gaps[index]:
            # A repeat means nothing once the lines that it repeats are gone.
            if gap.is_repeat and gap.target and cut.touches(gap.target.start, gap.target.stop):
                lost.append(Span(Fate.OMITTED, gap.start, gap.stop, 0))
            else:
                kept.append(gap)
        # A reference needs the lines above and below it.
        protected = block.fixed | (
            (gap.start, gap.stop) if gap.is_repeat else (gap.start - 1, gap.stop + 1)
            for gap in kept
        )
        cuts = [gap for span in _merged(lost) for gap in self._cuts_for(span, block, protected)]
        if cuts and note:
            cuts[0] = cuts[0].with_remark(note)
        kept = with_way_back(kept, self._call, note)
        return write(block, sorted([*kept, *cuts]))

    def _cuts_for(self, span: Span, block: Block, protected: Ranges) -> Iterator[Gap]:
        stretches = [
            stretch
            for start, stop in protected.gaps(span.start, span.stop)
            for stretch in _by_numbering(block.numbered_runs, start, stop)
        ]
        said = re.fullmatch(_FOCUS_MARKER, span.output[-1]) if span.output else None
        remarks = re.sub(_REMARK_ON_TIDYING, "", said[1]) if said else ""
        if stretches and span.fate is Fate.REWRITTEN and span.stop == span.start + 1:
            first = address_in(stretches[0][0], span.start)
            words, shown = markers.shortening(first, remarks), span.output[:1]
            yield Gap(span.start, span.stop, first, span.fate, self._step, words, shown=shown)
            return
        for run, start, stop in stretches:
            first = address_in(run, start)
            words = markers.omission(first, stop - start, remarks)
            yield Gap(start, stop, first, Fate.OMITTED, self._step, words)
            remarks = ""


def _without_gaps(block: Block, gaps: Sequence[Gap]) -> str:
    """The text with its gaps' lines emptied, so that every line keeps its position and number."""
    lines = list(block.lines)
    for gap in gaps:
        run = block.runs[bisect_right(block.runs, gap.start, key=lambda each: each.start) - 1]
        for line in range(gap.start, gap.stop):
            text = run.lines[line - run.start] if gap.first.is_numbered else lines[line]
            lines[line] = lines[line].removesuffix(text)
    return "\n".join(lines)


def _merged(spans: list[Span]) -> list[Span]:
    """In order, with what overlaps, and omissions that touch, made one omission."""
    merged: list[Span] = []
    for span in sorted(spans, key=lambda each: each.start):
        last = merged[-1] if merged else None
        are_omissions = last and last.fate is span.fate is Fate.OMITTED
        if last and (span.start < last.stop or (span.start == last.stop and are_omissions)):
            stop, output = max(last.stop, span.stop), last.output or span.output
            merged[-1] = last._replace(fate=Fate.OMITTED, stop=stop, output=output)
        else:
            merged.append(span)
    return merged


def _by_numbering(runs: Sequence[Run], start: int, stop: int) -> Iterator[tuple[Run, int, int]]:
    """Split lines where a read's numbering starts or ends. The rest are named by position."""
    unnumbered = Run(0, ())
    for index in range(bisect_right(runs, start, key=lambda run: run.stop), len(runs)):
        run = runs[index]
        if run.start >= stop:
            break
        if start < run.start:
            yield unnumbered, start, run.start
        yield run, max(start, run.start), min(stop, run.stop)
        start = run.stop
    if start < stop:
        yield unnumbered, start, stop
