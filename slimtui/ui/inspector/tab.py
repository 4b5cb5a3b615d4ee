"""The Inspect tab: it keeps the list, the comparison and their captions on the same subject."""

from collections.abc import Sequence
from functools import partialmethod
from typing import TYPE_CHECKING

from textual.app import ComposeResult
from textual.containers import Vertical
from textual.content import Content

from slimtui.engines.base import BudgetOption
from slimtui.engines.ranges import Ranges
from slimtui.engines.result import Slimmed
from slimtui.errors import SlimtuiError
from slimtui.i18n import _
from slimtui.ledger.selection import Selection, largest_first, select
from slimtui.report.subject import Subject, result_subject, text_subject
from slimtui.report.words import plain
from slimtui.stores.model import Progress, Result
from slimtui.ui.ink import Line
from slimtui.ui.inspector.captions import draw_explanation, draw_subject
from slimtui.ui.inspector.navigation import Navigable
from slimtui.ui.inspector.result_list import ResultList
from slimtui.ui.widgets.panel import Hint, Note, Tab
from slimtui.ui.widgets.sheet import Sheet

if TYPE_CHECKING:
    from slimtui.ledger.findings import Finding
    from slimtui.ui.inspector.highlight import Highlighter

WIDTH_FOR_LIST = 134
"""From here on there is room for the list beside two sides of text."""
SLIM_PATIENCE = 0.025
FINDINGS_PATIENCE = 0.005


class Inspector(Tab):
    def __init__(self, selection: Selection) -> None:
        super().__init__()
        self.results = ResultList(selection, self._follow_list)
        self.results.add_class("framed")
        self._title = Note(self._draw_title, "subject")
        self._explanation = Note(self._draw_explanation, "explanation")
        self.comparison = Navigable(self._explanation.redraw)
        self._view = Vertical(
            self._title, self.comparison, self._explanation, id="view", classes="framed"
        )
        self._store = self.bench.store
        self._findings: Sequence[Finding] = ()
        self._pinned: Slimmed | None = None
        self._slimmed_for: object = None
        self._has_begun = False
        self._wants_list = False
        self._open(self._subject_of(selection.results[:1]))

    def compose(self) -> ComposeResult:
        yield self.results
        yield self._view

    def on_mount(self) -> None:
        self._sync_list()

    def on_resize(self) -> None:
        self._lay_out(self.size.width)

    def begin(self) -> None:
        self._has_begun = True
        self._reslim()

    def sync(self) -> None:
        if self._store is not self.bench.store:
            self._take_up_store()
        self._sync_list()
        self._reslim()

    def dial(self) -> BudgetOption | None:
        result = self.subject.result
        return self.bench.engine.budget_option_for(result.origin) if result else None

    def hints(self) -> list[Hint]:
        if self.results.has_focus:
            own = [("open", _("open")), ("sort", _("sort")), ("filter", _("filter"))]
            return [*own, ("budget_up budget_down", _("budget")), ("next_pane", _("text"))]
        return [
            ("budget_up budget_down", _("budget")),
            ("options", _("options")),
            ("next_pane", _("list")),
            ("previous_omission next_omission", _("omission")),
            ("next_finding", _("finding")),
            ("next_error", _("error")),
            ("search", _("search")),
            ("open", _("fold")),
            ("engine", _("engine")),
            ("apply", _("apply")),
        ]

    def take_focus(self, other: bool = False) -> None:
        self._wants_list = other and not self.results.has_focus
        if self._wants_list and len(self.results.rows) < 2:
            self._list_all()
        self._lay_out(self.size.width or self.app.size.width)
        self.screen.set_focus(self.results if self._wants_list else self.comparison)

    def show_selection(self, selection: Selection) -> None:
        self.results.selection = selection
        self.show_subject(self._subject_of(selection.results[:1]))

    def show_subject(self, subject: Subject) -> None:
        self._open(subject)
        self.slimtui.main.sync()

    def show_finding(self, finding: "Finding") -> None:
        self.show_subject(self._subject_of([finding.result]))
        self.comparison.visit(finding.lines)

    @property
    def is_searching(self) -> bool:
        return self.comparison.painter.query is not None

    def widen(self) -> bool:
        """Drop the search, or else go from a selection to all results; False for neither."""
        if self.is_searching:
            self.comparison.painter.query = None
            self.comparison.repaint()
        elif self.results.selection.title:
            self._list_all()
        else:
            return False
        return True

    def stand_in(self) -> Navigable:
        return self.comparison

    def on_sheet_chosen(self, event: Sheet.Chosen) -> None:
        self._follow_list()
        self.take_focus()

    def _step_result(self, way: int) -> None:
        self.results.move(way)

    do_next_result = partialmethod(_step_result, 1)
    do_previous_result = partialmethod(_step_result, -1)

    def _step_finding(self, way: int) -> None:
        """To the next one in this result, or else to the first in the next result that has any."""
        line, rows = self.comparison.line, self.results.rows
        ahead = [f for f in self._findings if f.lines and (f.lines[0] - line) * way > 0]
        if not ahead:
            start, predictions = self.results.cursor, self.bench.predictions
            others = (rows[(start + way * step) % len(rows)] for step in range(1, len(rows) + 1))
            ahead = next(
                (list(p.findings) for r in others if (p := predictions.get(r)) and p.findings), []
            )
        if not ahead:
            self.slimtui.tell(_("These settings give no finding here."))
            return
        finding = min(ahead, key=lambda finding: finding.lines[0] * way)
        if finding.result is self.subject.result:
            self.comparison.visit(finding.lines)
        else:
            self.show_finding(finding)

    do_next_finding = partialmethod(_step_finding, 1)
    do_previous_finding = partialmethod(_step_finding, -1)

    def do_sort(self) -> None:
        self._sort()

    def do_reverse(self) -> None:
        self._sort(reverse=True)

    def do_sort_by(self, column: str) -> None:
        self._sort(self.results.column_name(int(column)))

    def do_list(self) -> None:
        self.slimtui.prefer(show_list=not self.slimtui.preferences.show_list)
        self.take_focus()

    def _sort(self, name: str = "", reverse: bool = False) -> None:
        self.results.sort(name, reverse)
        self.results.sync(None)
        self._follow_list()

    def _lay_out(self, width: int) -> None:
        is_lone = len(self.results.selection.results) < 2
        beside = width >= WIDTH_FOR_LIST and self.slimtui.preferences.show_list and not is_lone
        alone = self._wants_list and not beside
        self.results.display = beside or alone
        self.results.set_class(alone, "alone")
        self._view.display = not alone
        self._view.set_class(not beside and self.is_cramped, "bare")

    def _subject_of(self, results: Sequence[Result]) -> Subject:
        if results:
            return result_subject(results[0], self.bench.auditor)
        return text_subject("", _("There is no tool result to show."), [""])

    def _list_all(self) -> None:
        self.results.selection = select(self.bench.store, None, None)
        self._sync_list()

    def _sync_list(self) -> None:
        self.results.sync(self.subject.result)
        self._lay_out(self.size.width or self.app.size.width)
        caption = plain(self.results.caption)
        if caption != self.results.border_title:
            self.results.border_title = Content(caption)
        # The filter has taken the subject off the list.
        if (
            self.subject.result
            and self.results.row not in (None, self.subject.result)
            and self.bench.filter.text
        ):
            self._follow_list()

    def _follow_list(self) -> None:
        if self.results.row not in (None, self.subject.result):
            self.show_subject(self._subject_of([self.results.row]))

    def _take_up_store(self) -> None:
        self._store = store = self.bench.store
        title, listed = self.results.selection
        fresh = {result.key: result for result in store.results}
        kept = [fresh[result.key] for result in listed if result.key in fresh]
        self.results.selection = Selection(title, largest_first(kept if title else store.results))
        shown = self.subject.result
        if not listed or (shown and fresh.get(shown.key) is not shown):
            same = [fresh[shown.key]] if shown and shown.key in fresh else []
            self._open(self._subject_of(same or self.results.selection.results[:1]))

    def _open(self, subject: Subject) -> None:
        try:
            lines = "\n".join(subject.load()).split("\n")
        except SlimtuiError as error:
            subject, lines = text_subject(subject.kind, subject.name, [str(error)]), [str(error)]
        self.subject = subject
        self.comparison.open_text(lines)
        self._findings, self._pinned, self._slimmed_for = (), None, None
        for lane in ("findings", "colours", "jump"):
            self.slimtui.jobs.cancel(lane)

    def _reslim(self) -> None:
        subject, settings, pinned = self.subject, self.bench.settings, self.bench.pinned
        wanted = (settings, pinned, self.bench.store)
        if wanted == self._slimmed_for or not self._has_begun:
            return
        self._slimmed_for = wanted

        def work(progress: Progress) -> tuple[Slimmed, Slimmed | None]:
            slimmed, before = subject.slim(settings), subject.slim(pinned) if pinned else None
            # All of this is computed on demand, and would otherwise hold up a frame.
            _warm = slimmed.spans, slimmed.heat(), slimmed.explain(0), before and before.spans
            return slimmed, before

        def done(answer: tuple[Slimmed, Slimmed | None]) -> None:
            slimmed, self._pinned = answer
            earlier = self.comparison.painter.slimmed
            self.comparison.show(slimmed, self._pinned or earlier)
            self._title.redraw()
            if earlier is None:
                self._colour(slimmed)
            if result := subject.result:
                jobs.start(
                    "findings",
                    lambda _progress: self.bench.auditor().findings(result, settings),
                    self._mark,
                    FINDINGS_PATIENCE,
                )

        jobs = self.slimtui.jobs
        if not jobs.start("slim", work, done, SLIM_PATIENCE):
            self.comparison.repaint()
            self._title.redraw()

    def _colour(self, slimmed: Slimmed) -> None:
        subject, painter, jobs = self.subject, self.comparison.painter, self.slimtui.jobs

        def prepare(progress: Progress) -> "Highlighter":
            from slimtui.ui.inspector.highlight import Highlighter

            return Highlighter(
                painter.lines, slimmed.verdict.content_type, subject.name, subject.is_read
            )

        def use(highlighter: "Highlighter") -> None:
            painter.colour = highlighter.line
            self.comparison.repaint()
            jobs.start("colours", highlighter.read_through, lambda _none: self.comparison.repaint())

        jobs.start("colours", prepare, use, FINDINGS_PATIENCE)

    def _mark(self, findings: "Sequence[Finding]") -> None:
        if findings or self._findings:
            self._findings = findings
            self.comparison.painter.flagged = Ranges((n, n + 1) for f in findings for n in f.lines)
            self.comparison.repaint()

    def _draw_title(self, width: int) -> list[Line]:
        return draw_subject(self.subject, self.comparison.painter.slimmed, self._pinned, width)

    def _draw_explanation(self, width: int) -> list[Line]:
        slimmed = self.comparison.painter.slimmed
        if slimmed is None:
            return [[("─" * width, "faint")]]
        return draw_explanation(slimmed, self.comparison.row, self._findings, width)
