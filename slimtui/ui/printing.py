"""The comparison as Rich prints it, for when there is no terminal to run the app in."""

from collections.abc import Iterator, Sequence

from rich.console import Console
from rich.segment import Segment, Segments

from slimtui.engines.result import Slimmed
from slimtui.engines.text.ranges import Ranges
from slimtui.i18n import _
from slimtui.ledger.findings import Finding
from slimtui.report.comparison.rows import RowMap
from slimtui.report.comparison.subject import Subject
from slimtui.report.findings import KIND_NAMES, sentence
from slimtui.stores.model import no_progress
from slimtui.ui.inspector.captions import draw_subject
from slimtui.ui.inspector.highlight import highlighter_for
from slimtui.ui.inspector.numbering import NumberedText
from slimtui.ui.inspector.painter import NARROWEST_SPLIT, Painter
from slimtui.ui.inspector.prefix import find_shared_prefix
from slimtui.ui.lines import Line, paragraph, segments
from slimtui.ui.themes import Palette
from slimtui.ui.themes.glyphs import to_ascii

MOST_WRAPPED = 40


def print_comparison(
    console: Console,
    palette: Palette,
    is_ascii: bool,
    subject: Subject,
    slimmed: Slimmed,
    findings: Sequence[Finding],
) -> None:
    has_colour = console.color_system is not None
    for line in _lines(subject, slimmed, findings, console.width, has_colour):
        if is_ascii:
            line = [(to_ascii(text), roles) for text, roles in line]
        if has_colour:
            console.print(Segments([*segments(line, palette, ""), Segment.line()]), crop=False)
        else:
            console.file.write("".join(text for text, _roles in line).rstrip() + "\n")


def _lines(
    subject: Subject, slimmed: Slimmed, findings: Sequence[Finding], width: int, has_colour: bool
) -> Iterator[Line]:
    text = NumberedText(slimmed.lines, subject.is_read)
    painter = Painter(
        text,
        find_shared_prefix(text),
        slimmed,
        two_sides=width >= NARROWEST_SPLIT,
        wrap_to=MOST_WRAPPED,
    )
    painter.folds_prefix = painter.needs_folding(width)
    painter.flagged = Ranges((n, n + 1) for finding in findings for n in finding.lines)
    if has_colour:
        highlighter = highlighter_for(text, slimmed.verdict.content_type, subject)
        painter.colour = highlighter.with_context(no_progress).line
    yield from draw_subject(subject, slimmed, None, width)
    yield from painter.heading(width)
    gutters: list[Line] = []
    for row in RowMap(slimmed.spans):
        painted = painter.paint(row, width)
        gutters += [[piece for piece in line if len(piece[0]) <= 2] for line in painted]
        yield from painted
    yield painter.legend(gutters, width)
    for finding in findings:
        where = f":{text.label(finding.lines[0])}" if finding.lines else ""
        yield from paragraph(
            f"!{where} {_(KIND_NAMES[finding.kind])}: {sentence(finding)}", width, "bad"
        )
    yield []
