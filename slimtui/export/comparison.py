"""A result beside its slimmed form, as HTML."""

from collections.abc import Iterator, Sequence

from slimtui.engines.result import Fate, Slimmed
from slimtui.export.page import report_html, row_html, text_html
from slimtui.i18n import _
from slimtui.ledger.findings import Finding
from slimtui.report.comparison.rows import ComparisonRow, RowMap
from slimtui.report.comparison.signs import HEAT_BARS, explain_budget, explain_line, sign_of
from slimtui.report.comparison.subject import Subject
from slimtui.report.findings import findings_table
from slimtui.report.words import count

_LINE_CLASSES = {Fate.OMITTED: "gone", Fate.REFERENCED: "seen"}


def comparison_html(
    subject: Subject, slimmed: Slimmed, findings: Sequence[Finding]
) -> Iterator[str]:
    """Both sides in full; a line's tooltip explains its fate."""
    facts = (subject.source(), explain_budget(slimmed), slimmed.verdict.remark, *subject.remarks())
    yield f"<h2>{text_html(subject.kind)} {text_html(subject.name)}</h2>"
    yield f'<p class="muted">{text_html(" · ".join(filter(None, facts)))}</p>'
    yield from report_html([findings_table(findings)] if findings else [])
    sizes = (
        _("{count} tokens").format(count=count(slimmed.stats[k])) for k in ("tokensIn", "tokensOut")
    )
    left, right = (
        f"{name} {size}" for name, size in zip((_("ORIGINAL"), _("SLIMMED")), sizes, strict=True)
    )
    yield '<table class="lines">' + row_html(
        "th", [("", "gutter"), (left, ""), ("", "place"), (right, "")]
    )
    flagged = {line for finding in findings for line in finding.lines}
    for row in RowMap(slimmed.spans):
        yield f"<tr>{_original(slimmed, row, row.line in flagged)}{_output(slimmed, row)}"
    yield "</table>"


def _original(slimmed: Slimmed, row: ComparisonRow, is_flagged: bool) -> str:
    if not row.lines:
        return "<td><td>"
    level = max(slimmed.heat()[row.line : row.line + 1], default=0)
    sign = sign_of(slimmed.explain(row.line)).glyph
    why = "; ".join(filter(None, explain_line(slimmed, row.line)))
    return (
        f'<td class="number muted" title="{text_html(why)}">{"! " * is_flagged}{row.line + 1} '
        f'<span class="heat{level}">{HEAT_BARS[level]}</span>{text_html(sign)}'
        f'<td class="{_LINE_CLASSES.get(row.span.fate, "")}">'
        f'<span class="{"bad" * is_flagged}">{text_html(slimmed.lines[row.line])}</span>'
    )


def _output(slimmed: Slimmed, row: ComparisonRow) -> str:
    if row.output_line is None:
        return '<td><td class="gone">'
    is_same = row.span.fate is Fate.KEPT and row.lines
    text = slimmed.lines[row.line] if is_same else row.span.output[row.offset]
    number = f'<td class="number muted">{row.output_line + 1}'
    return f'{number}<td class="{"" if is_same else "accent"}">{text_html(text)}'
