"""Cutting the middle out of old reasoning. No agent can do it, so it is only ever a what-if."""

from slimtui.engines import all_engines
from slimtui.engines.settings import Settings
from slimtui.i18n import N_
from slimtui.levers.base import Lever
lazy from slimtui.agents.installing import Configuration

STRATEGIES = ("never", "newest", "all", "cold", "auto")
STRATEGY = "reasoning.strategy"


class Reasoning(Lever[None]):
    """Its options are token-slimmer's `reasoning.*`."""

    name = "reasoning"
    title = N_("Cut old reasoning")

    def can_switch_on(self, config: Configuration) -> bool:
        return False


def reasoning_settings(current: Settings, config: Configuration) -> Settings:
    """The current settings if they have the options, else those of the engine that has."""
    if STRATEGY in current.options:
        return current
    return config.settings(next(e.name for e in all_engines() if STRATEGY in e.defaults().options))
