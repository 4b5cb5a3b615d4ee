"""once: slimtui's engine that hides nothing. It sends each line once, with little decoration."""

from collections.abc import Sequence

from slimtui.engines.base import Analysis, Engine, TextStats
from slimtui.engines.context import NO_CONTEXT, Context, Origin
from slimtui.engines.once.markers import OPENING, depth_for
from slimtui.engines.once.options import MIN_SAVED, OPTIONS, is_short
from slimtui.engines.settings import Settings
from slimtui.engines.steering import may_cut
lazy from slimtui.engines.once.analysis import OnceAnalysis
lazy from slimtui.engines.once.envelopes import unwrap
lazy from slimtui.engines.once.reading import is_example, read_output


class Once(Engine):
    name = "once"
    options = OPTIONS
    presets = ((0, 0), (8000, 0), (4000, 0), (4000, 12000), (2000, 5000))
    uses_context = True

    def analyse(
        self, blocks: Sequence[str], origin: Origin, context: Context = NO_CONTEXT
    ) -> Analysis:
        return OnceAnalysis(blocks, origin, context)

    def leaves_whole(self, text_stats: TextStats, origin: Origin, settings: Settings) -> bool:
        is_small: bool = text_stats.tokens <= settings[MIN_SAVED] or (
            origin.tool in ("edit", "write") and is_short(text_stats.lines, text_stats.units)
        )
        return is_small and not may_cut(origin, settings, text_stats.tokens)

    def recognise(self, blocks: Sequence[str]) -> bool:
        texts = (unwrap(block)[0] for block in blocks if OPENING in block)
        return any(read_output(text) and not is_example(text) for text in texts)

    def markers_in(self, block: str) -> list[str]:
        opening = OPENING * (depth_for(block) - 1)
        return [line for line in block.split("\n") if opening and line.startswith(opening)]


ENGINE = Once()
