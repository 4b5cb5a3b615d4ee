"""The Ledger tab: the answer on one screen, and the figures behind it."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from slimtui.agents import agent_of
from slimtui.i18n import N_, _
from slimtui.ledger.advice import rank
from slimtui.ledger.figures import Group, Prediction
from slimtui.ledger.forecast import Forecast
from slimtui.ledger.plugin_check import Difference, Event, check_plugin
from slimtui.ledger.selection import Selection
from slimtui.recovery.snapshots import VerifiedSnapshot, verify_snapshots
from slimtui.report.charts import Sentence
from slimtui.report.comparison.subject import Subject, text_subject
from slimtui.report.findings import call_name
from slimtui.report.ledger.plugin import plugin_parts
from slimtui.report.ledger.summary import answer, spending, spent_sentences
from slimtui.report.ledger.tables import BREAKDOWNS, Counter, Ledger
from slimtui.report.next_step import next_step
from slimtui.report.snapshots import snapshots_parts
from slimtui.report.table import Section
from slimtui.stores.model import Progress
from slimtui.ui.actions import AgentAction, AppAction, SettingsAction, Shared, SortAction
from slimtui.ui.messages import InspectResults, InspectSubject
from slimtui.ui.state import AppState
from slimtui.ui.tabs.paged import PATIENCE, Builder, PagedTab
from slimtui.ui.widgets.hints import Hint
from slimtui.ui.widgets.tab import agent_hint

_ACTION_OF_COMMAND = {
    "on": AgentAction.ON,
    "apply": AgentAction.APPLY,
    "status": AgentAction.STATUS,
    "tune": AppAction.TAB_TUNE,
    "context": AppAction.TAB_CONTEXT,
}


def _summary(state: AppState, forecast: Forecast, progress: Progress) -> Sequence[Section]:
    gaps = [Sentence(gap, "muted") for gap in Ledger(forecast).gaps()]
    workspace = replace(state.workspace.with_settings(state.settings), scope=state.scope)
    rankings = rank(state.predictor(), workspace, forecast, progress)
    step = next_step(rankings, workspace)
    words = _("Next: {command}").format(command=step.command)
    if action := _ACTION_OF_COMMAND.get(step.command.split()[1]):
        words = _("Next: press {key}, or run {command}")
        words = words.format(key=state.keys.label(action), command=step.command)
    spent = spent_sentences(forecast)
    answers = [section for ranking in rankings for section in answer(ranking)]
    return [spent, *answers, [Sentence(words, "strong accent")], *spending(forecast), gaps]


def _savings(state: AppState, forecast: Forecast, progress: Progress) -> Sequence[Section]:
    ledger = Ledger(forecast)
    return [*ledger.saving_tables(), ledger.counters_table()]


def _breakdowns(state: AppState, forecast: Forecast, progress: Progress) -> Sequence[Section]:
    """The long table of sessions comes last."""
    names = sorted(BREAKDOWNS, key=lambda by: by == "session")
    tables = {by: Ledger(forecast).breakdown_table(by) for by in names}
    return [table for by, table in tables.items() if table.rows[1:] or by in ("tool", "session")]


def _costliest(state: AppState, forecast: Forecast, progress: Progress) -> Sequence[Section]:
    return [Ledger(forecast).costliest_table()]


def _bill(state: AppState, forecast: Forecast, progress: Progress) -> Sequence[Section]:
    return Ledger(forecast).bill_tables() or [_("No request here reports its usage.")]


def _plugin(state: AppState, forecast: Forecast, progress: Progress) -> Sequence[Section]:
    if not agent_of(state.store).hosts_plugins:
        return [_("No slimming plugin has run in these sessions.")]
    return plugin_parts(check_plugin(state.predictor(), forecast, state.config, progress))


def _snapshots(state: AppState, forecast: Forecast, progress: Progress) -> Sequence[Section]:
    return snapshots_parts(verify_snapshots(state.store.snapshot_roots, progress), state.store)


_PAGES: dict[str, Callable[[AppState, Forecast, Progress], Sequence[Section]]] = {
    N_("Summary"): _summary,
    N_("Savings"): _savings,
    N_("Breakdowns"): _breakdowns,
    N_("Costliest"): _costliest,
    N_("Bill"): _bill,
    N_("Plugin"): _plugin,
    N_("Snapshots"): _snapshots,
}


class LedgerTab(PagedTab):
    PAGES = (*_PAGES,)

    def hints(self) -> list[Hint]:
        return [
            Hint(_("page"), Shared.LEFT, Shared.RIGHT),
            agent_hint(self.state),
            Hint(_("engine"), SettingsAction.ENGINE),
            Hint(_("open its results"), Shared.OPEN),
            Hint(_("filter"), AppAction.FILTER),
            Hint(_("budget"), SettingsAction.BUDGET_UP, SettingsAction.BUDGET_DOWN),
            Hint(_("sort"), SortAction.SORT),
            Hint(_("export"), AppAction.EXPORT),
        ]

    def builder(self) -> Builder:
        state, page = self.state, _PAGES[self.PAGES[self.page]]
        return lambda progress: page(state, state.forecast_in_scope(progress), progress)

    def open_row(self, row: Any) -> None:
        def inspect(found: Selection | Subject) -> None:
            self.send(
                InspectSubject(found) if isinstance(found, Subject) else InspectResults(found)
            )

        self.jobs.start("behind", partial(_behind, self.state, row), inspect, PATIENCE)


def _behind(state: AppState, row: Any, progress: Progress) -> Selection | Subject:
    forecast = state.forecast_in_scope(progress)
    match row:
        case Counter():
            return Selection(row.name, forecast.results_behind(row.name))
        case Group():
            return Selection(row.name, forecast.results_in(row.breakdown, row.name))
        case Prediction() | Difference():
            return Selection(call_name(row.result), [row.result])
        case VerifiedSnapshot(snapshot=snapshot):
            return text_subject(_("snapshot"), snapshot.id, list(snapshot.load().values()))
        case Event(fields={"callId": call_id}):
            named = [result for result in state.store.results if result.call.id == call_id]
            return Selection(str(call_id), named)
    return Selection(_("slimmed"), forecast.results_behind("resultsBounded"))
