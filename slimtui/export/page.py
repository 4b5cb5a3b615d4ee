"""One self-contained HTML page. Every text is escaped, and the page allows no script."""

from collections.abc import Iterable, Iterator, Sequence
from html import escape
from pathlib import Path
from typing import Any

from slimtui.i18n import _
from slimtui.report.charts import Sentence, TimeChart
from slimtui.report.table import Section, Table
from slimtui.report.words import count, plain, plain_lines

OPEN_ROWS = 12
_POLICY = "default-src 'none'; style-src 'unsafe-inline'"


def write_page(path: Path, title: str, heading: str, sections: Iterable[str]) -> None:
    style = Path(__file__).with_suffix(".css").read_text(encoding="utf-8")
    page = (
        '<!doctype html>\n<meta charset="utf-8">',
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f"<title>{text_html(title)}</title>\n<style>\n{style}</style>",
        f'<h1>{text_html(title)}</h1>\n<p class="muted">{text_html(heading)}</p>',
        *sections,
    )
    path.write_text("\n".join(page) + "\n", encoding="utf-8")


def report_html(sections: Iterable[Section]) -> Iterator[str]:
    for section in filter(None, sections):
        yield "<div>"
        if isinstance(section, Table):
            yield from _table_html(section.without_zero_columns())
        elif isinstance(section, TimeChart):
            yield from _chart_html(section)
        else:
            yield from map(
                _sentence_html, [Sentence(section)] if isinstance(section, str) else section
            )
        yield "</div>"


def _sentence_html(sentence: Sentence) -> str:
    return f'<p class="{sentence.tone}">{escape(plain_lines(sentence.text))}</p>'


def _table_html(table: Table[Any]) -> Iterator[str]:
    if table.title:
        yield f"<h2>{text_html(table.title)}</h2>"
    yield from _rows_html(table, table.rows[:OPEN_ROWS])
    if rest := table.rows[OPEN_ROWS:]:
        more = _("{count} more").format(count=count(len(rest)))
        yield f"<details><summary>{text_html(more)}</summary>"
        yield from _rows_html(table, rest)
        yield "</details>"
    if table.note:
        yield _sentence_html(Sentence(table.note, "muted"))


def _rows_html(table: Table[Any], rows: Sequence[Any]) -> Iterator[str]:
    aligned = {column: "number" if column.show else "" for column in table.columns}
    yield "<table>" + row_html("th", ((column.title, align) for column, align in aligned.items()))
    for row in rows:
        yield row_html(
            "td",
            (
                (column.cell(row), f"{align} {column.tone(row) if column.tone else ''}")
                for column, align in aligned.items()
            ),
        )
    yield "</table>"


def _chart_html(chart: TimeChart) -> Iterator[str]:
    highest = max(period.amount for period in chart.periods) or 1
    yield f'<h2>{text_html(chart.title)}</h2><p class="muted">{text_html(chart.peak)}</p>'
    yield '<div class="chart">'
    for period in chart.periods:
        bar = f'<i style="height:{100 * period.amount / highest:.1f}%"></i>'
        yield f'<span title="{text_html(period.detail)}">{bar}</span>'
    first, last = (text_html(chart.periods[end].label) for end in (0, -1))
    yield f'</div><p class="muted ends"><span>{first}</span><span>{last}</span></p>'


def row_html(tag: str, cells: Iterable[tuple[str, str]]) -> str:
    return "<tr>" + "".join(f'<{tag} class="{kind}">{text_html(text)}' for text, kind in cells)


def text_html(text: str) -> str:
    return escape(plain(text))
