"""focus: slimtui's own engine. It keeps what matters and never goes over the budget."""

from collections.abc import Sequence

from slimtui.engines.base import Analysis, BudgetOption, Engine, TextStats
from slimtui.engines.budgets import BUDGET_PRESETS, TOKEN_BUDGETS
from slimtui.engines.context import NO_CONTEXT, Context, Origin
from slimtui.engines.focus import markers
from slimtui.engines.options import Option
from slimtui.engines.recovery import RECOVERY_OPTIONS
from slimtui.engines.result import Slimmed
from slimtui.engines.settings import Settings
from slimtui.engines.steering import STEERING_OPTIONS, budget_for, may_cut
from slimtui.i18n import N_
lazy from slimtui.engines.focus.result import FocusSlimmed
lazy from slimtui.engines.focus.scoring import ScoredResult


class FocusAnalysis(Analysis):
    def __init__(self, blocks: Sequence[str], origin: Origin, path: str | None = None) -> None:
        self._scored = ScoredResult(blocks, origin.tool == "read")
        self._origin, self._path = origin, path

    def select(self, settings: Settings, notes: Sequence[str | None] = ()) -> Slimmed:
        """Intent changes nothing: the budget is a ceiling whatever was asked."""
        return self.cut(budget_for(self._origin, settings, self._path), settings, notes)

    def cut(self, budget: int, settings: Settings, notes: Sequence[str | None] = ()) -> Slimmed:
        """Cut to `budget`, whatever budgets `settings` hold."""
        return FocusSlimmed(self._scored, budget, settings, notes)


class Focus(Engine):
    name = "focus"
    options = (
        Option(
            "maxResultTokens",
            2000,
            N_("The most tokens of any result but a read, markers included. 0 leaves them whole."),
        ),
        Option(
            "readMaxResultTokens",
            5000,
            N_("The most tokens of a file read, markers included. 0 leaves reads whole."),
        ),
        *STEERING_OPTIONS,
        *RECOVERY_OPTIONS,
    )
    budgets = TOKEN_BUDGETS
    presets = BUDGET_PRESETS

    def analyse(
        self, blocks: Sequence[str], origin: Origin, context: Context = NO_CONTEXT
    ) -> Analysis:
        return FocusAnalysis(blocks, origin, context.call.path)

    def leaves_whole(self, text_stats: TextStats, origin: Origin, settings: Settings) -> bool:
        return not may_cut(origin, settings, text_stats.tokens)

    def budget_option_for(self, origin: Origin) -> BudgetOption:
        return self.budgets[origin.tool == "read"]

    def recognise(self, blocks: Sequence[str]) -> bool:
        return any(markers.OPENING in each and markers.has_own_marker(each) for each in blocks)


ENGINE = Focus()
