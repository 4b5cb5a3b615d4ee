"""focus: slimtui's own engine. It keeps what matters and never goes over the budget."""

from collections.abc import Sequence

from slimtui.engines.base import Analysis, Engine, TextStats
from slimtui.engines.context import NO_CONTEXT, Context, Origin
from slimtui.engines.focus import markers
from slimtui.engines.options import Option
from slimtui.engines.recovery import RECOVERY_OPTIONS
from slimtui.engines.settings import Settings
from slimtui.engines.steering import STEERING_OPTIONS, may_cut
from slimtui.i18n import N_
lazy from slimtui.engines.focus.analysis import FocusAnalysis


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

    def analyse(
        self, blocks: Sequence[str], origin: Origin, context: Context = NO_CONTEXT
    ) -> Analysis:
        return FocusAnalysis(blocks, origin, context.call.path)

    def leaves_whole(self, text_stats: TextStats, origin: Origin, settings: Settings) -> bool:
        return not may_cut(origin, settings, text_stats.tokens)

    def recognise(self, blocks: Sequence[str]) -> bool:
        return any(markers.OPENING in each and markers.has_own_marker(each) for each in blocks)


ENGINE = Focus()
