"""Fit what remains to a budget. `focus` chooses the lines, and `once` writes the markers."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate

from slimtui.engines.context import Origin
from slimtui.engines.focus import FocusAnalysis
from slimtui.engines.measure import tokens
from slimtui.engines.once import markers
from slimtui.engines.once.layout import Part
from slimtui.engines.once.planning import Gap, Plan, address_in, with_remark
from slimtui.engines.once.writing import Written, write
from slimtui.engines.ranges import Ranges
from slimtui.engines.result import Fate, Slimmed, Span
from slimtui.engines.settings import Settings

_MOST_TRIES = 6
_CLOSE_ENOUGH = 0.95
_RANGE_OF_AN_OMISSION = r"⟪… (?:file |all \d+ )?lines?(?: \d+(?:-\d+)?)? omitted(.*)⟫"


class Cutter:
    """Cuts one result's plans to any number of budgets."""

    def __init__(self, plans: Sequence[Plan], origin: Origin) -> None:
        self._plans = plans
        self._starts = [0, *accumulate(len(plan.lines) for plan in plans)]
        remaining = list(map(_without_gaps, plans))
        self._tokens = sum(map(tokens, remaining))
        self._focus = FocusAnalysis(remaining, origin)

    def cut(
        self, budget: int, uncut: int, settings: Settings, notes: Sequence[str | None], step: str
    ) -> tuple[list[Written], Slimmed] | None:
        """The fullest text within `budget`, with `focus`'s choice; None if there is none.

        `focus` counts the numbers and paths that are then left out, so it is given more room.
        """
        best, best_size = None, 0
        room = min(budget * self._tokens // uncut, self._tokens - 1)
        for _try in range(_MOST_TRIES):
            choice = self._focus.cut(max(room, 1), settings)
            written = [
                write(plan, self._gaps(index, choice.spans, notes[index] if notes else None, step))
                for index, plan in enumerate(self._plans)
            ]
            size = sum(tokens(each.block) for each in written)
            if size <= budget:
                if size <= best_size:
                    break
                best, best_size = (written, choice), size
                if size >= _CLOSE_ENOUGH * budget:
                    break
            aim = (1 + _CLOSE_ENOUGH) / 2 * budget
            if size > budget:
                room = min(room, choice.stats["tokensOut"])
            room = min(int(room * aim / size), self._tokens - 1)
        return best

    def _gaps(self, index: int, spans: Sequence[Span], note: str | None, step: str) -> list[Gap]:
        plan, offset = self._plans[index], self._starts[index]
        own = [
            span._replace(start=span.start - offset, stop=span.stop - offset)
            for span in spans
            if offset <= span.start < span.stop <= offset + len(plan.lines)
            and span.fate is not Fate.KEPT
        ]
        cut = Ranges((span.start, span.stop) for span in own)
        # A repeat means nothing once the lines above are gone.
        kept = [
            gap
            for gap in plan.gaps
            if not (gap.is_repeat and gap.target and cut.touches(gap.target.start, gap.target.stop))
        ]
        orphans = Ranges((gap.start, gap.stop) for gap in set(plan.gaps).difference(kept))
        protected = Ranges((gap.start, gap.stop) for gap in kept) | (
            (line, line + 1) for line in plan.notices
        )
        cuts = [gap for span in own for gap in _cuts_for(span, plan, protected, step)]
        covered = Ranges((gap.start, gap.stop) for gap in cuts)
        for start, stop in orphans - covered:
            cuts += _cuts_for(Span(Fate.OMITTED, start, stop, 0), plan, protected, step)
        cuts.sort()
        if cuts and note:
            cuts[0] = with_remark(cuts[0], note)
        return sorted([*kept, *cuts])


def _without_gaps(plan: Plan) -> str:
    """The plan's text with its gaps' lines emptied, so that every line keeps its position."""
    lines = list(plan.lines)
    bare = {part.start: part for part in plan.parts}
    starts = list(bare)
    for gap in plan.gaps:
        part = bare[starts[bisect_right(starts, gap.start) - 1]]
        for line in range(gap.start, gap.stop):
            text = part.lines[line - part.start] if gap.first.is_numbered else lines[line]
            lines[line] = lines[line].removesuffix(text)
    return "\n".join(lines)


def _cuts_for(span: Span, plan: Plan, protected: Ranges, step: str) -> Iterator[Gap]:
    stretches = [
        stretch
        for start, stop in protected.gaps(span.start, span.stop)
        for stretch in _by_numbering(plan, start, stop)
    ]
    if span.fate is Fate.REWRITTEN and len(stretches) == 1 and span.output:
        part, start, stop = stretches[0]
        if (start, stop) == (span.start, span.stop):
            if span.claim:
                first = address_in(part, start)
                words = markers.shortening(first, stop - start, len(span.output))
                yield Gap(start, stop, first, Fate.REWRITTEN, step, words, shown=span.output)
            return
    said = re.fullmatch(_RANGE_OF_AN_OMISSION, span.output[0]) if span.output else None
    for part, start, stop in stretches:
        first = address_in(part, start)
        words = markers.omission(first, stop - start, said[1] if said else "")
        yield Gap(start, stop, first, Fate.OMITTED, step, words)
        said = None


def _by_numbering(plan: Plan, start: int, stop: int) -> Iterator[tuple[Part, int, int]]:
    """Split lines where a read's numbering starts or ends. The rest are named by position."""
    unnumbered = Part(0, ())
    runs = plan.numbered_runs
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
