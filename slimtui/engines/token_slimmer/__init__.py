"""Predicts the dsh-token-slimmer plugin, version 1.1.0, byte for byte and faults included."""

import os
from collections.abc import Callable, Sequence

from slimtui.engines.base import Analysis, Engine, TextStats
from slimtui.engines.context import NO_CONTEXT, Context, Origin
from slimtui.engines.recovery import Quota, SavedBlock, usual_note
from slimtui.engines.result import Slimmed
from slimtui.engines.settings import Settings
from slimtui.engines.token_slimmer import markers
from slimtui.engines.token_slimmer.budget import asks_for_analysis, base_budget, budget_for
from slimtui.engines.token_slimmer.options import OPTIONS
from slimtui.engines.token_slimmer.reductions import ReductionOptions
lazy from slimtui.engines.token_slimmer.analysis import TokenSlimmerAnalysis

__all__ = ["ENGINE", "SNAPSHOT_FOLDER", "asks_for_analysis"]

SNAPSHOT_FOLDER = "token-slimmer-results"


class TokenSlimmer(Engine):
    name = "token-slimmer"
    options = OPTIONS
    plugin_row = "token-slimmer"
    markers_name_snapshot_lines = True

    def analyse(
        self, blocks: Sequence[str], origin: Origin, context: Context = NO_CONTEXT
    ) -> Analysis:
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
            ReductionOptions.of(settings, kind == "log" and not is_read, has_body).spares(
                text_stats
            )
            for has_body in {False, is_read}
        )

    def recognise(self, blocks: Sequence[str]) -> bool:
        return any(map(markers.has_markers, blocks))

    def note_in(self, block: str) -> str | None:
        return markers.note_in(block)

    def recovery_note(self, block: SavedBlock) -> str:
        if block.restore_command:
            return usual_note(block)
        return markers.recovery_note(block.path, block.text.count("\n") + 1)

    def select_with_notes(
        self, analysis: Analysis, settings: Settings, notes: Callable[[], Sequence[str | None]]
    ) -> Slimmed:
        """The plugin slims, saves the original, and slims again with the note that names it."""
        first = analysis.select(settings)
        if not first.changed:
            return first
        second = analysis.select(settings, notes())
        return second if second.changed else first

    def serves_repeats_whole(self, settings: Settings) -> bool:
        return bool(settings["enabled"] and settings["fullTextOnRepeat"])

    def quota(self, settings: Settings) -> Quota | None:
        if not (settings["enabled"] and settings["recovery.enabled"]):
            return None
        return Quota(settings["recovery.maxBytes"], not settings["recovery.rootDir"])

    def plugin_snapshot_folder(self, settings: Settings, home: str, session: str) -> str:
        chosen = settings["recovery.rootDir"]
        parts = [chosen] if chosen else [SNAPSHOT_FOLDER, session]
        return os.path.normpath(os.path.join(home, *parts))


ENGINE = TokenSlimmer()
