"""Decide which lines a marker will stand for: those that the model has elsewhere."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import compress, count, pairwise
from operator import eq
from typing import NamedTuple

from slimtui.engines.context import Exchange
from slimtui.engines.once import markers
from slimtui.engines.once.block import Block, Call
from slimtui.engines.once.layout import Run
from slimtui.engines.once.markers import Address
from slimtui.engines.once.matching import Match, RepeatFinder, find_matches, is_landmark
from slimtui.engines.once.options import EDIT_ECHOES, EQUAL_LINES, REFERENCES, REPEATED_BLOCKS
from slimtui.engines.once.sources import Copy, Earlier, concerns, earlier_texts, index_of
from slimtui.engines.result import Fate, Target
from slimtui.engines.text.measure import UNITS_PER_TOKEN, tokens
from slimtui.engines.text.ranges import Ranges

# In tokens: what a marker must save beyond its own size, since it also costs the reader a look.
_LEAST_GAIN = 10
# A command is often run to see a state, which is harder to read in pieces.
_LEAST_OUTPUT_GAIN = 50
# What the first reference adds to say how to get its lines again: a hint, or a snapshot's path.
_HINT_SIZE, _NOTE_SIZE = 10, 70
_REPEAT_SIZE, _REFERENCE_SIZE = 15, 25
_FEWEST_LINES = 4
# A shorter text refers to one earlier call at most.
_FEWEST_LINES_FOR_SEVERAL_SOURCES = 60
# A loss of lines is marked only where so few stand between two that the earlier text has.
_MOST_LINES_AROUND_A_LOSS = 5


class Sign(NamedTuple):
    """A marker that stands for no lines."""

    position: int
    words: str
    step: str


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
    signs: tuple[Sign, ...] = ()
    """What it needs said at other lines."""

    @property
    def is_repeat(self) -> bool:
        """Whether its lines stand higher up in the same block."""
        return self.step in (EQUAL_LINES, REPEATED_BLOCKS)

    def with_remark(self, remark: str) -> Gap:
        return self._replace(words=f"{self.words}; {remark}")


def address_in(run: Run, position: int) -> Address:
    if run.number is None:
        return Address(position + 1, False)
    return Address(run.number + position - run.start, True)


def find_gaps(block: Block) -> list[Gap]:
    """In order. Each lies within one run, and none among a search's lines."""
    steps, has_failed = block.steps, block.call.has_failed
    # All else in a numbered read is its envelope.
    runs = block.numbered_runs if block.call.shows_a_file and block.numbered_runs else block.runs
    gaps: list[Gap] = []
    for run in runs:
        if run.role or len(run.lines) < _FEWEST_LINES:
            continue
        found = _references(block, run) if _can_refer(block, run.lines) else []
        if steps[EQUAL_LINES]:
            found += list(_equal_lines(block, run, found))
        if steps[REPEATED_BLOCKS] and not has_failed and len(run.lines) > 2 * _FEWEST_LINES:
            found += list(_repeated_blocks(block, run, found))
        gaps += sorted(found)
    return gaps


def may_draw_on(block: Block, exchanges: Sequence[Exchange]) -> bool:
    """False only if its gaps are the same whatever texts these exchanges were served."""
    if not _can_refer(block, block.lines):
        return False
    served = [exchange for exchange in exchanges if not exchange.call.changes]
    if path := block.call.file:
        return any(concerns(exchange.call, path) for exchange in served)
    host = block.call.context.host
    lines = {line for run in block.runs for line in run.lines if any(map(str.isalnum, line))}
    return any(not lines.isdisjoint(index_of(exchange, host).lines) for exchange in served)


def with_way_back(gaps: list[Gap], call: Call, note: str | None) -> list[Gap]:
    """Let the first reference say how to get its lines, should their first copy be gone."""
    first = next((index for index, gap in enumerate(gaps) if not gap.is_repeat), None)
    if first is None:
        return gaps
    if call.file:
        way_back = markers.READ_HINT
    else:
        # Running a command again may be slow, or do harm.
        way_back = note if note and not call.is_safe_to_repeat else markers.REPEAT_HINT
    return [*gaps[:first], gaps[first].with_remark(way_back), *gaps[first + 1 :]]


def _needed_gain(call: Call) -> int:
    """What a run's references must save together."""
    return _LEAST_GAIN + (_HINT_SIZE if call.file or call.is_safe_to_repeat else _NOTE_SIZE)


def _can_refer(block: Block, lines: Sequence[str]) -> bool:
    return (
        not block.call.has_failed
        and len(lines) >= _FEWEST_LINES + 2
        and block.tokens >= _needed_gain(block.call) + _REFERENCE_SIZE
    )


def _references(block: Block, run: Run) -> list[Gap]:
    call, steps = block.call, block.steps
    sources, copies = earlier_texts(call.context, call.origin, run.lines)
    allowed = [
        s for s in sources if (steps[EDIT_ECHOES] if _is_echo(s, call) else steps[REFERENCES])
    ]
    earlier = Earlier(allowed, copies)

    def find(stretches: Iterable[tuple[int, int]]) -> list[tuple[Match, Gap]]:
        matches = (m for start, stop in stretches for m in find_matches(run, start, stop, earlier))
        return [(match, gap) for match in matches if (gap := _reference(run, match, call))]

    # What must be shown is slow to work out, and seldom among the matches.
    found = find([(run.start, run.stop)]) if allowed else []
    undone = Ranges(_undone_edits(run, call) if found else ())
    spans = [(gap.start, gap.stop) for _match, gap in found]
    if any(undone.touches(*span) or not block.can_leave_out(*span) for span in spans):
        shown = block.must_show(run.start, run.stop) | block.failures | undone
        found = find(shown.gaps(run.start, run.stop))
    gains = Counter[Copy]()
    for match, gap in found:
        gains[match.source] += _gain(run, gap)
    if not gains:
        return []
    main, gain = gains.most_common(1)[0]
    if len(run.lines) >= _FEWEST_LINES_FOR_SEVERAL_SOURCES:
        gaps, gain = [gap for _match, gap in found], gains.total()
    else:
        gaps = [gap for match, gap in found if match.source is main]
    if gain < _needed_gain(call):
        return []
    return [gaps[0]._replace(signs=tuple(_losses(block, run, gaps, main))), *gaps[1:]]


def _reference(run: Run, match: Match, call: Call) -> Gap | None:
    start, length = run.start + match.start, match.stop - match.start
    if length < _FEWEST_LINES:
        return None
    first = address_in(run, start)
    words = markers.reference(first, length, call.name_of(match.source))
    step = EDIT_ECHOES if _is_echo(match.source, call) else REFERENCES
    target = match.source.target(match.offset, match.offset + length)
    gap = Gap(start, start + length, first, Fate.REFERENCED, step, words, target)
    return gap if _gain(run, gap) >= (_LEAST_GAIN if call.file else _LEAST_OUTPUT_GAIN) else None


def _is_echo(source: Copy, call: Call) -> bool:
    return source.call is call.context.call


def _undone_edits(run: Run, call: Call) -> Iterator[tuple[int, int]]:
    """Lines that the model replaced, and will not expect to find again."""
    changes = (change for each in call.context.earlier for change in each.call.changes)
    if edits := [each for each in changes if each.path == call.file and each.old_text]:
        text = "\n".join(run.lines)
        for _path, old, new in edits:
            if (at := text.find(old)) >= 0 and (new in old or new not in text):
                start = run.start + text.count("\n", 0, at)
                yield start, start + old.count("\n") + 1


def _losses(block: Block, run: Run, gaps: Sequence[Gap], source: Copy) -> Iterator[Sign]:
    """Mark where the earlier text had more lines, which a reference would leave unnoticed."""
    call, lines, known = block.call, run.lines, source.lines
    is_same_call = call.is_like(source.origin, source.call)
    # A command may pick lines out of a file, unless their numbers show that it did not.
    is_unbroken = run.number is not None or not call.origin.command
    is_change = is_same_call or (is_unbroken and source.path == call.file)
    runs = block.numbered_runs or block.runs
    shown = Ranges((gap.start - run.start, gap.stop - run.start) for gap in gaps)
    common = [
        (index, source.positions[line])
        for start, stop in shown.gaps(0, len(lines))
        for index, line in enumerate(lines[start:stop], start)
        if line in source.positions and is_landmark(line, source)
        if is_change or run.start + index not in block.fixed
    ]
    if not common:
        return
    filled = _filled(known)
    is_top = run.number == 1 or (run.number is None and is_same_call and run is runs[0])
    top = [(-1, filled.start - 1)] if is_top else []
    for (above, known_above), (below, known_below) in pairwise([*top, *common]):
        lost = (known_below - known_above) - (below - above)
        if lost > 0 and below - above <= _MOST_LINES_AROUND_A_LOSS:
            after, before = range(above + 1, below), known[known_above + 1 : known_below]
            lost += sum(lines[index] not in before for index in after)
            shift = known_above - above
            at = next((index for index in after if lines[index] != known[index + shift]), below)
            yield Sign(run.start + at, markers.removal(lost, is_change), REFERENCES)
    length = _filled(lines).stop
    last, known_last = common[-1]
    is_shorter = length < len(filled) and length - last <= filled[-1] - known_last
    is_end = run is runs[-1] and not block.keeps_ends and length - last <= _MOST_LINES_AROUND_A_LOSS
    starts_alike = run.number in (1, None) and common[0][1] - filled.start <= common[0][0]
    if is_shorter and is_end and (is_same_call or starts_alike):
        yield Sign(run.start + length, markers.early_end(is_same_call), REFERENCES)


def _filled(lines: Sequence[str | None]) -> range:
    """From the first line that is not empty to the last."""
    start, after = (next(compress(count(), each)) for each in (lines, reversed(lines)))
    return range(start, len(lines) - after)


def _equal_lines(block: Block, run: Run, gaps: Sequence[Gap]) -> Iterator[Gap]:
    equalities = bytes(map(eq, run.lines, run.lines[1:]))
    if b"\1\1" not in equalities:
        return
    taken = _taken(gaps) | block.must_show(run.start, run.stop)
    for equal in re.finditer(b"\1{2,}", equalities):
        for above, stop in taken.gaps(run.start + equal.start(), run.start + equal.end() + 1):
            start, first = above + 1, address_in(run, above + 1)
            words, target = markers.equal_lines(first, stop - start), Target("", above, start)
            gap = Gap(start, stop, first, Fate.REFERENCED, EQUAL_LINES, words, target)
            if _gain(run, gap) >= _LEAST_GAIN:
                yield gap


def _repeated_blocks(block: Block, run: Run, gaps: Sequence[Gap]) -> Iterator[Gap]:
    finder = RepeatFinder(run.lines)
    least_characters = (_LEAST_GAIN + _REPEAT_SIZE) * UNITS_PER_TOKEN
    for free_start, free_stop in _taken(gaps).gaps(run.start, run.stop):
        # The lines on both sides of a reference stay, and so does the last.
        for start, stop, back in finder.repeats(free_start - run.start, free_stop - run.start):
            start += start + run.start == free_start
            stop -= stop + run.start == free_stop
            lines = run.lines[start:stop]
            if len(lines) < _FEWEST_LINES or sum(map(len, lines)) < least_characters:
                continue
            gap = _repeat(run, run.start + start, run.start + stop, back)
            if block.can_leave_out(gap.start, gap.stop):
                finder.leave_out(start, stop)
                yield gap


def _repeat(run: Run, start: int, stop: int, back: int) -> Gap:
    """Both ends of the first copy are numbered, so that nobody has to count lines."""
    first, target = address_in(run, start), Target("", start - back, stop - back)
    words = markers.repeated_block(first, stop - start, first.plus(-back))
    signs = tuple(
        Sign(end, markers.anchor(address_in(run, end)), REPEATED_BLOCKS)
        for end in (target.start, target.stop)
        if end != start and (end != run.start or run.number is None)
    )
    return Gap(start, stop, first, Fate.REFERENCED, REPEATED_BLOCKS, words, target, signs=signs)


def _taken(gaps: Sequence[Gap]) -> Ranges:
    return Ranges((gap.start, gap.stop) for gap in gaps)


def _gain(run: Run, gap: Gap) -> int:
    lines = run.lines[gap.start - run.start : gap.stop - run.start]
    return tokens("\n".join(lines)) - tokens(gap.words)
