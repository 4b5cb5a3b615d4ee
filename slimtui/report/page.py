"""One self-contained HTML page. Every text is escaped, and the page allows no script."""

from collections.abc import Iterable, Iterator, Sequence
from html import escape
from pathlib import Path
from typing import Any

from slimtui.engines.result import Fate, Slimmed
from slimtui.i18n import _
from slimtui.ledger.findings import Finding
from slimtui.report.findings import findings_table
from slimtui.report.rows import Row, RowMap
from slimtui.report.signs import HEAT_BARS, SIGNS, explain_budget, explain_line
from slimtui.report.subject import Subject
from slimtui.report.table import Table
from slimtui.report.words import count, plain, plain_lines

_POLICY = "default-src 'none'; style-src 'unsafe-inline'"


def write_page(path: Path, title: str, heading: str, sections: Iterable[str]) -> None:
    style = Path(__file__).with_suffix(".css").read_text(encoding="utf-8")
    page = (
        '<!doctype html>\n<meta charset="utf-8">',
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f"<title>{_text(title)}</title>\n<style>\n{style}</style>",
        f'<h1>{_text(title)}</h1>\n<p class="muted">{_text(heading)}</p>',
        *sections,
    )
    path.write_text("\n".join(page) + "\n", encoding="utf-8")


def report_html(parts: Iterable[Table[Any] | str]) -> Iterator[str]:
    for part in filter(None, parts):
        if isinstance(part, str):
            yield f"<p>{escape(plain_lines(part))}</p>"
            continue
        aligned = ["number" if column.show else "" for column in part.columns]
        yield f"<h2>{_text(part.title)}</h2>\n<table>"
        yield _row("th", zip((column.title for column in part.columns), aligned, strict=True))
        for row in part.rows:
            yield _row(
                "td",
                (
                    (column.cell(row), f"{align} {column.tone(row) if column.tone else ''}")
                    for column, align in zip(part.columns, aligned, strict=True)
                ),
            )
        yield f'</table>\n<p class="muted">{escape(plain_lines(part.note))}</p>'


def comparison_html(
    subject: Subject, slimmed: Slimmed, findings: Sequence[Finding]
) -> Iterator[str]:
    """Both sides in full; a line's tooltip explains its fate."""
    facts = (subject.place(), explain_budget(slimmed), slimmed.verdict.remark, *subject.remarks())
    yield f"<h2>{_text(subject.kind)} {_text(subject.name)}</h2>"
    yield f'<p class="muted">{_text(" · ".join(filter(None, facts)))}</p>'
    yield from report_html([findings_table(findings)] if findings else [])
    sizes = (
        _("{count} tokens").format(count=count(slimmed.stats[k])) for k in ("tokensIn", "tokensOut")
    )
    left, right = (
        f"{name} {size}" for name, size in zip((_("ORIGINAL"), _("SLIMMED")), sizes, strict=True)
    )
    yield '<table class="lines">' + _row(
        "th", [("", "gutter"), (left, ""), ("", "place"), (right, "")]
    )
    flagged = {line for finding in findings for line in finding.lines}
    for row in RowMap(slimmed.spans):
        yield f"<tr>{_original(slimmed, row, row.line in flagged)}{_output(slimmed, row)}"
    yield "</table>"


def _original(slimmed: Slimmed, row: Row, is_flagged: bool) -> str:
    if not row.lines:
        return "<td><td>"
    level = max(slimmed.heat()[row.line : row.line + 1], default=0)
    sign = SIGNS[slimmed.explain(row.line).reason].glyph
    why = "; ".join(explain_line(slimmed, row.line))
    return (
        f'<td class="number muted" title="{_text(why)}">{"! " * is_flagged}{row.line + 1} '
        f'<span class="heat{level}">{HEAT_BARS[level]}</span>{_text(sign)}'
        f'<td class="{"" if row.span.fate is Fate.KEPT else "gone"}">'
        f'<span class="{"bad" * is_flagged}">{_text(slimmed.lines[row.line])}</span>'
    )


def _output(slimmed: Slimmed, row: Row) -> str:
    if row.output_line is None:
        return '<td><td class="gone">'
    is_same = row.span.fate is Fate.KEPT and row.lines
    text = slimmed.lines[row.line] if is_same else row.span.output[row.offset]
    number = f'<td class="number muted">{row.output_line + 1}'
    return f'{number}<td class="{"" if is_same else "accent"}">{_text(text)}'


def _row(tag: str, cells: Iterable[tuple[str, str]]) -> str:
    return "<tr>" + "".join(f'<{tag} class="{kind}">{_text(text)}' for text, kind in cells)


def _text(text: str) -> str:
    return escape(plain(text))
