"""Sentences, charts and tables in one scroll, with a cursor on the tables' rows."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from operator import itemgetter
from typing import Any, NamedTuple

from textual.message import Message

from slimtui.report.charts import TimeChart
from slimtui.report.table import Section, Table
from slimtui.ui.actions import Handlers, Shared, SortAction
from slimtui.ui.lines import Line, cut, paragraph, under_cursor, width_of
from slimtui.ui.widgets.grid import Grid
from slimtui.ui.widgets.panel import Drawing, Scroller, clamp

WIDTH_FOR_TWO_COLUMNS = 140
CHART_HEIGHT = 8


@dataclass(frozen=True)
class Aside:
    """Sections to read beside those that follow it or, in a narrow view, after them."""

    sections: Sequence[Section | Drawing]


ViewSection = Section | Drawing | Aside


class Sort(NamedTuple):
    part: int
    """The table's position among the parts."""
    title: str
    is_falling: bool


class TableView(Scroller):
    HAS_CURSOR = True
    IS_SORTABLE = True
    IS_COMPACT = True
    """Whether the blank lines between parts go in a short terminal."""

    @dataclass(eq=False, repr=False)
    class Chosen(Message):
        """Enter or a double click on a row."""

        row: Any

    class Moved(Message):
        """The cursor is on another row."""

    def __init__(self, id: str | None = None, gap: int = 2) -> None:
        super().__init__(id)
        self.sort: Sort | None = None
        self.given_order: Sort | None = None
        """The order in which the rows come, which then needs no sorting."""
        self._gap = gap
        self._given: Sequence[ViewSection] = ()
        self._parts: Sequence[ViewSection] = ()
        self._blocks: list[list[Line] | tuple[int, Grid]] = []
        self._first_lines = [0]
        self._aside: dict[int, Line] = {}
        """By the number of the line that each stands beside."""
        self._laid_out_for: int | None = None
        self._cursor = 0
        """Counts the rows of tables only."""
        self._top = 0
        self._follows_cursor = False

    def show(self, parts: Sequence[ViewSection], cursor: int | None = None) -> None:
        """Replace the content. The cursor stays where it is unless `cursor` names a row."""
        self._given, self._laid_out_for = parts, None
        self._parts = [self._sorted(position, part) for position, part in enumerate(parts)]
        self.put_cursor(cursor)

    def put_cursor(self, cursor: int | None) -> None:
        self._cursor = clamp(self._cursor if cursor is None else cursor, 0, self._row_count() - 1)
        if cursor is not None:
            self._follows_cursor = cursor > 0
            self._top = self._top if cursor else 0
        self.redraw()

    @property
    def cursor(self) -> int:
        return self._cursor

    @property
    def row(self) -> Any:
        """The row under the cursor, or None."""
        found = self._table_at_cursor()
        return found[1].rows[found[2]] if found else None

    @property
    def rows(self) -> Sequence[Any]:
        """Those of the cursor's table, in the order shown."""
        found = self._table_at_cursor()
        return found[1].rows if found else ()

    def all_rows(self) -> Iterator[Any]:
        """In the order given."""
        return (row for part in self._given if isinstance(part, Table) for row in part.rows)

    def handlers(self) -> Handlers:
        found = dict(super().handlers())
        if self.row is not None:
            found[Shared.OPEN] = self._choose
        if self.row is not None and self.IS_SORTABLE:
            found[SortAction.SORT] = lambda: self._step_sort(1)
            found[SortAction.REVERSE] = lambda: self._step_sort(0)
        return found

    def link_clicked(self, link: str) -> None:
        if self.IS_SORTABLE and self.HAS_CURSOR:
            self._sort_by(*map(int, link.split(":")))

    def move(self, rows: int) -> None:
        target = clamp(self._cursor + rows, 0, self._row_count() - 1)
        is_reached = target == self._cursor + rows
        if not is_reached:
            # Text above the first row or below the last must be reachable too.
            self._top += rows
        self._move_to(target, follow=is_reached)

    def scroll_rows(self, rows: int) -> None:
        self._lay_out(self.size.width - 2)
        self._top += rows
        self._move_to(self._nearest_row(self._line_of(self._cursor) + rows), follow=False)

    def clicked(self, x: int, y: int, twice: bool) -> None:
        line = self._top + y
        if self._row_count() and self._line_of(self._nearest_row(line)) == line:
            self._move_to(self._nearest_row(line), follow=False)
            if twice:
                self._choose()

    def draw(self, width: int, height: int) -> list[Line]:
        self._lay_out(width - 2)
        total, cursor_line = self._first_lines[-1], self._line_of(self._cursor)
        if self._follows_cursor:
            self._top = clamp(self._top, cursor_line - height + 1, cursor_line - 1)
        self._top = clamp(self._top, 0, total - height)
        stop = min(self._top + height, total)
        for first, block in zip(self._first_lines, self._blocks, strict=False):
            if isinstance(block, tuple):
                block[1].measure(max(self._top - first - 1, 0), max(stop - first, 0))
        thumb = range(self._top * height // max(total, 1), stop * height // max(total, 1) + 1)
        lines = []
        for y, number in enumerate(range(self._top, stop)):
            aside = self._aside.get(number)
            line = cut(
                [(" ", ""), *self._line(number, y == 0)], 0, width - 1 - width_of(aside or [])
            )
            if number == cursor_line and y and self.HAS_CURSOR:
                line = under_cursor(line, self.has_focus or not self.can_focus)
            lines.append(
                [*line, *(aside or []), ("▐" if total > height and y in thumb else " ", "faint")]
            )
        return lines

    def _choose(self) -> None:
        self.send(self.Chosen(self.row))

    def _step_sort(self, columns: int) -> None:
        """Sort the cursor's table by the column that is so many after the present one."""
        if found := self._table_at_cursor():
            titles = self._titles(found[0])
            sort = self.sort
            now = titles.index(sort.title) if sort and sort.title in titles else -columns
            self._sort_by(found[0], (now + columns) % len(titles))

    def _sort_by(self, part: int, index: int) -> None:
        """Numbers fall and words rise; the same column again is reversed."""
        table = self._given[part]
        assert isinstance(table, Table)
        column = table.columns[index]
        if self.sort and self.sort[:2] == (part, column.title):
            self.sort = self.sort._replace(is_falling=not self.sort.is_falling)
        else:
            self.sort = Sort(part, column.title, column.show is not None)
        self.show(self._given, sum(len(p.rows) for p in self._given[:part] if isinstance(p, Table)))
        self.send(self.Moved())

    def _titles(self, part: int) -> list[str]:
        table = self._given[part]
        return [column.title for column in table.columns] if isinstance(table, Table) else []

    def _sorted(self, position: int, part: ViewSection) -> ViewSection:
        sort = self.sort
        if not (sort and sort.part == position and sort.title in self._titles(position)):
            return part
        assert isinstance(part, Table)
        columns, index = list(part.columns), self._titles(position).index(sort.title)
        value_of, rows = columns[index].value, part.rows
        title = sort.title + ("↓" if sort.is_falling else "↑")
        columns[index] = replace(columns[index], title=title, optional=False)
        if sort != self.given_order:
            pairs = list(zip(map(value_of, rows), rows, strict=True))
            known = [pair for pair in pairs if pair[0] is not None]
            known.sort(key=itemgetter(0), reverse=sort.is_falling)
            rows = [row for _value, row in known] + [row for value, row in pairs if value is None]
        return replace(part, columns=columns, rows=rows)

    def _table_at_cursor(self) -> tuple[int, Table[Any], int] | None:
        """Its position among the parts, the table, and the cursor's position in it."""
        row = self._cursor
        for position, part in enumerate(self._parts if self.HAS_CURSOR else ()):
            if isinstance(part, Table):
                if row < len(part.rows):
                    return position, part, row
                row -= len(part.rows)
        return None

    def _line(self, number: int, is_at_top: bool) -> Line:
        position = bisect_right(self._first_lines, number) - 1
        block, offset = self._blocks[position], number - self._first_lines[position]
        if isinstance(block, tuple):
            part, grid = block
            # A table's header sticks to the top.
            return grid.header(str(part)) if is_at_top or not offset else grid[offset - 1]
        return block[offset]

    def _lay_out(self, width: int) -> None:
        width = max(width, 2)
        if width == self._laid_out_for:
            return
        self._laid_out_for, self._blocks = width, []
        gap: list[Line] = [] if self.is_cramped and self.IS_COMPACT else [[]]
        room, aside, first = width, list[Line](), 0
        for position, part in enumerate(self._parts):
            self._blocks.append(gap if part and any(self._blocks) else [])
            if isinstance(part, Aside):
                room = width * 9 // 16 if width >= WIDTH_FOR_TWO_COLUMNS else width
                drawn = (
                    _draw_whole(each, width - room - 2 if room < width else width)
                    for each in part.sections
                    if each
                )
                aside = [line for lines in drawn for line in (*gap, *lines)][len(gap) :]
                self._blocks.pop()
                first = len(self._blocks) + 1
            elif isinstance(part, Table):
                title, grid, notes = _table_blocks(part, room, self._gap)
                self._blocks += title, (position, grid), notes
            elif part:
                self._blocks.append(_draw_whole(part, room))
        heights = [len(b[1]) + 1 if isinstance(b, tuple) else len(b) for b in self._blocks]
        top, self._aside = sum(heights[:first]), {}
        if room < width:
            rest = aside + [[]] * (sum(heights) - top - len(aside))
            self._aside = {
                top + y: cut([("  ", ""), *line], 0, width - room) for y, line in enumerate(rest)
            }
            last: list[Line] = [[]] * (top + len(rest) - sum(heights))
        else:
            last = [*gap, *aside] if aside else []
        self._blocks.append(last)
        self._first_lines = [0, *accumulate([*heights, len(last)])]

    def _move_to(self, cursor: int, follow: bool) -> None:
        before, self._cursor, self._follows_cursor = self._cursor, cursor, follow
        self.redraw()
        if cursor != before:
            self.send(self.Moved())

    def _row_count(self) -> int:
        tables = (part for part in self._parts if self.HAS_CURSOR and isinstance(part, Table))
        return sum(len(table.rows) for table in tables)

    def _row_lines(self) -> list[range]:
        """For each table, the lines that its rows are on."""
        return [
            range(first + 1, first + 1 + len(block[1]))
            for first, block in zip(self._first_lines, self._blocks, strict=False)
            if isinstance(block, tuple)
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


def _table_blocks(table: Table[Any], width: int, gap: int) -> tuple[list[Line], Grid, list[Line]]:
    grid = Grid(table, width, gap)
    title = paragraph(table.title, width, "title") if table.title else []
    return title, grid, grid.below + (paragraph(table.note, width, "muted") if table.note else [])


def _draw_whole(part: Section | Drawing, width: int) -> list[Line]:
    if isinstance(part, Table):
        title, grid, notes = _table_blocks(part.without_zero_columns(), width, 2)
        grid.measure(0, len(grid))
        return [*title, grid.header(), *map(grid.__getitem__, range(len(grid))), *notes]
    if isinstance(part, str):
        return paragraph(part, width)
    if isinstance(part, TimeChart):
        rows = [[(text, tone)] for text, tone in part.rows(width, CHART_HEIGHT)]
        return [*paragraph(part.title, width, "title"), *rows]
    if isinstance(part, list):
        return [line for text, tone in part if text for line in paragraph(text, width, tone)]
    return part(width)
