"""A report in a terminal: one line for each row, so that a table can be read and searched."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from rich.cells import cell_len, set_cell_size
from rich.console import Console
from rich.text import Text

from slimtui.report.charts import Sentence, TimeChart
from slimtui.report.table import Column, Part, Table
from slimtui.report.words import plain, plain_lines

_STYLES = {
    "strong": "bold",
    "good": "green",
    "bad": "red",
    "warning": "yellow",
    "muted": "dim",
    "accent": "cyan",
}
_GAP = "  "
_ROOMY_TEXT = 24
_NARROWEST_TEXT = 8


def print_report(
    console: Console, parts: Iterable[Part], most: int | None, if_room: Iterable[Part] = ()
) -> None:
    lines = [line for part in parts if part for line in (Text(), *_lines(console, part, most))]
    for part in if_room:
        more = [Text(), *_lines(console, part, most)]
        # The first blank line is not printed, but the next prompt takes one.
        if console.is_terminal and len(lines) + len(more) > console.height:
            break
        lines += more
    if lines:
        console.print(Text("\n").join(lines[1:]), soft_wrap=True)


def _lines(console: Console, part: Part, most: int | None) -> Iterator[Text]:
    if isinstance(part, Table):
        table = part.top(most).without_zero_columns()
        yield from _wrapped(console, [Sentence(table.title, "strong")])
        yield from _table_lines(table, console.width) if table.rows else ()
        yield from _wrapped(console, [Sentence(table.note, "muted")])
    elif isinstance(part, TimeChart):
        yield from _wrapped(console, [Sentence(part.title, "strong"), *part.rows(console.width)])
    else:
        yield from _wrapped(console, [Sentence(part)] if isinstance(part, str) else part)


def _wrapped(console: Console, sentences: Iterable[Sentence]) -> Iterator[Text]:
    for text, tone in sentences:
        if text:
            yield from Text(plain_lines(text), _style(tone)).wrap(console, console.width)


def _table_lines(table: Table[Any], width: int) -> Iterator[Text]:
    cells = {column: [column.cell(row) for row in table.rows] for column in table.columns}
    natural = {c: max(map(cell_len, [plain(c.title), *texts])) for c, texts in cells.items()}
    widths = _fitted(natural, width)

    def line(pieces: Sequence[tuple[str, str]]) -> Text:
        text = Text(_GAP).join(Text(piece, _style(tone)) for piece, tone in pieces)
        text.rstrip()
        return text

    if any(column.title for column in widths):
        yield line([(_aligned(plain(c.title), c, size), "muted") for c, size in widths.items()])
    for index, row in enumerate(table.rows):
        yield line(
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


def _style(tone: str) -> str:
    return " ".join(_STYLES.get(word, "") for word in tone.split())
