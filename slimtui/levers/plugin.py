"""A lever that acts inside a running agent, through the shim, as a dsh plugin would."""

from collections.abc import Iterable, Sequence

from slimtui.engines.settings import Settings
from slimtui.i18n import _
from slimtui.levers.base import Choice, Lever
lazy from slimtui.agents.base import Agent
lazy from slimtui.agents.installing import Configuration
lazy from slimtui.agents.live_protocol import ToolRun, ToolSpec
lazy from slimtui.engines.context import Exchange


class PluginLever(Lever[None]):
    """`--set` takes its options as NAME.KEY. The live server gives them under their own keys."""

    defaults: Settings
    """Named as its row of cordis.patch.yml, and its part of the live settings."""
    drops_results = False
    """Whether a running agent must ask `results_to_drop` before each request."""

    def __init__(self) -> None:
        self.name, own = self.defaults.engine, self.defaults.options.values()
        self.options = tuple(option._replace(key=f"{self.name}.{option.key}") for option in own)

    def settings(self, choice: Choice) -> Settings:
        own = {k.removeprefix(f"{self.name}."): v for k, v in self.changes(choice).items()}
        return self.defaults.with_values(own)

    def applies_to(self, agent: Agent) -> bool:
        return agent.hosts_plugins

    def action(self, choice: Choice) -> str:
        return _(self.title)

    def can_switch_on(self, config: Configuration) -> bool:
        """It is never advised: `on` asks about it."""
        return False

    def results_to_drop(
        self, options: Settings, aged: Iterable[tuple[Sequence[str], int]], message_tokens: int
    ) -> list[int]:
        """As indexes into `aged`, which has each result's blocks and its age in turns."""
        return []

    def tool(self, options: Settings) -> ToolSpec | None:
        """One that it gives the model."""
        return None

    def run_tool(self, options: Settings, run: ToolRun, exchanges: Sequence[Exchange]) -> str:
        raise NotImplementedError
