"""The Ledger tab: the answer on one screen, and the figures behind it."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from slimtui.bill.money import ToolUse
from slimtui.i18n import N_, _
from slimtui.ledger.advice import Advised, rank, usable_forecast
from slimtui.ledger.figures import Group, Prediction
from slimtui.ledger.forecast import Forecast
from slimtui.ledger.plugin_check import Difference, Event, check_plugin
from slimtui.ledger.selection import Selection
from slimtui.ledger.workspace import Workspace
from slimtui.levers.base import Cost
from slimtui.recovery.snapshots import VerifiedSnapshot, verify_snapshots
from slimtui.report.bill import Spending
from slimtui.report.charts import Sentence
from slimtui.report.comparison.subject import Subject, text_subject
from slimtui.report.findings import call_name
from slimtui.report.ledger.advice import costs_tables
from slimtui.report.ledger.plugin import plugin_parts
from slimtui.report.ledger.summary import answer, spending, spent_sentences
from slimtui.report.ledger.tables import BREAKDOWNS, Counter, Ledger
from slimtui.report.snapshots import snapshots_parts
from slimtui.report.table import Column, Section, Table
from slimtui.stores.model import Progress
from slimtui.ui.actions import (
    Action,
    AppAction,
    Handlers,
    SettingsAction,
    Shared,
    SortAction,
)
from slimtui.ui.messages import InspectResults, InspectSubject, Perform, TakeAdvice, ViewChanged
from slimtui.ui.state import AppState
from slimtui.ui.tabs.paged import PATIENCE, Builder, PagedTab
from slimtui.ui.widgets.hints import Hint
from slimtui.ui.widgets.tab import agent_hint
from slimtui.ui.widgets.table_view import Aside, ViewSection

_ADVICE_KEYS: tuple[Action, ...] = (
    SettingsAction.PRESET_1,
    SettingsAction.PRESET_2,
    SettingsAction.PRESET_3,
    SettingsAction.PRESET_4,
)
_ROWS_IN_SUMMARY = 16


def _workspace(state: AppState) -> Workspace:
    """Settings that were changed here count as asked for."""
    workspace = replace(state.workspace, scope=state.scope)
    if state.settings == state.configured:
        return workspace
    return replace(workspace, choices=workspace.choices._replace(engine=state.settings.engine))


def _summary(state: AppState, forecast: Forecast, progress: Progress) -> Sequence[ViewSection]:
    rankings = rank(state.predictor(), _workspace(state), forecast, progress)
    sections: list[ViewSection] = [spent_sentences(forecast)]
    keys = (state.keys.label(action) for action in _ADVICE_KEYS)
    key_of = dict(zip((id(each) for r in rankings for each in r.advised), keys, strict=False))
    key: Column[Advised] = Column(
        _("key"),
        lambda row: key_of.get(id(row), state.keys.label(Shared.OPEN)),
        tone=lambda _row: "key",
    )
    for section in (section for ranking in rankings for section in answer(ranking)):
        # A key takes the place of the command, which is the ranked list's last column.
        if isinstance(section, Table):
            section = replace(section, columns=[*section.columns[:-1], key])
        sections.append(section)
    ledger = Ledger(forecast)
    groups = [
        ledger.breakdown_table(by) for by in ("agent", "project", "subagent", "session", "tool")
    ]
    groups = [table for table in groups if len(table.rows) > 1]
    most = _ROWS_IN_SUMMARY // max(len(groups), 1)
    return [
        *sections,
        Aside([replace(table, rows=table.rows[:most], note="") for table in groups]),
        *spending(forecast),
        [Sentence(gap, "muted") for gap in ledger.gaps()],
    ]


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


def _system_prompt(state: AppState, forecast: Forecast, progress: Progress) -> Sequence[Section]:
    rankings = rank(state.predictor(), _workspace(state), forecast, progress)
    return costs_tables(rankings) or [
        _("These logs hold neither the system prompt nor the tools, so only their sum is known.")
    ]


def _plugin(state: AppState, forecast: Forecast, progress: Progress) -> Sequence[Section]:
    if not state.workspace.agent.hosts_plugins:
        return [_("No slimming plugin has run in these sessions.")]
    return plugin_parts(check_plugin(state.predictor(), forecast, state.config, progress))


def _snapshots(state: AppState, forecast: Forecast, progress: Progress) -> Sequence[Section]:
    return snapshots_parts(verify_snapshots(state.store.snapshot_roots, progress), state.store)


_PAGES: dict[str, Callable[[AppState, Forecast, Progress], Sequence[ViewSection]]] = {
    N_("Summary"): _summary,
    N_("Savings"): _savings,
    N_("Breakdowns"): _breakdowns,
    N_("Costliest"): _costliest,
    N_("Bill"): _bill,
    N_("System prompt"): _system_prompt,
    N_("Plugin"): _plugin,
    N_("Snapshots"): _snapshots,
}


class LedgerTab(PagedTab):
    PAGES = (*_PAGES,)

    def row_changed(self) -> None:
        self.send(ViewChanged())

    def hints(self) -> list[Hint]:
        advised = len(self._advised())
        return [
            *[Hint(_("do it"), *_ADVICE_KEYS[:advised])] * bool(advised),
            Hint(_("page"), Shared.LEFT, Shared.RIGHT),
            agent_hint(self.state),
            Hint(_("engine"), SettingsAction.ENGINE),
            Hint(_("open"), Shared.OPEN),
            Hint(_("filter"), AppAction.FILTER),
            Hint(_("budget"), SettingsAction.BUDGET_UP, SettingsAction.BUDGET_DOWN),
            Hint(_("sort"), SortAction.SORT),
            Hint(_("export"), AppAction.EXPORT),
        ]

    def builder(self) -> Builder:
        state, page = self.state, _PAGES[self.PAGES[self.page]]
        return lambda progress: page(state, _forecast(state, progress), progress)

    def inputs(self) -> object:
        return super().inputs(), self.state.workspace.configs, self.state.workspace.assignments

    def handlers(self) -> Handlers:
        keys = enumerate(() if self.page else _ADVICE_KEYS)
        return {**super().handlers(), **{key: partial(self._take_advice, n) for n, key in keys}}

    def _take_advice(self, index: int) -> None:
        for advised in self._advised()[index : index + 1]:
            self.send(TakeAdvice(advised))

    def _advised(self) -> list[Advised]:
        return [row for row in self.table.all_rows() if isinstance(row, Advised)]

    def open_row(self, row: Any) -> None:
        def inspect(found: Selection | Subject) -> None:
            self.send(
                InspectSubject(found) if isinstance(found, Subject) else InspectResults(found)
            )

        match row:
            case Advised():
                self.send(TakeAdvice(row))
            case Spending(part="fixed"):
                self.turn_to(self.PAGES.index("System prompt"))
            case Spending(part="reasoning" | "rest" | "unexplained"):
                self.send(Perform(AppAction.TAB_CONTEXT))
            case Spending(part=part) if part != "results":
                self.turn_to(self.PAGES.index("Bill"))
            case _:
                self.jobs.start("behind", partial(_behind, self.state, row), inspect, PATIENCE)


def _forecast(state: AppState, progress: Progress) -> Forecast:
    return usable_forecast(state.predictor(), _workspace(state), progress)


def _behind(state: AppState, row: Any, progress: Progress) -> Selection | Subject:
    forecast = _forecast(state, progress)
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
        case Spending():
            return Selection(row.name, forecast.results_behind("results"))
        case Cost(name=name) | ToolUse(name=name):
            return Selection(name, forecast.results_in("tool", name))
        case str():
            return Selection(row, [])
    return Selection(_("slimmed"), forecast.results_behind("resultsBounded"))
