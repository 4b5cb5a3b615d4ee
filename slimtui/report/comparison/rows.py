"""The rows of a comparison. Both sides are drawn from one row, so they cannot drift apart."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from slimtui.engines.result import Fate, Span
from slimtui.engines.text.ranges import Ranges

SMALLEST_FOLD = 2


class ComparisonRow(NamedTuple):
    span: Span
    line: int
    """The original line; for a row without one, the line before it."""
    lines: int
    """How many original lines it stands for: 1, more for a fold, 0 for output alone."""
    offset: int
    """Its position in the span."""

    @property
    def output_line(self) -> int | None:
        """The slimmed line that faces it."""
        faced = (self.span.fate is Fate.KEPT and self.lines) or self.offset < len(self.span.output)
        return self.span.at + self.offset if faced else None


class _Stretch(NamedTuple):
    """Rows in a run: one for each line from `start`, or a single fold of `folded` lines."""

    span: Span
    start: int
    rows: int
    folded: int = 0


class RowMap:
    """Rows by index, in time and memory that follow the number of spans, not of lines."""

    def __init__(self, spans: Sequence[Span], revealed: Ranges | None = None) -> None:
        """Omitted lines outside `revealed` are folded; with None, nothing is."""
        self._stretches = [part for span in spans for part in _stretches(span, revealed)]
        self._firsts = [0, *accumulate(part.rows for part in self._stretches)]
        self._by_line = sorted(
            (part.start, index)
            for index, part in enumerate(self._stretches)
            if part.start < part.span.stop
        )

    def __len__(self) -> int:
        return self._firsts[-1]

    def __iter__(self) -> Iterator[ComparisonRow]:
        return map(self.__getitem__, range(len(self)))

    def __getitem__(self, index: int) -> ComparisonRow:
        position = bisect_right(self._firsts, index) - 1
        span, start, _rows, folded = self._stretches[position]
        line = start + index - self._firsts[position]
        if line >= span.stop:
            return ComparisonRow(span, max(span.stop - 1, 0), 0, line - span.start)
        return ComparisonRow(span, line, folded or 1, line - span.start)

    def index_of(self, line: int) -> int:
        """The row that shows `line`, or the fold that hides it."""
        if not self._by_line:
            return 0
        start, position = self._by_line[bisect_right(self._by_line, (line, len(self._firsts))) - 1]
        return self._firsts[position] + min(line - start, self._stretches[position].rows - 1)


def _stretches(span: Span, revealed: Ranges | None) -> Iterator[_Stretch]:
    position = span.start
    if span.fate is not Fate.KEPT and revealed is not None:
        # The lines that face the span's output stay in view.
        for start, stop in revealed.gaps(span.start + max(len(span.output), 1), span.stop):
            if stop - start >= SMALLEST_FOLD:
                yield _Stretch(span, position, start - position)
                yield _Stretch(span, start, 1, stop - start)
                position = stop
    end = max(span.stop, span.start + len(span.output))
    if position < end:
        yield _Stretch(span, position, end - position)
