"""Each budget's curve: savings rise above the axis, and findings hang below it."""

from collections.abc import Sequence
from functools import partial

from slimtui.engines import get_engine
from slimtui.engines.settings import Settings
from slimtui.i18n import _
from slimtui.ledger.figures import Totals
from slimtui.ledger.tuning import Point, Sweep
from slimtui.report.tune import MARKS, Marks
from slimtui.report.words import percent
from slimtui.ui.actions import Action, AgentAction, Handler, Move, Shared
from slimtui.ui.budgets import budget_text
from slimtui.ui.lines import Line, Piece, cut, fit, width_of
from slimtui.ui.messages import ChangeSettings, Perform, ViewChanged
from slimtui.ui.widgets.charts import AXIS_WIDTH, axis, bar_cell, merged
from slimtui.ui.widgets.panel import Panel, clamp

WIDEST_BAR = 9
_MARK_ROLES = ("good", "accent", "warning")


class Curves(Panel, can_focus=True):
    """Two curves side by side. Left and right move along the active one."""

    def __init__(self, settings: Settings) -> None:
        super().__init__("curves")
        self.active = 0
        self._settings = settings
        self._swept: Sweep | None = None
        self._marks: Marks | None = None

    def show(self, settings: Settings, swept: Sweep | None, marks: Marks | None) -> None:
        self._settings, self._swept, self._marks = settings, swept, marks
        self.redraw()

    def draw(self, width: int, height: int) -> list[Line]:
        swept, marks = self._swept, self._marks
        if not (swept and marks):
            return [[], [(f" {_('Trying budgets')}…", "muted")]]
        margin: list[Line] = [[]] * (height > 14)
        halves = [
            _draw_curve(
                _(budget.label),
                index,
                swept.curve(index, marks.current),
                marks,
                self.has_focus and index == self.active,
                width // 2,
                max(height - 1 - len(margin), 6),
            )
            for index, budget in enumerate(get_engine(self._settings.engine).budgets)
        ]
        rows = (left + right for left, right in zip(*halves, strict=True))
        return [*margin, *rows, _legend(width)]

    def handler(self, action: Action) -> Handler | None:
        if action in (Shared.LEFT, Shared.RIGHT):
            return partial(self._step, 1 if action is Shared.RIGHT else -1)
        if action in (Move.UP, Move.DOWN):
            return partial(self._activate, 1 - self.active)
        return partial(self.send, Perform(AgentAction.APPLY)) if action is Shared.OPEN else None

    def link_clicked(self, link: str) -> None:
        budget, value = map(int, link.split(":"))
        self._activate(budget)
        self._choose(value)

    def _activate(self, budget: int) -> None:
        self.active = budget
        self.redraw()
        self.send(ViewChanged())

    def _step(self, way: int) -> None:
        if self._swept and (marks := self._marks):
            values = [p.pair[self.active] for p in self._swept.curve(self.active, marks.current)]
            position = values.index(marks.current[self.active]) + way
            if 0 <= position < len(values):
                self._choose(values[position])

    def _choose(self, value: int) -> None:
        key = get_engine(self._settings.engine).budgets[self.active].key
        self.send(ChangeSettings(self._settings.with_values({key: value})))


def _draw_curve(
    label: str,
    budget: int,
    points: Sequence[Point],
    marks: Marks,
    is_active: bool,
    width: int,
    height: int,
) -> list[Line]:
    slot = clamp((width - AXIS_WIDTH - 1) // len(points), 1, WIDEST_BAR)
    below = max((height - 3) * 2 // 5, 2)
    above = height - 3 - below
    current = next(point.totals for point in points if point.pair == marks.current)
    top = max(_saving(point.totals) for point in points) or 1
    most = max(point.totals.otherFindings for point in points)

    def row(edge: Line, cells: Sequence[Line]) -> Line:
        pieces = (
            (text, f"{roles} @{budget}:{point.pair[budget]}")
            for point, cell in zip(points, cells, strict=True)
            for text, roles in cut(cell, 0, slot)
        )
        return fit([*edge, *merged(list(pieces))], width)

    def savings(point: Point, level: int) -> Line:
        roles = "strong warning" if point.pair == marks.current else "results"
        glyph, roles = bar_cell(_saving(point.totals) / top * above, level, roles)
        return [(glyph * max(slot - 1, 1), roles)]

    def harms(point: Point, level: int) -> Line:
        blind, other, size = point.totals.blindEdits, point.totals.otherFindings, max(slot - 1, 1)
        if not level:
            return [(_figure(blind, size), "alarm" if blind else "faint")]
        depth = other / max(most, 1) * (below - 1) - (level - 1)
        return [(("▒" if depth > 0.5 else "▔" if depth > 0 else " ") * size, "muted")]

    def marked(point: Point) -> Line:
        signs = zip(MARKS, _MARK_ROLES, marks, strict=True)
        return [
            (sign, roles)
            for (sign, _name), roles, pair in signs
            if pair[budget] == point.pair[budget]
        ]

    title: Line = [
        (f" {label} {budget_text(marks.current[budget])} ", "selected" if is_active else "title"),
        (f" {_saving_words(current)}", "good"),
        (f"  {_('blind edits')} {current.blindEdits}", "bad" if current.blindEdits else "muted"),
        (f"  {_('other findings')} {current.otherFindings}", "muted"),
    ]
    while width_of(title) >= width and len(title) > 2:
        title.pop()
    ceiling: Line = [(f"{percent(top):>{AXIS_WIDTH - 1}}", "muted"), ("┤", "faint")]
    return [
        fit(title, width),
        *(
            row(axis(None) if y else ceiling, [savings(p, above - 1 - y) for p in points])
            for y in range(above)
        ),
        fit([*axis(0), _values([point.pair[budget] for point in points], slot)], width),
        *(
            row(axis(most if most and y == below - 1 else None), [harms(p, y) for p in points])
            for y in range(below)
        ),
        row(cut([], 0, AXIS_WIDTH), [marked(point) for point in points]),
    ]


def _legend(width: int) -> Line:
    keys = [("█", "results", _("saving")), ("n", "alarm", _("blind edits"))]
    keys += [("▒", "muted", _("other findings"))]
    keys += [(sign, roles, _(name)) for (sign, name), roles in zip(MARKS, _MARK_ROLES, strict=True)]
    groups = [[(" ", ""), (sign, roles), (f" {name}", "muted")] for sign, roles, name in keys]
    # The current point needs its key least: it is the one that moves.
    while width_of(line := [piece for group in groups for piece in group]) > width:
        groups.pop()
    return line


def _saving(totals: Totals) -> float:
    return totals.sent_saving if totals.bill_share is None else totals.bill_share


def _saving_words(totals: Totals) -> str:
    is_priced = totals.bill_share is not None
    words = _("{share} of the bill") if is_priced else _("{share} of these tokens")
    return words.format(share=percent(_saving(totals)))


def _figure(number: int, width: int) -> str:
    return str(number).center(width) if len(str(number)) <= width else "+" * width


def _values(values: Sequence[int], slot: int) -> Piece:
    """As many of the values as fit, each under its bar."""
    text = ""
    for index, value in enumerate(values):
        if len(text) < index * slot or not index:
            label = f"{value / 1000:g}k" if value >= 1000 else str(value or "∞")
            text = text.ljust(index * slot) + label
    return text[: len(values) * slot + 1], "muted"
