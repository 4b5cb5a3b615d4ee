"""One compaction side by side: what the model had, and the summary that took its place."""

from typing import NamedTuple

from textual.app import ComposeResult
from textual.containers import Horizontal

from slimtui.bill.money import Bill
from slimtui.i18n import _
from slimtui.ledger.context.compaction import CompactionReview, Held, Outcome
from slimtui.report.context import compaction
from slimtui.report.words import plain
from slimtui.ui.actions import Handlers
from slimtui.ui.lines import HEAT_SCALE, Line, cut, indented, legend, paragraph, ruled, tint, wrap
from slimtui.ui.tabs.session_chart import session_heading
from slimtui.ui.widgets.panel import Component, Note, Scroller, clamp
from slimtui.ui.widgets.table_view import TableView

LINES_ABOVE_A_MENTION = 3


class ShownCompaction(NamedTuple):
    review: CompactionReview
    bill: Bill
    number: int
    total: int


class SummaryPane(Scroller):
    def __init__(self) -> None:
        super().__init__("summary")
        self._review: CompactionReview | None = None
        self._wrapped: tuple[object, list[tuple[int, Line]]] = None, []
        self._marked: int | None = None
        self._top: int | None = 0
        """None for wherever the marked line is."""

    def show(self, review: CompactionReview, marked: int | None) -> None:
        if marked is not None or review is not self._review:
            self._top = None
        self._review, self._marked = review, marked
        self.redraw()

    def move(self, rows: int) -> None:
        self._top = (self._top or 0) + rows
        self.redraw()

    scroll_rows = move

    def draw(self, width: int, height: int) -> list[Line]:
        if (review := self._review) is None:
            return []
        if self._wrapped[0] != (id(review), width):
            texts = enumerate(review.summary or [compaction.unreadable(review)])
            rows = [(number, line) for number, text in texts for line in paragraph(text, width - 3)]
            self._wrapped = (id(review), width), rows
        rows = self._wrapped[1]
        if self._top is None:
            first = next((y for y, (number, _line) in enumerate(rows) if number == self._marked), 0)
            self._top = first - LINES_ABOVE_A_MENTION
        self._top = clamp(self._top, 0, len(rows) - height + 1)
        mentions = {held.summary_line for held in review.held if held.outcome is Outcome.MENTIONED}
        lines: list[Line] = [[(_("the summary"), "title" if self.has_focus else "muted strong")]]
        for number, line in rows[self._top : self._top + height - 1]:
            roles = "good" if number in mentions else "" if review.summary else "warning"
            lines.append(
                tint(cut(line, 0, width - 3), f"{roles} {'cursor' * (number == self._marked)}")
            )
        return [[("│ ", "faint"), *line] for line in lines + [[]] * (height - len(lines))]


class CompactionView(Component):
    def __init__(self) -> None:
        super().__init__()
        self._shown: ShownCompaction | None = None
        self._heading, self._legend = Note(self._draw_heading), Note(self._draw_legend)
        self.held, self.summary = TableView("held", gap=1), SummaryPane()
        self._refetches = TableView("refetches")

    def compose(self) -> ComposeResult:
        yield from (
            self._heading,
            Horizontal(self.held, self.summary),
            self._legend,
            self._refetches,
        )

    def show(self, shown: ShownCompaction) -> None:
        self._shown, review = shown, shown.review
        table = compaction.held_table(review)
        gravest = compaction.gravest_first(table).rows[:1]
        self.held.show([table], review.held.index(gravest[0]) if gravest else 0)
        self._refetches.show([compaction.refetch_table(review, shown.bill)], 0)
        self._refetches.display = bool(review.refetches)
        self._refetches.styles.height = min(len(review.refetches), 2 if self.is_cramped else 7) + 1
        self.on_table_view_moved()
        self._heading.redraw()
        self._legend.redraw()

    def take_focus(self, other: bool = False) -> None:
        panes = [pane for pane in (self.held, self.summary, self._refetches) if pane.display]
        now = next((n for n, pane in enumerate(panes) if other and pane.has_focus), -1)
        self.screen.set_focus(panes[(now + 1) % len(panes)])

    def handlers(self) -> Handlers:
        focused = self.screen.focused
        return (focused if isinstance(focused, Scroller) else self.held).handlers()

    def on_table_view_moved(self) -> None:
        held: Held | None = self.held.row
        if self._shown:
            self.summary.show(self._shown.review, held.summary_line if held else None)

    def _draw_heading(self, width: int) -> list[Line]:
        if self._shown is None:
            return []
        review, bill, number, total = self._shown
        which = _("compaction {number} of {total}").format(number=number, total=total)
        left_out, _fetched = compaction.verdict(review, bill)
        said = [(f"{compaction.sizes(review)} ", ""), (plain(left_out.text), left_out.tone)]
        heading = session_heading(review.session, [(f"{which} ", "muted")], width)
        return [heading, *indented(wrap(said, width - 2)), *[[]] * (not self.is_cramped)]

    def _draw_legend(self, width: int) -> list[Line]:
        if self._shown is None:
            return []
        review, bill, *_position = self._shown
        outcomes = {held.outcome for held in review.held}
        keys = [
            ([(sign, f"strong {tone}")], _(name))
            for outcome, (sign, tone, name) in compaction.MARKS.items()
            if outcome in outcomes
        ]
        _left_out, fetched = compaction.verdict(review, bill)
        signs = legend([*keys, (HEAT_SCALE, _("size"))], width)
        return [signs, ruled([(fetched.text, "strong")], width)]
