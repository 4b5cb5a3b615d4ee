"""What every agent's settings offer. This class itself is an agent that has none."""

from collections.abc import Callable, Collection, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from slimtui.agents.installing.files import SeenFiles
from slimtui.agents.installing.plans import Plan
from slimtui.agents.installing.shim import OwnFiles
from slimtui.agents.live_files import FOLDER
from slimtui.engines import get_engine
from slimtui.engines.options import Value
from slimtui.engines.settings import Settings
from slimtui.errors import SlimtuiError
from slimtui.i18n import _
lazy from slimtui.agents.installing.draft import Draft

ControlValues = Mapping[str, Value | None]
"""By the key of a control. None takes slimtui's value back."""


class Control(NamedTuple):
    """How one of a lever's options is set in one agent."""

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


class Health(NamedTuple):
    """Whether slimtui is on in an agent, and whether it really works there."""

    is_on: bool = False
    problems: tuple[str, ...] = ()
    """What stops it from working now, each with its fix."""
    notes: tuple[str, ...] = ()
    since: float | None = None
    """When it was switched on, in seconds since the epoch."""
    values: Mapping[str, tuple[Value, float]] = {}
    """What slimtui has set with the agent's controls and is still in force, each with its time."""
    recent: Mapping[str, int] = {}
    """How many of the latest results had each outcome."""
    latest_call: float | None = None
    latest_error: str = ""
    latest_error_time: float | None = None
    hears_every_result: bool = False
    """Whether an engine should be called in every session of the home."""


class Configuration:
    """An agent's settings as they were when read. No method writes: a `Plan` does."""

    profile: str | None = None
    profiles: Sequence[str] = ()

    def __init__(self, home: Path | None = None, refusal: str = "") -> None:
        self.home = home
        self.seen = SeenFiles()
        self.engine_refusal = refusal
        """Why no engine can run inside the agent."""

    @property
    def warnings(self) -> list[str]:
        return []

    @property
    def controls(self) -> Mapping[str, Control]:
        """By the key that `--set` takes."""
        return {}

    def value_in_force(self, key: str) -> Value | None:
        """None too if the agent has no such control, or its file cannot be read."""
        try:
            return self.controls[key].read() if key in self.controls else None
        except SlimtuiError:
            return None

    @property
    def can_run_live(self) -> bool:
        """Whether an engine can run inside the agent."""
        return False

    @property
    def is_on(self) -> bool:
        """Whether the agent would load slimtui."""
        return False

    @property
    def is_switched_on(self) -> bool:
        """Whether the agent would load slimtui, or has a setting that slimtui made."""
        return False

    @property
    def earlier_answers(self) -> Mapping[str, bool]:
        """To the questions of the latest `on`."""
        return {}

    @property
    def latest_apply(self) -> str:
        """When the one that can be undone was made, in a form that sorts."""
        return ""

    @property
    def live_engine(self) -> str | None:
        """The engine that `slimtui on` has running; None while it is off."""
        return None

    def settings(self, engine_name: str) -> Settings:
        """The engine's settings as configured. A bad value raises."""
        return self.settings_over(get_engine(engine_name).defaults())

    def settings_over(self, defaults: Settings, lenient: bool = False) -> Settings:
        """The same for any named options. `lenient` passes over bad values."""
        return defaults

    def source(self, engine_name: str) -> str:
        """Where `settings` come from, in a few words."""
        return _("defaults")

    def is_unknown(self, engine_name: str, key: str) -> bool:
        """Whether only the agent can work out this option's value, so that its default is used."""
        return False

    def can_apply(self, engine_name: str) -> bool:
        """Whether `apply` has somewhere to write; if not, the way there is `on`."""
        return False

    def profiles_to_choose(self, engine_name: str) -> list[str]:
        """The profiles that `apply` could mean, if there are several and none is named."""
        return []

    def with_profile(self, profile: str) -> Configuration:
        return self

    def reload(self) -> Configuration:
        return self

    def changed_on_disk(self) -> bool:
        return self.seen.have_changed()

    def plan_apply(
        self,
        settings: Settings | None,
        assigned: Collection[str] = (),
        unset: Collection[str] = (),
        controls: ControlValues = frozendict(),
    ) -> Plan:
        """What it takes for the agent to run with `settings` and `controls`.

        The `assigned` keys replace even an unknown or rejected value; `unset` ones are removed.
        """
        return self._refused()

    def plan_undo(self) -> Plan:
        return Plan(refusal=_("there is no apply to undo"))

    def plan_on(
        self,
        settings: Settings | None,
        answers: Mapping[str, bool] = frozendict(),
        controls: ControlValues = frozendict(),
    ) -> Plan:
        """What it takes to run that engine or none. `answers` are by the key of a question."""
        return self._refused()

    def plan_off(self) -> Plan:
        return Plan(outcome=_("slimtui is off already; nothing to change."))

    def health(self) -> Health:
        """Starts the installed Python to try it, so it takes a moment."""
        return Health(notes=(self._refused().refusal,))

    def _refused(self) -> Plan:
        no_home = _("These logs are in no agent's home. Name one with --home, such as ~/.claude")
        return Plan(refusal=self.engine_refusal or no_home)


class UnreadableConfiguration(Configuration):
    """It stands in for settings that cannot be read, so that the other homes get their turn."""

    @property
    def is_switched_on(self) -> bool:
        return self.home is not None and (self.home / FOLDER).is_dir()

    def plan_off(self) -> Plan:
        return self._refused() if self.is_switched_on else super().plan_off()

    def health(self) -> Health:
        return Health(self.is_switched_on, problems=(self.engine_refusal,))
