"""A store together with its config and the settings that the user asked for."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from slimtui.agents.installing import Configuration
from slimtui.engines.settings import Settings
from slimtui.errors import SlimtuiError
from slimtui.i18n import _
from slimtui.stores.model import Store

OTHER_ROWS = ("context-audit", "selective-context")
"""Rows of cordis.patch.yml that are no engine; `--set ROW.KEY=VALUE` reaches them."""


@dataclass(frozen=True, slots=True)
class Workspace:
    store: Store
    config: Configuration
    settings: Settings
    """The config's settings with the assignments laid over them."""
    assignments: Mapping[str, str]
    """Every `--set`, as typed."""
    is_home_named: bool = False

    @property
    def configured(self) -> Settings:
        return self.config.settings(self.settings.engine)

    def assignments_for(self, row: str) -> dict[str, str]:
        """The assignments to one of `OTHER_ROWS`, without their prefix."""
        return {
            key.removeprefix(f"{row}."): text
            for key, text in self.assignments.items()
            if key.startswith(f"{row}.")
        }


def parse_assignments(typed: Iterable[str]) -> dict[str, str]:
    assignments = {}
    for item in typed:
        key, equals, text = item.partition("=")
        if not equals:
            raise SlimtuiError(_("{text} is not KEY=VALUE").format(text=item))
        assignments[key.strip()] = text
    return assignments


def assign(settings: Settings, assignments: Mapping[str, str]) -> Settings:
    """`settings` with typed values laid over it; assignments to `OTHER_ROWS` are passed over."""
    return settings.with_values(
        {
            key: settings.option(key).parse(text)
            for key, text in assignments.items()
            if key.partition(".")[0] not in OTHER_ROWS
        }
    )
