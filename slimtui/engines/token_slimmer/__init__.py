"""Predicts the dsh-token-slimmer plugin, version 1.1.0, byte for byte and faults included."""

from collections.abc import Sequence

from slimtui.engines.base import Analysis, Dial, Engine, Origin, Sketch
from slimtui.engines.budget_dials import BUDGET_DIALS, BUDGET_PRESETS
from slimtui.engines.settings import Settings
from slimtui.engines.token_slimmer.budget import asks_for_analysis, base_budget, budget_for
from slimtui.engines.token_slimmer.options import OPTIONS
from slimtui.engines.token_slimmer.reductions import Recipe

__all__ = ["ENGINE", "asks_for_analysis"]


class TokenSlimmer(Engine):
    name = "token-slimmer"
    options = OPTIONS
    dials = BUDGET_DIALS
    presets = BUDGET_PRESETS

    def analyse(self, blocks: Sequence[str], origin: Origin) -> Analysis:
        # The app shows its first frame with the options alone.
        from slimtui.engines.token_slimmer.analysis import TokenSlimmerAnalysis

        return TokenSlimmerAnalysis(blocks, origin)

    def leaves_whole(self, sketch: Sketch, origin: Origin, settings: Settings) -> bool:
        base = base_budget(settings, origin)
        if not base or not sketch.blocks:
            return True
        kind = settings.content_type or sketch.content_type
        budget = budget_for(base, [kind], settings.intent)
        # Several blocks are always chosen among, and lose their blank lines at any budget.
        if sketch.blocks > 1 or sketch.tokens > budget or not budget:
            return False
        is_read = origin.tool == "read"
        return all(
            Recipe.of(settings, kind == "log" and not is_read, has_body).spares(sketch)
            for has_body in {False, is_read}
        )

    def dial_for(self, origin: Origin) -> Dial:
        return self.dials[origin.tool == "read"]


ENGINE = TokenSlimmer()
