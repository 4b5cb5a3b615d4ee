"""Predicts the dsh-token-slimmer plugin, version 1.1.0, byte for byte and faults included."""

from collections.abc import Sequence

from slimtui.engines.base import Analysis, BudgetOption, Engine, TextStats
from slimtui.engines.budgets import BUDGET_PRESETS, TOKEN_BUDGETS
from slimtui.engines.context import NO_CONTEXT, Context, Origin
from slimtui.engines.settings import Settings
from slimtui.engines.token_slimmer.budget import asks_for_analysis, base_budget, budget_for
from slimtui.engines.token_slimmer.options import OPTIONS
from slimtui.engines.token_slimmer.reductions import Recipe

__all__ = ["ENGINE", "asks_for_analysis"]


class TokenSlimmer(Engine):
    name = "token-slimmer"
    options = OPTIONS
    budgets = TOKEN_BUDGETS
    presets = BUDGET_PRESETS

    def analyse(
        self, blocks: Sequence[str], origin: Origin, context: Context = NO_CONTEXT
    ) -> Analysis:
        # The app shows its first frame with the options alone.
        from slimtui.engines.token_slimmer.analysis import TokenSlimmerAnalysis

        return TokenSlimmerAnalysis(blocks, origin)

    def leaves_whole(self, text_stats: TextStats, origin: Origin, settings: Settings) -> bool:
        base = base_budget(settings, origin)
        if not base or not text_stats.blocks:
            return True
        kind = settings.content_type or text_stats.content_type
        budget = budget_for(base, [kind], settings.intent)
        # Several blocks are always chosen among, and lose their blank lines at any budget.
        if text_stats.blocks > 1 or text_stats.tokens > budget or not budget:
            return False
        is_read = origin.tool == "read"
        return all(
            Recipe.of(settings, kind == "log" and not is_read, has_body).spares(text_stats)
            for has_body in {False, is_read}
        )

    def budget_option_for(self, origin: Origin) -> BudgetOption:
        return self.budgets[origin.tool == "read"]


ENGINE = TokenSlimmer()
