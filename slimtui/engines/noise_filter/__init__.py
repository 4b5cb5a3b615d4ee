"""Predicts the noise-filter plugin of the dsh-token-slim suite, version 0.1, faults included."""

import re
from collections.abc import Sequence

from slimtui.engines.base import Analysis, BudgetOption, Engine, TextStats
from slimtui.engines.context import NO_CONTEXT, Context, Origin
from slimtui.engines.noise_filter.options import OPTIONS
from slimtui.engines.noise_filter.prediction import NoiseAnalysis, why_passed
from slimtui.engines.recovery import SavedBlock
from slimtui.engines.settings import Settings
from slimtui.engines.text.measure import units
from slimtui.i18n import N_

_STOPS = (1, 3, 5, 10, 15, 20, 30, 40, 60, 80, 120, 200, 400)
_MARKER = (
    r"\n\[dsh-token-slim\] suppressed \d++ of \d++ lines"
    r" \(\d++ -> (\d{1,15}) chars\); errors preserved"
)


class NoiseFilter(Engine):
    name = "noise-filter"
    options = OPTIONS
    budgets = (
        BudgetOption("headLines", N_("head"), _STOPS),
        BudgetOption("tailLines", N_("tail"), _STOPS),
    )
    presets = ((40, 40), (20, 20), (10, 10), (5, 5))
    plugin_row = "noise-filter"

    def analyse(
        self, blocks: Sequence[str], origin: Origin, context: Context = NO_CONTEXT
    ) -> Analysis:
        return NoiseAnalysis(blocks, origin)

    def leaves_whole(self, text_stats: TextStats, origin: Origin, settings: Settings) -> bool:
        return text_stats.units < settings["minSavingsChars"] or bool(why_passed(origin, settings))

    def budget_option_for(self, origin: Origin) -> None:
        return None

    def recognise(self, blocks: Sequence[str]) -> bool:
        return any(map(_ends_with_marker, blocks))

    def markers_in(self, block: str) -> list[str]:
        return [found[0].lstrip() for found in re.finditer(_MARKER, block)]

    def recovery_note(self, block: SavedBlock) -> None:
        """The plugin's marker names no snapshot."""


def _ends_with_marker(block: str) -> bool:
    start = block.rfind("\n[dsh-token-slim] ")
    marker = re.compile(_MARKER, re.ASCII).match(block, start) if start >= 0 else None
    # A real marker states the length of what stands before it.
    return marker is not None and int(marker[1]) == units(block[:start])


ENGINE = NoiseFilter()
