"""The Tune tab: two curves to move along, a recommendation, and what else would change."""

from collections.abc import Sequence
from typing import Any

from textual.widget import Widget

from slimtui.engines.base import BudgetOption
from slimtui.i18n import N_, _
from slimtui.ledger import tuning
from slimtui.ledger.selection import Selection
from slimtui.ledger.tuning import Goal, Point, Recommendation, Sweep, Trial, pair_of, with_pair
from slimtui.report import tune
from slimtui.report.findings import call_name
from slimtui.stores.model import Progress
from slimtui.ui.actions import (
    Action,
    AgentAction,
    AppAction,
    Handler,
    Move,
    PageAction,
    SettingsAction,
    Shared,
    TuneAction,
)
from slimtui.ui.jobs import Jobs
from slimtui.ui.lines import Line, paragraph
from slimtui.ui.messages import Ask, ChangeSettings, InspectResults
from slimtui.ui.state import AppState
from slimtui.ui.tabs.curves import Curves
from slimtui.ui.tabs.paged import Builder, PagedTab
from slimtui.ui.widgets.hints import Hint
from slimtui.ui.widgets.panel import Note
from slimtui.ui.widgets.table_view import ViewPart


class TuneTab(PagedTab):
    PAGES = (N_("Presets"), N_("Other options"), N_("Engines"), N_("A against B"))

    def __init__(self, state: AppState, jobs: Jobs) -> None:
        super().__init__(state, jobs)
        self.swept: Sweep | None = None
        self._advice: Recommendation | None = None
        self._swept_for: object = None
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
            Hint(_("take the recommendation"), TuneAction.RECOMMENDED),
            Hint(_("apply"), AgentAction.APPLY),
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
        settings, configured, scope = state.settings, state.configured, state.scope
        # One sweep serves every pair of values that it holds.
        wanted = state.workspace, scope, with_pair(settings, (1, 1))
        is_outside = self.swept and pair_of(settings) not in self.swept.points
        if wanted != self._swept_for or is_outside:
            self._swept_for, self.swept = wanted, None

            def work(progress: Progress) -> Sweep:
                return tuning.sweep(state.auditor(), settings, configured, scope, (), progress)

            self.jobs.start("sweep", work, self._take_sweep)
        self._curves.show(settings, self.swept, self.marks())
        self._reason.redraw()
        super().show(state)

    def inputs(self) -> object:
        return super().inputs(), self.state.pinned, self._advice, self.swept is None

    def builder(self) -> Builder:
        state, swept, marks = self.state, self.swept, self.marks()
        settings, pinned, scope, config = state.settings, state.pinned, state.scope, state.config
        pin_key = state.keys.label(SettingsAction.PIN)

        def presets(progress: Progress) -> Sequence[ViewPart]:
            if not (swept and marks):
                return []
            pairs = dict.fromkeys([*state.engine.presets, *marks])
            return [tune.points_table("", [swept.points[pair] for pair in pairs], marks)]

        def options(progress: Progress) -> Sequence[ViewPart]:
            trials = list(tuning.trials(state.auditor(), settings, scope, progress))
            current = tuning.measure(state.auditor(), settings, scope, progress)
            none = _("This engine has no other option that changes its output.")
            return [tune.trials_table(trials, current.totals) if trials else none]

        def engines(progress: Progress) -> Sequence[ViewPart]:
            points = tuning.compare_engines(state.auditor(), settings, config, scope, progress)
            return [tune.settings_table("", points)]

        def against(progress: Progress) -> Sequence[ViewPart]:
            if pinned is None:
                return [
                    _("{key} pins the settings as A; then change them to get B.").format(
                        key=pin_key
                    )
                ]
            both = [tuning.measure(state.auditor(), s, scope, progress) for s in (pinned, settings)]
            pairs = tuning.differing_results(state.auditor(), pinned, settings, scope, progress)
            return [tune.settings_table("", both, "AB"), tune.differences_table(pairs)]

        return (presets, options, engines, against)[self.page]

    def open_row(self, row: Any) -> None:
        if isinstance(row, tune.Difference):
            self.send(InspectResults(Selection(call_name(row.a.result), [row.a.result])))
        else:
            point: Point = row.point if isinstance(row, Trial) else row
            self.send(ChangeSettings(point.settings))

    def _take_recommendation(self) -> None:
        # Pressed during the sweep, the key takes effect when that ends.
        self._is_advice_wanted = not (self._advice and self.marks())
        if self._advice and not self._is_advice_wanted:
            self.send(ChangeSettings(self._advice.point.settings))

    def _ask_limit(self) -> None:
        def accept(text: str) -> None:
            if text.endswith("%"):
                self._goal = self._goal._replace(target=tuning.parse_target(text))
            else:
                self._goal = Goal(tuning.parse_limit(text or "0"))
            if self.swept:
                self._take_sweep(self.swept)

        help = _("A number of blind edits to allow, such as 2, or a saving to reach, such as 50%.")
        self.send(Ask(_("The recommendation's limit"), accept, help=help))

    def _take_sweep(self, swept: Sweep) -> None:
        self.swept, self._advice = swept, tuning.recommend(swept, self._goal)
        self.show(self.state)
        if self._is_advice_wanted:
            self._take_recommendation()

    def _draw_reason(self, width: int) -> list[Line]:
        if not (self.swept and self._advice):
            return [[]]
        lines = paragraph(
            f"★ {tune.reason(self._advice, self.swept, self._goal)}", width - 2, "good"
        )
        for caveat in tune.caveats(self.swept):
            lines += paragraph(caveat, width - 2, "warning")
        gap: list[Line] = [] if self.is_cramped else [[]]
        return [*gap, *([(" ", ""), *line] for line in lines), *gap]
