"""Write a block: its gaps as markers, its numbers as anchors, its hits under their files."""

import os
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from slimtui.engines.once import markers
from slimtui.engines.once.layout import MATCH, Part
from slimtui.engines.once.options import COLOUR_CODES, LINE_NUMBERS, REDRAWS, SEARCH_HITS
from slimtui.engines.once.planning import Gap, Plan

# With fewer lines, their numbers cost less than the marker that would replace them.
_SHORTEST_BARE_RUN = 5
_SHORTEST_FOLDER = 12
_DEEPEST_BRACKETS = 4
_REMOVED = {COLOUR_CODES: "colour codes", REDRAWS: "progress redraws"}


class Piece(NamedTuple):
    """Original lines and what is written for them. An added marker has no original lines."""

    start: int
    stop: int
    output: Sequence[str]
    step: str = ""
    """Empty if the lines are written as the plan has them."""
    gap: Gap | None = None


class Written(NamedTuple):
    pieces: list[Piece]
    block: str


def write(plan: Plan, gaps: Sequence[Gap]) -> Written:
    """`gaps` are in order, and one with a numbered address lies within one part."""
    depth = markers.depth_for(plan.text)
    if depth > _DEEPEST_BRACKETS:
        return as_it_is(plan)
    return _joined(plan, _Writer(plan, gaps, depth).pieces())


def as_it_is(plan: Plan) -> Written:
    lines = plan.original.split("\n") if plan.removed else plan.lines
    return Written([Piece(0, len(lines), lines)], plan.block)


def as_a_quotation(plan: Plan) -> Written:
    """For a text that is itself `once`'s output, and would otherwise be read back as such."""
    (whole,) = as_it_is(plan).pieces
    marker = markers.bracket(markers.remark(whole.stop, ()), markers.depth_for(plan.original))
    return _joined(plan, [Piece(0, 0, (marker,)), whole])


def _joined(plan: Plan, pieces: list[Piece]) -> Written:
    text = "\n".join(["\n".join(piece.output) for piece in pieces])
    return Written(pieces, plan.wrapping.around(text) if plan.wrapping else text)


class _Group(NamedTuple):
    """Search lines that go under one marker."""

    stop: int
    folder: str


class _Writer:
    def __init__(self, plan: Plan, gaps: Sequence[Gap], depth: int) -> None:
        self._plan = plan
        self._depth = depth
        self._outer_gaps = [gap for gap in reversed(gaps) if not gap.first.is_numbered]
        self._inner_gaps = [gap for gap in reversed(gaps) if gap.first.is_numbered]
        self._pieces: list[Piece] = []
        self._group = _Group(0, "")
        self._path = ""

    def pieces(self) -> list[Piece]:
        groups = list(_groups(self._plan.parts))[::-1] if self._plan.steps.search_hits else []
        for item in self._items():
            if isinstance(item, Gap):
                self._add_gap(item)
                continue
            while groups and groups[-1][1].stop <= item.start:
                groups.pop()
            if item.path and groups and groups[-1][0] <= item.start:
                self._add_hits(item, groups[-1][1])
            else:
                self._add_part(item)
        if self._plan.removed:
            self._add_remark()
        return self._pieces

    def _items(self) -> Iterator[Part | Gap]:
        """The parts, with the gaps that are named by position taken out of them."""
        gaps = self._outer_gaps
        done = 0
        for part in self._plan.parts:
            while done < part.stop:
                if gaps and gaps[-1].start == done:
                    done = gaps[-1].stop
                    yield gaps.pop()
                else:
                    stop = min(part.stop, gaps[-1].start) if gaps else part.stop
                    yield (
                        part
                        if (done, stop) == (part.start, part.stop)
                        else part.between(done, stop)
                    )
                    done = stop

    def _add_part(self, part: Part) -> None:
        if part.number is not None and self._needs_run(part, bool(part.path)):
            self._add_run(part, self._plan.lines[part.start : part.stop], bool(part.path))
        else:
            self._add_lines(part.start, self._plan.lines[part.start : part.stop], "")

    def _add_hits(self, part: Part, group: _Group) -> None:
        if group is not self._group:
            self._group, self._path = group, ""
            count = group.stop - part.start
            self._add_marker(part.start, markers.hits(count, group.folder), SEARCH_HITS)
        if part.path != self._path:
            self._path = part.path
            heading = markers.heading(part.path[len(group.folder) :])
            self._add_marker(part.start, heading, SEARCH_HITS)
        if self._needs_run(part, False):
            self._add_run(part, part.rows(with_path=False), False)
        else:
            self._add_lines(part.start, part.rows(with_path=False), SEARCH_HITS)

    def _needs_run(self, part: Part, keeps_numbers: bool) -> bool:
        has_gap = bool(self._inner_gaps) and self._inner_gaps[-1].start < part.stop
        return has_gap or (not keeps_numbers and self._drops_numbers(part))

    def _drops_numbers(self, part: Part) -> bool:
        is_long = len(part.lines) >= _SHORTEST_BARE_RUN
        return self._plan.steps.line_numbers and is_long and part.role != MATCH

    def _add_run(self, part: Part, numbered: Sequence[str], keeps_numbers: bool) -> None:
        keeps_numbers = keeps_numbers or not self._plan.steps.line_numbers
        is_grouped = bool(part.path) and part.start < self._group.stop
        step = SEARCH_HITS if is_grouped else "" if keeps_numbers else LINE_NUMBERS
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
        for stop in _anchor_places(part.lines, self._plan.steps.anchor_every):
            if start or follows_gap:
                words = markers.anchor((part.number or 0) + start)
                self._add_marker(part.start + start, words, step)
            self._add_lines(part.start + start, part.lines[start:stop], step)
            start = stop

    def _add_remark(self) -> None:
        """Say what was taken out of the lines, above the first that is not the host's own."""
        plan, pieces = self._plan, self._pieces
        top = next((n for n, line in enumerate(plan.notices) if n != line), len(plan.notices))
        first = pieces[0]
        top = 0 if first.step or first.gap else min(top, first.stop, len(plan.lines) - 1)
        words = markers.remark(
            len(plan.lines) - top, tuple(map(_REMOVED.__getitem__, plan.removed))
        )
        remark = Piece(top, top, (markers.bracket(words, self._depth),), next(iter(plan.removed)))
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


def _groups(parts: Sequence[Part]) -> Iterator[tuple[int, _Group]]:
    """Each stretch of hits that grouping makes shorter, with its start."""
    hits: list[Part] = []
    for part in [*parts, Part(0, ["the end"])]:
        if part.path:
            hits.append(part)
        elif hits and not (part.number is None and set(part.lines) <= {"--", "--\r", "", "\r"}):
            paths = [each.path for each in hits]
            headings = [
                path for path, last in zip(paths, ["", *paths], strict=False) if path != last
            ]
            folder = _common_folder(headings)
            before = sum((len(each.path) + 1) * len(each.lines) for each in hits)
            after = sum(len(markers.heading(path)) + 8 - len(folder) for path in headings)
            if before > after + len(markers.hits(0, folder)) + 8:
                yield hits[0].start, _Group(hits[-1].stop, folder)
            hits = []


def _common_folder(paths: Sequence[str]) -> str:
    common = os.path.commonprefix(list(paths))  # noqa: RUF071 (the paths may be of another system)
    folder = common[: max(common.rfind("/"), common.rfind("\\")) + 1]
    return folder if len(folder) * (len(paths) - 1) >= 2 * _SHORTEST_FOLDER else ""
