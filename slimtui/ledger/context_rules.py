"""Going away: import from `slimtui.levers.context_audit.rules`."""

from slimtui.levers.context_audit.rules import HALF_FULL, Advice, advise, pressure

__all__ = ["HALF_FULL", "Advice", "advise", "pressure"]
