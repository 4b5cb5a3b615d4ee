"""The Context tab: where a session's tokens went, step by step, and what-ifs on its history."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from textual.message import Message
from textual.widget import Widget

from slimtui.engines.reasoning import CutReasoning
from slimtui.engines.settings import Settings
from slimtui.i18n import N_, _
from slimtui.ledger.context import Timeline, find_session
from slimtui.ledger.context_options import AUDIT, row_settings
from slimtui.ledger.prices import load_prices
from slimtui.ledger.selection import Selection
from slimtui.ledger.whatif import WhatIf, lever_settings, what_ifs
from slimtui.ledger.whatif_cache import Rewrite
from slimtui.report import context, whatif
from slimtui.report.subject import text_subject
from slimtui.report.table import Table
from slimtui.report.words import plain, short_id
from slimtui.stores.model import Compaction, Entry, EntryKind, Progress, Session
from slimtui.ui.actions import Action, ContextAction, Handler, PageAction, SettingsAction, Shared
from slimtui.ui.jobs import Jobs
from slimtui.ui.lines import Line, fit, spread, width_of
from slimtui.ui.messages import InspectResults, InspectSubject
from slimtui.ui.state import AppState
from slimtui.ui.tabs import timeline as chart
from slimtui.ui.tabs.paged import Builder, PagedTab
from slimtui.ui.widgets.charts import AXIS_WIDTH
from slimtui.ui.widgets.hints import Hint
from slimtui.ui.widgets.panel import Panel, clamp
from slimtui.ui.widgets.table_view import ViewPart


class SessionChart(Panel):
    @dataclass
    class StepChosen(Message):
        step: int

    def __init__(self) -> None:
        super().__init__("timeline")
        self._timeline: Timeline | None = None
        self._bars: tuple[object, list[Line]] = None, []

    def show(
        self,
        timeline: Timeline | None,
        step: int,
        predicted: Sequence[int],
        audit_settings: Settings,
    ) -> None:
        self._timeline, self._step, self._predicted = timeline, step, predicted
        self._audit_settings = audit_settings
        self.redraw()

    def draw(self, width: int, height: int) -> list[Line]:
        timeline = self._timeline
        if timeline is None:
            return [[], [(f" {_('No session here has a request.')}", "muted")]]
        session, steps = timeline.session, timeline.steps
        conditions = (timeline, self._predicted, width, height)
        if self._bars[0] != conditions:
            self._bars = (
                conditions,
                chart.draw_bars(steps, self._predicted, width, max(height - 4, 1)),
            )
        audit = timeline.audit(self._step, self._audit_settings)
        title: Line = [
            (f" {plain(short_id(session.id))} ", "key"),
            (plain(session.title), "strong"),
        ]
        project: Line = [(f"{plain(session.project)} ", "muted")]
        return [
            spread(title, project if width_of(title + project) < width else [], width),
            fit(
                [(f" {context.headline(session, audit)}", "warning" * (audit.pressure >= 80))],
                width,
            ),
            *self._bars[1],
            chart.draw_ruler(steps, self._step - 1, width),
            chart.legend(),
        ]

    def clicked(self, x: int, y: int, twice: bool) -> None:
        if self._timeline:
            spans = chart.columns(len(self._timeline.steps), self.size.width)
            self.send(self.StepChosen(spans[clamp(x - AXIS_WIDTH, 0, len(spans) - 1)].start + 1))


class ContextTab(PagedTab):
    PAGES = (N_("This step"), N_("What-ifs"), N_("Reasoning"), N_("Sessions"))

    def __init__(self, state: AppState, jobs: Jobs) -> None:
        super().__init__(state, jobs)
        self.timeline: Timeline | None = None
        self.step = 1
        self.predicted: Sequence[int] = ()
        self._predicted_for: object = None
        self._lever = "auto"
        self._provider_cached = False
        self._chart = SessionChart()

    def above(self) -> Sequence[Widget]:
        return [self._chart]

    def hints(self) -> list[Hint]:
        return [
            Hint(_("step"), Shared.LEFT, Shared.RIGHT),
            Hint(_("session"), ContextAction.PREVIOUS_SESSION, ContextAction.NEXT_SESSION),
            Hint(_("page"), PageAction.PREVIOUS_PAGE, PageAction.NEXT_PAGE),
            Hint(_("open"), Shared.OPEN),
            *[Hint(_("provider's cache"), ContextAction.CACHED_VARIANT)] * (self.page == 1),
            Hint(_("budget"), SettingsAction.BUDGET_UP, SettingsAction.BUDGET_DOWN),
        ]

    def handler(self, action: Action) -> Handler | None:
        if isinstance(action, ContextAction):
            return self._context_handler(action)
        if action in (Shared.LEFT, Shared.RIGHT):
            return partial(self._go_to_step, self.step + (1 if action is Shared.RIGHT else -1))
        return super().handler(action)

    def _context_handler(self, action: ContextAction) -> Handler:
        match action:
            case ContextAction.NEXT_SESSION:
                return partial(self._step_session, 1)
            case ContextAction.PREVIOUS_SESSION:
                return partial(self._step_session, -1)
            case ContextAction.CACHED_VARIANT:
                return self._toggle_provider_cache

    def on_session_chart_step_chosen(self, message: SessionChart.StepChosen) -> None:
        self._go_to_step(message.step)

    def show(self, state: AppState) -> None:
        self.state = state
        sessions = self._sessions()
        shown = self.timeline and self.timeline.session
        if shown not in sessions:
            same = [session for session in sessions if shown and session.id == shown.id]
            latest = sessions and find_session(replace(state.store, sessions=sessions), None)
            self._choose(same[0] if same else latest or None, keep_step=bool(same))
        timeline, settings = self.timeline, state.settings
        if timeline and (timeline, settings) != self._predicted_for:
            self._predicted_for = timeline, settings

            def work(progress: Progress) -> list[int]:
                return timeline.predicted(state.auditor(), settings, progress)

            self.jobs.start("curve", work, self._take_prediction)
        self._chart.show(timeline, self.step, self.predicted, row_settings(state.workspace, AUDIT))
        super().show(state)

    def inputs(self) -> object:
        at_step = (self.step, self.predicted) if self.page == 0 else None
        return super().inputs(), self.timeline, at_step, self._lever, self._provider_cached

    def builder(self) -> Builder:
        timeline, workspace, settings = self.timeline, self.state.workspace, self.state.settings
        step, predicted, sessions = self.step, self.predicted, self._sessions()
        chosen, provider_cached = self._lever, self._provider_cached
        if timeline is None:
            return lambda _progress: []
        session = timeline.session

        def this_step(progress: Progress) -> Sequence[ViewPart]:
            audit = timeline.audit(step, row_settings(workspace, AUDIT))
            tables: list[Table[Any]] = [context.largest_table(audit)]
            tables += [
                context.makeup_table(session, audit, size) for size in predicted[step - 1 : step]
            ]
            tables += [context.advice_table(audit), context.compactions_table(audit)]
            return [*(table for table in tables if table.rows), *session.gaps]

        def levers(progress: Progress) -> Sequence[ViewPart]:
            selective, slimmer = lever_settings(workspace, settings)
            prices = load_prices()
            found = what_ifs([session], selective, slimmer, prices, provider_cached, progress)
            lever = next(each for each in found if each.name == chosen)
            details: list[ViewPart] = [
                whatif.rewrites_table(lever, prices),
                whatif.cuts_table(lever),
            ]
            idle = whatif.why_idle(lever, selective, slimmer)
            return [
                whatif.levers_table(found, prices, provider_cached),
                *(details if lever.rewrites else [idle]),
            ]

        def reasoning(progress: Progress) -> Sequence[ViewPart]:
            table = context.reasoning_table(session)
            return [table if table.rows else _("This session logged no reasoning.")]

        return (this_step, levers, reasoning, lambda _p: [context.sessions_table(sessions)])[
            self.page
        ]

    def open_row(self, row: Any) -> None:
        match row:
            case Entry():
                self._open_entry(row)
            case whatif.CutRow():
                self._open_entry(row.cut.entry)
            case Rewrite():
                self._go_to_step(row.step)
            case Compaction():
                self._go_to_step(row.request + 1)
            case WhatIf():
                self._lever = row.name
            case Session():
                self._choose(row)
                self.page = 0
        self.show(self.state)

    def _go_to_step(self, number: int) -> None:
        if self.timeline:
            self.step = clamp(number, 1, len(self.timeline.steps))
            self.show(self.state)

    def _step_session(self, way: int) -> None:
        if self.timeline:
            sessions = self._sessions()
            self._choose(sessions[(sessions.index(self.timeline.session) + way) % len(sessions)])
            self.show(self.state)

    def _toggle_provider_cache(self) -> None:
        self._provider_cached, self.page = not self._provider_cached, 1
        self.show(self.state)

    def _sessions(self) -> list[Session]:
        state = self.state
        return [s for s in state.store.sessions if state.scope.has_session(s) and s.requests]

    def _choose(self, session: Session | None, keep_step: bool = False) -> None:
        was_last = not self.timeline or self.step == len(self.timeline.steps)
        self.timeline, self.predicted = Timeline(session) if session else None, ()
        self.jobs.cancel("curve")
        last = len(session.requests) if session else 1
        self.step = min(self.step, last) if keep_step and not was_last else last

    def _take_prediction(self, sizes: list[int]) -> None:
        self.predicted = sizes
        self.show(self.state)

    def _open_entry(self, entry: Entry) -> None:
        workspace, name = self.state.workspace, context.entry_name(entry)
        if entry.result:
            self.send(InspectResults(Selection(name, [entry.result])))
            return
        blocks = entry.text.load() if entry.text else []
        place = _("first sent at step {step}").format(step=entry.first + 1)
        subject = text_subject(name, place, blocks or [""])
        if entry.kind is EntryKind.REASONING:

            def cut(settings: Settings) -> CutReasoning:
                return CutReasoning("\n".join(blocks), lever_settings(workspace, settings)[1])

            subject = subject._replace(slim=cut)
        self.send(InspectSubject(subject))
