"""An agent's settings behind one object, and the plans that change them."""

from slimtui.agents.installing.base import (
    Configuration,
    Control,
    ControlValues,
    Health,
    check_range,
)
from slimtui.agents.installing.plans import Change, Plan, Question

__all__ = [
    "Change",
    "Configuration",
    "Control",
    "ControlValues",
    "Health",
    "Plan",
    "Question",
    "check_range",
]
