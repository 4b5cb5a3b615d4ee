"""Whether what slimtui has put in an agent's home is there, and works."""

import os
import shutil
from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from slimtui.agents.installing.agent_home import AgentHome
from slimtui.agents.installing.files import SeenFiles, read_bytes
from slimtui.agents.installing.launching import Fault, latest_fault, try_launch
from slimtui.agents.installing.shim import Shim
from slimtui.agents.live_files import HEARTBEAT_FILE, LINK, parse_json_object
from slimtui.agents.live_record import Outcome, is_failing, recent_calls
from slimtui.engines.options import Value, spell
from slimtui.errors import SlimtuiError
from slimtui.i18n import _

LEAST_FREE_BYTES = 1 << 20


class Health(NamedTuple):
    is_on: bool = False
    problems: tuple[str, ...] = ()
    """What stops it from working now, each with its fix."""
    notes: tuple[str, ...] = ()
    since: float | None = None
    """When it was switched on, in seconds since the epoch."""
    values: Mapping[str, Value] = {}
    """What slimtui has set with the agent's controls and is still in force."""
    recent: Mapping[str, int] = {}
    """How many of the latest results had each outcome."""
    latest_call: float | None = None
    latest_fault: Fault | None = None


def read_health(config: AgentHome) -> Health:
    """Starts the installed Python to try it, so it takes a moment."""
    if not config.is_switched_on:
        return Health(notes=tuple(filter(None, [config.engine_refusal])))
    if not config.user_files():
        return Health(True, problems=(config.engine_refusal,))
    values, notes, problems = {}, [], []
    for key, stored in config.stored.controls.items():
        try:
            value = config.controls[key].read() if key in config.controls else None
        except SlimtuiError as error:
            problems.append(_("{key} is not in force: {cause}").format(key=key, cause=error))
            continue
        if value is not None and spell(value) == spell(stored):
            values[key] = value
        else:
            note = _("{key} was set to {value}, and has been changed since: it is now {now}.")
            now = _("not set") if value is None else spell(value)
            notes.append(note.format(key=key, value=spell(stored), now=now))
    health = Health(True, tuple(problems), tuple(notes), config.record.since, values)
    return _with_shim(health, config, config.shim) if config.shim and config.is_on else health


def _with_shim(health: Health, config: AgentHome, shim: Shim) -> Health:
    # What went wrong before the latest `on` or `apply` may have been mended by it.
    renewed = max(_written_at(path) or 0 for path in (*shim.paths, config.settings_file))
    calls = [call for call in recent_calls(config.folder) if call.time >= renewed]
    latest_call, fault = _written_at(config.folder / HEARTBEAT_FILE), latest_fault(config.folder)
    problems = [*health.problems, *_own_problems(config, shim), *config.agent_problems()]
    outcomes = Counter(call.outcome for call in calls)
    is_latest = fault and fault.kind != "size" and fault.time > max(latest_call or 0, renewed)
    cause = fault.describe() if fault else _("unknown")
    if not problems and is_failing(calls):
        problem = _("{failed} of the latest {results} results failed: {cause}")
        failed = outcomes[Outcome.FAILED]
        problems.append(problem.format(failed=failed, results=len(calls), cause=cause))
    elif not problems and is_latest:
        problems.append(_("The latest call failed: {cause}").format(cause=cause))
    outdated = _("The installed shim is from another version of slimtui. slimtui on updates it.")
    return health._replace(
        problems=tuple(problems),
        notes=health.notes + (outdated,) * (not problems and _is_outdated(shim)),
        recent={outcome.value: outcomes[outcome] for outcome in Outcome},
        latest_call=latest_call,
        latest_fault=fault,
    )


def _written_at(path: Path) -> float | None:
    try:
        return path.stat().st_mtime
    except OSError:
        return None


def _own_problems(config: AgentHome, shim: Shim) -> Iterator[str]:
    mendable = _("{problem}. slimtui on mends it.")
    try:
        if config.settings_problem:
            yield config.settings_problem
        elif config.live_engine:
            config.settings(config.live_engine)
    except SlimtuiError as error:
        yield mendable.format(problem=error)
    if problem := _shim_problem(shim, config.home):
        yield mendable.format(problem=problem)
    if shutil.disk_usage(config.home).free < LEAST_FREE_BYTES:
        yield _("The disk is full, so no original can be saved and nothing is slimmed.")


def _shim_problem(shim: Shim, home: Path) -> str:
    try:
        launch = parse_json_object(SeenFiles().text(shim.launch_file) or "", shim.launch_file)
        if not Path(launch["python"]).is_file():
            return _("The Python that it runs on is gone: {file}").format(file=launch["python"])
        if Path(launch["home"]) != home:
            return _("It was installed for {folder}").format(folder=launch["home"])
        # The shim of another version may have other files.
        link = read_bytes(shim.folder / LINK.name)
        if link in (None, LINK.read_bytes()) and not all(map(os.path.isfile, shim.paths)):
            return _("Files are missing from {folder}").format(folder=shim.folder)
        return fault.describe() if (fault := try_launch(launch)) else ""
    except SlimtuiError, LookupError, TypeError:
        return _("{file} is missing or damaged").format(file=shim.launch_file)


def _is_outdated(shim: Shim) -> bool:
    files = shim.contents({})
    del files[shim.launch_file]
    return SeenFiles(files).have_changed()
