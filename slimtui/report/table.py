"""A table described once, for the terminal, the app, CSV and HTML."""

from bisect import bisect_left
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from slimtui.i18n import _
from slimtui.report.charts import Sentence, TimeChart
from slimtui.report.words import count, plain

_ROOMY_TEXT, _NARROWEST_TEXT = 36, 8


@dataclass(frozen=True, slots=True, eq=False)
class Column[Row]:
    title: str
    value: Callable[[Row], Any]
    """The raw value, which sorting and CSV use."""
    show: Callable[[Any], str] | None = None
    """Formats a number, which is then aligned right."""
    stretch: bool = False
    """Takes the spare width, and is the first to be cut."""
    optional: bool = False
    """Left out where the screen is too narrow."""
    tone: Callable[[Row], str] | None = None
    """good, bad, warning, muted or accent; empty for none."""
    keeps_end: Callable[[Row], bool] | None = None
    """Whether the cell is a path, which is cut from the left."""
    text: Callable[[Row], str] | None = None
    """Formats a number that takes the rest of its row to write, such as money."""
    may_go_below: bool = False
    """In a terminal that is too narrow it gets a line of its own, and is never cut."""

    def cell(self, row: Row) -> str:
        """The value as one line without control characters."""
        if self.text:
            return self.text(row)
        value = self.value(row)
        return self.show(value) if self.show else plain(str(value)[:1000])


@dataclass(frozen=True, slots=True)
class Table[Row]:
    title: str
    columns: Sequence[Column[Row]]
    rows: Sequence[Row]
    note: str = ""
    """A sentence shown beneath."""

    def without_zero_columns(self) -> Table[Row]:
        """Without the columns of numbers that are all zero or all unknown."""
        columns = [c for c in self.columns if not c.show or any(map(c.value, self.rows))]
        return replace(self, columns=columns) if self.rows else self

    def top(self, most: int | None) -> Table[Row]:
        """The first `most` rows, with a note of how many more there are; for None, all."""
        if most is None or len(self.rows) <= most:
            return self
        more = more_note(len(self.rows) - most)
        return replace(self, rows=self.rows[:most], note=f"{more}\n{self.note}".rstrip())


def column_widths(
    natural: Mapping[Column[Any], int], width: int, gap: int
) -> dict[Column[Any], int]:
    """Numbers are never cut. Texts give way first, the widest of them, then optional columns."""
    columns = list(natural)

    def widths(longest: int) -> dict[Column[Any], int]:
        return {c: natural[c] if c.show else min(natural[c], longest) for c in columns}

    def is_too_wide(longest: int) -> bool:
        return sum(widths(longest).values()) + gap * (len(columns) - 1) > width

    for column in reversed(list(natural)):
        if column.optional and is_too_wide(_ROOMY_TEXT):
            columns.remove(column)
    return widths(max(bisect_left(range(width + 1), True, key=is_too_wide) - 1, _NARROWEST_TEXT))


def more_note(left_out: int) -> str:
    return _("{count} more; --full lists all.").format(count=count(left_out)) if left_out else ""


Section = Table[Any] | TimeChart | list[Sentence] | str
"""A report is a list of these, with a blank line between them."""
