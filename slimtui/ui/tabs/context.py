"""The Context tab: which session grew largest, what filled it, and what-ifs on its history."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from textual.app import ComposeResult
from textual.widget import Widget

from slimtui.engines.options import Option
from slimtui.engines.result import Slimmed
from slimtui.engines.settings import Settings
from slimtui.i18n import N_, _
from slimtui.ledger.context.compaction import Held, Refetch, latest_compactions, review_compaction
from slimtui.ledger.context.peak import PeakContent
from slimtui.ledger.context.timeline import PredictedSizes, Timeline
from slimtui.ledger.selection import Selection
from slimtui.levers import all_what_ifs
from slimtui.levers.rewriting import Cut, Rewrite, WhatIf
from slimtui.report.comparison.subject import text_subject
from slimtui.report.context.sessions import SessionRow, session_rows
from slimtui.report.context.tables import entry_name
from slimtui.report.findings import call_name
from slimtui.stores.model import Compaction, Entry, EntryKind, Home, Progress, Session
from slimtui.ui.actions import (
    Action,
    AppAction,
    ContextAction,
    Handler,
    Handlers,
    PageAction,
    SettingsAction,
    Shared,
    SortAction,
)
from slimtui.ui.budgets import step_lever
from slimtui.ui.jobs import Jobs
from slimtui.ui.messages import ChangeLever, InspectResults, InspectSubject, ViewChanged
from slimtui.ui.state import AppState
from slimtui.ui.tabs import context_pages
from slimtui.ui.tabs.compaction import CompactionView, ShownCompaction
from slimtui.ui.tabs.paged import PATIENCE, Builder, PagedTab
from slimtui.ui.tabs.session_chart import SessionChart
from slimtui.ui.widgets.hints import Hint
from slimtui.ui.widgets.panel import clamp

SESSIONS, SESSION, REQUEST, WHAT_IFS, REASONING, COMPACTIONS = range(6)


class ContextTab(PagedTab):
    PAGES = (
        N_("Sessions"),
        N_("This session"),
        N_("This request"),
        N_("What-ifs"),
        N_("Reasoning"),
        N_("Compactions"),
    )

    def __init__(self, state: AppState, jobs: Jobs) -> None:
        super().__init__(state, jobs)
        self.page = SESSIONS if len(state.store.sessions) > 1 else SESSION
        self.timeline: Timeline | None = None
        self.step = 1
        self.predicted = PredictedSizes()
        self._rows: Sequence[SessionRow] | None = None
        self._session: Session | None = None
        self._what_if = ""
        self._provider_cached = False
        self._chart, self.compaction = SessionChart(), CompactionView()
        self._compactions: Sequence[tuple[Session, Compaction]] = ()
        """Of the sessions listed, the latest first…"""
        self._compaction_index = 0
        """…and the one to show."""

    def above(self) -> Sequence[Widget]:
        return [self._chart]

    def compose(self) -> ComposeResult:
        yield from (*super().compose(), self.compaction)

    def take_focus(self, other: bool = False) -> None:
        if self.compaction.display:
            self.compaction.take_focus(other)
        else:
            super().take_focus(other)

    def show_compaction(self, of_its_session: bool) -> None:
        """The latest, of the session in view or of all."""
        own = (
            n for n, (session, _each) in enumerate(self._compactions) if session is self._session
        )
        self._compaction_index = next(own, 0) if of_its_session else 0
        self.turn_to(COMPACTIONS)

    def hints(self) -> list[Hint]:
        if self.compaction.display:
            return [
                Hint(_("compaction"), Shared.LEFT, Shared.RIGHT),
                Hint(_("open"), Shared.OPEN),
                Hint(_("other pane"), AppAction.NEXT_PANE),
                Hint(_("page"), PageAction.PREVIOUS_PAGE, PageAction.NEXT_PAGE),
            ]
        lever = self._lever
        sessions = Hint(_("session"), ContextAction.PREVIOUS_SESSION, ContextAction.NEXT_SESSION)
        return [
            Hint(_("see why") if self.page == SESSIONS else _("open"), Shared.OPEN),
            *[Hint(_("what a compaction dropped"), AppAction.COMPACTION)] * bool(self._compactions),
            Hint(_("sort"), SortAction.SORT) if self.page == SESSIONS else sessions,
            Hint(_("page"), PageAction.PREVIOUS_PAGE, PageAction.NEXT_PAGE),
            *(
                [Hint(lever.key, SettingsAction.BUDGET_DOWN, SettingsAction.BUDGET_UP)]
                if lever
                else []
            ),
            Hint(_("request"), Shared.LEFT, Shared.RIGHT),
            *[Hint(_("provider's cache"), ContextAction.CACHED_VARIANT)] * (self.page == WHAT_IFS),
        ]

    def handlers(self) -> Handlers:
        sideways = self._step_session if self.page == COMPACTIONS else self._step_request
        found: dict[Action, Handler] = {
            **super().handlers(),
            **(self.compaction.handlers() if self.compaction.display else {}),
            Shared.LEFT: partial(sideways, -1),
            Shared.RIGHT: partial(sideways, 1),
            ContextAction.NEXT_SESSION: partial(self._step_session, 1),
            ContextAction.PREVIOUS_SESSION: partial(self._step_session, -1),
            ContextAction.CACHED_VARIANT: self._toggle_provider_cache,
        }
        if option := self._lever:
            found[SettingsAction.BUDGET_UP] = partial(self._step_lever, option, 1)
            found[SettingsAction.BUDGET_DOWN] = partial(self._step_lever, option, -1)
        return found

    @property
    def _lever(self) -> Option | None:
        """What the budget's keys move here."""
        return next((option for option in self.state.lever_options if option.trials), None)

    def _step_lever(self, option: Option, way: int) -> None:
        """The first key starts in the middle, where a change can be seen."""
        now, middle = self.state.lever_value(option.key), option.trials[len(option.trials) // 2]
        self.send(ChangeLever(option.key, middle if now is None else step_lever(option, now, way)))

    def home_in_view(self) -> Home | None:
        if self.compaction.display and self._compactions:
            return self._compactions[self._compaction_index][0].home
        return self._session.home if self._session else None

    def go_back(self) -> bool:
        can_return = self.page != SESSIONS and len(self._rows or ()) > 1
        if can_return:
            self.turn_to(SESSIONS)
        return can_return

    def on_session_chart_step_chosen(self, message: SessionChart.StepChosen) -> None:
        self._go_to_step(message.step)

    def show(self, state: AppState) -> None:
        self.state = state
        listing = partial(_list_sessions, state)
        self.jobs.update("sessions", (state.store, state.scope), listing, self._take_rows, PATIENCE)
        if timeline := self.timeline:
            choice = state.workspace.choice(timeline.session.home)
            self.jobs.update(
                "curve",
                (timeline, choice),
                lambda progress: timeline.would_be(state.predictor(), choice, progress),
                self._take_prediction,
                PATIENCE,
            )
        self._chart.show(timeline, self.step, self.predicted)
        self._review_compaction()
        super().show(state)

    def _review_compaction(self) -> None:
        found, index, predictor = self._compactions, self._compaction_index, self.state.predictor
        is_wanted = self.page == COMPACTIONS and bool(found)
        was_shown, self.compaction.display = self.compaction.display, is_wanted
        self.table.display, self._chart.display = not is_wanted, self.page != COMPACTIONS
        if is_wanted != was_shown and self.is_mounted and self.display:
            self.take_focus()
            self.send(ViewChanged())

        def work(progress: Progress) -> ShownCompaction:
            billing = predictor().billing
            review = review_compaction(Timeline(session, billing), compaction, billing)
            return ShownCompaction(review, billing.bill([session]), index + 1, len(found))

        if is_wanted:
            session, compaction = found[index]
            shown = session.id, compaction
            self.jobs.update("compaction", shown, work, self.compaction.show, PATIENCE)

    def inputs(self) -> object:
        if self.page == SESSIONS:
            return self.state.store, self.state.scope, self._rows is None or id(self._rows)
        own = {
            SESSION: self.predicted,
            REQUEST: (self.step, self.predicted),
            WHAT_IFS: (self._what_if, self._provider_cached),
        }
        return super().inputs(), self._rows is None, self.timeline, own.get(self.page)

    def builder(self) -> Builder:
        state, timeline, rows = self.state, self.timeline, self._rows
        if rows is not None and not rows:
            return lambda _progress: [_("No session here has a request.")]
        if rows and self.page == SESSIONS:
            return partial(context_pages.sessions, state, rows)
        if rows and self.page == COMPACTIONS:
            none = _("No session here was compacted. To see one: slimtui --demo")
            return lambda _progress: [none]
        if timeline is None:
            return lambda _progress: [_("Working it out…")]
        pages: dict[int, Builder] = {
            SESSION: partial(context_pages.session, state, timeline, self.predicted.sizes),
            REQUEST: partial(
                context_pages.request, state, timeline, self.predicted.sizes, self.step
            ),
            WHAT_IFS: partial(
                context_pages.what_if, state, timeline, self._what_if, self._provider_cached
            ),
        }
        return pages.get(self.page, partial(context_pages.reasoning, timeline))

    def first_row(self) -> int:
        rows = self.table.rows if self.page == SESSIONS else ()
        return next((i for i, row in enumerate(rows) if row.session is self._session), 0)

    def row_changed(self) -> None:
        if isinstance(row := self.table.row, SessionRow) and self.page == SESSIONS:
            self._choose(row.session)

    def open_row(self, row: Any) -> None:
        match row:
            case SessionRow():
                self._choose(row.session)
                self.turn_to(SESSION)
            case PeakContent() if self.timeline:
                self._open_content(self.timeline, row)
            case Entry():
                self._open_entry(row)
            case Rewrite():
                self._go_to_step(row.step)
            case Compaction():
                self._open_compaction(row)
            case Held() | Cut():
                self._open_entry(row.entry)
            case Refetch():
                self.send(InspectResults(Selection(call_name(row.result), [row.result])))
            case WhatIf():
                self._what_if = row.name
                self.show(self.state)

    def _open_compaction(self, compaction: Compaction) -> None:
        if (chosen := (self._session, compaction)) in self._compactions:
            self._compaction_index = self._compactions.index(chosen)
            self.turn_to(COMPACTIONS)
        else:
            self._go_to_step(compaction.request)
            self.turn_to(REQUEST)

    def _take_rows(self, rows: Sequence[SessionRow]) -> None:
        self._compactions = latest_compactions(row.session for row in rows if row.compactions)
        self._compaction_index = clamp(self._compaction_index, 0, len(self._compactions) - 1)
        self._rows, shown = rows, self._session and self._session.id
        sessions = [row.session for row in rows]
        self._choose(next((s for s in sessions if s.id == shown), sessions[0] if rows else None))
        self.show(self.state)

    def _choose(self, session: Session | None) -> None:
        if session is self._session:
            return
        self._session, predictor = session, self.state.predictor
        self.send(ViewChanged())
        if session:
            self.jobs.start(
                "timeline",
                lambda _progress: Timeline(session, predictor().billing),
                self._take_timeline,
                PATIENCE,
            )
        else:
            self.jobs.cancel("timeline")
            self.jobs.cancel("curve")
            self.timeline = None

    def _take_timeline(self, timeline: Timeline) -> None:
        """A session opens at its peak. When it only grew, a step that the user chose stays."""
        before = self.timeline
        has_grown = before and before.session.id == timeline.session.id
        is_chosen = before and has_grown and self.step != before.peak.number
        self.step = min(self.step, len(timeline.steps)) if is_chosen else timeline.peak.number
        self.timeline, self.predicted = timeline, PredictedSizes()
        self.jobs.cancel("curve")
        self.show(self.state)

    def _take_prediction(self, sizes: PredictedSizes) -> None:
        self.predicted = sizes
        self.show(self.state)

    def _go_to_step(self, number: int) -> None:
        if self.timeline:
            self.step = clamp(number, 1, len(self.timeline.steps))
            self.show(self.state)

    def _step_request(self, way: int) -> None:
        self._go_to_step(self.step + way)

    def _step_session(self, way: int) -> None:
        sessions = [row.session for row in self._rows or ()]
        if self.page == SESSIONS:
            self.table.move(way)
        elif self.page == COMPACTIONS:
            self._compaction_index = (self._compaction_index + way) % max(len(self._compactions), 1)
            self.show(self.state)
        elif self._session in sessions:
            self._choose(sessions[(sessions.index(self._session) + way) % len(sessions)])

    def _toggle_provider_cache(self) -> None:
        self._provider_cached = not self._provider_cached
        self.turn_to(WHAT_IFS)

    def _open_content(self, timeline: Timeline, content: PeakContent) -> None:
        carried = (entry.result for entry in timeline.carried(timeline.peak.number))
        if results := [result for result in carried if result and result.call.tool == content.tool]:
            title = _("{tool} at the peak").format(tool=content.tool)
            self.send(InspectResults(Selection(title, results)))
        else:
            self._go_to_step(timeline.peak.number)
            self.turn_to(REQUEST)

    def _open_entry(self, entry: Entry) -> None:
        workspace, name = self.state.workspace, entry_name(entry)
        if entry.result:
            self.send(InspectResults(Selection(name, [entry.result])))
            return
        blocks = entry.text.load() if entry.text else []
        where = _("first sent in request {step}").format(step=entry.first + 1)
        subject = text_subject(name, where, blocks or [""])
        if entry.kind is EntryKind.REASONING:

            def cut(settings: Settings) -> Slimmed:
                what_ifs = all_what_ifs(settings, workspace.plugin_settings)
                return next(each.shorten for each in what_ifs if each.shorten)("\n".join(blocks))

            subject = subject._replace(slim=cut)
        self.send(InspectSubject(subject))


def _list_sessions(state: AppState, progress: Progress) -> list[SessionRow]:
    scope = state.scope
    holders = None if scope.keys is None else {session_id for session_id, _call in scope.keys}
    sessions = [
        session
        for session in state.store.sessions
        if scope.covers(session) and (holders is None or session.id in holders)
    ]
    return session_rows(sessions, state.predictor().billing)
