"""The homes that a change or a status is about."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from slimtui.agents import get_agent
from slimtui.agents.base import Agent
from slimtui.agents.installing import Configuration
from slimtui.errors import SlimtuiError
from slimtui.report.charts import Sentence
from slimtui.stores.model import Home


class Target(NamedTuple):
    home: Home
    config: Configuration

    @classmethod
    def open(cls, home: Home, profile: str | None = None, lenient: bool = True) -> Target:
        """With `lenient`, the plans say why settings cannot be read, and other homes go on."""
        try:
            return cls(home, get_agent(home.agent).configuration(home.folder, profile))
        except SlimtuiError as error:
            if not lenient:
                raise
            return cls(home, Configuration(home.folder, refusal=str(error)))

    @property
    def agent(self) -> Agent:
        return get_agent(self.home.agent)

    @property
    def heading(self) -> Sentence:
        return Sentence(f"{self.agent.title} · {self.home.folder}", "accent")

    def own[T](self, values: Mapping[str, T]) -> dict[str, T]:
        """Those of the levers' options that this agent has."""
        return {key: value for key, value in values.items() if key in self.config.controls}

    def as_json(self) -> dict[str, object]:
        folder = str(self.home.folder)
        return {"agent": self.home.agent, "home": folder, "profile": self.config.profile}


def latest_applied(targets: Sequence[Target]) -> Sequence[Target]:
    """Those that the latest apply wrote to; if there was none, the first, which will say so."""
    latest = max(target.config.latest_apply for target in targets)
    return [one for one in targets if one.config.latest_apply == latest] if latest else targets[:1]
