"""The whole result in three columns: where the view is, the heat, and what is kept."""

from functools import lru_cache

from slimtui.engines.result import Fate
from slimtui.engines.text.ranges import Ranges
from slimtui.report.comparison.signs import FATE_SIGNS
from slimtui.ui.lines import Line

WIDTH = 4
_WIDTHS = " ▏▎▍▌▋▊▉█"


def lines_at(y: int, height: int, total: int) -> tuple[int, int]:
    """The original lines that a row of the minimap stands for; none below a short text."""
    scale = max(total, height)
    return min(y * scale // height, total), min((y + 1) * scale // height, total)


def draw_minimap(
    heat: bytes,
    omitted: Ranges,
    referenced: Ranges,
    flagged: Ranges,
    in_view: range,
    total: int,
    height: int,
) -> list[Line]:
    lines: list[Line] = []
    for y, level in enumerate(_levels(heat, total, height)):
        start, stop = lines_at(y, height, total)
        if start == stop:
            fate = (" ", "")
        elif flagged.touches(start, stop):
            fate = ("!", "bad strong")
        elif omitted.touches(start, stop):
            fate = ("▒", "muted") if next(omitted.gaps(start, stop), None) else ("░", "faint")
        elif referenced.touches(start, stop):
            fate = (FATE_SIGNS[Fate.REFERENCED].glyph, "referenced")
        else:
            fate = ("█", "muted")
        seen = max(start, in_view.start) < min(stop, in_view.stop)
        view = (" ▐" if seen else "  ", "results")
        lines.append([view, (_WIDTHS[level], f"heat{level}"), fate])
    return lines


@lru_cache(maxsize=2)
def _levels(heat: bytes, total: int, height: int) -> list[int]:
    return [max(set(heat[slice(*lines_at(y, height, total))]), default=0) for y in range(height)]
