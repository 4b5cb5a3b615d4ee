"""Write a block: its gaps as markers, its numbers as anchors, its hits under their files."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from slimtui.engines.once import markers
from slimtui.engines.once.block import Block
from slimtui.engines.once.gaps import Gap
from slimtui.engines.once.grouping import Group, common_prefixes, groups_of_hits
from slimtui.engines.once.layout import MATCH, Part
from slimtui.engines.once.options import (
    COLOUR_CODES,
    LINE_NUMBERS,
    REDRAWS,
    REFERENCES,
    SEARCH_HITS,
)
from slimtui.engines.once.reading import read_output
from slimtui.engines.text.measure import tokens
from slimtui.engines.text.ranges import Ranges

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
    """`gaps` are in order, and one with a numbered address lies within one part."""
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
        self._pieces: list[Piece] = []
        self._group = Group(0, 0, "")
        self._path = ""

    def pieces(self) -> list[Piece]:
        parts = self._block.parts
        may_group = self._block.steps.search_hits and any(part.path for part in parts)
        gaps = (gap[:2] for gap in self._inner_gaps)
        groups = list(groups_of_hits(parts, Ranges(gaps)))[::-1] if may_group else []
        for item in self._items():
            if isinstance(item, Gap):
                self._add_gap(item)
                continue
            while groups and groups[-1].stop <= item.start:
                groups.pop()
            if item.path and groups and groups[-1].start <= item.start:
                self._add_hits(item, groups[-1])
            else:
                self._add_part(item)
        if self._block.removed:
            self._add_remark()
        return self._pieces

    def _items(self) -> Iterator[Part | Gap]:
        """The parts, with the gaps that are named by position taken out of them."""
        gaps = self._outer_gaps
        done = 0
        for part in self._block.parts:
            while done < part.stop:
                if gaps and gaps[-1].start == done:
                    done = gaps[-1].stop
                    yield gaps.pop()
                else:
                    stop = min(part.stop, gaps[-1].start) if gaps else part.stop
                    yield part.between(done, stop)
                    done = stop

    def _add_part(self, part: Part) -> None:
        printed = self._block.lines[part.start : part.stop]
        if part.number is None:
            self._add_output(part)
        elif not part.path and self._needs_run(part):
            self._add_run(part, printed, LINE_NUMBERS)
        else:
            self._add_lines(part.start, printed, "")

    def _add_output(self, part: Part) -> None:
        done = part.start
        for start, stop, prefix, step in common_prefixes(part, self._block):
            if done < start:
                self._add_lines(done, part.between(done, start).lines, "")
            self._add_marker(start, markers.common_prefix(stop - start, prefix), step)
            endings = [line[len(prefix) :] for line in part.between(start, stop).lines]
            self._add_lines(start, endings, step)
            done = stop
        if done < part.stop:
            self._add_lines(done, part.between(done, part.stop).lines, "")

    def _add_hits(self, part: Part, group: Group) -> None:
        if group is not self._group:
            self._group, self._path = group, ""
            count = group.stop - part.start
            self._add_marker(part.start, markers.hits(count, group.folder), SEARCH_HITS)
        if part.path != self._path:
            self._path = part.path
            heading = markers.heading(part.path[len(group.folder) :])
            self._add_marker(part.start, heading, SEARCH_HITS)
        if self._needs_run(part):
            self._add_run(part, part.rows(with_path=False), SEARCH_HITS)
        else:
            self._add_lines(part.start, part.rows(with_path=False), SEARCH_HITS)

    def _needs_run(self, part: Part) -> bool:
        if self._inner_gaps and self._inner_gaps[-1].start < part.stop:
            return True
        is_long = len(part.lines) >= _SHORTEST_BARE_RUN
        return self._block.steps.line_numbers and is_long and part.role != MATCH

    def _add_run(self, part: Part, numbered: Sequence[str], step: str) -> None:
        keeps_numbers = not self._block.steps.line_numbers
        if keeps_numbers and step == LINE_NUMBERS:
            step = ""
        words = markers.run(part.number or 0, len(part.lines), keeps_numbers)
        self._add_marker(part.start, words, step or self._inner_gaps[-1].step)
        gaps = self._inner_gaps
        done = part.start
        while done < part.stop:
            if gaps and gaps[-1].start == done:
                done = gaps[-1].stop
                self._add_gap(gaps.pop())
                continue
            stop = min(part.stop, gaps[-1].start) if gaps else part.stop
            if keeps_numbers:
                self._add_lines(done, numbered[done - part.start : stop - part.start], step)
            else:
                self._add_bare(part.between(done, stop), done > part.start, step)
            done = stop

    def _add_bare(self, part: Part, follows_gap: bool, step: str) -> None:
        start = 0
        for stop in _anchor_places(part.lines, self._block.steps.anchor_every):
            if start or follows_gap:
                words = markers.anchor((part.number or 0) + start)
                self._add_marker(part.start + start, words, step)
            self._add_lines(part.start + start, part.lines[start:stop], step)
            start = stop

    def _add_remark(self) -> None:
        """Say what was taken out of the lines, above the first that is not the host's own."""
        block, pieces = self._block, self._pieces
        top = next((stop for start, stop in block.notices if not start), 0)
        first = pieces[0]
        top = 0 if first.step or first.gap else min(top, first.stop, len(block.lines) - 1)
        words = markers.remark(len(block.lines) - top, [_REMOVED[step] for step in block.removed])
        remark = Piece(top, top, (markers.bracket(words, self._depth),), next(iter(block.removed)))
        if top:
            halves = Piece(0, top, first.output[:top]), Piece(top, first.stop, first.output[top:])
            pieces[:1] = [piece for piece in (halves[0], remark, halves[1]) if piece.output]
        else:
            pieces.insert(0, remark)

    def _add_gap(self, gap: Gap) -> None:
        output = (markers.bracket(gap.words, self._depth), *gap.shown)
        self._pieces.append(Piece(gap.start, gap.stop, output, gap.step, gap))

    def _add_marker(self, position: int, words: str, step: str) -> None:
        self._pieces.append(Piece(position, position, (markers.bracket(words, self._depth),), step))

    def _add_lines(self, start: int, lines: Sequence[str], step: str) -> None:
        self._pieces.append(Piece(start, start + len(lines), lines, step))


def _anchor_places(lines: Sequence[str], longest: int) -> Iterator[int]:
    """Where each stretch ends: if it can, before a paragraph that is indented the least.

    So anchors tend to number the definitions, and seldom split what an edit will copy.
    """
    start = 0
    while len(lines) - start > longest:
        place, least = start + longest, None
        for index in range(start + longest, start + longest // 2, -1):
            if not lines[index - 1].strip() and (text := lines[index].lstrip()):
                indent = len(lines[index]) - len(text)
                if least is None or indent < least:
                    place, least = index, indent
                if not indent:
                    break
        yield place
        start = place
    yield len(lines)
