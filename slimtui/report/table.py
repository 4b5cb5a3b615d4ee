"""A table described once, for the terminal, the app, CSV and HTML."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from slimtui.report.words import plain

Row = TypeVar("Row")


@dataclass(frozen=True, slots=True)
class Column(Generic[Row]):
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

    def cell(self, row: Row) -> str:
        """The value as one line without control characters."""
        value = self.value(row)
        return self.show(value) if self.show else plain(str(value)[:1000])


@dataclass(frozen=True, slots=True)
class Table(Generic[Row]):
    title: str
    columns: Sequence[Column[Row]]
    rows: Sequence[Row]
    note: str = ""
    """A sentence shown beneath."""
