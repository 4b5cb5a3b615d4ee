"""A store, with the configuration of each of its homes and what the user asked for."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

from slimtui.agents import get_agent
from slimtui.agents.base import Agent
from slimtui.agents.installing import Configuration
from slimtui.engines.settings import Settings
from slimtui.errors import SlimtuiError
from slimtui.i18n import _
from slimtui.ledger.scope import WHOLE_STORE, Scope
from slimtui.levers import Choice, lever_options, parse_values
from slimtui.stores.model import Home, Result, Session, Store


class Choices(NamedTuple):
    """What the user asked of every home's settings."""

    profile: str | None = None
    engine: str | None = None
    intent: bool = False
    content_type: str | None = None
    agent: str | None = None


@dataclass(frozen=True, slots=True)
class Workspace:
    store: Store
    configs: Mapping[Home, Configuration]
    """Of each of the store's homes. The first leads: `config`, `settings` and `agent` are its."""
    settings_by_home: Mapping[Home, Settings]
    """Each configuration's settings with the assignments laid over them."""
    assignments: Mapping[str, str]
    """Every `--set`, as typed."""
    is_home_named: bool = False
    scope: Scope = WHOLE_STORE
    """What `--project`, `--since` and the like leave of the store."""
    choices: Choices = Choices()  # noqa: RUF009

    @property
    def homes(self) -> list[Home]:
        return list(self.configs)

    @property
    def home(self) -> Home:
        return next(iter(self.configs))

    @property
    def agent(self) -> Agent:
        return get_agent(self.home.agent)

    @property
    def config(self) -> Configuration:
        return self.configs[self.home]

    @property
    def settings(self) -> Settings:
        return self.settings_by_home[self.home]

    @property
    def configured(self) -> Settings:
        return self.config.settings(self.settings.engine)

    @property
    def sessions(self) -> list[Session]:
        """Those in scope."""
        return list(filter(self.scope.covers, self.store.sessions))

    def settings_for(self, owner: Result | Session) -> Settings:
        return self.settings_by_home[owner.home]

    def with_store(self, store: Store) -> Workspace:
        """A home that is new gets its configuration and its settings."""
        new = [home for home in store.homes if home not in self.configs]
        configs, settings = dict(self.configs), dict(self.settings_by_home)
        for home in new:
            configs[home], base = configure(home, self.choices, lenient=True)
            settings[home] = assign(base, own_assignments(base, self.assignments))
        return replace(self, store=store, configs=configs, settings_by_home=settings)

    def choice(self, home: Home) -> Choice:
        """The engine's settings there, and the lever options that `--set` names."""
        return Choice(parse_values(self.assignments), self.settings_by_home[home])

    def led_by(self, home: Home) -> Workspace:
        return replace(self, configs={home: self.configs[home], **self.configs})

    def with_config(self, config: Configuration) -> Workspace:
        """Of the leading home."""
        return replace(self, configs={**self.configs, self.home: config})

    def with_settings(self, settings: Settings) -> Workspace:
        """Of the leading home."""
        return replace(self, settings_by_home={**self.settings_by_home, self.home: settings})

    def plugin_settings(self, defaults: Settings) -> Settings:
        """A `PluginLever`'s defaults, as its row of the config and any `--set` leave them."""
        return assign(self.config.settings_over(defaults), self.assignments_for(defaults.engine))

    def assignments_for(self, row: str) -> dict[str, str]:
        """The assignments to a plugin that is no engine, without their prefix."""
        return {
            key.removeprefix(f"{row}."): text
            for key, text in self.assignments.items()
            if key.startswith(f"{row}.")
        }


def configure(
    home: Home, choices: Choices, lenient: bool = False
) -> tuple[Configuration, Settings]:
    """A home's configuration and its settings. `lenient` takes the defaults for a broken one."""
    agent = get_agent(home.agent)
    try:
        config = agent.configuration(home.folder, choices.profile)
        settings = config.settings(choices.engine or config.live_engine or agent.default_engine)
    except SlimtuiError as error:
        if not lenient:
            raise
        config = Configuration(home.folder, refusal=str(error))
        settings = config.settings(choices.engine or agent.default_engine)
    return config, settings.with_intent_and_type(choices.intent, choices.content_type)


def own_assignments(settings: Settings, assignments: Mapping[str, str]) -> dict[str, str]:
    """Those to the options of this engine: another home may run another."""
    return {key: text for key, text in assignments.items() if key in settings.options}


def parse_assignments(typed: Iterable[str]) -> dict[str, str]:
    assignments = {}
    for item in typed:
        key, equals, text = item.partition("=")
        if not equals:
            raise SlimtuiError(_("{text} is not KEY=VALUE").format(text=item))
        assignments[key.strip()] = text
    return assignments


def assign(settings: Settings, assignments: Mapping[str, str]) -> Settings:
    """`settings` with typed values laid over it; assignments to levers are passed over."""
    of_levers = parse_values(assignments)
    own = {key: text for key, text in assignments.items() if key not in of_levers}
    try:
        options = [settings.option(key) for key in own]
    except SlimtuiError as error:
        keys = ", ".join(key for key in lever_options() if "." not in key)
        message = _("{problem}; the levers have: {keys}")
        raise SlimtuiError(message.format(problem=error, keys=keys)) from None
    return settings.with_values({option.key: option.parse(own[option.key]) for option in options})
