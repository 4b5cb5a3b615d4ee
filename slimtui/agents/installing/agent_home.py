"""What an agent declares for the installer, and what is in force in its home."""

import os
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from slimtui.agents import live_files
from slimtui.agents.installing.controls import Control
from slimtui.agents.installing.files import SeenFiles, list_backups
from slimtui.agents.installing.plans import Question
from slimtui.agents.installing.settings_file import SettingsFile, WrittenValue
from slimtui.agents.installing.shim import SIGNATURE, Shim
from slimtui.agents.live_files import NO_SETTINGS, LiveSettings
from slimtui.engines import get_engine
from slimtui.engines.options import Value
from slimtui.engines.settings import Settings
from slimtui.errors import SlimtuiError
from slimtui.i18n import _
lazy from slimtui.agents.installing.draft import Draft
lazy from slimtui.agents.installing.record import Record

NO_HOME = Path(os.devnull)
"""For logs that are in no agent's home."""


class AgentHome:
    """An agent's settings as they were when read.

    An agent gives `user_files`, and then a `shim`, `controls` or both. The rest is optional.
    With none of them, this stands for settings that are unknown or cannot be read.
    """

    agent_name: str
    features: Mapping[str, Question] = {}
    """What its shim can run beside the engine, by the name of its options, with the offer."""
    profile: str | None = None
    profiles: Sequence[str] = ()

    def __init__(
        self, home: Path | None = None, profile: str | None = None, refusal: str = ""
    ) -> None:
        self.home = home.absolute() if home else NO_HOME
        self.chosen_profile = profile
        self.engine_refusal = refusal
        """Why no engine can run inside the agent."""
        self.seen = SeenFiles()
        self.folder = self.home / live_files.FOLDER
        self.settings_file = self.folder / live_files.SETTINGS_FILE
        self.record_file = self.folder / live_files.RECORD_FILE

    # What an agent declares.

    def user_files(self) -> list[SettingsFile]:
        """All the user's files that slimtui may change. They may lie outside the home."""
        return []

    @property
    def shim(self) -> Shim | None:
        return None

    @property
    def controls(self) -> Mapping[str, Control]:
        """By the key that `--set` takes."""
        return {}

    def shim_control(self, key: str) -> Control:
        """For what the agent has no setting for. The shim finds it in the live settings."""

        def read() -> Any:
            value = self.stored.controls.get(key) if self.is_on else None
            return tuple(value) if isinstance(value, list) else value

        return Control(read, lambda _draft, _value: None, needs_shim=True)

    def add_shim_to(self, draft: Draft) -> None:
        """Change the user's files, which hold nothing of slimtui's, so that the shim runs."""

    def agent_problems(self) -> Iterator[str]:
        """What in the agent or its settings stops the shim from working."""
        return iter(())

    def upgrade_mark(self, mark: str) -> WrittenValue | None:
        """What release 0.2.0 meant by a word in its record."""
        return None

    # What an agent with profiles, or with plugins that slim, also overrides.

    @property
    def is_for_every_session(self) -> bool:
        return True

    def profiles_to_choose(self, engine_name: str) -> list[str]:
        """The profiles that `apply` could mean, if there are several and none is named."""
        return []

    def plugin_settings(self, defaults: Settings, lenient: bool) -> Settings:
        """Of an engine or feature that has no live settings."""
        return defaults

    def is_unknown(self, engine_name: str, key: str) -> bool:
        """Whether only the agent can work out this option's value, so that its default is used."""
        return False

    def source(self, engine_name: str) -> str:
        """Where `settings` come from, in a few words."""
        return _("live settings") if self.has_live_settings(engine_name) else _("defaults")

    def can_apply(self, engine_name: str) -> bool:
        """Whether `apply` has somewhere to write; if not, the way there is `on`."""
        return self.live_engine is not None

    def files_to_undo(self) -> list[Path]:
        return [self.settings_file]

    # What is in force.

    @property
    def can_run_live(self) -> bool:
        """Whether an engine can run inside the agent."""
        return self.shim is not None

    @property
    def is_on(self) -> bool:
        """Whether the agent would load slimtui."""
        return self.shim is not None and SIGNATURE.encode() in (self.seen[self.shim.entry] or b"")

    @property
    def is_switched_on(self) -> bool:
        """Whether the agent would load slimtui, or has a setting that slimtui made."""
        if not self.user_files():
            return self.folder.is_dir()
        return self.is_on or bool(self.stored.controls)

    @property
    def live_engine(self) -> str | None:
        """The engine that `slimtui on` has running; None while it is off."""
        return self.stored.engine if self.is_on and self.stored.engine else None

    @property
    def warnings(self) -> list[str]:
        return [self.settings_problem] if self.is_on and self.settings_problem else []

    @property
    def latest_apply(self) -> str:
        """When the one that can be undone was made, in a form that sorts."""
        return max((one.time for one in list_backups(self.files_to_undo(), "apply")), default="")

    def value_in_force(self, key: str) -> Value | None:
        """None too if the agent has no such control, or its file cannot be read."""
        try:
            return self.controls[key].read() if key in self.controls else None
        except SlimtuiError:
            return None

    def settings(self, engine_name: str) -> Settings:
        """The engine's settings as configured. A bad value raises."""
        return self.settings_over(get_engine(engine_name).defaults())

    def settings_over(self, defaults: Settings, lenient: bool = False) -> Settings:
        """The same for any named options. `lenient` passes over bad values."""
        if not self.has_live_settings(defaults.engine):
            return self.plugin_settings(defaults, lenient)
        try:
            return self.stored.over(defaults, lenient)
        except SlimtuiError as error:
            raise SlimtuiError(f"{self.settings_file}: {error}") from None

    def has_live_settings(self, name: str) -> bool:
        return self.is_on and name in (self.stored.engine, *self.stored.options)

    @property
    def stored(self) -> LiveSettings:
        """The home's live settings, as far as they can be read."""
        return self._parsed[0]

    @property
    def settings_problem(self) -> str:
        return self._parsed[1]

    @cached_property
    def _parsed(self) -> tuple[LiveSettings, str]:
        try:
            return LiveSettings.parse(self.seen[self.settings_file], self.settings_file), ""
        except SlimtuiError as error:
            return NO_SETTINGS, _("{problem}. slimtui on mends it.").format(problem=error)

    @cached_property
    def record(self) -> Record:
        return Record.parse(self.seen[self.record_file])

    def changed_on_disk(self) -> bool:
        return self.seen.have_changed()

    def reload(self) -> Self:
        return type(self)(self.home, self.chosen_profile) if self.user_files() else self

    def with_profile(self, profile: str) -> Self:
        return type(self)(self.home, profile)


def other_slimmers_problem(names: Collection[str]) -> str:
    problem = _("{names} is enabled and slims results too. slimtui on disables it.")
    return problem.format(names=", ".join(sorted(names)))
