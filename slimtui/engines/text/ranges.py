"""Sets of line numbers, kept as runs so that their cost does not grow with a run's length."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator

from slimtui.engines.result import Fate, Span

Run = tuple[int, int]


class Ranges:
    def __init__(self, runs: Iterable[Run] = ()) -> None:
        self._starts: list[int] = []
        self._stops: list[int] = []
        for start, stop in sorted(runs):
            if self._stops and start <= self._stops[-1]:
                self._stops[-1] = max(stop, self._stops[-1])
            elif start < stop:
                self._starts.append(start)
                self._stops.append(stop)

    def __iter__(self) -> Iterator[Run]:
        return zip(self._starts, self._stops, strict=True)

    def __len__(self) -> int:
        return sum(self._stops) - sum(self._starts)

    def __bool__(self) -> bool:
        return bool(self._starts)

    def __contains__(self, line: int) -> bool:
        return self.touches(line, line + 1)

    def __or__(self, other: Iterable[Run]) -> Ranges:
        return Ranges([*self, *other])

    def __sub__(self, other: Ranges) -> Ranges:
        return Ranges(gap for start, stop in self for gap in other.gaps(start, stop))

    def touches(self, start: int, stop: int) -> bool:
        index = bisect_right(self._stops, start)
        return index < len(self._starts) and self._starts[index] < stop

    def gaps(self, start: int, stop: int) -> Iterator[Run]:
        """The runs of `start` to `stop` that are not in this set."""
        for index in range(bisect_right(self._stops, start), len(self._starts)):
            if self._starts[index] >= stop:
                break
            if start < self._starts[index]:
                yield start, self._starts[index]
            start = self._stops[index]
        if start < stop:
            yield start, stop


def lines_with(fate: Fate, spans: Iterable[Span]) -> Ranges:
    return Ranges((span.start, span.stop) for span in spans if span.fate is fate)
