"""An agent's settings behind one object, and the plans that change them."""

from slimtui.agents.configuration.base import Configuration, Health
from slimtui.agents.configuration.plans import Change, Plan, Question

__all__ = ["Change", "Configuration", "Health", "Plan", "Question"]
