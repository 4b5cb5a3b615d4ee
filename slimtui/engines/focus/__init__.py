"""focus: slimtui's own engine. It keeps what matters and never goes over the budget."""

from collections.abc import Sequence

from slimtui.engines.base import Analysis, Dial, Engine, Origin, Sketch
from slimtui.engines.budget_dials import BUDGET_DIALS, BUDGET_PRESETS
from slimtui.engines.focus.result import FocusSlimmed
from slimtui.engines.focus.study import Study
from slimtui.engines.options import Option
from slimtui.engines.result import Slimmed
from slimtui.engines.settings import Settings
from slimtui.i18n import N_


class FocusAnalysis(Analysis):
    def __init__(self, study: Study, budget_key: str) -> None:
        self._study = study
        self._budget_key = budget_key

    def select(self, settings: Settings, notes: Sequence[str | None] = ()) -> Slimmed:
        """Intent changes nothing: the budget is a ceiling whatever was asked."""
        return FocusSlimmed(self._study, settings[self._budget_key], settings.content_type, notes)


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
        Option(
            "recovery.enabled",
            True,
            N_("Save each original before slimming it, and name that snapshot in the markers."),
        ),
    )
    dials = BUDGET_DIALS
    presets = BUDGET_PRESETS

    def analyse(self, blocks: Sequence[str], origin: Origin) -> Analysis:
        return FocusAnalysis(Study(blocks, origin.tool == "read"), self.dial_for(origin).key)

    def leaves_whole(self, sketch: Sketch, origin: Origin, settings: Settings) -> bool:
        return not 0 < settings[self.dial_for(origin).key] < sketch.tokens

    def dial_for(self, origin: Origin) -> Dial:
        return self.dials[origin.tool == "read"]


ENGINE = Focus()
