"""What every agent's settings offer. This class itself is an agent that has none."""

from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from slimtui.agents.installing.files import SeenFiles
from slimtui.agents.installing.plans import Plan
from slimtui.engines import get_engine
from slimtui.engines.settings import Settings
from slimtui.i18n import _


class Health(NamedTuple):
    """Whether slimtui is on in an agent, and whether it really works there."""

    is_on: bool = False
    problems: tuple[str, ...] = ()
    """What stops it from working now, each with its fix."""
    notes: tuple[str, ...] = ()
    since: float | None = None
    """When it was switched on, in seconds since the epoch."""
    latest_call: float | None = None
    latest_error: str = ""
    latest_error_time: float | None = None
    is_for_every_session: bool = True


class Configuration:
    """An agent's settings as they were when read. No method writes: a `Plan` does."""

    profile: str | None = None
    profiles: Sequence[str] = ()
    can_run_live = False

    def __init__(self, home: Path | None = None, refusal: str = "") -> None:
        self.home = home
        self.seen = SeenFiles()
        self._refusal = refusal

    @property
    def warnings(self) -> list[str]:
        return []

    @property
    def is_on(self) -> bool:
        """Whether the agent would load slimtui."""
        return False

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
        self, settings: Settings, assigned: Collection[str] = (), unset: Collection[str] = ()
    ) -> Plan:
        """What it takes for the agent to run with `settings`.

        The `assigned` keys replace even an unknown or rejected value; `unset` ones are removed.
        """
        return self._refused()

    def plan_undo(self) -> Plan:
        return Plan(refusal=_("there is no apply to undo"))

    def plan_on(self, settings: Settings, answers: Mapping[str, bool] | None = None) -> Plan:
        """What it takes to run `settings` live. `answers` are by the key of a plan's question."""
        return self._refused()

    def plan_off(self) -> Plan:
        return Plan(outcome=_("slimtui is off already; nothing to change."))

    def health(self) -> Health:
        """Starts the installed Python to try it, so it takes a moment."""
        return Health(notes=(self._refused().refusal,))

    def _refused(self) -> Plan:
        no_home = _("These logs are in no agent's home. Name one with --home, such as ~/.claude")
        return Plan(refusal=self._refusal or no_home)
