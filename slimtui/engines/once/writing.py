"""Write a block: its gaps as markers, its numbers as anchors, its hits under their files."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from slimtui.engines.once import markers
from slimtui.engines.once.block import Block
from slimtui.engines.once.gaps import Gap, Sign
from slimtui.engines.once.grouping import Group, common_prefixes, groups_of_hits
from slimtui.engines.once.layout import MATCH, Run
from slimtui.engines.once.markers import Address
from slimtui.engines.once.options import (
    ANCHOR_EVERY,
    COLOUR_CODES,
    LINE_NUMBERS,
    REDRAWS,
    REFERENCES,
    REPEATED_BLOCKS,
    SEARCH_HITS,
)
from slimtui.engines.once.reading import read_output
from slimtui.engines.text.measure import tokens

# With fewer lines, their numbers cost less than the marker that would replace them.
_SHORTEST_BARE_RUN = 5
_DEEPEST_BRACKETS = 4
_REMOVED = {COLOUR_CODES: "colour codes", REDRAWS: "progress redraws"}


class Piece(NamedTuple):
    """Original lines and what is written for them. An added marker has no original lines."""

    start: int
    stop: int
    output: Sequence[str]
    step: str = ""
    """Empty if the lines are written as the block has them."""
    gap: Gap | None = None


class Written(NamedTuple):
    block: Block
    pieces: list[Piece]
    text: str
    tokens: int


def write(block: Block, gaps: Sequence[Gap]) -> Written:
    """`gaps` are in order, and one with a numbered address lies within one run."""
    depth = markers.depth_for(block.text)
    pieces = _Writer(block, gaps, depth).pieces() if depth <= _DEEPEST_BRACKETS else []
    return _joined(block, pieces) if any(piece.step for piece in pieces) else as_it_is(block)


def as_it_is(block: Block) -> Written:
    """A text that is itself `once`'s output gets one marker, or it would be read back as such."""
    lines = block.original.split("\n") if block.removed else block.lines
    whole = Piece(0, len(lines), lines)
    if not read_output(block.original):
        return Written(block, [whole], block.served, block.tokens)
    marker = markers.bracket(markers.remark(whole.stop, ()), markers.depth_for(block.original))
    return _joined(block, [Piece(0, 0, (marker,), REFERENCES), whole])


def _joined(block: Block, pieces: list[Piece]) -> Written:
    text = "\n".join(["\n".join(piece.output) for piece in pieces])
    text = block.wrapping.around(text) if block.wrapping else text
    return Written(block, pieces, text, tokens(text))


class _Writer:
    def __init__(self, block: Block, gaps: Sequence[Gap], depth: int) -> None:
        self._block = block
        self._depth = depth
        self._outer_gaps = [gap for gap in reversed(gaps) if not gap.first.is_numbered]
        self._inner_gaps = [gap for gap in reversed(gaps) if gap.first.is_numbered]
        self._signs = [sign for gap in gaps for sign in gap.signs]
        self._pieces: list[Piece] = []
        self._group = Group(0, 0, "")
        self._path = ""

    def pieces(self) -> list[Piece]:
        runs = self._block.runs
        may_group = self._block.steps[SEARCH_HITS] and any(run.path for run in runs)
        groups = list(groups_of_hits(runs))[::-1] if may_group else []
        for item in _around_gaps(runs, self._outer_gaps):
            if isinstance(item, Gap):
                self._add_gap(item)
                continue
            while groups and groups[-1].stop <= item.start:
                groups.pop()
            if item.path and groups and groups[-1].start <= item.start:
                self._add_hits(item, groups[-1])
            else:
                self._add_lines_of(item)
        if self._block.removed:
            self._signs.append(self._remark())
        return list(self._with_signs()) if self._signs else self._pieces

    def _add_lines_of(self, run: Run) -> None:
        printed = self._block.lines[run.start : run.stop]
        if run.number is None:
            self._add_output(run)
        elif not run.path and self._needs_run(run):
            self._add_run(run, printed, LINE_NUMBERS)
        else:
            self._add_lines(run.start, printed, "")

    def _add_output(self, run: Run) -> None:
        done = run.start
        for start, stop, prefix, step in common_prefixes(run, self._block):
            if done < start:
                self._add_lines(done, run.between(done, start).lines, "")
            self._add_marker(start, markers.common_prefix(stop - start, prefix), step)
            endings = [line[len(prefix) :] for line in run.between(start, stop).lines]
            self._add_lines(start, endings, step)
            done = stop
        if done < run.stop:
            self._add_lines(done, run.between(done, run.stop).lines, "")

    def _add_hits(self, run: Run, group: Group) -> None:
        if group is not self._group:
            self._group, self._path = group, ""
            count = group.stop - run.start
            self._add_marker(run.start, markers.hits(count, group.folder), SEARCH_HITS)
        if run.path != self._path:
            self._path = run.path
            heading = markers.heading(run.path[len(group.folder) :])
            self._add_marker(run.start, heading, SEARCH_HITS)
        if self._needs_run(run):
            self._add_run(run, run.rows(with_path=False), SEARCH_HITS)
        else:
            self._add_lines(run.start, run.rows(with_path=False), SEARCH_HITS)

    def _needs_run(self, run: Run) -> bool:
        if self._inner_gaps and self._inner_gaps[-1].start < run.stop:
            return True
        is_long = len(run.lines) >= _SHORTEST_BARE_RUN
        return self._block.steps[LINE_NUMBERS] and is_long and run.role != MATCH

    def _add_run(self, run: Run, numbered: Sequence[str], step: str) -> None:
        keeps_numbers = not self._block.steps[LINE_NUMBERS]
        if keeps_numbers and step == LINE_NUMBERS:
            step = ""
        gaps = self._inner_gaps
        all_follow = not gaps or gaps[-1].start >= run.stop
        words = markers.run(run.number or 0, len(run.lines), all_follow, keeps_numbers)
        self._add_marker(run.start, words, step or gaps[-1].step)
        for item in _around_gaps([run], gaps):
            if isinstance(item, Gap):
                self._add_gap(item)
            elif keeps_numbers:
                lines = numbered[item.start - run.start : item.stop - run.start]
                self._add_lines(item.start, lines, step)
            else:
                self._add_bare(item, step)

    def _add_bare(self, run: Run, step: str) -> None:
        start = 0
        for stop in _anchor_positions(run.lines, self._block.steps[ANCHOR_EVERY]):
            if start:
                words = markers.anchor(Address((run.number or 0) + start, True))
                self._add_marker(run.start + start, words, step)
            self._add_lines(run.start + start, run.lines[start:stop], step)
            start = stop

    def _remark(self) -> Sign:
        """Say what was taken out of the lines, above the first that is not the host's own."""
        block = self._block
        top = min(next((stop for start, stop in block.fixed if not start), 0), len(block.lines) - 1)
        words = markers.remark(len(block.lines) - top, [_REMOVED[step] for step in block.removed])
        return Sign(top, words, next(iter(block.removed)))

    def _with_signs(self) -> Iterator[Piece]:
        """Signs go below other markers. None goes within a gap, or repeats what is said there."""
        signs = sorted(set(self._signs), reverse=True)
        said = {(piece.start, *piece.output) for piece in self._pieces if piece.start == piece.stop}
        for piece in self._pieces:
            while signs and signs[-1].position < piece.stop:
                added = self._piece_for(signs.pop())
                is_numbered_by_gap = piece.gap and added.step == REPEATED_BLOCKS
                if is_numbered_by_gap or (added.start, *added.output) in said:
                    continue
                if (above := added.start - piece.start) and not piece.gap:
                    yield piece._replace(stop=added.start, output=piece.output[:above])
                    piece = piece._replace(start=added.start, output=piece.output[above:])
                if added.start == piece.start:
                    yield added
            yield piece
        yield from map(self._piece_for, signs)

    def _piece_for(self, sign: Sign) -> Piece:
        marker = markers.bracket(sign.words, self._depth)
        return Piece(sign.position, sign.position, (marker,), sign.step)

    def _add_gap(self, gap: Gap) -> None:
        output = (markers.bracket(gap.words, self._depth), *gap.shown)
        self._pieces.append(Piece(gap.start, gap.stop, output, gap.step, gap))

    def _add_marker(self, position: int, words: str, step: str) -> None:
        self._pieces.append(self._piece_for(Sign(position, words, step)))

    def _add_lines(self, start: int, lines: Sequence[str], step: str) -> None:
        self._pieces.append(Piece(start, start + len(lines), lines, step))


def _around_gaps(runs: Sequence[Run], gaps: list[Gap]) -> Iterator[Run | Gap]:
    """The runs, with gaps in place of their lines. Each is taken off the end of `gaps`."""
    done = runs[0].start
    for run in runs:
        while done < run.stop:
            if gaps and gaps[-1].start == done:
                done = gaps[-1].stop
                yield gaps.pop()
            else:
                stop = min(run.stop, gaps[-1].start) if gaps else run.stop
                yield run.between(done, stop)
                done = stop


def _anchor_positions(lines: Sequence[str], longest: int) -> Iterator[int]:
    """Where each stretch ends: if it can, before a paragraph that is indented the least.

    So anchors tend to number the definitions, and seldom split what an edit will copy.
    """
    start = 0
    while len(lines) - start > longest:
        position, least = start + longest, None
        for index in range(start + longest, start + longest // 2, -1):
            if not lines[index - 1].strip() and (text := lines[index].lstrip()):
                indent = len(lines[index]) - len(text)
                if least is None or indent < least:
                    position, least = index, indent
                if not indent:
                    break
        yield position
        start = position
    yield len(lines)
