"""A curve for each budget and lever: savings rise above its axis, and harm hangs below it."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import chain, zip_longest
from typing import NamedTuple

from textual.message import Message

from slimtui.i18n import _
from slimtui.report.tune import MARKS
from slimtui.report.words import percent
from slimtui.ui.actions import AgentAction, Handlers, Move, Shared
from slimtui.ui.lines import Line, Piece, cut, fit, legend, most_that_fit, width_of
from slimtui.ui.messages import Perform, ViewChanged
from slimtui.ui.widgets.charts import AXIS_WIDTH, axis, bar_cell, merged
from slimtui.ui.widgets.panel import Panel, clamp

ROOMY_BAR, WIDEST_BAR = 4, 12
NARROWEST, LEAST_WIDTH, LEAST_HEIGHT = 40, 50, 10
LOWEST_SCALE = 0.05
"""So that a saving of next to nothing does not fill its chart."""
_MARK_ROLES = ("good", "accent", "warning")


class Bar(NamedTuple):
    """One value that a curve has tried."""

    label: str
    saving: float
    least_saving: float
    harm: float
    blind_edits: int | None
    marks: Sequence[bool]
    """Whether it is the recommended, the configured and the current one."""
    choose: Callable[[], Message]


class Curve(NamedTuple):
    name: str
    bars: Sequence[Bar] = ()
    """Empty until they have been worked out."""
    caption: Line = []
    """The current value's figures, the most important first."""
    harm_name: str = ""

    @property
    def width(self) -> int:
        """What it needs. One that saves nothing leaves the room to the others."""
        if self.bars and max(bar.saving for bar in self.bars) <= 0:
            return NARROWEST
        return max(AXIS_WIDTH + ROOMY_BAR * len(self.bars), LEAST_WIDTH)

    @property
    def current(self) -> int:
        return next((index for index, bar in enumerate(self.bars) if bar.marks[-1]), 0)


class Curves(Panel, can_focus=True):
    """As many as fit, with the active one among them. Left and right move along that one."""

    def __init__(self) -> None:
        super().__init__("curves")
        self.active = 0
        self.is_chosen = False
        """Whether the user has chosen the active curve, or moved along it."""
        self._curves: Sequence[Curve] = ()

    def show(self, curves: Sequence[Curve], suggested: int) -> None:
        self._curves = curves
        self.active = min(self.active, len(curves) - 1) if self.is_chosen else suggested
        self.redraw()

    def draw(self, width: int, height: int) -> list[Line]:
        needs = [curve.width for curve in self._curves]
        rows: list[list[int]] = []
        for index, need in enumerate(needs):
            if not rows or sum(needs[other] for other in rows[-1]) + need > width:
                rows.append([])
            rows[-1].append(index)
        down = clamp((height - 1) // LEAST_HEIGHT, 1, len(rows))
        active = next((y for y, row in enumerate(rows) if self.active in row), 0)
        lines: list[Line] = []
        for row in rows[clamp(active, 0, len(rows) - down) :][:down]:
            scale = width / sum(needs[index] for index in row)
            drawn = (self._draw(n, int(needs[n] * scale), (height - 1) // down) for n in row)
            lines += ([*chain.from_iterable(sides)] for sides in zip(*drawn, strict=True))
        return [*lines, self._legend(width, with_number=down < len(rows))]

    def handlers(self) -> Handlers:
        return {
            Shared.LEFT: partial(self.step, -1),
            Shared.RIGHT: partial(self.step, 1),
            Move.UP: partial(self._activate, self.active - 1),
            Move.DOWN: partial(self._activate, self.active + 1),
            Shared.OPEN: partial(self.send, Perform(AgentAction.APPLY)),
        }

    def link_clicked(self, link: str) -> None:
        curve, *bar = map(int, link.split(":"))
        self._activate(curve)
        if bar:
            self.send(self._curves[curve].bars[bar[0]].choose())

    def _activate(self, index: int) -> None:
        self.active = index % len(self._curves)
        self.is_chosen = True
        self.redraw()
        self.send(ViewChanged())

    def step(self, way: int) -> None:
        curve, self.is_chosen = self._curves[self.active], True
        if 0 <= curve.current + way < len(curve.bars):
            self.send(curve.bars[curve.current + way].choose())

    def _draw(self, index: int, width: int, height: int) -> list[Line]:
        curve = self._curves[index]
        is_active = self.has_focus and index == self.active
        name = (f" {curve.name} ", f"{'selected' if is_active else 'title'} @{index}")
        title = most_that_fit([[each] for each in (name, *curve.caption)], width - 1, ("", ""), 2)
        # Curves that count the same harm share their scales, so that equal figures look equal.
        alike = [b for c in self._curves if c.harm_name == curve.harm_name for b in c.bars]
        waiting: list[Line] = [[(f" {_('Working it out…')}", "muted")]]
        body = _draw_bars(curve.bars, alike, index, width, height - 1) if curve.bars else waiting
        return [fit(line or [], width) for _y, line in zip_longest(range(height), [title, *body])]

    def _legend(self, width: int, with_number: bool) -> Line:
        if not self._curves:
            return []
        curve = self._curves[self.active]
        keys = [("█", "results", _("saving"))]
        keys += [("░", "results", _("at best"))] * any(
            b.least_saving < b.saving for b in curve.bars
        )
        keys += [("n", "alarm", _("blind edits"))] * any(b.blind_edits for b in curve.bars)
        keys += [("▒", "muted", curve.harm_name)] * bool(curve.harm_name)
        keys += [(s, roles, _(name)) for (s, name), roles in zip(MARKS, _MARK_ROLES, strict=True)]
        which = [(f" ↕ {self.active + 1}/{len(self._curves)} ", "key")] * with_number
        # The current point needs its key least: it is the one that moves.
        named = (([(sign, roles)], name) for sign, roles, name in keys)
        return [*which, *legend(named, width - width_of(which))]


def _draw_bars(
    bars: Sequence[Bar], alike: Sequence[Bar], curve: int, width: int, height: int
) -> list[Line]:
    slot = clamp((width - AXIS_WIDTH - 1) // len(bars), 1, WIDEST_BAR)
    size = max(slot - 1, 1)
    top, most = max(LOWEST_SCALE, *(bar.saving for bar in alike)), max(bar.harm for bar in alike)
    counts = bars[0].blind_edits is not None
    below = max((height - 2 - counts) // 3, 1) if most else 0
    above = max(height - 2 - counts - below, 1)

    def row(edge: Line, cell: Callable[[Bar], Line]) -> Line:
        pieces = (
            (text, f"{roles} @{curve}:{index}")
            for index, bar in enumerate(bars)
            for text, roles in cut(cell(bar), 0, slot)
        )
        return [*edge, *merged(list(pieces))]

    def saving(level: int, bar: Bar) -> Line:
        roles = "strong warning" if bar.marks[-1] else "results"
        if bar.saving < 0:
            loss = f"{bar.saving:.0%}"
            return [((loss if len(loss) <= size else "-") * (not level), "bad")]
        glyph, roles = bar_cell(bar.saving / top * above, level, roles)
        is_unsure = bar.least_saving < bar.saving and level + 0.5 > bar.least_saving / top * above
        if is_unsure:
            glyph = "░" if glyph >= "▄" else " "
        return [(glyph * size, roles)]

    def blind_edits(bar: Bar) -> Line:
        figure = str(bar.blind_edits)
        figure = figure.center(size) if len(figure) <= size else "+" * size
        return [(figure, "alarm" if bar.blind_edits else "faint")]

    def harm(level: int, bar: Bar) -> Line:
        depth = bar.harm / most * below - level
        return [(("▒" if depth > 0.5 else "▔" if depth > 0 else " ") * size, "muted")]

    def marks(bar: Bar) -> Line:
        signs = zip(MARKS, _MARK_ROLES, bar.marks, strict=True)
        return [(sign, roles) for (sign, _name), roles, is_marked in signs if is_marked][-slot:]

    ceiling: Line = [(f"{percent(top):>{AXIS_WIDTH - 1}}", "muted"), ("┤", "faint")]
    return [
        *(row(axis(None) if y else ceiling, partial(saving, above - 1 - y)) for y in range(above)),
        [*axis(0), _labels(bars, slot)],
        *[row(axis(None), blind_edits)] * counts,
        *(row(axis(most if y == below - 1 else None), partial(harm, y)) for y in range(below)),
        row(cut([], 0, AXIS_WIDTH), marks),
    ][:height]


def _labels(bars: Sequence[Bar], slot: int) -> Piece:
    """The last one and as many more as fit, each under its bar."""
    text, last = "", (len(bars) - 1) * slot
    for index, bar in enumerate(bars[:-1]):
        if (len(text) < index * slot or not index) and index * slot + len(bar.label) < last:
            text = text.ljust(index * slot) + bar.label
    return text.ljust(last) + bars[-1].label, "muted"
