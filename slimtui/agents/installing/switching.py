"""The plans that switch slimtui on and off in an agent, and tune it."""

import time
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path
from typing import Any

from slimtui.agents import live_files
from slimtui.agents.installing.agent_home import AgentHome
from slimtui.agents.installing.controls import ControlValues
from slimtui.agents.installing.files import list_backups
from slimtui.agents.installing.own_files import (
    check_shim_is_ours,
    found_folders,
    leftovers,
    program_paths,
    recorded_name,
    shim_paths,
)
from slimtui.agents.installing.plans import Change, Edit, Plan, Question, plan_undo
from slimtui.agents.installing.shim import contents_of
from slimtui.agents.live_files import NO_ENGINE, NO_SETTINGS, LiveSettings
from slimtui.engines import ENGINE_NAMES
from slimtui.engines.options import Value, spell
from slimtui.engines.settings import Settings
from slimtui.errors import SlimtuiError
from slimtui.i18n import _
from slimtui.recovery.base import saves_snapshots
lazy from slimtui.agents.installing.draft import SHIM, Draft
lazy from slimtui.agents.installing.launching import launch_settings, try_launch
lazy from slimtui.agents.installing.record import Record


class Configuration(AgentHome):
    """Every change is worked out afresh from the user's files as they would be without slimtui.

    No method writes: a `Plan` does.
    """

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
        if not (self.shim if settings else self.user_files()):
            return self.refused()
        if self.is_on and self.settings_problem:
            return Plan(refusal=self.settings_problem)
        live, plan = self.stored, Plan.to_apply((), None)
        if settings:
            name = settings.engine
            if not (self.is_on if name in self.features else self.live_engine):
                refusal = _("slimtui is not on in this agent. To switch it on: {command}")
                command = f"slimtui on --engine {name}" if name in ENGINE_NAMES else "slimtui on"
                return Plan(refusal=refusal.format(command=command))
            known = settings.options.keys() | (set(unset) - live.options.get(name, {}).keys())
            defaults = {key: settings.option(key).default for key in unset if key in known}
            settings = settings.with_values(defaults)
            plan = self._engine_plan(settings)
            if plan.changes or settings.changes().keys() != live.options.get(name, {}).keys():
                live = live.with_settings(settings)
                live = live._replace(engine=name) if name in ENGINE_NAMES else live
        if controls:
            outcome = _("Written. The agent uses it from its next start.")
            return self._plan(plan, live, controls, outcome)
        if live == self.stored:
            return plan
        edit = Edit(self.settings_file, self.seen[self.settings_file], live.encode(), "apply")
        outcome = _("Written. The agent uses it from its next call.")
        return plan.with_edits([edit], self.seen, outcome)

    def plan_undo(self) -> Plan:
        """The user's files follow from the live settings, so those alone have backups to undo."""
        undo = plan_undo(self.files_to_undo(), self.seen)
        if not (undo.edits and undo.edits[0].path == self.settings_file):
            return undo
        try:
            data = undo.edits[0].new
            live = LiveSettings.parse(data, self.settings_file) if data else NO_SETTINGS
        except SlimtuiError:
            return undo
        now = self.stored.controls
        keys = [key for key in self.controls if live.controls.get(key) != now.get(key)]
        if not keys and self._needs_shim(live) == self._needs_shim(self.stored):
            return undo
        controls: dict[str, Any] = {key: live.controls.get(key) for key in keys}
        plan = self._plan(Plan(), live, controls, _("The latest apply is undone."), undoing=True)
        return plan._replace(leftovers=(*undo.leftovers, *plan.leftovers))

    def plan_on(
        self,
        settings: Settings | None,
        answers: Mapping[str, bool] = frozendict(),
        controls: ControlValues = frozendict(),
    ) -> Plan:
        """What it takes to run that engine or none. `answers` are by the key of a question."""
        if not (self.shim if settings else self.user_files()):
            return self.refused()
        live, plan = self.stored._replace(engine=NO_ENGINE), Plan()
        if settings:
            live = live._replace(engine=settings.engine).with_settings(settings)
            plan = self._engine_plan(settings)
        elif self.live_engine:
            plan = Plan((Change("engine", self.live_engine, _("none")),))
        as_is = _("slimtui is on already.") if self.is_switched_on else _("Nothing was written.")
        offers = []
        for name, (key, text, _answer) in self.features.items():
            offers.append(Question(key, _(text), answers.get(key, live.is_enabled(name))))
            if offers[-1].answer != live.is_enabled(name):
                live = live.with_enabled(name, offers[-1].answer)
        outcome = _(
            "slimtui is on, from the agent's next start. "
            "slimtui status shows what it saves, and slimtui off takes it out."
        )
        plan = self._plan(plan._replace(outcome=as_is), live, controls, outcome, answers)
        return plan._replace(questions=(*plan.questions, *offers))

    def plan_off(self) -> Plan:
        plan = Plan(outcome=_("slimtui is off already; nothing to change."))
        if not self.user_files():
            return self.refused() if self.is_switched_on else plan
        try:
            draft = self._draft()
            draft.leave_read_only_files()
            if not self.folder.is_dir():
                check_shim_is_ours(self)
            own = [*reversed(program_paths(self)), self.settings_file]
            edits = [*draft.edits(), *(self._own_edit(path, None) for path in own)]
        except SlimtuiError as error:
            return Plan(refusal=str(error))
        to_remove = (
            *draft.outdated_backups(),
            *leftovers(self),
            *(backup.path for backup in list_backups([self.settings_file], "apply")),
            *(self.folder / name for name in (live_files.ERROR_FILE, live_files.HEARTBEAT_FILE)),
            # It goes last, so that the run after a killed one still finds it.
            *([] if draft.stuck else [self.record_file, self.folder]),
        )
        outcome = _("slimtui is off.")
        if self.is_on:
            outcome = _(
                "slimtui is off. The saved originals stay, since old sessions point to them; "
                "slimtui snapshots --prune deletes them."
            )
        kept = _("{file} was edited since slimtui on. Those edits stay, and a backup is kept.")
        stuck = _("{problem}. It still holds slimtui's values: mend it, and run slimtui off again")
        notes = tuple(kept.format(file=path) for path in draft.edited_since)
        unfinished = "\n".join(stuck.format(problem=one) for one in draft.stuck.values())
        plan = plan._replace(leftovers=to_remove, notes=notes, unfinished=unfinished)
        return plan.with_edits(edits, self.seen, outcome)

    def _plan(
        self,
        plan: Plan,
        live: LiveSettings,
        controls: ControlValues,
        outcome: str,
        answers: Mapping[str, bool] | None = None,
        undoing: bool = False,
    ) -> Plan:
        """What it takes to have `live` with these `controls`. Only `on` gives `answers`."""
        controls = {key: None if value == () else value for key, value in controls.items()}
        try:
            draft = self._draft()
            for error in draft.stuck.values():
                raise error
            changes = (*plan.changes, *self._control_changes(controls))
            values = {**live.controls, **controls}
            live = live._replace(controls={k: v for k, v in values.items() if v is not None})
            needs_shim = self._needs_shim(live)
            renews_shim = (
                answers is not None
                or needs_shim != self._needs_shim(self.stored)
                or not (self.record.since and self.record.marks is None)
                or any(self.controls[key].needs_shim for key in controls)
            )
            draft.answers = self.record.answers | dict(answers or {})
            draft.runs_engine = live.engine != NO_ENGINE
            try:
                if not renews_shim:
                    draft.put_as_before()
                elif needs_shim:
                    self.add_shim_to(draft)
            finally:
                plan = plan._replace(questions=tuple(draft.questions))
            live = live._replace(controls=self._write_controls(draft, live, controls))
            if not (needs_shim or live.controls):
                off = self.plan_off()._replace(changes=changes)
                off = off._replace(outcome=outcome) if answers is None else off
                return off if off.edits else plan
            edits = self._edits(draft, live, controls, renews_shim, undoing)
        except SlimtuiError as error:
            return plan._replace(refusal=str(error))
        to_remove = (*draft.outdated_backups(), *leftovers(self))
        plan = plan._replace(
            changes=changes, notes=(*draft.notes, *plan.notes), leftovers=to_remove
        )
        return plan.with_edits(edits, self.seen, outcome)

    def _write_controls(
        self, draft: Draft, live: LiveSettings, named: ControlValues
    ) -> dict[str, object]:
        """Returns the values that then hold: one that the user has changed since is theirs."""
        holding = {}
        for key, control in self.controls.items():
            draft.purpose = key
            if key not in named:
                draft.put_as_before()
            elif named[key] is not None:
                control.write(draft, named[key])
            if key in live.controls and (key in draft.written or control.needs_shim):
                holding[key] = live.controls[key]
        return holding

    def _edits(
        self,
        draft: Draft,
        live: LiveSettings,
        named: ControlValues,
        renews_shim: bool,
        undoing: bool,
    ) -> list[Edit]:
        now, old = time.time(), self.record
        is_new = {k: k not in old.changed or self._differs(k, named) for k in live.controls}
        record = Record(
            since=old.since or now,
            changed={key: now if is_new[key] else old.changed[key] for key in live.controls},
            answers={**draft.answers, **{q.key: q.answer for q in draft.questions}},
            written=draft.written,
            found_folders=found_folders(self),
        )
        settings = self._own_edit(self.settings_file, live.encode())
        # A first `on` is taken back by `off`, and not by `apply --undo`.
        if not undoing and (settings.old or not draft.runs_engine):
            settings = settings._replace(backup="apply")
        edits = [self._own_edit(self.record_file, record.encode()), settings]
        for key, control in self.controls.items():
            for path, data in contents_of(control.files).items():
                edits.append(self._own_edit(path, data if key in live.controls else None))
        if not (self.shim and renews_shim):
            return [*edits, *draft.edits()]
        if not self._needs_shim(live):
            removed = (self._own_edit(path, None) for path in reversed(shim_paths(self)))
            return [*edits, *draft.edits(), *removed]
        check_shim_is_ours(self)
        launch = launch_settings(self.agent_name, self.folder, self.shim)
        if fault := try_launch(launch):
            refusal = _("An agent could not run this copy of slimtui. {cause}")
            raise SlimtuiError(refusal.format(cause=fault.describe()))
        # It is there beforehand so that a shim can fill it on a full disk. A shim may do so at
        # any moment, so it is not among the files that must be unchanged.
        if not (error_file := self.folder / live_files.ERROR_FILE).exists():
            edits.append(Edit(error_file, None, b"{}\n", is_shown=False))
        edits += [self._own_edit(path, data) for path, data in self.shim.contents(launch).items()]
        return [*edits, *draft.edits()]

    def _differs(self, key: str, named: ControlValues) -> bool:
        return key in named and named[key] != self.value_in_force(key)

    def _needs_shim(self, live: LiveSettings) -> bool:
        in_shim = (key for key, control in self.controls.items() if control.needs_shim)
        has_parts = any(map(live.is_enabled, self.features)) or live.controls.keys() & in_shim
        return bool(live.engine or has_parts)

    def _own_edit(self, path: Path, data: bytes | None) -> Edit:
        return Edit(path, self.seen[path], data, is_shown=False)

    def _draft(self) -> Draft:
        marks = (self.record.marks or {}).items()
        upgraded = {name: [*filter(None, map(self.upgrade_mark, words))] for name, words in marks}
        files = {recorded_name(self, file.path): file for file in self.user_files()}
        return Draft(self.seen, files, self.record.written or {SHIM: upgraded})

    def refused(self) -> Plan:
        no_home = _("These logs are in no agent's home. Name one with --home, such as ~/.claude")
        return Plan(refusal=self.engine_refusal or no_home)

    def _engine_plan(self, settings: Settings) -> Plan:
        """With what changes and what the user should know, and no edit yet."""
        name = settings.engine
        current = self.settings_over(Settings(name, settings.options.values()), lenient=True)
        changes = [
            Change(key, spell(current[key]), spell(value))
            for key, value in settings.changes(current).items()
        ]
        if name in ENGINE_NAMES and name != self.live_engine:
            changes.insert(0, Change("engine", self.live_engine or _("none"), name))
        unsaved = _(
            "With recovery.enabled=false no original is saved, so the agent cannot get it back."
        )
        return Plan.to_apply(changes, settings, [] if saves_snapshots(settings) else [unsaved])

    def _control_changes(self, controls: ControlValues) -> Iterator[Change]:
        def spelled(value: Value | None) -> str:
            return _("not set") if value is None else spell(value)

        for key, value in controls.items():
            if key not in self.controls:
                raise SlimtuiError(_("this agent has no setting for {key}").format(key=key))
            if self._differs(key, controls) and (value is not None or key in self.stored.controls):
                yield Change(key, spelled(self.value_in_force(key)), spelled(value))
