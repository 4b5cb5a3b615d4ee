"""A lever that began as a dsh plugin, and that the shim can run in the plugin's place."""

from slimtui.engines.settings import Settings
from slimtui.levers.base import Choice, Lever
lazy from slimtui.agents.installing import Configuration


class PluginLever(Lever[None]):
    """Its options are those of its row in cordis.patch.yml, and `--set` takes them as NAME.KEY."""

    live_defaults: Settings

    def __init__(self) -> None:
        self.name, own = self.live_defaults.engine, self.live_defaults.options.values()
        self.options = tuple(option._replace(key=f"{self.name}.{option.key}") for option in own)

    def settings(self, choice: Choice) -> Settings:
        """Under the plugin's own keys."""
        own = {k.removeprefix(f"{self.name}."): v for k, v in self.changes(choice).items()}
        return self.live_defaults.with_values(own)

    def can_switch_on(self, config: Configuration) -> bool:
        """It is never advised: `on` asks about it."""
        return False

    def in_force(self, config: Configuration) -> Choice | None:
        return None
