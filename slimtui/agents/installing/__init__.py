"""An agent's settings behind one object, and the plans that change them."""

from slimtui.agents.installing.base import Configuration, Health
from slimtui.agents.installing.plans import Change, Plan, Question

__all__ = ["Change", "Configuration", "Health", "Plan", "Question"]
