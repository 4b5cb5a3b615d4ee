"""The Tune tab: two curves to move along, a recommendation, and what else would change."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from textual.widget import Widget

from slimtui.engines.base import BudgetOption
from slimtui.i18n import N_, _
from slimtui.ledger import tuning
from slimtui.ledger.selection import Selection
from slimtui.ledger.tuning import (
    Goal,
    Pair,
    Point,
    Recommendation,
    Sweep,
    Trial,
    pair_of,
    with_pair,
)
from slimtui.report import tune
from slimtui.report.findings import call_name
from slimtui.report.words import plain
from slimtui.stores.model import Progress
from slimtui.ui.actions import (
    Action,
    AppAction,
    Handler,
    Move,
    PageAction,
    SettingsAction,
    Shared,
    TuneAction,
)
from slimtui.ui.jobs import Jobs
from slimtui.ui.lines import Line, indented, paragraph, wrap
from slimtui.ui.messages import Ask, ChangeSettings, InspectResults, Notice
from slimtui.ui.state import AppState
from slimtui.ui.tabs.curves import Curves
from slimtui.ui.tabs.paged import Builder, PagedTab
from slimtui.ui.widgets.hints import Hint
from slimtui.ui.widgets.panel import Note
from slimtui.ui.widgets.tab import agent_hint
from slimtui.ui.widgets.table_view import ViewSection


class TuneTab(PagedTab):
    PAGES = (N_("Engines"), N_("Presets"), N_("Other options"), N_("A against B"))

    def __init__(self, state: AppState, jobs: Jobs) -> None:
        super().__init__(state, jobs)
        self.swept: Sweep | None = None
        self._engines: Sequence[Point] = ()
        self._advice: Recommendation | None = None
        self._swept_for: tuple[object, Pair] | None = None
        self._compared_for: object = None
        self._goal = Goal()
        self._is_advice_wanted = False
        self._curves = Curves(state.settings)
        self._reason = Note(self._draw_reason)

    def above(self) -> Sequence[Widget]:
        return self._curves, self._reason

    def hints(self) -> list[Hint]:
        is_on_table = self.screen.focused is self.table
        on_curves = [
            Hint(_("move"), Shared.LEFT, Shared.RIGHT),
            Hint(_("other curve"), Move.UP, Move.DOWN),
        ]
        return [
            Hint(_("recommended"), TuneAction.RECOMMENDED),
            agent_hint(self.state),
            *([Hint(_("take the row"), Shared.OPEN)] if is_on_table else on_curves),
            Hint(_("page"), PageAction.PREVIOUS_PAGE, PageAction.NEXT_PAGE),
            Hint(_("curves") if is_on_table else _("table"), AppAction.NEXT_PANE),
            Hint(_("limit"), TuneAction.LIMIT),
            Hint(_("pin A"), SettingsAction.PIN),
        ]

    def take_focus(self, other: bool = False) -> None:
        is_leaving = other and self.screen.focused is self._curves
        self.screen.set_focus(self.table if is_leaving else self._curves)

    def active_budget(self) -> BudgetOption:
        return self.state.engine.budgets[self._curves.active]

    def handler(self, action: Action) -> Handler | None:
        if isinstance(action, TuneAction):
            return self._tune_handler(action)
        is_on_curves = self.screen.focused is self._curves
        return (self._curves.handler(action) if is_on_curves else None) or super().handler(action)

    def _tune_handler(self, action: TuneAction) -> Handler:
        match action:
            case TuneAction.RECOMMENDED:
                return self._take_recommendation
            case TuneAction.BETTER_ENGINE:
                return self._take_better_engine
            case TuneAction.LIMIT:
                return self._ask_limit

    def marks(self) -> tune.Marks | None:
        """None until there is a sweep that holds the current settings' pair."""
        swept, settings = self.swept, self.state.settings
        if not (swept and self._advice) or swept.configured.settings.engine != settings.engine:
            return None
        if pair_of(settings) not in swept.points:
            return None
        return tune.Marks(self._advice.point.pair, swept.configured.pair, pair_of(settings))

    def show(self, state: AppState) -> None:
        self.state = state
        self._start_sweep()
        if (wanted := (state.workspace, state.scope, state.settings)) != self._compared_for:
            self._compared_for = wanted
            self.jobs.start("engines", partial(_compare_engines, state), self._take_engines)
        self._curves.show(state.settings, self.swept, self.marks())
        self._reason.redraw()
        super().show(state)

    def _start_sweep(self) -> None:
        state, settings = self.state, self.state.settings
        # A full grid serves every pair in it. Without one, the curves go through the current pair.
        common = state.workspace, state.scope, with_pair(settings, (1, 1))
        is_held = self.swept and pair_of(settings) in self.swept.points
        own_pair = pair_of(settings) if state.engine.uses_context or not is_held else None
        if (
            self._swept_for
            and self._swept_for[0] == common
            and own_pair in (None, self._swept_for[1])
        ):
            return
        if not self._swept_for or self._swept_for[0] != common:
            self.swept = self._advice = None
        self._swept_for = common, pair_of(settings)

        def work(progress: Progress) -> Sweep:
            predictor = state.predictor()
            return tuning.sweep(predictor, settings, state.configured, state.scope, (), progress)

        self.jobs.start("sweep", work, self._take_sweep)

    def inputs(self) -> object:
        own = (self._engines, (self.swept, self.marks()), None, self.state.pinned)
        return super().inputs(), own[self.page]

    def builder(self) -> Builder:
        state, swept, marks, engines = self.state, self.swept, self.marks(), self._engines
        settings, pinned, scope, predictor = (
            state.settings,
            state.pinned,
            state.scope,
            state.predictor,
        )

        def compared(progress: Progress) -> Sequence[ViewSection]:
            if not engines:
                return [_("Working it out…")]
            table = tune.settings_table("", engines, bill=state.forecast_in_scope(progress).bill)
            return [replace(table, note=_(tune.LEGEND))]

        def presets(progress: Progress) -> Sequence[ViewSection]:
            if not (swept and marks):
                return [_("Working it out…")]
            pairs = dict.fromkeys([*state.engine.presets, *marks])
            points = [swept.points[pair] for pair in pairs if pair in swept.points]
            table = tune.points_table("", points, marks, state.forecast_in_scope(progress).bill)
            return [replace(table, note=_(tune.LEGEND))]

        def options(progress: Progress) -> Sequence[ViewSection]:
            trials = list(tuning.trials(predictor(), settings, scope, progress))
            current = tuning.measure(predictor(), settings, scope, progress)
            none = _("This engine has no other option that changes its output.")
            return [tune.trials_table(trials, current.totals) if trials else none]

        def against(progress: Progress) -> Sequence[ViewSection]:
            if pinned is None:
                words = _("{key} pins the settings as A; then change them to get B.")
                return [words.format(key=state.keys.label(SettingsAction.PIN))]
            both = [
                tuning.measure(predictor(), each, scope, progress) for each in (pinned, settings)
            ]
            pairs = tuning.differing_results(predictor(), pinned, settings, scope, progress)
            bill = state.forecast_in_scope(progress).bill
            return [tune.settings_table("", both, "AB", bill), tune.differences_table(pairs)]

        return (compared, presets, options, against)[self.page]

    def open_row(self, row: Any) -> None:
        if isinstance(row, tune.Difference):
            self.send(InspectResults(Selection(call_name(row.a.result), [row.a.result])))
        else:
            point: Point = row.point if isinstance(row, Trial) else row
            self.send(ChangeSettings(point.settings))

    def _take_recommendation(self) -> None:
        """Pressed while the work goes on, the key takes effect when that ends."""
        advice = self._advice
        self._is_advice_wanted = self.jobs.is_running("sweep")
        if advice and not self._is_advice_wanted:
            self.send(ChangeSettings(advice.point.settings))

    def _take_better_engine(self) -> None:
        if better := self._advice and self._advice.better_engine:
            self.send(ChangeSettings(better.settings))
        else:
            self.send(Notice(_("No other engine beats every budget of this one.")))

    def _ask_limit(self) -> None:
        def accept(text: str) -> None:
            if text.endswith("%"):
                self._goal = self._goal._replace(target=tuning.parse_target(text))
            else:
                self._goal = Goal(tuning.parse_limit(text or "0"))
            self._advise()

        help = _("A number of blind edits to allow, such as 2, or a saving to reach, such as 50%.")
        self.send(Ask(_("The recommendation's limit"), accept, help=help))

    def _take_sweep(self, swept: Sweep) -> None:
        self.swept = swept
        self._advise()

    def _take_engines(self, engines: Sequence[Point]) -> None:
        self._engines = engines
        self._advise()

    def _advise(self) -> None:
        if self.swept:
            self._advice = tuning.recommend(self.swept, self._goal, self._engines)
        self.show(self.state)
        if self._is_advice_wanted:
            self._take_recommendation()

    def _draw_reason(self, width: int) -> list[Line]:
        if not (self.swept and self._advice):
            return [[]]
        advice, forecast, keys = self._advice, self.state.forecast, self.state.keys
        said = tune.reason_sentences(
            advice, self.swept, self._goal, forecast.bill if forecast else None
        )
        offers = (
            [(TuneAction.BETTER_ENGINE, said.pop(0), list[str]())] if advice.better_engine else []
        )
        offers.append((TuneAction.RECOMMENDED, f"★ {said[0]}", said[1:]))
        lines: list[Line] = []
        for action, first, rest in offers:
            more = " ".join(rest[: 2 - len(offers)] if self.is_cramped else rest)
            key = (f"{keys.label(action)} ", f"key {action.link}")
            lines += wrap([key, (plain(first), "good"), (f" {plain(more)}", "")], width - 2)
        for caveat in tune.caveats(self.swept):
            lines += paragraph(caveat, width - 2, "warning")
        gap: list[Line] = [] if self.is_cramped else [[]]
        return [*gap, *indented(lines), *gap]


def _compare_engines(state: AppState, progress: Progress) -> list[Point]:
    predictor = state.predictor()
    return tuning.compare_engines(predictor, state.settings, state.config, state.scope, progress)
