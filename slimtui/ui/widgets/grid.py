"""A table laid out in lines of a given width."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from rich.cells import cell_len

from slimtui.report.table import Column, Table, column_widths
from slimtui.ui.lines import Line, fit, fit_end, wrap


class Grid:
    """Its columns widen to the rows seen so far, so no number is ever cut."""

    def __init__(self, table: Table[Any], width: int, gap: int) -> None:
        long = [column for column in table.columns if column.may_go_below]
        cells = ([c.title, *map(c.cell, table.rows)] for c in table.columns)
        if long and sum(max(map(cell_len, texts)) + gap for texts in cells) <= width:
            long = []
        self.below = [
            line for row in (table.rows if long else ()) for line in _below(table, long, row, width)
        ]
        """What columns that may go below hold, if the table is too wide with them."""
        self.table = table = replace(table, columns=[c for c in table.columns if c not in long])
        self._width, self._gap = width, gap
        self._natural = [cell_len(column.title) for column in table.columns]
        self._widths: dict[int, int] = {}
        self._cells: dict[int, list[str]] = {}
        self.measure(0, 40)

    def __len__(self) -> int:
        return len(self.table.rows)

    def measure(self, start: int, stop: int) -> None:
        """Fit the columns to these rows as well. They must be measured before they are drawn."""
        columns, rows = self.table.columns, self.table.rows
        for position in range(start, min(stop, len(rows))):
            if position not in self._cells:
                self._cells[position] = cells = [column.cell(rows[position]) for column in columns]
                self._natural = list(map(max, self._natural, map(cell_len, cells)))
        natural = dict(zip(columns, self._natural, strict=True))
        widths = column_widths(natural, self._width, self._gap)
        self._widths = {columns.index(column): size for column, size in widths.items()}

    def header(self, link: str = "") -> Line:
        """A title links to `link`, a colon and its column's index."""
        roles = f"muted strong @{link}:{{}}" if link else "muted strong"
        return self._line(lambda index, column: (column.title, roles.format(index), False))

    def __getitem__(self, position: int) -> Line:
        row, cells = self.table.rows[position], self._cells[position]

        def cell(index: int, column: Column[Any]) -> tuple[str, str, bool]:
            keeps_end = bool(column.keeps_end and column.keeps_end(row))
            return cells[index], column.tone(row) if column.tone else "", keeps_end

        return self._line(cell)

    def _line(self, cell: Callable[[int, Column[Any]], tuple[str, str, bool]]) -> Line:
        line: Line = []
        for index, width in self._widths.items():
            column = self.table.columns[index]
            text, roles, keeps_end = cell(index, column)
            if column.show:
                text = " " * (width - cell_len(text)) + text
            line += fit_end(text, roles, width) if keeps_end else fit([(text, roles)], width)
            line.append((" " * self._gap, ""))
        return line


def _below(table: Table[Any], long: Sequence[Column[Any]], row: Any, width: int) -> list[Line]:
    pieces = [(f" {c.cell(row)}", c.tone(row) if c.tone else "") for c in long if c.cell(row)]
    name = table.columns[0].cell(row)
    # In a numbered list the number is enough to tell the row.
    label = number[0] if (number := re.match(r"\d+\.(?= )", name)) else f"{name}:"
    return wrap([(label, "muted"), *pieces], width) if pieces else []
