"""Sentences, charts and tables in one scroll, with a cursor on the tables' rows."""

from bisect import bisect_right
from collections.abc import Callable, Sequence
from itertools import accumulate
from typing import Any

from rich.cells import cell_len
from textual.message import Message

from slimtui.report.table import Table
from slimtui.ui.ink import Line, cut, fit, paragraph, tint
from slimtui.ui.widgets.panel import Scroller, clamp

Drawing = Callable[[int], list[Line]]
SheetPart = Table[Any] | str | Drawing

GAP = 2
NARROWEST_TEXT = 12


class Grid:
    """A table's lines. Its columns widen to the rows seen so far, so no number is ever cut."""

    def __init__(self, table: Table[Any], width: int, gap: int) -> None:
        self.table = table
        self._width, self._gap = width, gap
        self._natural = [cell_len(column.title) for column in table.columns]
        self._widths: dict[int, int] = {}
        self.measure(0, 40)

    def __len__(self) -> int:
        return len(self.table.rows)

    def measure(self, start: int, stop: int) -> None:
        columns, rows = self.table.columns, self.table.rows[start:stop]
        self._natural = [
            max([width, *(cell_len(column.cell(row)) for row in rows)])
            for width, column in zip(self._natural, columns, strict=True)
        ]
        widths = dict(enumerate(self._natural))
        texts = sorted(
            (index for index in widths if not columns[index].show),
            key=lambda index: (not columns[index].stretch, -widths[index]),
        )

        def excess() -> int:
            return sum(widths.values()) + self._gap * (len(widths) - 1) - self._width

        def squeeze(index: int, least: int) -> None:
            if index in widths:
                widths[index] -= clamp(excess(), 0, max(widths[index] - least, 0))

        for index in texts:
            squeeze(index, 2 * NARROWEST_TEXT)
        for index in reversed(range(len(columns))):
            if columns[index].optional and excess() > 0:
                del widths[index]
        for least in (NARROWEST_TEXT, 4):
            for index in texts:
                squeeze(index, least)
        for index in reversed(texts):
            if index in widths:
                widths[index] += clamp(-excess(), 0, self._natural[index] - widths[index])
        self._widths = widths

    def header(self) -> Line:
        columns = self.table.columns
        return self._line(lambda index: (columns[index].title, f"muted strong @sort_by:{index}"))

    def __getitem__(self, place: int) -> Line:
        row, columns = self.table.rows[place], self.table.columns

        def cell(index: int) -> tuple[str, str]:
            column = columns[index]
            return column.cell(row), column.tone(row) if column.tone else ""

        return self._line(cell)

    def _line(self, cell: Callable[[int], tuple[str, str]]) -> Line:
        line: Line = []
        for index, width in self._widths.items():
            text, roles = cell(index)
            if self.table.columns[index].show:
                text = " " * (width - cell_len(text)) + text
            line += [*fit([(text, roles)], width), (" " * self._gap, "")]
        return line


class Sheet(Scroller):
    HAS_CURSOR = True

    class Chosen(Message):
        """Enter or a double click on a row."""

        def __init__(self, row: Any) -> None:
            super().__init__()
            self.row = row

    def __init__(
        self, id: str | None = None, gap: int = GAP, moved: Callable[[], None] = lambda: None
    ) -> None:
        super().__init__(id)
        self._gap = gap
        self._moved = moved
        self._parts: Sequence[SheetPart] = ()
        self._blocks: list[list[Line] | Grid] = []
        self._firsts = [0]
        self._width = 0
        self._cursor = 0
        """Counts the rows of tables only."""
        self._top = 0
        self._follow = False

    def show(self, parts: Sequence[SheetPart], cursor: int | None = None) -> None:
        """Replace the content. The cursor stays where it is unless `cursor` names a row."""
        self._parts, self._width = parts, 0
        self._cursor = clamp(self._cursor if cursor is None else cursor, 0, self._row_count() - 1)
        if cursor is not None:
            self._follow = cursor > 0
            self._top = self._top if cursor else 0
        self.redraw()

    @property
    def cursor(self) -> int:
        return self._cursor

    @property
    def row(self) -> Any:
        """The row under the cursor, or None."""
        place = self._cursor
        for part in self._parts:
            if isinstance(part, Table):
                if place < len(part.rows):
                    return part.rows[place]
                place -= len(part.rows)
        return None

    def do_open(self) -> None:
        if self.row is not None:
            self.post_message(self.Chosen(self.row))

    def move(self, rows: int) -> None:
        target = clamp(self._cursor + rows, 0, self._row_count() - 1)
        if target != self._cursor + rows:
            # Text above the first row or below the last must be reachable too.
            self._top += rows
        self._place(target, follow=target == self._cursor + rows)

    def roll(self, rows: int) -> None:
        self._top += rows
        self._place(self._nearest_row(self._line_of(self._cursor) + rows), follow=False)

    def clicked(self, x: int, y: int, twice: bool) -> None:
        line = self._top + y
        if self._row_count() and self._line_of(self._nearest_row(line)) == line:
            self._place(self._nearest_row(line), follow=False)
            if twice:
                self.do_open()

    def draw(self, width: int, height: int) -> list[Line]:
        self._lay_out(width - 2)
        total, cursor_line = self._firsts[-1], self._line_of(self._cursor)
        if self._follow:
            self._top = clamp(self._top, cursor_line - height + 1, cursor_line - 1)
        self._top = clamp(self._top, 0, total - height)
        stop = min(self._top + height, total)
        for first, block in zip(self._firsts, self._blocks, strict=False):
            if isinstance(block, Grid):
                block.measure(max(self._top - first, 0), max(stop - first, 0))
        thumb = range(self._top * height // max(total, 1), stop * height // max(total, 1) + 1)
        lines = []
        for y, number in enumerate(range(self._top, stop)):
            line = cut([(" ", ""), *self._line(number, y == 0)], 0, width - 1)
            if number == cursor_line and y and self.HAS_CURSOR:
                line = tint(line, "cursor" if self.has_focus else "resting")
            lines.append([*line, ("▐" if total > height and y in thumb else " ", "faint")])
        return lines

    def _line(self, number: int, at_top: bool) -> Line:
        place = bisect_right(self._firsts, number) - 1
        block, offset = self._blocks[place], number - self._firsts[place]
        if isinstance(block, Grid):
            # A table's header sticks to the top.
            return block.header() if at_top or not offset else block[offset - 1]
        return block[offset]

    def _lay_out(self, width: int) -> None:
        if width == self._width:
            return
        self._width, self._blocks = width, []
        for part in self._parts:
            if self._blocks:
                self._blocks.append([[]])
            if isinstance(part, Table):
                self._blocks.append(paragraph(part.title, width, "title") if part.title else [])
                self._blocks.append(Grid(part, width, self._gap))
                self._blocks.append(paragraph(part.note, width, "muted") if part.note else [])
            else:
                self._blocks.append(
                    paragraph(part, width) if isinstance(part, str) else part(width)
                )
        heights = (len(block) + isinstance(block, Grid) for block in self._blocks)
        self._firsts = [0, *accumulate(heights)]

    def _place(self, cursor: int, follow: bool) -> None:
        before, self._cursor, self._follow = self._cursor, cursor, follow
        self.redraw()
        if cursor != before:
            self._moved()

    def _row_count(self) -> int:
        tables = (part for part in self._parts if self.HAS_CURSOR and isinstance(part, Table))
        return sum(len(table.rows) for table in tables)

    def _row_lines(self) -> list[range]:
        """For each table, the lines that its rows are on."""
        return [
            range(first + 1, first + 1 + len(block))
            for first, block in zip(self._firsts, self._blocks, strict=False)
            if isinstance(block, Grid)
        ]

    def _line_of(self, row: int) -> int:
        for lines in self._row_lines():
            if row < len(lines):
                return lines[row]
            row -= len(lines)
        return -1

    def _nearest_row(self, line: int) -> int:
        above = sum(clamp(line - lines.start, 0, len(lines)) for lines in self._row_lines())
        return clamp(above, 0, self._row_count() - 1)
