"""Find the runs of a text that stand in the context, in time linear in both."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from slimtui.engines.once.sources import Source

# Shorter lines, such as a closing brace, are in every source and so tell nothing.
_SHORTEST_SEED = 8
_MOST_CANDIDATES = 12
_LEAST_LOOK_BACK = 32


class Match(NamedTuple):
    start: int
    stop: int
    source: Source
    offset: int
    """Where in the source's passage the run starts."""

    def between(self, start: int, stop: int) -> "Match":
        return Match(start, stop, self.source, self.offset + start - self.start)


class Matcher:
    def __init__(self, lines: Iterable[str], sources: Iterable[Source]) -> None:
        """`lines` are all that will be looked for. Earlier sources win a tie."""
        self._candidates: dict[str, list[Source]] = {}
        seeds: set[str] | None = None
        for source in sources:
            if seeds is None:
                seeds = {line for line in lines if len(line) >= _SHORTEST_SEED}
            for line in source.passage.first_places.keys() & seeds:
                candidates = self._candidates.setdefault(line, [])
                candidates.append(source)
                if len(candidates) == _MOST_CANDIDATES:
                    seeds.remove(line)

    def matches(self, lines: Sequence[str]) -> list[Match]:
        """In order and without overlap. Each is the longest that its first unusual line gives."""
        found: list[Match] = []
        done = 0
        for index, line in enumerate(lines if self._candidates else ()):
            if index < done or line not in self._candidates:
                continue
            match = max(
                (_run_through(lines, index, source) for source in self._candidates[line]),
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
