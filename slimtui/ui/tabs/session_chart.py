"""The chart of a session's context: what each request carried, in billed tokens."""

import sys
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

from textual.message import Message

from slimtui.agents import get_agent
from slimtui.i18n import N_, _
from slimtui.ledger.context.timeline import PredictedSizes, RequestSize, Timeline
from slimtui.report.context.sessions import session_title
from slimtui.report.context.tables import STEP_PARTS
from slimtui.report.words import count, moment, plain, short_id
from slimtui.stores.model import Session
from slimtui.ui.lines import Line, Piece, legend, spread, width_of
from slimtui.ui.widgets.charts import AXIS_WIDTH, axis, merged, stack_cell
from slimtui.ui.widgets.panel import Panel, clamp

WIDEST_STEP = 10
_PIECES: dict[str, Piece] = {
    "fixed": ("▓", "rest"),
    "results": ("█", "results"),
    "reasoning": ("▒", "reasoning"),
    "rest": ("░", "rest"),
    "unexplained": ("·", "muted"),
}
_SAVED: Piece = ("/", "good")
_ADDED: Piece = ("+", "warning")
_COMPACTION: Piece = ("◆", "bad")
_ADDED_COMPACTION: Piece = ("◇", "warning")
_CHOSEN: Piece = ("▲", "strong warning")
_SHORT_NAMES = {
    _PIECES["fixed"]: N_("system"),
    _PIECES["results"]: N_("results"),
    _PIECES["reasoning"]: N_("reasoning"),
    _PIECES["rest"]: N_("messages"),
    _PIECES["unexplained"]: N_("unknown"),
    _SAVED: N_("saving"),
    _ADDED: N_("added"),
    _COMPACTION: N_("compaction"),
    _ADDED_COMPACTION: N_("would compact"),
}


class SessionChart(Panel):
    @dataclass(eq=False, repr=False)
    class StepChosen(Message):
        step: int

    def __init__(self) -> None:
        super().__init__("timeline")
        self._timeline: Timeline | None = None
        self._step = 1
        self._predicted = PredictedSizes()
        self._bars: tuple[object, list[Line]] = None, []

    def show(self, timeline: Timeline | None, step: int, predicted: PredictedSizes) -> None:
        self._timeline, self._step, self._predicted = timeline, step, predicted
        self.redraw()

    def draw(self, width: int, height: int) -> list[Line]:
        if self._timeline is None:
            return []
        session, steps = self._timeline.session, self._timeline.steps
        sizes, added = self._predicted
        conditions = (self._timeline, self._predicted, width, height)
        if self._bars[0] != conditions:
            self._bars = conditions, _draw_bars(steps, self._predicted, width, max(height - 3, 1))
        where = _("request {step} of {steps}: {tokens} tokens").format(
            step=self._step, steps=len(steps), tokens=count(steps[self._step - 1].size)
        )
        if sizes and sizes[self._step - 1] != steps[self._step - 1].size:
            where += f" → {count(sizes[self._step - 1])}"
        chart = [*self._bars[1], _draw_ruler(steps, added, self._step - 1, width)]
        heading = session_heading(session, [_CHOSEN, (f" {where} ", "warning")], width)
        return [heading, *chart, _legend(chart, width)]

    def clicked(self, x: int, y: int, twice: bool) -> None:
        if self._timeline:
            spans = _columns(len(self._timeline.steps), self.size.width)
            self.send(self.StepChosen(spans[clamp(x - AXIS_WIDTH, 0, len(spans) - 1)].start + 1))


def session_heading(session: Session, right: Line, width: int) -> Line:
    about = f"{get_agent(session.home.agent).title} {moment(session.started)} "
    title = [
        (f" {plain(short_id(session.id))} ", "key"),
        (about * (width >= 100), "muted"),
        (plain(session_title(session)), "strong"),
    ]
    return spread(title, right, width)


def _columns(steps: int, width: int) -> list[range]:
    """The steps that each column of the chart stands for."""
    columns = min(max(width - AXIS_WIDTH - 1, 1), steps * WIDEST_STEP)
    starts = [x * steps // columns for x in range(columns + 1)]
    return [range(start, max(stop, start + 1)) for start, stop in pairwise(starts)]


def _draw_bars(
    steps: Sequence[RequestSize], would_be: PredictedSizes, width: int, height: int
) -> list[Line]:
    """A column that stands for several steps shows the largest."""
    predicted, first_added = would_be.sizes, min(would_be.compactions, default=len(steps))
    peaks = [max(span, key=lambda index: steps[index].size) for span in _columns(len(steps), width)]
    top = max(1, *(step.size for step in steps), *predicted)
    scale, pieces = height / top, [*_PIECES.values(), _SAVED, _ADDED]

    def heights(index: int) -> list[float]:
        """What would be saved moves to the top, so the bar keeps its size.

        An engine takes it from the results, and a compaction from all but the fixed start.
        """
        step = steps[index]
        change = predicted[index] - step.size if predicted else 0
        parts, saved = {part: getattr(step, part) for part in _PIECES}, max(-change, 0)
        givers = ["results"] if index < first_added and saved <= step.results else [*parts][1:]
        left = max(1 - saved / max(sum(parts[part] for part in givers), 1), 0)
        sizes = [size * left if part in givers else size for part, size in parts.items()]
        sizes += saved, max(change, 0)
        return [size * scale for size in sizes]

    bars = list(map(heights, peaks))
    ticks = {height - 1: top, height // 2 - 1: top * (height // 2) / height}
    return [
        [*axis(ticks.get(level)), *merged([stack_cell(bar, pieces, level) for bar in bars])]
        for level in reversed(range(height))
    ]


def _draw_ruler(
    steps: Sequence[RequestSize], added: Collection[int], current: int, width: int
) -> Line:
    spans = _columns(len(steps), width)
    cells: Line = [("─", "faint")] * len(spans)
    own = [x for x, span in enumerate(spans) if current in span]
    for x, span in enumerate(spans):
        if x and span == spans[x - 1]:
            continue
        if any(steps[index].compactions for index in span):
            cells[x] = _COMPACTION
        elif any(index in added for index in span):
            cells[x] = _ADDED_COMPACTION
    chosen = own[len(own) // 2]
    # A peak is often followed at once by its compaction, and both must show.
    cells[max(chosen - 1, 0) if cells[chosen][0] != "─" else chosen] = _CHOSEN
    return [*axis(0), *merged(cells)]


def _legend(chart: Sequence[Line], width: int) -> Line:
    """Only what the chart shows, under short names where the full ones do not fit."""
    drawn = {(glyph, roles) for line in chart for text, roles in line for glyph in set(text)}

    def draw(names: Mapping[Piece, str], room: int) -> Line:
        return legend((([key], _(name)) for key, name in names.items() if key in drawn), room)

    full = {piece: STEP_PARTS[part] for part, piece in _PIECES.items()}
    full |= {_SAVED: N_("would be saved"), _ADDED: N_("would be added")}
    line = draw(_SHORT_NAMES | full, sys.maxsize)
    return line if width_of(line) <= width else draw(_SHORT_NAMES, width)
