"""Charts described once. They draw themselves in block characters; a page draws them in HTML."""

from collections.abc import Sequence
from typing import NamedTuple

_RISING = " ▁▂▃▄▅▆▇█"
_BAR_CELLS = 20
_WIDENING = ("", *"▏▎▍▌▋▊▉")


class Sentence(NamedTuple):
    """Its tone is strong, good, bad, warning, muted or accent."""

    text: str
    tone: str = ""


def share_bar(share: float) -> str:
    """A share of a whole as a bar of one width, for a table's cell."""
    cells, eighths = divmod(min(max(round(8 * share * _BAR_CELLS), share > 0), 8 * _BAR_CELLS), 8)
    return ("█" * cells + _WIDENING[eighths]).ljust(_BAR_CELLS, "·")


class Period(NamedTuple):
    label: str
    amount: float
    detail: str
    """What a page shows when the pointer is on it."""


class TimeChart(NamedTuple):
    title: str
    periods: Sequence[Period]
    """Oldest first, with the empty ones."""
    peak: str
    """The largest amount, in words."""

    def rows(self, width: int, height: int = 3) -> list[Sentence]:
        """The latest periods that fit in `width` cells, with a line of labels beneath."""
        periods = self.periods[-max(width - len(self.peak) - 2, 1) :]
        size = min(max((width - len(self.peak) - 2) // len(periods), 1), height)
        highest = max(period.amount for period in self.periods) or 1
        eighths = [max(round(8 * height * p.amount / highest), p.amount > 0) for p in periods]
        rows = [
            "".join(
                (_RISING[min(max(each - 8 * level, 0), 8)] * max(size - 1, 1)).ljust(size)
                for each in eighths
            )
            for level in reversed(range(height))
        ]
        rows[0] += f" {self.peak}"
        first, last = periods[0].label, periods[-1].label
        labels = (
            first if first == last else f"{first}  {last:>{max(len(rows[1]) - len(first) - 2, 0)}}"
        )
        return [*(Sentence(row.rstrip(), "accent") for row in rows), Sentence(labels, "muted")]
