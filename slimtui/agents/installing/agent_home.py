"""What an agent declares for the installer, and what slimtui has in its home so far."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

from slimtui.agents import live_files
from slimtui.agents.installing.base import Configuration, Control
from slimtui.agents.installing.files import stray_files
from slimtui.agents.installing.plans import Question
from slimtui.agents.installing.settings_file import SettingsFile, WrittenValue
from slimtui.agents.installing.shim import SIGNATURE, Shim
from slimtui.agents.live_files import NO_SETTINGS, LiveSettings
from slimtui.engines.settings import Settings
from slimtui.errors import SlimtuiError
from slimtui.i18n import _
lazy from slimtui.agents.installing.draft import SHIM, Draft
lazy from slimtui.agents.installing.record import Record


class AgentHome(Configuration, ABC):
    """An agent gives `user_files`, and then a `shim`, `controls` or both. The rest is optional."""

    home: Path
    agent_name: str
    features: Mapping[str, Question] = {}
    """What its shim can run beside the engine, by the name of its options, with the offer."""

    def __init__(self, home: Path, profile: str | None = None) -> None:
        super().__init__(home.absolute())
        self.chosen_profile = profile
        self.folder = self.home / live_files.FOLDER
        self.settings_file = self.folder / live_files.SETTINGS_FILE
        self._record_file = self.folder / live_files.RECORD_FILE

    @abstractmethod
    def user_files(self) -> list[SettingsFile]:
        """All the user's files that slimtui may change. They may lie outside the home."""

    @property
    def shim(self) -> Shim | None:
        return None

    def add_shim_to(self, draft: Draft) -> None:
        """Change the user's files, which hold nothing of slimtui's, so that the shim runs."""

    def agent_problems(self) -> Iterator[str]:
        """What in the agent or its settings stops the shim from working."""
        return iter(())

    def upgrade_mark(self, mark: str) -> WrittenValue | None:
        """What release 0.2.0 meant by a word in its record."""
        return None

    def shim_control(self, key: str) -> Control:
        """For what the agent has no setting for. The shim finds it in the live settings."""

        def read() -> Any:
            value = self.stored.controls.get(key) if self.is_on else None
            return tuple(value) if isinstance(value, list) else value

        return Control(read, lambda _draft, _value: None, needs_shim=True)

    @property
    def can_run_live(self) -> bool:
        return self.shim is not None

    @property
    def is_on(self) -> bool:
        return self.shim is not None and SIGNATURE.encode() in (self.seen[self.shim.entry] or b"")

    @property
    def is_switched_on(self) -> bool:
        return self.is_on or bool(self.stored.controls)

    @property
    def earlier_answers(self) -> Mapping[str, bool]:
        return self.record.answers

    @property
    def is_for_every_session(self) -> bool:
        return True

    @property
    def warnings(self) -> list[str]:
        return [self.settings_problem] if self.is_on and self.settings_problem else []

    @property
    def live_engine(self) -> str | None:
        return self.stored.engine if self.is_on and self.stored.engine else None

    def reload(self) -> Configuration:
        return type(self)(self.home, self.chosen_profile)

    def settings_over(self, defaults: Settings, lenient: bool = False) -> Settings:
        if not self.has_live_settings(defaults.engine):
            return self.plugin_settings(defaults, lenient)
        try:
            return self.stored.over(defaults, lenient)
        except SlimtuiError as error:
            raise SlimtuiError(f"{self.settings_file}: {error}") from None

    def plugin_settings(self, defaults: Settings, lenient: bool) -> Settings:
        """Of an engine or feature that has no live settings."""
        return defaults

    def has_live_settings(self, name: str) -> bool:
        return self.is_on and name in (self.stored.engine, *self.stored.options)

    def source(self, engine_name: str) -> str:
        return _("live settings") if self.has_live_settings(engine_name) else _("defaults")

    def can_apply(self, engine_name: str) -> bool:
        return self.live_engine is not None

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
        return Record.parse(self.seen[self._record_file])

    def _draft(self) -> Draft:
        written = self.record.written or {
            SHIM: {
                name: list(filter(None, map(self.upgrade_mark, marks)))
                for name, marks in (self.record.marks or {}).items()
            }
        }
        return Draft(self.seen, {self._name(f.path): f for f in self.user_files()}, written)

    def _name(self, path: Path) -> str:
        """In the record, where it outlasts a move of the home."""
        return (path.relative_to(self.home) if path.is_relative_to(self.home) else path).as_posix()

    def _shim_paths(self) -> list[Path]:
        """None of them, if the user has a plugin of their own there."""
        if not self.shim:
            return []
        entry = self.seen[self.shim.entry]
        is_ours = not entry or SIGNATURE.encode() in entry or self.shim.folder == self.folder
        return self.shim.paths if is_ours else []

    def _program_paths(self) -> list[Path]:
        of_controls = (path for control in self.controls.values() for path in control.files)
        return [*of_controls, *self._shim_paths()]

    def _check_shim_is_ours(self) -> None:
        if self.shim and not self._shim_paths():
            problem = _("{file} is a plugin that slimtui did not write, and is left as it is")
            raise SlimtuiError(problem.format(file=self.shim.entry))

    def _program_folders(self) -> list[Path]:
        """Those inside the home or the folder of the user's settings, the deepest first."""
        roots = {self.home, *(file.path.parent for file in self.user_files())}
        around = {folder for path in self._program_paths() for folder in path.parents}
        inside = (
            folder for folder in around - {self.folder} if not roots.isdisjoint(folder.parents)
        )
        return sorted(inside, reverse=True)

    def _found_folders(self) -> list[str]:
        if self.record.found_folders is not None:
            return self.record.found_folders
        shared = (f for f in self._program_folders() if live_files.FOLDER not in f.parts[-2:])
        return [self._name(folder) for folder in shared if folder.is_dir()]

    def _leftovers(self, draft: Draft) -> tuple[Path, ...]:
        """Folders among them go only if they are empty."""
        own = [self._record_file, self.settings_file, self.folder / live_files.ERROR_FILE]
        paths = [*own, *self._program_paths(), *(file.path for file in self.user_files())]
        found = self._found_folders()
        folders = (folder for folder in self._program_folders() if self._name(folder) not in found)
        return (*draft.outdated_backups(), *stray_files(paths), *folders)


def other_slimmers_problem(names: Collection[str]) -> str:
    problem = _("{names} is enabled and slims results too. slimtui on disables it.")
    return problem.format(names=", ".join(sorted(names)))
