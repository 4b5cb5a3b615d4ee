"""A report in a terminal: one line for each row, so that a table can be read and searched."""

from collections.abc import Iterable, Iterator
from typing import Any

from rich.cells import cell_len, set_cell_size
lazy from rich.console import Console
lazy from rich.text import Text

from slimtui.report.charts import Sentence, TimeChart
from slimtui.report.table import Column, Section, Table
from slimtui.report.words import plain

_STYLES = {
    "strong": "bold",
    "good": "green",
    "bad": "red",
    "warning": "yellow",
    "muted": "dim",
    "accent": "cyan",
}
_GAP = "  "
_ROOMY_TEXT = 36
_NARROWEST_TEXT = 8


Line = list[tuple[str, str]]
"""Pieces of text, each with its tone."""


def report_text(parts: Iterable[Section], width: int) -> str:
    """For a pipe or a file, which needs no colours and so none of Rich's slower imports."""
    lines = [line for part in parts if part for line in ([], *_lines(part, width))]
    return "".join("".join(text for text, _tone in line).rstrip() + "\n" for line in lines[1:])


def print_report(
    console: Console, parts: Iterable[Section], if_room: Iterable[Section] = ()
) -> None:
    """The parts in `if_room` follow as long as they do not push the start off the screen."""

    def wrapped(part: Section) -> Iterator[Text]:
        yield Text()
        for line in _lines(part, console.width):
            pieces = (
                (text, " ".join(_STYLES.get(t, "") for t in tone.split())) for text, tone in line
            )
            yield from Text.assemble(*pieces).wrap(console, console.width)

    lines = [line for part in parts if part for line in wrapped(part)]
    for more in map(list, map(wrapped, if_room)):
        # The first blank line is not printed, but the next prompt takes one.
        if len(lines) + len(more) > console.height:
            break
        lines += more
    if lines:
        console.print(Text("\n").join(lines[1:]), soft_wrap=True)


def _lines(part: Section, width: int) -> Iterator[Line]:
    if isinstance(part, Table):
        yield from _sentence_lines([Sentence(part.title, "strong")])
        yield from _table_lines(part.without_zero_columns(), width) if part.rows else ()
        yield from _sentence_lines([Sentence(part.note, "muted")])
    elif isinstance(part, TimeChart):
        yield from _sentence_lines([Sentence(part.title, "strong"), *part.rows(width)])
    else:
        yield from _sentence_lines([Sentence(part)] if isinstance(part, str) else part)


def _sentence_lines(sentences: Iterable[Sentence]) -> Iterator[Line]:
    for text, tone in sentences:
        yield from ([(plain(line), tone)] for line in text.split("\n") if text)


def _table_lines(table: Table[Any], width: int) -> Iterator[Line]:
    cells = {column: [column.cell(row) for row in table.rows] for column in table.columns}
    natural = {c: max(map(cell_len, [plain(c.title), *texts])) for c, texts in cells.items()}
    widths = _fitted(natural, width)

    def spaced(pieces: Line) -> Line:
        return [each for piece in pieces for each in ((_GAP, ""), piece)][1:]

    if any(column.title for column in widths):
        yield spaced([(_aligned(plain(c.title), c, size), "muted") for c, size in widths.items()])
    for index, row in enumerate(table.rows):
        yield spaced(
            [
                (
                    _aligned(cells[c][index], c, size, bool(c.keeps_end and c.keeps_end(row))),
                    c.tone(row) if c.tone else "",
                )
                for c, size in widths.items()
            ]
        )


def _fitted(natural: dict[Column[Any], int], width: int) -> dict[Column[Any], int]:
    """Numbers are never cut. Texts give way first, the widest of them, then optional columns."""

    def widths(columns: Iterable[Column[Any]], longest: int) -> dict[Column[Any], int]:
        return {c: natural[c] if c.show else min(natural[c], longest) for c in columns}

    def fits(sizes: dict[Column[Any], int]) -> bool:
        return sum(sizes.values()) + len(_GAP) * (len(sizes) - 1) <= width

    columns = list(natural)
    for column in reversed(list(natural)):
        if column.optional and not fits(widths(columns, _ROOMY_TEXT)):
            columns.remove(column)
    trials = (widths(columns, longest) for longest in range(width, _NARROWEST_TEXT, -1))
    return next(filter(fits, trials), widths(columns, _NARROWEST_TEXT))


def _aligned(text: str, column: Column[Any], width: int, keeps_end: bool = False) -> str:
    spare = width - cell_len(text)
    if spare >= 0:
        return " " * spare + text if column.show else text + " " * spare
    if keeps_end:
        return "…" + set_cell_size(text[::-1], width - 1)[::-1]
    return set_cell_size(text, width - 1) + "…"
