"""Read `once`'s own output back, from its text alone."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from slimtui.engines.once import markers
from slimtui.engines.once.layout import NEARBY, SEPARATORS, Run, split_row, without_number
from slimtui.engines.once.markers import Address


class Absent(NamedTuple):
    """Original lines for which a marker stands."""

    start: int
    stop: int
    number: int | None
    path: str
    back: int = 0
    """Set if each line repeats the one that is so many lines above it."""
    source: str | None = None
    """The name of the text that a reference points at; empty in the form of version 0.2."""


class _NotOurs(Exception):
    pass


def read_output(text: str) -> list[Run | Absent] | None:
    """Every original line once, in order; None for a text that `once` did not write.

    Each marker states a position or a count, so one that is only quoted does not add up.
    """
    if markers.OPENING not in text or f"\n{markers.OPENING}" not in f"\n{text}":
        return None
    lines = text.split("\n")
    depths = {
        index: len(line) - len(line.lstrip(markers.OPENING))
        for index, line in enumerate(lines)
        if markers.OPENING in line and line[0] == markers.OPENING
    }
    depth = max(depths.values())
    reader = _Reader(lines, has_references=markers.BETWEEN in text)
    try:
        return list(reader.read([i for i in depths if depths[i] == depth], depth)) or None
    except _NotOurs:
        return None


def is_example(text: str) -> bool:
    """Whether a document quotes a whole output in a code fence, so that its markers add up."""
    before, _opening, rest = text.partition(f"\n{markers.OPENING}")
    words = rest.partition("\n")[0].strip(f"{markers.OPENING}{markers.CLOSING}")
    # The other markers state their position in the text, which a quotation would shift.
    is_movable = any(re.fullmatch(each, words) for each in (markers.RUN, markers.HITS))
    is_first = not text.startswith(markers.OPENING)
    return is_movable and is_first and before.rpartition("\n")[2].startswith(("```", "~~~"))


def _expect(condition: object) -> None:
    if not condition:
        raise _NotOurs


class _Reader:
    def __init__(self, lines: list[str], has_references: bool) -> None:
        self._lines = lines
        self._has_references = has_references
        self._position = 0
        self._run_stop = self._hits_stop = self._prefix_stop = 0
        self._number_offset = 0
        """Within a run of numbered lines, a line's number less its position."""
        self._keeps_numbers = False
        self._folder = self._path = self._prefix = ""
        self._stated_total: int | None = None
        self._shortened = False
        """Whether the next line is only what a budget left of one."""

    def read(self, marker_lines: list[int], depth: int) -> Iterator[Run | Absent]:
        done = 0
        for index in marker_lines:
            yield from self._shown(done, index)
            line = self._lines[index]
            _expect(line.endswith(markers.CLOSING * depth))
            if absent := self._marker(line[depth:-depth]):
                yield absent
            done = index + 1
        yield from self._shown(done, len(self._lines))
        _expect(self._position >= max(self._run_stop, self._hits_stop, self._prefix_stop))
        _expect(self._stated_total in (None, self._position))

    def _shown(self, start: int, stop: int) -> Iterator[Run]:
        start += self._shortened
        self._shortened = False
        _expect(start <= stop)
        while start < stop:
            run = self._next_part(start, stop)
            start += len(run.lines)
            self._position = run.stop
            yield run

    def _next_part(self, start: int, stop: int) -> Run:
        position = self._position
        in_hits = position < self._hits_stop
        if position < self._run_stop:
            lines = self._lines[start : min(stop, start + self._run_stop - position)]
            if self._keeps_numbers:
                lines = list(map(without_number, lines))
            number = position + self._number_offset
            return Run(position, lines, number, NEARBY * in_hits, self._path * in_hits)
        if position < self._prefix_stop:
            endings = self._lines[start : min(stop, start + self._prefix_stop - position)]
            return Run(position, [self._prefix + ending for ending in endings])
        if not in_hits:
            return Run(position, self._lines[start:stop])
        if row := split_row(self._lines[start]):
            _expect(self._path)
            return Run(position, [row[2]], row[0], row[1], self._path)
        _expect(self._lines[start] in SEPARATORS)
        return Run(position, [self._lines[start]])

    def _marker(self, words: str) -> Absent | None:
        position = self._position
        if match := re.fullmatch(markers.ANCHOR, words):
            _expect(self._address(not match["output"]).line == int(match["first"]))
        elif match := re.fullmatch(markers.HEADING, words):
            _expect(position < self._hits_stop)
            self._path = self._folder + match["path"]
        elif match := re.fullmatch(markers.RUN, words):
            first, last = int(match["first"]), int(match["last"])
            _expect(position >= self._run_stop and first <= last)
            self._run_stop, self._number_offset = position + last - first + 1, first - position
            self._keeps_numbers = bool(match["numbered"])
        elif match := re.fullmatch(markers.HITS, words):
            _expect(position >= self._hits_stop and int(match["count"]))
            self._hits_stop = position + int(match["count"])
            self._folder, self._path = match["folder"] or "", ""
        elif match := re.fullmatch(markers.PREFIX, words):
            self._prefix, self._prefix_stop = match["prefix"], position + int(match["count"])
        elif match := re.fullmatch(markers.REMARK, words):
            _expect(self._stated_total is None)
            self._stated_total = position + int(match["count"])
        elif match := re.fullmatch(markers.GAP, words):
            return self._absent(match)
        else:
            _expect(self._has_references and re.fullmatch(markers.LOSS, words))
        return None

    def _address(self, is_numbered: bool) -> Address:
        _expect(is_numbered == (self._position < self._run_stop))
        return Address(self._position + (self._number_offset if is_numbered else 1), is_numbered)

    def _absent(self, gap: re.Match[str]) -> Absent:
        first = self._address(not gap["output"])
        count = int(gap["last"] or gap["first"]) - first.line + 1
        _expect(int(gap["first"]) == first.line and count > 0)
        start = self._position
        self._position += count
        _expect(not first.is_numbered or self._position <= self._run_stop)
        number = first.line if first.is_numbered else None
        path = self._path if start < self._hits_stop else ""
        absent = Absent(start, self._position, number, path)
        if gap["equal"] or gap["above"]:
            back = 1 if gap["equal"] else first.line - int(gap["above"])
            _expect(0 < back <= start)
            return absent._replace(back=back)
        if gap["shortened"]:
            self._shortened = True
        elif not gap["omitted"]:
            return absent._replace(source=gap["source"] or "")
        return absent
