"""Find the runs of a text that stand in the context, in time linear in both."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import compress, count, repeat
from operator import gt
from typing import NamedTuple

from slimtui.engines.once.sources import Source

# Shorter lines, such as a closing brace, are in every source and so tell nothing.
_SHORTEST_SEED = 8
_MOST_CANDIDATES = 12
_LEAST_LOOK_BACK = 32
_WINDOW = 4


class Match(NamedTuple):
    start: int
    stop: int
    source: Source
    offset: int
    """Where in the source's passage the run starts."""

    def between(self, start: int, stop: int) -> Match:
        return Match(start, stop, self.source, self.offset + start - self.start)


def seeds_among(lines: Iterable[str]) -> set[str]:
    return {line for line in lines if len(line) >= _SHORTEST_SEED}


class Matcher:
    def __init__(self, seeds: set[str], sources: Iterable[Source]) -> None:
        """A run is found if one of its lines is among `seeds`. Earlier sources win a tie."""
        self._candidates: dict[str, list[Source]] = {}
        wanted = set(seeds)
        for source in sources:
            for line in source.passage.first_places.keys() & wanted:
                candidates = self._candidates.setdefault(line, [])
                candidates.append(source)
                if len(candidates) == _MOST_CANDIDATES:
                    wanted.remove(line)

    def matches(self, lines: Sequence[str]) -> list[Match]:
        """In order and without overlap. Each is the longest that its first unusual line gives."""
        found: list[Match] = []
        done = 0
        are_seeds = map(self._candidates.__contains__, lines if self._candidates else ())
        for index in compress(count(), are_seeds):
            if index < done:
                continue
            match = max(
                (_run_through(lines, index, source) for source in self._candidates[lines[index]]),
                key=lambda each: each.stop - each.start,
            )
            while found and found[-1].start >= match.start:
                found.pop()
            if found and found[-1].stop > match.start:
                last = found[-1]
                if last.stop - last.start < match.stop - match.start:
                    found[-1] = last.between(last.start, match.start)
                else:
                    match = match.between(last.stop, match.stop)
            found.append(match)
            done = match.stop
        return found


def _run_through(lines: Sequence[str], index: int, source: Source) -> Match:
    known = source.passage.lines
    shift = source.passage.first_places[lines[index]] - index
    stop, limit = index + 1, min(len(lines), len(known) - shift)
    while stop < limit and lines[stop] == known[stop + shift]:
        stop += 1
    # Looking back no further than ahead keeps the whole search linear.
    start, limit = index, max(0, -shift, index - max(stop - index, _LEAST_LOOK_BACK))
    while start > limit and lines[start - 1] == known[start - 1 + shift]:
        start -= 1
    return Match(start, stop, source, start + shift)


class RepeatFinder:
    """Finds blocks that repeat lines higher up in the same text."""

    def __init__(self, lines: Sequence[str]) -> None:
        self._lines = lines
        self._windows = list(map(hash, zip(*(lines[n:] for n in range(_WINDOW)), strict=False)))
        counts = Counter(self._windows)
        are_recurring = map(gt, map(counts.__getitem__, self._windows), repeat(1))
        has_any = len(counts) < len(self._windows)
        self._recurring = list(compress(count(), are_recurring)) if has_any else []
        self._places: dict[int, list[int]] = {}
        self._is_shown = bytearray(len(lines))

    def repeats(self, start: int, stop: int) -> Iterator[tuple[int, int, int]]:
        """Each block's start, stop and distance to its copy. Ask for the shown lines in order."""
        self._is_shown[start:stop] = b"\1" * (stop - start)
        recurring = self._recurring
        done = start
        for index in recurring[bisect_left(recurring, start) : bisect_left(recurring, stop)]:
            if not self._is_shown[index]:
                continue
            places = self._places.setdefault(self._windows[index], [])
            if places and index >= done:
                length, back = max((self._length(at, index, stop), index - at) for at in places)
                if length > _WINDOW:
                    yield index, index + length, back
                # Looking again only from the middle of a block keeps the search linear.
                done = index + (
                    length if not all(self._is_shown[index : index + length]) else length // 2
                )
            if len(places) < _MOST_CANDIDATES:
                places.append(index)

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
