"""The chart of a session's context size over its requests."""

from collections.abc import Sequence
from itertools import pairwise

from slimtui.i18n import _
from slimtui.ledger.context import Step
from slimtui.ui.lines import Line, Piece
from slimtui.ui.widgets.charts import AXIS_WIDTH, REASONING, REST, RESULTS, axis, merged, stack_cell

WIDEST_STEP = 10


def columns(steps: int, width: int) -> list[range]:
    """The steps that each column of the chart stands for."""
    count = min(max(width - AXIS_WIDTH - 1, 1), steps * WIDEST_STEP)
    starts = [x * steps // count for x in range(count + 1)]
    return [range(start, max(stop, start + 1)) for start, stop in pairwise(starts)]


def draw_bars(
    steps: Sequence[Step], predicted: Sequence[int], width: int, height: int
) -> list[Line]:
    """A column that stands for several steps shows the largest."""
    peaks = [max(span, key=lambda index: steps[index].size) for span in columns(len(steps), width)]
    top = max(1, *(step.size for step in steps), *predicted)
    scale = height / top

    def cell(index: int, level: int) -> Piece:
        step = steps[index]
        if predicted and level == min(int(predicted[index] * scale), height - 1):
            return "━", "strong good"
        return stack_cell((step.results * scale, step.reasoning * scale, step.rest * scale), level)

    ticks = {height - 1: top, height // 2 - 1: top * (height // 2) / height}
    return [
        [*axis(ticks.get(level)), *merged([cell(index, level) for index in peaks])]
        for level in reversed(range(height))
    ]


def draw_ruler(steps: Sequence[Step], current: int, width: int) -> Line:
    """The axis, with the compactions and the step that is audited."""
    spans = columns(len(steps), width)
    cells: Line = [("─", "faint")] * len(spans)
    for x, span in enumerate(spans):
        if (not x or span != spans[x - 1]) and any(steps[index].compactions for index in span):
            cells[x] = ("◆", "bad")
    own = [x for x, span in enumerate(spans) if current in span]
    cells[own[len(own) // 2]] = ("▲", "strong warning")
    return [*axis(0), *merged(cells)]


def legend() -> Line:
    keys = [
        (RESULTS, _("tool results")),
        (REASONING, _("reasoning")),
        (REST, _("the rest")),
        (("━", "strong good"), _("current settings")),
        (("◆", "bad"), _("compaction")),
    ]
    return [piece for key, name in keys for piece in ((" ", ""), key, (f" {name} ", "muted"))]
