"""Predicts the noise-filter plugin of the dsh-token-slim suite, version 0.1, faults included."""

from collections.abc import Sequence

from slimtui.engines.base import Analysis, BudgetOption, Engine, TextStats
from slimtui.engines.context import NO_CONTEXT, Context, Origin
from slimtui.engines.noise_filter.options import OPTIONS
from slimtui.engines.noise_filter.prediction import NoiseAnalysis, why_passed
from slimtui.engines.settings import Settings
from slimtui.i18n import N_

_STOPS = (1, 3, 5, 10, 15, 20, 30, 40, 60, 80, 120, 200, 400)


class NoiseFilter(Engine):
    name = "noise-filter"
    options = OPTIONS
    budgets = (
        BudgetOption("headLines", N_("head"), _STOPS),
        BudgetOption("tailLines", N_("tail"), _STOPS),
    )
    presets = ((40, 40), (20, 20), (10, 10), (5, 5))

    def analyse(
        self, blocks: Sequence[str], origin: Origin, context: Context = NO_CONTEXT
    ) -> Analysis:
        return NoiseAnalysis(blocks, origin)

    def leaves_whole(self, text_stats: TextStats, origin: Origin, settings: Settings) -> bool:
        return text_stats.units < settings["minSavingsChars"] or bool(why_passed(origin, settings))

    def budget_option_for(self, origin: Origin) -> None:
        return None


ENGINE = NoiseFilter()
