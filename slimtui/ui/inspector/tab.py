"""The Inspect tab: it keeps the list and the viewer on the same result."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from textual.app import ComposeResult

from slimtui.engines.base import BudgetOption
from slimtui.i18n import _
from slimtui.ledger.selection import Selection, largest_first, select, within
from slimtui.report.comparison.subject import Subject, result_subject, text_subject
from slimtui.report.words import count
from slimtui.stores.model import Home, Result
from slimtui.ui.actions import (
    AppAction,
    Handlers,
    InspectAction,
    SettingsAction,
    Shared,
    SortAction,
    TextAction,
)
from slimtui.ui.inspector.result_list import ResultList
from slimtui.ui.inspector.viewer import Viewer
from slimtui.ui.jobs import Jobs
from slimtui.ui.messages import ChangePreferences, Notice, ViewChanged
from slimtui.ui.state import AppState
from slimtui.ui.widgets.hints import Hint
from slimtui.ui.widgets.tab import Tab, agent_hint

LIST_PATIENCE = 0.005
WIDTH_FOR_LIST = 134
"""From here on there is room for the list beside two sides of text."""


class InspectTab(Tab):
    def __init__(self, state: AppState, jobs: Jobs, selection: Selection) -> None:
        super().__init__(state, jobs)
        self.selection = selection
        self._unbuilt: Selection | None = selection
        self.results = ResultList()
        self.viewer = Viewer(state, jobs, self._subject_of(selection.results[:1]))
        self._is_list_focused = False
        self._references: list[tuple[Subject, int]] = []
        """The places from which references were followed."""

    def compose(self) -> ComposeResult:
        yield from (self.results, self.viewer)

    def on_mount(self) -> None:
        self._lay_out()

    def fill_list(self) -> None:
        """The first frame has only the text: a large store's results take long to build."""
        first = self.selection

        def done(results: list[Result]) -> None:
            if self.selection is first:
                self.selection = Selection(first.title, results)
            self._unbuilt = None
            self._show_list()
            self.send(ViewChanged())

        self.jobs.start("list", lambda _progress: list(first.results), done, LIST_PATIENCE)

    def on_resize(self) -> None:
        self._lay_out()
        self.send(ViewChanged())

    def show(self, state: AppState) -> None:
        before, self.state = self.state, state
        if state.store is not before.store:
            self._take_up_store()
        if state.filter.text not in ("", before.filter.text):
            # A new filter asks about the whole store.
            self.list_all()
        self._show_list()
        shown = self.viewer.subject.result
        is_narrowed_anew = (state.filter, state.scope) != (before.filter, before.scope)
        has_new_phrases = state.filter.phrases not in ((), before.filter.phrases)
        if has_new_phrases or (is_narrowed_anew and (self.results.row is not shown or not shown)):
            self._open_row()
        self.viewer.show(state)

    def show_selection(self, selection: Selection) -> None:
        self.selection = selection
        self.results.show_results(selection, self.state, None)
        self._open_row()
        self.show(self.state)

    def show_subject(self, subject: Subject, lines: Sequence[int] = ()) -> None:
        self._references.clear()
        self._open(subject, lines)

    def _open(self, subject: Subject, lines: Sequence[int]) -> None:
        self.viewer.open(subject, lines)
        self.show(self.state)
        self.send(ViewChanged())

    def go_back(self) -> bool:
        if self._references:
            subject, line = self._references.pop()
            self._open(subject, [line])
        elif self.viewer.comparison.painter.query and not self.state.filter.phrases:
            self.viewer.comparison.search("")
        else:
            return False
        return True

    def on_viewer_reference_opened(self, message: Viewer.ReferenceOpened) -> None:
        self._references.append((self.viewer.subject, self.viewer.comparison.line))
        self._open(message.subject, [message.line])
        self.viewer.comparison.painter.pointed_at = message.lines
        self.viewer.comparison.repaint()

    def list_all(self) -> bool:
        """Go from a selection to all results; False if all were listed."""
        is_selection = bool(self.selection.title)
        if is_selection:
            self.selection = select(self.state.store, None, None, self.state.workspace.scope)
            self._show_list()
        return is_selection

    def home_in_view(self) -> Home | None:
        return result.home if (result := self.viewer.subject.result) else None

    def active_budget(self) -> BudgetOption | None:
        result = self.viewer.subject.result
        return self.state.engine.budget_option_for(result.origin) if result else None

    def hints(self) -> list[Hint]:
        budget = Hint(_("budget"), SettingsAction.BUDGET_UP, SettingsAction.BUDGET_DOWN)
        if self.screen.focused is self.results:
            return [
                Hint(_("open"), Shared.OPEN),
                Hint(_("sort"), SortAction.SORT),
                Hint(_("filter"), AppAction.FILTER),
                budget,
                Hint(_("text"), AppAction.NEXT_PANE),
            ]
        where = _("result {number}/{count}").format(
            number=self.results.cursor + 1, count=count(len(self.results.rows))
        )
        is_list_hidden = not self.results.display and len(self.results.rows) > 1
        return [
            *[Hint(_("back to the reference"), AppAction.BACK)] * bool(self._references),
            *[Hint(where, InspectAction.NEXT_RESULT)] * is_list_hidden,
            *self.viewer.hints(),
            budget,
            Hint(_("list"), AppAction.NEXT_PANE),
            Hint(_("finding"), InspectAction.NEXT_FINDING),
            Hint(_("filter"), AppAction.FILTER),
            Hint(_("engine"), SettingsAction.ENGINE),
            Hint(_("options"), SettingsAction.OPTIONS),
            agent_hint(self.state),
            Hint(_("omission"), TextAction.PREVIOUS_OMISSION, TextAction.NEXT_OMISSION),
            Hint(_("error"), TextAction.NEXT_ERROR),
            Hint(_("search"), TextAction.SEARCH),
            Hint(_("fold"), Shared.OPEN),
        ]

    def take_focus(self, other: bool = False) -> None:
        self._is_list_focused = other and self.screen.focused is not self.results
        if self._is_list_focused and len(self.selection.results) < 2:
            self.list_all()
        self._lay_out()
        self.screen.set_focus(self.results if self._is_list_focused else self.viewer.comparison)

    def handlers(self) -> Handlers:
        listed, is_on_list = self.results.handlers().items(), self.screen.focused is self.results
        return {
            **self.viewer.handlers(),
            **{
                action: each
                for action, each in listed
                if is_on_list or isinstance(action, SortAction)
            },
            InspectAction.NEXT_FINDING: partial(self._step_finding, 1),
            InspectAction.PREVIOUS_FINDING: partial(self._step_finding, -1),
            InspectAction.NEXT_RESULT: partial(self.results.move, 1),
            InspectAction.PREVIOUS_RESULT: partial(self.results.move, -1),
            InspectAction.LIST: self._toggle_list,
        }

    def on_table_view_moved(self) -> None:
        if self.results.row not in (None, self.viewer.subject.result):
            self._open_row()
            self.viewer.show(self.state)

    def on_table_view_chosen(self) -> None:
        self.on_table_view_moved()
        self.take_focus()

    def _open_row(self) -> None:
        self._references.clear()
        self.viewer.open(self._subject_of([self.results.row] if self.results.row else []))
        if self.state.filter.phrases:
            self.viewer.comparison.search(self.state.filter.phrases[0], is_quiet=True)
        self.send(ViewChanged())

    def _step_finding(self, way: int) -> None:
        """To the next one in this result, or else to the first in the next result that has any."""
        line, rows = self.viewer.comparison.line, self.results.rows
        ahead = [f for f in self.viewer.findings if f.lines and (f.lines[0] - line) * way > 0]
        if not ahead:
            start, predictions = self.results.cursor, self.state.predictions
            others = (rows[(start + way * step) % len(rows)] for step in range(1, len(rows) + 1))
            placed = (
                [finding for finding in prediction.findings if finding.lines]
                for prediction in filter(None, map(predictions.get, others))
            )
            ahead = next(filter(None, placed), [])
        if not ahead:
            self.send(Notice(_("These settings give no finding here.")))
            return
        finding = min(ahead, key=lambda finding: finding.lines[0] * way)
        if finding.result is self.viewer.subject.result:
            self.viewer.go_to(finding.lines)
        else:
            self.show_subject(self._subject_of([finding.result]), finding.lines)

    def _toggle_list(self) -> None:
        preferences = self.state.preferences
        self.send(ChangePreferences(replace(preferences, show_list=not preferences.show_list)))
        self.take_focus()

    def _show_list(self) -> None:
        if self.selection is not self._unbuilt or self.state.filter.text:
            self.results.show_results(self.selection, self.state, self.viewer.subject.result)
        self._lay_out()

    def _lay_out(self) -> None:
        is_wide = (self.size.width or self.app.size.width) >= WIDTH_FOR_LIST
        beside = is_wide and self.state.preferences.show_list and len(self.selection.results) > 1
        alone = self._is_list_focused and not beside
        self.results.display = beside or alone
        self.results.set_class(alone, "alone")
        self.viewer.display = not alone
        self.viewer.set_class(not beside and self.is_cramped, "bare")

    def _subject_of(self, results: Sequence[Result]) -> Subject:
        if results:
            return result_subject(results[0], self.state.predictor)
        is_filtered = self.state.filter.text
        message = self.state.no_match if is_filtered else _("There is no tool result to show.")
        return text_subject("", message, [])

    def _take_up_store(self) -> None:
        store, (title, listed) = self.state.store, self.selection
        fresh = {result.key: result for result in store.results}
        kept = [fresh[result.key] for result in listed if result.key in fresh]
        every = within(self.state.workspace.scope, store.results, store)
        self.selection = Selection(title, largest_first(kept if title else every))
        shown = self.viewer.subject.result
        if shown and fresh.get(shown.key) is shown:
            self.viewer.subject = self._subject_of([shown])
        elif shown and shown.key in fresh:
            self.viewer.open(self._subject_of([fresh[shown.key]]), [self.viewer.comparison.line])
        elif shown or not listed:
            self.viewer.open(self._subject_of(self.selection.results[:1]))
