"""An agent's settings behind one object, and the plans that change them."""

from slimtui.agents.installing.controls import Control, ControlValues, check_range
from slimtui.agents.installing.plans import Plan, Question
from slimtui.agents.installing.switching import Configuration

__all__ = ["Configuration", "Control", "ControlValues", "Plan", "Question", "check_range"]
