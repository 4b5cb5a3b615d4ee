"""Decide which lines a marker will stand for: those that the model has elsewhere."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import chain
from operator import eq
from typing import NamedTuple

from slimtui.engines.context import Exchange
from slimtui.engines.once import markers
from slimtui.engines.once.block import Block, Call
from slimtui.engines.once.envelopes import may_be_clipped
from slimtui.engines.once.layout import NEARBY, Part
from slimtui.engines.once.markers import Address
from slimtui.engines.once.matching import Match, Matcher, RepeatFinder
from slimtui.engines.once.options import EDIT_ECHOES, EQUAL_LINES, REFERENCES, REPEATED_BLOCKS
from slimtui.engines.once.sources import Source, index_of, sources_of_file, sources_with
from slimtui.engines.result import Fate, Target
from slimtui.engines.text.measure import UNITS_PER_TOKEN, tokens
from slimtui.engines.text.ranges import Ranges

# In tokens: what a marker must save beyond its own size, since it also costs the reader a look.
_LEAST_GAIN = 15
# What the first reference adds to say how to get its lines again: a hint, or a snapshot's path.
_HINT_SIZE, _NOTE_SIZE = 10, 50
_SMALLEST_MARKER = 10
_SHORTEST_REPEAT = 4
_MOST_OPENING_LINES = 3
_LONGEST_KEPT_LINE = 300
_NO_LINES = Ranges()


class Gap(NamedTuple):
    """Lines that a marker stands for."""

    start: int
    stop: int
    first: Address
    fate: Fate
    step: str
    words: str
    target: Target | None = None
    shown: tuple[str, ...] = ()
    """What follows the marker in their place, where a budget shortened them."""

    @property
    def is_repeat(self) -> bool:
        """Whether its lines stand higher up in the same block."""
        return self.step in (EQUAL_LINES, REPEATED_BLOCKS)

    def with_remark(self, remark: str) -> Gap:
        return self._replace(words=f"{self.words}; {remark}")


def address_in(part: Part, position: int) -> Address:
    if part.number is None:
        return Address(position + 1, False)
    return Address(part.number + position - part.start, True)


def find_gaps(block: Block) -> list[Gap]:
    """In order. One whose lines are named by their numbers lies within one part."""
    needed, gaps = _needed_gain(block.call), _GapFinder(block).gaps()
    for gap in gaps:
        if not gap.is_repeat:
            needed -= _size(block.lines[gap.start : gap.stop]) - tokens(gap.words)
            if needed <= 0:
                return gaps
    return [gap for gap in gaps if gap.is_repeat]


def may_draw_on(block: Block, exchanges: Sequence[Exchange]) -> bool:
    """False only if its gaps are the same whatever texts these exchanges were served."""
    if not _can_pay_for_a_reference(block):
        return False
    indexes = (index_of(exchange) for exchange in exchanges if not exchange.call.changes)
    if path := block.call.file:
        name = block.call.file_name
        return any(index.call.path == path or index.may_have_hits_in(name) for index in indexes)
    return any(index.has_enough_of(block.seeds) for index in indexes)


def _needed_gain(call: Call) -> int:
    """What a block's references must save together."""
    return _LEAST_GAIN + (_HINT_SIZE if call.file or call.is_safe_to_repeat else _NOTE_SIZE)


def _can_pay_for_a_reference(block: Block) -> bool:
    return block.tokens >= _needed_gain(block.call) + _SMALLEST_MARKER


def with_way_back(gaps: list[Gap], call: Call, note: str | None) -> list[Gap]:
    """Let the first reference say how to get its lines, should their first copy be gone."""
    first = next((index for index, gap in enumerate(gaps) if not gap.is_repeat), None)
    if first is None:
        return gaps
    if call.file:
        way_back = markers.read_hint(call.file_name)
    else:
        # Running a command again may be slow, or do harm.
        way_back = note if note and not call.is_safe_to_repeat else markers.REPEAT_HINT
    return [*gaps[:first], gaps[first].with_remark(way_back), *gaps[first + 1 :]]


class _GapFinder:
    def __init__(self, block: Block) -> None:
        self._looks_back = _can_pay_for_a_reference(block)
        self._block = block
        self._call = block.call
        self._steps = block.steps

    def gaps(self) -> list[Gap]:
        runs = self._block.numbered_runs
        gaps = [gap for run in runs for gap in self._gaps_in(run)]
        # All else in a numbered read is its envelope.
        if runs and self._call.shows_a_file:
            return gaps
        starts = [0, *(run.stop for run in runs)]
        stops = [*(run.start for run in runs), len(self._block.lines)]
        return sorted(chain(gaps, *map(self._gaps_in_output, starts, stops)))

    def _gaps_in_output(self, start: int, stop: int) -> list[Gap]:
        """First among the lines as they were printed, then among those around a search's hits."""
        gaps = self._gaps_in(Part(start, self._block.lines[start:stop]))
        parts = self._block.parts
        if len(parts) == 1:
            return gaps
        repeated = (gap.target[1:3] for gap in gaps if gap.target and gap.is_repeat)
        taken = Ranges((gap.start, gap.stop) for gap in gaps) | repeated
        first, last = (bisect_left(parts, at, key=lambda each: each.start) for at in (start, stop))
        for part in parts[first:last]:
            if part.role == NEARBY and (self._steps.search_hits or not part.path):
                for free in taken.gaps(part.start, part.stop):
                    gaps += self._gaps_in(part.between(*free))
        return gaps

    def _gaps_in(self, part: Part) -> list[Gap]:
        if _is_too_small(part.lines):
            return []
        may_refer = not self._call.has_failed
        gaps = list(self._references(part)) if may_refer and self._looks_back else []
        if self._steps.equal_lines:
            gaps += list(self._equal_lines(part, gaps))
        if may_refer and self._steps.repeated_blocks and len(part.lines) > 2 * _SHORTEST_REPEAT:
            gaps += list(self._repeated_blocks(part, gaps))
        return sorted(gaps)

    def _references(self, part: Part) -> Iterator[Gap]:
        for match in self._matcher.matches(part.lines):
            if gap := self._reference(part, match):
                start, stop = part.start + match.start, part.start + match.stop
                always_shown = self._always_shown(part)
                if not always_shown.touches(start, stop):
                    yield gap
                    continue
                for free_start, free_stop in always_shown.gaps(start, stop):
                    free = match.between(free_start - part.start, free_stop - part.start)
                    if gap := self._reference(part, free):
                        yield gap

    def _reference(self, part: Part, match: Match) -> Gap | None:
        """The gap for a run less a little context at each end, if that is worth a marker."""
        lines = part.lines[match.start : match.stop]
        # Around a search's hit, the hit itself tells the reader where the lines belong.
        before = 0 if part.role and not match.start else _opening(lines)
        after = match.stop < len(part.lines) and len(lines[-1]) <= _LONGEST_KEPT_LINE
        lines = lines[before : len(lines) - after]
        if (size := _size(lines)) < _SMALLEST_MARKER + _LEAST_GAIN:
            return None
        source, offset = match.source, match.offset + before
        start = part.start + match.start + before
        first, source_first = address_in(part, start), source.passage.first.plus(offset)
        words = markers.reference(
            first, len(lines), source_first, source.place, source.call.subject, self._call.file_name
        )
        if size < tokens(words) + _LEAST_GAIN:
            return None
        step = EDIT_ECHOES if self._is_echo(source) else REFERENCES
        target = source.target(offset, len(lines))
        return Gap(start, start + len(lines), first, Fate.REFERENCED, step, words, target)

    def _equal_lines(self, part: Part, gaps: Sequence[Gap]) -> Iterator[Gap]:
        equalities = bytes(map(eq, part.lines, part.lines[1:]))
        if b"\1\1" not in equalities:
            return
        taken = Ranges((gap.start, gap.stop) for gap in gaps)
        for run in re.finditer(b"\1{2,}", equalities):
            for above, stop in taken.gaps(part.start + run.start(), part.start + run.end() + 1):
                start, first = above + 1, address_in(part, above + 1)
                words = markers.equal_lines(first, stop - start)
                size = _size(part.lines[start - part.start : stop - part.start])
                is_notice = part.number is None and above in self._block.notices
                if size >= tokens(words) + _LEAST_GAIN and not is_notice:
                    target = Target("", above, start)
                    yield Gap(start, stop, first, Fate.REFERENCED, EQUAL_LINES, words, target)

    def _repeated_blocks(self, part: Part, gaps: Sequence[Gap]) -> Iterator[Gap]:
        finder = RepeatFinder(part.lines)
        taken = Ranges((gap.start - part.start, gap.stop - part.start) for gap in gaps)
        for free_start, free_stop in taken.gaps(0, len(part.lines)):
            for start, stop, back in finder.repeats(free_start, free_stop):
                start += _opening(part.lines[start:stop])
                # A count of equal lines may come next, and needs the line above it.
                stop -= stop == free_stop < len(part.lines)
                if gap := self._repeated_block(part, start, stop, back):
                    finder.leave_out(start, stop)
                    yield gap

    def _repeated_block(self, part: Part, start: int, stop: int, back: int) -> Gap | None:
        if stop - start < _SHORTEST_REPEAT:
            return None
        size = _size(part.lines[start:stop])
        start, stop = part.start + start, part.start + stop
        first = address_in(part, start)
        words = markers.repeated_block(first, stop - start, first.plus(-back))
        if size < tokens(words) + _LEAST_GAIN or self._always_shown(part).touches(start, stop):
            return None
        target = Target("", start - back, stop - back)
        return Gap(start, stop, first, Fate.REFERENCED, REPEATED_BLOCKS, words, target)

    @cached_property
    def _matcher(self) -> Matcher:
        call, steps = self._call, self._steps
        if call.file:
            sources = sources_of_file(call.context, call.file)
        else:
            sources = sources_with(call.context, self._block.seeds)
        allowed = [
            source
            for source in (sources if steps.references or steps.edit_echoes else ())
            if (steps.edit_echoes if self._is_echo(source) else steps.references)
        ]
        return Matcher(self._block.seeds if allowed else set(), allowed)

    def _is_echo(self, source: Source) -> bool:
        return source.call is self._call.context.call

    def _always_shown(self, part: Part) -> Ranges:
        if not (part.role or self._call.shows_a_program):
            return self._failures_and_notices
        return self._block.notices if part.number is None or self._may_be_clipped else _NO_LINES

    @cached_property
    def _may_be_clipped(self) -> bool:
        return may_be_clipped(self._block.text)

    @cached_property
    def _failures_and_notices(self) -> Ranges:
        return self._block.notices | self._block.failures


def _size(lines: Sequence[str]) -> int:
    return tokens("\n".join(lines))


def _is_too_small(lines: Sequence[str]) -> bool:
    """For any marker. Its line ends alone make a long run large enough."""
    least = _SMALLEST_MARKER + _LEAST_GAIN
    return len(lines) <= least * UNITS_PER_TOKEN and _size(lines) < least


def _opening(lines: Sequence[str]) -> int:
    """How many lines stay at the start of a run: up to the first that a reader can recognise."""
    for count, line in enumerate(lines[:_MOST_OPENING_LINES]):
        if len(line) > _LONGEST_KEPT_LINE:
            return count
        if any(map(str.isalnum, line)):
            return count + 1
    return 1
