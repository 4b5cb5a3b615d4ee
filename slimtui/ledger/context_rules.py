"""Going away: import from `slimtui.levers`."""

from slimtui.levers.context_audit.rules import ADVICE, HALF_FULL, Advice, advise, pressure
from slimtui.levers.selective_context import SelectiveContext

__all__ = ["ADVICE", "HALF_FULL", "Advice", "advise", "pressure"]


def results_to_drop(results, surface, options) -> list[int]:  # type: ignore[no-untyped-def]
    return SelectiveContext().results_to_drop(options, results, surface)
