"""Find the lines of a text that stand in an earlier one, or higher up in the same."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import compress, count
from operator import ne
from typing import NamedTuple

from slimtui.engines.once.layout import Run
from slimtui.engines.once.sources import Copy, Earlier

_SHORTEST_LANDMARK = 8
_FIRST_REACH = 32
_MOST_CANDIDATES = 12
_WINDOW = 4


class Match(NamedTuple):
    """Lines that stand in `source` between the same two lines as here."""

    start: int
    stop: int
    """Within their run."""
    source: Copy
    offset: int
    """Where in the source they start."""


def is_landmark(line: str, copy: Copy) -> bool:
    """Whether a model that looks for the line in that text finds one place."""
    return (
        copy.counts[line] == 1
        and len(line.strip()) >= _SHORTEST_LANDMARK
        and any(map(str.isalnum, line))
    )


def find_matches(run: Run, start: int, stop: int, earlier: Earlier) -> Iterator[Match]:
    """In order. Wherever else a model finds the line above a match, the same lines follow it."""
    lines, start, stop = run.lines, start - run.start, stop - run.start
    own = set(lines[start:stop])
    known = set().union(*(own & source.positions.keys() for source in earlier.sources))
    done = start
    for index in compress(count(start), map(known.__contains__, lines[start:stop])):
        if index < done or len(lines[index]) < _SHORTEST_LANDMARK:
            continue
        if match := _match_after(lines, index, stop, earlier):
            yield match
            done = match.stop


def _match_after(lines: Sequence[str], index: int, stop: int, earlier: Earlier) -> Match | None:
    line = lines[index]
    if not any(is_landmark(line, copy) for copy in earlier.sources):
        return None
    holders = [copy for copy in earlier.copies if line in copy.positions]
    unclear = {copy.kind for copy in holders if copy.counts[line] > 1}
    if not (sources := [c for c in earlier.sources if c.kind not in unclear and c in holders]):
        return None
    # Looking only a little further than the last time keeps the whole search linear.
    reach = length = _FIRST_REACH // 4
    while length == reach:
        reach *= 4
        own = lines[index : min(index + reach, stop)]
        lengths, limits = {}, dict[tuple[str, bool], int]()
        for copy in holders:
            lengths[copy], limit = _agreement(own, copy)
            limits[copy.kind] = min(limit, limits.get(copy.kind, limit))
        source = max(sources, key=lambda copy: min(lengths[copy], limits[copy.kind]))
        length = min(lengths[source], limits[source.kind])
    below = next((n for n in range(length - 1, 0, -1) if is_landmark(own[n], source)), 0)
    return Match(index + 1, index + below, source, source.positions[line] + 1) if below else None


def _agreement(own: Sequence[str], copy: Copy) -> tuple[int, int]:
    """From the first of `own`: how many lines the copy shows alike, and how many before it
    shows another."""
    start = copy.positions[own[0]]
    theirs = copy.lines[start : start + len(own)]
    same = len(theirs)
    for index in compress(count(), map(ne, own, theirs)):
        same = min(same, index)
        if theirs[index] is not None:
            return same, index
    return same, len(own)


class RepeatFinder:
    """Finds blocks that repeat lines higher up in the same text."""

    def __init__(self, lines: Sequence[str]) -> None:
        self._lines = lines
        self._windows = list(map(hash, zip(*(lines[n:] for n in range(_WINDOW)), strict=False)))
        # Each window's last position: one that stands anywhere else recurs.
        last = dict(zip(self._windows, count()))
        self._recurring = []
        if len(last) < len(self._windows):
            early = compress(self._windows, map(ne, map(last.get, self._windows), count()))
            self._recurring = list(compress(count(), map(set(early).__contains__, self._windows)))
        self._positions: dict[int, list[int]] = {}
        self._is_shown = bytearray(len(lines))

    def repeats(self, start: int, stop: int) -> Iterator[tuple[int, int, int]]:
        """Each block's start, stop and distance to its copy. Ask for the shown lines in order."""
        self._is_shown[start:stop] = b"\1" * (stop - start)
        recurring = self._recurring
        done = start
        for index in recurring[bisect_left(recurring, start) : bisect_left(recurring, stop)]:
            if not self._is_shown[index]:
                continue
            positions = self._positions.setdefault(self._windows[index], [])
            if positions and index >= done:
                length, back = max((self._length(at, index, stop), index - at) for at in positions)
                if length > _WINDOW:
                    yield index, index + length, back
                # Looking again only from the middle of a block keeps the search linear.
                done = index + (
                    length if not all(self._is_shown[index : index + length]) else length // 2
                )
            if len(positions) < _MOST_CANDIDATES:
                positions.append(index)

    def leave_out(self, start: int, stop: int) -> None:
        self._is_shown[start:stop] = bytes(stop - start)

    def _length(self, earlier: int, index: int, stop: int) -> int:
        lines, is_shown = self._lines, self._is_shown
        length, limit = 0, min(index - earlier, stop - index)
        while (
            length < limit
            and is_shown[earlier + length]
            and lines[earlier + length] == lines[index + length]
        ):
            length += 1
        return length
