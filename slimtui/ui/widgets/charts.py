"""Charts from block characters. Each series has its own glyph, so none depends on colour."""

from collections.abc import Sequence

from slimtui.report.comparison.signs import HEAT_BARS
from slimtui.report.words import short_count
from slimtui.ui.lines import Line, Piece

AXIS_WIDTH = 7


def axis(value: float | None) -> Line:
    """The left edge of one line of a chart, with or without a figure."""
    label = "" if value is None else short_count(value)
    return [(f"{label:>{AXIS_WIDTH - 1}}", "muted"), ("│" if value is None else "┤", "faint")]


def bar_cell(height: float, level: int, roles: str) -> Piece:
    """The cell at `level`, from 0 at the bottom, of a bar that is `height` cells tall."""
    eighths = round((height - level) * 8)
    return HEAT_BARS[max(min(eighths, 8), int(level == 0 and height > 0))], roles


def stack_cell(heights: Sequence[float], pieces: Sequence[Piece], level: int) -> Piece:
    """The same for a bar of several parts, stacked in their order."""
    top = 0.0
    for height, piece in zip(heights, pieces, strict=True):
        top += height
        if level + 0.5 < top:
            return piece
    return " ", ""


def merged(line: Line) -> Line:
    """Join neighbours of one style, which then cost one segment."""
    out: Line = []
    for text, roles in line:
        if out and out[-1][1] == roles:
            out[-1] = (out[-1][0] + text, roles)
        else:
            out.append((text, roles))
    return out
