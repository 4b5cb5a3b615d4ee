"""Going away: import from `slimtui.levers`."""

from slimtui.levers.context_audit import AUDIT
from slimtui.levers.selective_context import SELECTIVE

__all__ = ["AUDIT", "SELECTIVE"]
