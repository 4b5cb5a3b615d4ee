"""A report in a terminal: one line for each row, so that a table can be read and searched."""

from collections.abc import Collection, Iterable, Iterator
from math import ceil
from typing import Any

from rich.cells import cell_len, set_cell_size
lazy from rich.console import Console
lazy from rich.text import Text

from slimtui.report.charts import Sentence, TimeChart
from slimtui.report.table import Column, Section, Table, column_widths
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
_INDENT = "   "


Line = list[tuple[str, str]]
"""Pieces of text, each with its tone."""


def report_text(sections: Iterable[Section], width: int) -> str:
    """For a pipe or a file, which needs no colours and so none of Rich's slower imports."""
    lines = [line for section in sections if section for line in ([], *_lines(section, width))]
    return "".join("".join(text for text, _tone in line).rstrip() + "\n" for line in lines[1:])


def print_report(
    console: Console,
    sections: Iterable[Section],
    if_room: Iterable[Section] = (),
    above: Iterable[Section] = (),
) -> None:
    """The sections in `if_room` follow as long as they do not push the start off the screen.

    The blank lines between sections give way where that is enough to keep the start on it.
    """
    lines = [line for section in sections if section for line in _wrapped(console, section)]
    blanks = [index for index, line in enumerate(lines) if index and not line]
    room = console.height - least_height(console, above)
    if 0 < (excess := _height(console, lines) - room) <= len(blanks):
        lines = [line for index, line in enumerate(lines) if index not in blanks[-excess:]]
    for section in if_room:
        more = list(_wrapped(console, section))
        # The first blank line is not printed, but the next prompt takes one.
        if _height(console, [*lines, *more]) > room:
            break
        lines += more
    for line in lines:
        line.rstrip()
    if lines:
        console.print(Text("\n").join(lines[1:]), soft_wrap=True)


def least_height(console: Console, sections: Iterable[Section]) -> int:
    """Without the blank lines."""
    lines = (line for section in sections for line in _wrapped(console, section))
    return _height(console, filter(None, lines))


def _wrapped(console: Console, section: Section) -> Iterator[Text]:
    yield Text()
    for line in _lines(section, console.width):
        text = Text.assemble(*((words, _style(tone)) for words, tone in line))
        indent = _INDENT * text.plain.startswith(_INDENT)
        if any("accent" in tone for _words, tone in line):
            # A command that is broken into lines cannot be pasted.
            yield text
        else:
            rows = text[len(indent) :].wrap(console, console.width - len(indent))
            yield from (Text(indent) + row for row in rows)


def _height(console: Console, lines: Iterable[Text]) -> int:
    return sum(max(ceil(line.cell_len / console.width), 1) for line in lines)


def _style(tone: str) -> str:
    return " ".join(_STYLES.get(word, "") for word in tone.split())


def _lines(section: Section, width: int) -> Iterator[Line]:
    if isinstance(section, Table):
        yield from _sentence_lines([Sentence(section.title, "strong")])
        yield from _table_lines(section.without_zero_columns(), width) if section.rows else ()
        yield from _sentence_lines([Sentence(section.note, "muted")])
    elif isinstance(section, TimeChart):
        yield from _sentence_lines([Sentence(section.title, "strong"), *section.rows(width)])
    else:
        yield from _sentence_lines([Sentence(section)] if isinstance(section, str) else section)


def _sentence_lines(sentences: Iterable[Sentence]) -> Iterator[Line]:
    for text, tone in sentences:
        yield from ([(plain(line), tone)] for line in text.split("\n") if text)


def _table_lines(table: Table[Any], width: int) -> Iterator[Line]:
    cells = {column: [column.cell(row) for row in table.rows] for column in table.columns}
    natural = {c: max(map(cell_len, [plain(c.title), *texts])) for c, texts in cells.items()}
    below: list[Column[Any]] = []
    for column in reversed(table.columns):
        if column.may_go_below and not _fits(
            [natural[c] for c in natural if c not in below], width
        ):
            below.insert(0, column)
    widths = column_widths({c: natural[c] for c in natural if c not in below}, width, len(_GAP))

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
        for column in below:
            if text := cells[column][index]:
                yield [(_INDENT + text, column.tone(row) if column.tone else "")]


def _fits(sizes: Collection[int], width: int) -> bool:
    return sum(sizes) + len(_GAP) * (len(sizes) - 1) <= width


def _aligned(text: str, column: Column[Any], width: int, keeps_end: bool = False) -> str:
    spare = width - cell_len(text)
    if spare >= 0:
        return " " * spare + text if column.show else text + " " * spare
    if keeps_end:
        return "…" + set_cell_size(text[::-1], width - 1)[::-1]
    return set_cell_size(text, width - 1) + "…"
