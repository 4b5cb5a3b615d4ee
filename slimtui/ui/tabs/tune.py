"""The Tune tab: curves to move along, a recommendation, and what else would change."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from textual.widget import Widget

from slimtui.bill.money import Bill
from slimtui.engines.base import BudgetOption
from slimtui.i18n import N_, _
from slimtui.ledger import tuning
from slimtui.ledger.selection import Selection
from slimtui.ledger.tuning import (
    Goal,
    Point,
    Recommendation,
    Sweep,
    Trial,
    pair_of,
    with_pair,
)
from slimtui.report import tune
from slimtui.report.findings import call_name
from slimtui.report.ledger.advice import share_range
from slimtui.report.words import plain
from slimtui.stores.model import Progress
from slimtui.ui.actions import (
    AppAction,
    Handlers,
    Move,
    PageAction,
    SettingsAction,
    Shared,
    TuneAction,
)
from slimtui.ui.jobs import Jobs
from slimtui.ui.lines import Line, indented, paragraph, wrap
from slimtui.ui.messages import Ask, ChangeLever, ChangeSettings, InspectResults, Notice
from slimtui.ui.state import AppState
from slimtui.ui.tabs.curve_figures import (
    LeverTrials,
    budget_curve,
    curve_options,
    lever_curve,
    try_levers,
)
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
        self._swept_for: object = None
        self._goal = Goal()
        self._is_advice_wanted = False
        self._trials: Mapping[str, LeverTrials] = {}
        self._curves = Curves()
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

    def active_budget(self) -> BudgetOption | None:
        index = self._curves.active - len(curve_options(self.state))
        return self.state.engine.budgets[index] if index >= 0 else None

    @property
    def _active_trials(self) -> LeverTrials | None:
        option = curve_options(self.state)[self._curves.active :][:1]
        return self._trials.get(option[0].key) if option else None

    def on_view_changed(self) -> None:
        self._reason.redraw()

    def handlers(self) -> Handlers:
        found = {
            **super().handlers(),
            **(self._curves.handlers() if self.screen.focused is self._curves else {}),
            TuneAction.RECOMMENDED: self._take_recommendation,
            TuneAction.BETTER_ENGINE: self._take_better_engine,
            TuneAction.LIMIT: self._ask_limit,
        }
        if not self.active_budget():
            found[SettingsAction.BUDGET_UP] = partial(self._curves.step, 1)
            found[SettingsAction.BUDGET_DOWN] = partial(self._curves.step, -1)
        return found

    def marks(self) -> tune.Marks | None:
        """None until there is a sweep that holds the current settings' pair."""
        swept, settings = self.swept, self.state.settings
        if not (swept and self._advice) or swept.configured.settings.engine != settings.engine:
            return None
        if pair_of(settings) not in swept.points:
            return None
        return tune.Marks(self._advice.point.pair, swept.configured.pair, pair_of(settings))

    def show(self, state: AppState) -> None:
        if state.home_scope != self.state.home_scope:
            self._trials = {}
        self.state = state
        options, marks = curve_options(state), self.marks()
        typed = [
            v for o in options if (v := state.lever_values.get(o.key)) not in (None, *o.trials)
        ]
        sessions = state.store, state.config, state.home_scope
        self.jobs.update("levers", (sessions, typed), partial(try_levers, state), self._take_trials)
        # One at a time and the quickest first, since they share the processors.
        if not self.jobs.is_running("levers"):
            self._start_sweep()
            if not self.jobs.is_running("sweep"):
                compare = partial(_compare_engines, state)
                self.jobs.update("engines", (sessions, state.settings), compare, self._take_engines)
        curves = [lever_curve(state, option, self._trials.get(option.key)) for option in options]
        curves += [budget_curve(state, index, self.swept, marks) for index in (0, 1)]
        advised = (n for n, o in enumerate(options) if (t := self._trials.get(o.key)) and t.advice)
        self._curves.show(curves, next(advised, len(options)))
        self._reason.redraw()
        super().show(state)

    def _start_sweep(self) -> None:
        state, settings = self.state, self.state.settings
        common = state.store, state.config, state.home_scope, with_pair(settings, (1, 1))
        if common != self._swept_for:
            self._swept_for, self.swept, self._advice = common, None, None

        def work(progress: Progress) -> Sweep:
            predictor, scope = state.predictor(), state.home_scope
            return tuning.sweep(predictor, settings, state.configured, scope, (), progress)

        # A full grid serves every pair in it. Without one, the curves go through the current pair.
        pair = pair_of(settings)
        if state.engine.uses_context or not (self.swept and pair in self.swept.points):
            self.jobs.update("sweep", (common, pair), work, self._take_sweep)

    def inputs(self) -> object:
        own = (self._engines, (self.swept, self.marks()), None, self.state.pinned)
        return super().inputs(), self.state.home_scope, own[self.page]

    def builder(self) -> Builder:
        state, swept, marks, engines = self.state, self.swept, self.marks(), self._engines
        settings, pinned = state.settings, state.pinned
        scope, predictor = state.home_scope, state.predictor

        def bill(progress: Progress) -> Bill:
            return predictor().forecast(settings, scope, progress).bill

        def compared(progress: Progress) -> Sequence[ViewSection]:
            if not engines:
                return [_("Working it out…")]
            table = tune.settings_table("", engines, bill=bill(progress))
            return [replace(table, note=_(tune.LEGEND))]

        def presets(progress: Progress) -> Sequence[ViewSection]:
            if not (swept and marks):
                return [_("Working it out…")]
            pairs = dict.fromkeys([*state.engine.presets, *marks])
            points = [swept.points[pair] for pair in pairs if pair in swept.points]
            table = tune.points_table("", points, marks, bill(progress))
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
            return [
                tune.settings_table("", both, "AB", bill(progress)),
                tune.differences_table(pairs),
            ]

        return (compared, presets, options, against)[self.page]

    def open_row(self, row: Any) -> None:
        if isinstance(row, tuning.Difference):
            self.send(InspectResults(Selection(call_name(row.a.result), [row.a.result])))
        else:
            point: Point = row.point if isinstance(row, Trial) else row
            self.send(ChangeSettings(point.settings))

    def _take_recommendation(self) -> None:
        """Pressed while the work goes on, the key takes effect when that ends."""
        is_lever = not self.active_budget()
        self._is_advice_wanted = self.jobs.is_running("levers") or (
            not is_lever and self.jobs.is_running("sweep")
        )
        if self._is_advice_wanted:
            return
        if is_lever and (trials := self._active_trials) and trials.advice:
            for key, value in trials.advice.choice.values.items():
                self.send(ChangeLever(key, value))
        elif self._advice and not is_lever:
            self.send(ChangeSettings(self._advice.point.settings))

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

    def _take_trials(self, trials: Mapping[str, LeverTrials]) -> None:
        self._trials = trials
        self._advise()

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
        trials = self._active_trials
        lines = self._about_lever(trials, width - 2) if trials else self._about_budgets(width - 2)
        gap: list[Line] = [] if self.is_cramped else [[]]
        return [*gap, *indented(lines), *gap]

    def _about_lever(self, trials: LeverTrials, width: int) -> list[Line]:
        lever, _estimates, advice = trials
        if advice is None:
            return paragraph(_("No change of this would save much."), width, "muted")
        action = TuneAction.RECOMMENDED
        words = _("★ {action} saves {share} of the bill;")
        saving = words.format(
            action=lever.action(advice.choice), share=share_range(advice.estimate)
        )
        key = (f"{self.state.keys.label(action)} ", f"key {action.link}")
        harm = f" {plain(lever.harm(advice.estimate))}"
        lines = wrap([key, (plain(saving), "good"), (harm, "")], width)
        has_caveat = lever.caveat and not self.is_cramped
        return lines + (paragraph(_(lever.caveat), width, "muted") if has_caveat else [])

    def _about_budgets(self, width: int) -> list[Line]:
        if not (self.swept and self._advice):
            return []
        advice, forecast, keys = self._advice, self.state.forecast, self.state.keys
        forecast = forecast and forecast.of([self.state.workspace.home])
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
            lines += wrap([key, (plain(first), "good"), (f" {plain(more)}", "")], width)
        for caveat in tune.caveats(self.swept):
            lines += paragraph(caveat, width, "warning")
        return lines


def _compare_engines(state: AppState, progress: Progress) -> list[Point]:
    predictor = state.predictor()
    return tuning.compare_engines(
        predictor, state.settings, state.config, state.home_scope, progress
    )
