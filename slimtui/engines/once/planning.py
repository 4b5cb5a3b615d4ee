"""Decide which lines of a text a marker will stand for."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import chain
from operator import eq
from typing import NamedTuple

from slimtui.engines.context import Context, Origin
from slimtui.engines.lazy import lazy
from slimtui.engines.measure import tokens
from slimtui.engines.once import markers
from slimtui.engines.once.envelopes import notice_lines, unwrap
from slimtui.engines.once.layout import NEARBY, Part, parts_of
from slimtui.engines.once.markers import Address
from slimtui.engines.once.matching import Match, Matcher, RepeatFinder
from slimtui.engines.once.options import (
    COLOUR_CODES,
    EDIT_ECHOES,
    EQUAL_LINES,
    REDRAWS,
    REFERENCES,
    REPEATED_BLOCKS,
    Steps,
)
from slimtui.engines.once.sources import Source, file_of, sources_in
from slimtui.engines.once.terminal import without_colour_codes, without_progress_frames
from slimtui.engines.ranges import Ranges
from slimtui.engines.result import Fate, Target

# In tokens: what a marker must save beyond its own size, since it also costs the reader a look.
_LEAST_GAIN = 15
# What the first reference adds to say how its lines can be had again: a hint, or a snapshot's path.
_HINT_SIZE, _NOTE_SIZE = 10, 50
_SHORTEST_BLOCK = 4
_MOST_OPENING_LINES = 3
_LONGEST_KEPT_LINE = 300
_LOG_FILE = r"(?i)\.(?:log|out|output|err|txt)(?:\.\d+)?$|[\\/]logs?[\\/]"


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
        """Whether its lines stand higher up in the same result."""
        return self.step in (EQUAL_LINES, REPEATED_BLOCKS)


class Call:
    """What a plan needs to know of the result's call."""

    def __init__(self, origin: Origin, context: Context, has_failed: bool) -> None:
        self.origin = origin
        self.context = context
        self.has_failed = has_failed
        self.reads_a_file = origin.tool == "read" or context.call.path is not None
        self.file = file_of(context.call)
        self.file_name = markers.file_name(self.file) if self.file else ""
        self.is_safe_to_repeat = self.reads_a_file or origin.tool in ("grep", "glob")


class Plan:
    """One block, tidied and divided into parts, with the gaps that lose nothing."""

    def __init__(self, block: str, call: Call, steps: Steps) -> None:
        self.block = block
        self.steps = steps
        self._call = call
        self.original, self.wrapping = unwrap(block)
        self.removed: dict[str, int] = {}
        """The tokens that each step took out of lines that stay."""
        self.text = self._tidied(self.original)
        self.lines = self.text.split("\n")
        self.parts = parts_of(self.lines, call.origin)
        self.numbered_runs = [
            part for part in self.parts if part.number is not None and not part.role
        ]

    @lazy
    def gaps(self) -> list[Gap]:
        gaps = self._find_gaps()
        references = [gap for gap in gaps if not gap.is_repeat]
        gain = sum(
            tokens("\n".join(self.lines[gap.start : gap.stop])) - tokens(gap.words)
            for gap in references
        )
        is_cheap = self._call.file or self._call.is_safe_to_repeat
        if references and gain < _LEAST_GAIN + (_HINT_SIZE if is_cheap else _NOTE_SIZE):
            return [gap for gap in gaps if gap.is_repeat]
        return gaps

    def _find_gaps(self) -> list[Gap]:
        gaps = []
        done = 0
        for run in self.numbered_runs:
            gaps += self._gaps_in_output(done, run.start)
            gaps += self._gaps_in(run)
            done = run.stop
        return gaps + self._gaps_in_output(done, len(self.lines))

    @lazy
    def notices(self) -> list[int]:
        return sorted(notice_lines(self.lines))

    def is_notice(self, line: int) -> bool:
        return line in self._notice_ranges

    def is_failure(self, line: int) -> bool:
        return self._call.has_failed or line in self._failures_and_notices

    def _tidied(self, text: str) -> str:
        call = self._call
        # The model copies a file's lines into edits, so they keep every byte.
        if call.reads_a_file or call.origin.tool in ("grep", "edit", "write"):
            return text
        if self.steps.colour_codes:
            text = self._after(COLOUR_CODES, text, without_colour_codes(text, call.origin.command))
        # Other tools may use a carriage return as data.
        if self.steps.redraws and call.origin.tool in ("bash", "pwsh"):
            text = self._after(REDRAWS, text, without_progress_frames(text))
        return text

    def _after(self, step: str, text: str, tidied: str) -> str:
        if len(tidied) < len(text):
            self.removed[step] = tokens(text) - tokens(tidied)
        return tidied

    def _gaps_in_output(self, start: int, stop: int) -> list[Gap]:
        """First among the lines as they were printed, then among those around a search's hits."""
        if sum(map(len, self.lines[start:stop])) < 4 * _LEAST_GAIN:
            return []
        gaps = self._gaps_in(Part(start, self.lines[start:stop]))
        repeated = (gap.target[1:3] for gap in gaps if gap.target and gap.is_repeat)
        taken = Ranges((gap.start, gap.stop) for gap in gaps) | repeated
        for part in self.parts[bisect_left(self.parts, start, key=lambda each: each.start) :]:
            if part.start >= stop:
                break
            if part.role == NEARBY and (self.steps.search_hits or not part.path):
                for free in taken.gaps(part.start, part.stop):
                    gaps += self._gaps_in(part.between(*free))
        return sorted(gaps)

    def _gaps_in(self, part: Part) -> list[Gap]:
        gaps = list(self._references(part))
        if self.steps.equal_lines:
            gaps += [gap for rest in _outside(part, gaps) for gap in self._equal_lines(rest)]
        if self.steps.repeated_blocks and not self._call.has_failed:
            gaps += list(self._repeated_blocks(part, list(_outside(part, gaps))))
        return sorted(gaps)

    def _repeated_blocks(self, part: Part, rests: list[Part]) -> Iterator[Gap]:
        finder = RepeatFinder(part.lines)
        for rest in rests:
            for start, stop, back in finder.repeats(
                rest.start - part.start, rest.stop - part.start
            ):
                lines = part.lines[start:stop]
                # A count of equal lines may follow the rest, and needs the line above it.
                before, after = _opening(lines), part.start + stop == rest.stop < part.stop
                start, stop = part.start + start + before, part.start + stop - after
                first = address_in(part, start)
                words = markers.repeated_block(first, stop - start, first.plus(-back))
                size = tokens("\n".join(lines[before : len(lines) - after]))
                if (
                    stop - start >= _SHORTEST_BLOCK
                    and size >= tokens(words) + _LEAST_GAIN
                    and not self._always_shown(part).touches(start, stop)
                ):
                    finder.leave_out(start - part.start, stop - part.start)
                    above = Target("", start - back, stop - back)
                    yield Gap(start, stop, first, Fate.REFERENCED, REPEATED_BLOCKS, words, above)

    def _equal_lines(self, part: Part) -> Iterator[Gap]:
        equalities = bytes(map(eq, part.lines, part.lines[1:]))
        for run in re.finditer(b"\x01{2,}", equalities):
            start, count = part.start + run.start() + 1, len(run[0])
            first = address_in(part, start)
            words = markers.equal_lines(first, count)
            size = tokens(f"{part.lines[run.start()]}\n") * count
            if size >= tokens(words) + _LEAST_GAIN and not self.is_notice(start):
                above = Target("", start - 1, start)
                yield Gap(start, start + count, first, Fate.REFERENCED, EQUAL_LINES, words, above)

    def _references(self, part: Part) -> Iterator[Gap]:
        if self._call.has_failed:
            return
        for match in self._matcher.matches(part.lines):
            if self._reference(part, match):
                start, stop = part.start + match.start, part.start + match.stop
                for free_start, free_stop in self._always_shown(part).gaps(start, stop):
                    free = match.between(free_start - part.start, free_stop - part.start)
                    if gap := self._reference(part, free):
                        yield gap

    def _reference(self, part: Part, match: Match) -> Gap | None:
        """The gap for a run less its first and last line, if that is worth a marker."""
        lines = part.lines[match.start : match.stop]
        # Around a search's hit, the hit itself tells the reader where the lines belong.
        before = 0 if part.role and not match.start else _opening(lines)
        after = match.stop < len(part.lines) and len(lines[-1]) <= _LONGEST_KEPT_LINE
        lines = lines[before : len(lines) - after]
        size = tokens("\n".join(lines))
        if size < _LEAST_GAIN:
            return None
        source, offset = match.source, match.offset + before
        start = part.start + match.start + before
        first = address_in(part, start)
        words = markers.reference(
            first,
            len(lines),
            source.passage.first.plus(offset),
            source.place,
            source.call.subject,
            self._call.file_name,
        )
        if size < tokens(words) + _LEAST_GAIN:
            return None
        step = EDIT_ECHOES if source.call is self._call.context.call else REFERENCES
        target = source.target(offset, len(lines))
        return Gap(start, start + len(lines), first, Fate.REFERENCED, step, words, target)

    @lazy
    def _matcher(self) -> Matcher:
        numbered = (part.lines for part in self.parts if part.number is not None)
        return Matcher(chain(self.lines, *numbered), self._sources())

    def _sources(self) -> Iterator[Source]:
        call = self._call
        for source in sources_in(call.context, call.file):
            is_echo = source.call is call.context.call
            if self.steps.edit_echoes if is_echo else self.steps.references:
                yield source

    def _always_shown(self, part: Part) -> Ranges:
        is_program = part.role or (self._call.file and not re.search(_LOG_FILE, self._call.file))
        if is_program:
            return self._notice_ranges if part.number is None else Ranges()
        return self._failures_and_notices

    @lazy
    def _notice_ranges(self) -> Ranges:
        return Ranges((line, line + 1) for line in self.notices)

    @lazy
    def _failures_and_notices(self) -> Ranges:
        from slimtui.engines.failures import find_incidents

        incidents = find_incidents(self.lines)
        return self._notice_ranges | ((each.lines[0], each.lines[-1] + 1) for each in incidents)


def with_remark(gap: Gap, remark: str) -> Gap:
    return gap._replace(words=f"{gap.words}; {remark}")


def address_in(part: Part, position: int) -> Address:
    if part.number is None:
        return Address(position + 1, False)
    return Address(part.number + position - part.start, True)


def _outside(part: Part, gaps: Sequence[Gap]) -> Iterator[Part]:
    taken = Ranges((gap.start, gap.stop) for gap in gaps)
    return (part.between(*free) for free in taken.gaps(part.start, part.stop))


def _opening(lines: Sequence[str]) -> int:
    """How many lines stay at the start of a run: up to the first that a reader can recognise."""
    for count, line in enumerate(lines[:_MOST_OPENING_LINES]):
        if len(line) > _LONGEST_KEPT_LINE:
            return count
        if re.search(r"\w", line):
            return count + 1
    return 1
