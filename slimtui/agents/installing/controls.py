"""How one of a lever's options is set in one agent."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from slimtui.agents.installing.shim import OwnFiles
from slimtui.engines.options import Value
from slimtui.errors import SlimtuiError
from slimtui.i18n import _
lazy from slimtui.agents.installing.draft import Draft

ControlValues = Mapping[str, Value | None]
"""By the key of a control. None takes slimtui's value back."""


class Control(NamedTuple):
    read: Callable[[], Value | None]
    """The value in force, whoever set it; None while the agent's default holds."""
    write: "Callable[[Draft, Any], None]"
    """Puts a value of the option's type, or raises `SlimtuiError` if the agent cannot take it."""
    needs_shim: bool = False
    files: OwnFiles = {}
    """Inside slimtui's folder, for the values that it puts to name."""


def check_range(key: str, value: int, least: int, most: int) -> None:
    if not least <= value <= most:
        problem = _("{key} must be from {least:,} to {most:,} in this agent, not {value:,}")
        raise SlimtuiError(problem.format(key=key, least=least, most=most, value=value))
