"""The settings of an agent that slimtui can run inside: switching it on and off, and tuning it."""

import time
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any
lazy import shutil

from slimtui.agents import live_files
from slimtui.agents.installing.base import Configuration, Health
from slimtui.agents.installing.edits import Installation, UserFiles
from slimtui.agents.installing.files import SeenFiles, list_backups
from slimtui.agents.installing.health import latest_fault, launch_settings, try_launch
from slimtui.agents.installing.plans import Change, Edit, Plan, plan_undo
from slimtui.agents.live_files import LiveSettings, encode_json, parse_json_object
from slimtui.engines import ENGINE_NAMES
from slimtui.engines.options import spell
from slimtui.engines.settings import Settings
from slimtui.errors import SlimtuiError
from slimtui.i18n import _
from slimtui.recovery.base import saves_snapshots

LEAST_FREE_BYTES = 1 << 20

_RECORD: dict[str, Any] = {
    "since": int | float,
    "answers": dict,
    "marks": dict,
    "foundFolders": list,
}


class LiveConfiguration(Configuration, ABC):
    home: Path
    can_run_live = True
    agent_name: str
    shim_inherits_environment = False
    features: Sequence[str] = ()
    """What can run live beside the engine, by the name of its options."""

    def __init__(self, home: Path) -> None:
        super().__init__(home.absolute())
        self.folder = self.home / live_files.FOLDER
        self.settings_file = self.folder / live_files.SETTINGS_FILE
        self._record_file = self.folder / live_files.RECORD_FILE

    @property
    @abstractmethod
    def shim_folder(self) -> Path: ...

    @abstractmethod
    def shim_files(self) -> dict[Path, bytes]:
        """The agent's own part of the shim. The agent loads it once the last is there."""

    @abstractmethod
    def user_files(self) -> list[Path]:
        """All the user's files that `on` may change."""

    @abstractmethod
    def add_to(self, installation: Installation) -> None:
        """Change the user's files, which hold nothing of slimtui's, so that it runs."""

    @abstractmethod
    def remove_from(self, path: Path, text: str, marks: Sequence[str]) -> str:
        """`text` without what `add_to` put there and marked, whatever was edited since."""

    @abstractmethod
    def agent_problems(self) -> Iterator[str]:
        """What in the agent or its settings stops the shim from working."""

    @property
    def is_for_every_session(self) -> bool:
        return True

    def other_slimmers_problem(self, names: Sequence[str]) -> str:
        problem = _("{names} is enabled and slims results too. slimtui on disables it.")
        return problem.format(names=", ".join(names))

    @property
    def warnings(self) -> list[str]:
        return [str(self._live)] if isinstance(self._live, SlimtuiError) else []

    @property
    def live_engine(self) -> str | None:
        return self._live.engine if isinstance(self._live, LiveSettings) else None

    def settings_over(self, defaults: Settings, lenient: bool = False) -> Settings:
        live = self._live
        if not (isinstance(live, LiveSettings) and self.has_live_settings(defaults.engine)):
            return self.plugin_settings(defaults, lenient)
        try:
            return live.over(defaults, lenient)
        except SlimtuiError as error:
            raise SlimtuiError(f"{self.settings_file}: {error}") from None

    def plugin_settings(self, defaults: Settings, lenient: bool) -> Settings:
        """Of an engine or feature that has no live settings."""
        return defaults

    def source(self, engine_name: str) -> str:
        return _("live settings") if self.has_live_settings(engine_name) else _("defaults")

    def can_apply(self, engine_name: str) -> bool:
        return self._live is not None

    def plan_apply(
        self, settings: Settings, assigned: Collection[str] = (), unset: Collection[str] = ()
    ) -> Plan:
        name = settings.engine
        if self._live is None or name not in (*ENGINE_NAMES, *self.features):
            refusal = _("slimtui is not on in this agent. To switch it on: {command}")
            command = f"slimtui on --engine {name}" if name in ENGINE_NAMES else "slimtui on"
            return Plan(refusal=refusal.format(command=command))
        if isinstance(self._live, SlimtuiError):
            return Plan(refusal=str(self._live))
        stored = self._live.options.get(name, {})
        settings = settings.with_values(
            {
                k: settings.option(k).default
                for k in unset
                if k in settings.options or k not in stored
            }
        )
        live = self._live.with_settings(settings)
        if name in ENGINE_NAMES:
            live = live._replace(engine=name)
        changes = self._changes(settings)
        plan = Plan.to_apply(changes, _notes_on(settings))
        if not changes and live.options[name] == stored:
            return plan
        edit = Edit(self.settings_file, self.seen[self.settings_file], live.encode(), "apply")
        outcome = _("Written. The agent uses it from its next call.")
        return plan.with_edits([edit], self.seen, outcome)

    def plan_undo(self) -> Plan:
        return plan_undo([self.settings_file], self.seen)

    def plan_on(self, settings: Settings, answers: Mapping[str, bool] | None = None) -> Plan:
        launch = self._launch()
        plan = Plan(tuple(self._changes(settings)), outcome=_("slimtui is on already."))
        live = self._stored if isinstance(self._stored, LiveSettings) else LiveSettings("", {})
        live = live.with_settings(settings)._replace(engine=settings.engine)
        try:
            files = self._user_files_without_slimtui()
            installation = Installation(files, live, self._record.get("answers", {}), answers or {})
            try:
                self.add_to(installation)
            finally:
                plan = plan._replace(questions=tuple(installation.questions))
            if fault := try_launch(launch):
                refusal = _("An agent could not run this copy of slimtui. {cause}")
                raise SlimtuiError(refusal.format(cause=fault.describe()))
            edits = self._edits_to_install(installation, launch)
        except SlimtuiError as error:
            return plan._replace(refusal=str(error))
        notes = (*installation.notes, *_notes_on(settings))
        leftovers = files.backups_of(edit.path for edit in edits if edit.old != edit.new)
        outcome = _(
            "slimtui is on, from the agent's next start. "
            "slimtui status shows what it saves, and slimtui off takes it out."
        )
        return plan._replace(notes=notes, leftovers=leftovers).with_edits(edits, self.seen, outcome)

    def plan_off(self) -> Plan:
        try:
            files = self._user_files_without_slimtui()
            own = [*reversed(self._program_files({})), self.settings_file, self._record_file]
            edits = [*files.edits_to_restore()]
            edits += [Edit(path, self.seen[path], None, is_shown=False) for path in own]
        except SlimtuiError as error:
            return Plan(refusal=str(error))
        folders = {f for path in own for f in path.parents if self.home in f.parents}
        leftovers = (
            *files.backups_of(self.user_files()),
            *(backup.path for backup in list_backups([self.settings_file], "apply")),
            *(self.folder / name for name in (live_files.ERROR_FILE, live_files.HEARTBEAT_FILE)),
            *sorted(folders - {self.home / name for name in self._found_folders()}, reverse=True),
        )
        outcome = _(
            "slimtui is off. The saved originals stay, since old sessions point to them; "
            "slimtui snapshots --prune deletes them."
        )
        plan = super().plan_off()._replace(leftovers=leftovers, notes=tuple(files.notes))
        return plan.with_edits(edits, self.seen, outcome)

    def health(self) -> Health:
        if not self.is_on:
            return Health()
        last_call = None
        with suppress(OSError):
            last_call = (self.folder / live_files.HEARTBEAT_FILE).stat().st_mtime
        fault = latest_fault(self.folder)
        problems = [*self._own_problems(), *self.agent_problems()]
        if not problems and fault and fault.kind != "size" and fault.time > (last_call or 0):
            problems.append(_("The latest call failed: {cause}").format(cause=fault.describe()))
        return Health(
            is_on=True,
            problems=tuple(problems),
            notes=() if problems else tuple(self._shim_notes()),
            since=self._record.get("since"),
            latest_call=last_call,
            latest_error=fault.describe() if fault else "",
            latest_error_time=fault.time if fault else None,
            is_for_every_session=self.is_for_every_session,
        )

    @property
    def _live(self) -> LiveSettings | SlimtuiError | None:
        """None while slimtui is off."""
        return self._stored if self.is_on else None

    @cached_property
    def _stored(self) -> LiveSettings | SlimtuiError:
        """The home's live settings, or why they cannot be read."""
        try:
            return LiveSettings.parse(self.seen[self.settings_file], self.settings_file)
        except SlimtuiError as error:
            return SlimtuiError(_("{problem}. slimtui on mends it.").format(problem=error))

    def has_live_settings(self, name: str) -> bool:
        live = self._live
        return isinstance(live, LiveSettings) and name in (live.engine, *live.options)

    @cached_property
    def _record(self) -> dict[str, Any]:
        """What `on` noted for `off` and `status`. Both work without it, as far as they can."""
        try:
            saved = parse_json_object(self.seen.text(self._record_file) or "{}", self._record_file)
        except SlimtuiError:
            return {}
        return {
            key: saved[key] for key, kind in _RECORD.items() if isinstance(saved.get(key), kind)
        }

    def _found_folders(self) -> list[str]:
        """The folders around the shim's that were there before `on`, and so are the user's."""
        around = [folder for folder in self.shim_folder.parents if folder.parent == self.home]
        found = [folder.name for folder in around if folder.is_dir()]
        return list(self._record.get("foundFolders", found))

    def _user_files_without_slimtui(self) -> UserFiles:
        marks = self._record.get("marks", {})
        return UserFiles(self.home, self.seen, self.user_files(), marks, self.remove_from)

    def _launch(self) -> dict[str, Any]:
        return launch_settings(self.agent_name, self.folder, self.shim_inherits_environment)

    def _program_files(self, launch: dict[str, Any]) -> dict[Path, bytes]:
        return {
            self.shim_folder / live_files.LAUNCH_FILE: encode_json(launch),
            self.shim_folder / live_files.LINK.name: live_files.LINK.read_bytes(),
            **self.shim_files(),
        }

    def _edits_to_install(self, installation: Installation, launch: dict[str, Any]) -> list[Edit]:
        record = {
            "since": self._record.get("since") or time.time(),
            "answers": {question.key: question.answer for question in installation.questions},
            "marks": installation.files.marks,
            "foundFolders": self._found_folders(),
        }
        own = {self._record_file: encode_json(record), **self._program_files(launch)}
        earlier, live = self.seen[self.settings_file], installation.live.encode()
        edits = [
            Edit(self.settings_file, earlier, live, "apply" if earlier else None, is_shown=False),
            *(Edit(path, self.seen[path], data, is_shown=False) for path, data in own.items()),
            *installation.files.edits_to_install(),
        ]
        # It is there beforehand so that a shim can fill it on a full disk. A shim may do so at
        # any moment, so it is not among the files that must be unchanged.
        error_file = self.folder / live_files.ERROR_FILE
        if not error_file.exists():
            edits.insert(1, Edit(error_file, None, b"{}\n", is_shown=False))
        return edits

    def _changes(self, settings: Settings) -> list[Change]:
        name = settings.engine
        current = self.settings_over(Settings(name, settings.options.values()), lenient=True)
        changes = [
            Change(key, spell(current[key]), spell(value))
            for key, value in settings.changes(current).items()
        ]
        if name in ENGINE_NAMES and name != self.live_engine:
            changes.insert(0, Change("engine", self.live_engine or _("none"), name))
        return changes

    def _own_problems(self) -> Iterator[str]:
        try:
            if self.live_engine is None:
                yield from self.warnings[:1]
            else:
                self.settings(self.live_engine)
        except SlimtuiError as error:
            yield _("{problem}. slimtui on mends it.").format(problem=error)
        yield from self._shim_problems()
        if shutil.disk_usage(self.home).free < LEAST_FREE_BYTES:
            yield _("The disk is full, so no original can be saved and nothing is slimmed.")

    def _shim_notes(self) -> Iterator[str]:
        files = self._program_files({})
        del files[self.shim_folder / live_files.LAUNCH_FILE]
        if SeenFiles(files).have_changed():
            yield _("The installed shim is from another version of slimtui. slimtui on updates it.")

    def _shim_problems(self) -> Iterator[str]:
        path = self.shim_folder / live_files.LAUNCH_FILE
        installed = SeenFiles()
        try:
            launch = parse_json_object(installed.text(path) or "", path)
            python, home = Path(launch["python"]), Path(launch["home"])
            files = self._program_files(launch)
            problem = ""
            if not python.is_file():
                problem = _("The Python that it runs on is gone: {file}").format(file=python)
            elif home != self.home:
                problem = _("It was installed for {folder}").format(folder=home)
            elif any(installed[file] is None for file in files):
                problem = _("Files are missing from {folder}").format(folder=self.shim_folder)
            elif fault := try_launch(launch):
                problem = fault.describe()
        except SlimtuiError, LookupError, TypeError:
            problem = _("{file} is missing or damaged").format(file=path)
        if problem:
            yield _("{problem}. slimtui on mends it.").format(problem=problem)


def _notes_on(settings: Settings) -> Iterator[str]:
    if not saves_snapshots(settings):
        yield _(
            "With recovery.enabled=false no original is saved, so the agent cannot get it back."
        )
    if settings.intent or settings.content_type:
        yield _("Intent and the type override are not plugin options, and are not written.")
