"""Whether what slimtui has put in an agent's home is there, and works."""

import os
import shutil
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from slimtui.agents.installing.agent_home import AgentHome
from slimtui.agents.installing.base import Health
from slimtui.agents.installing.files import SeenFiles
from slimtui.agents.installing.launching import latest_fault, try_launch
from slimtui.agents.installing.shim import Shim
from slimtui.agents.live_files import HEARTBEAT_FILE, parse_json_object
from slimtui.errors import SlimtuiError
from slimtui.i18n import _

LEAST_FREE_BYTES = 1 << 20


def read_health(config: AgentHome) -> Health:
    if not (config.shim and config.is_on):
        is_on = bool(config.stored.controls)
        notes = (config.engine_refusal,) if config.engine_refusal and not is_on else ()
        return Health(is_on, notes=notes, since=config.record.since if is_on else None)
    last_call = None
    with suppress(OSError):
        last_call = (config.folder / HEARTBEAT_FILE).stat().st_mtime
    fault = latest_fault(config.folder)
    problems = [*_own_problems(config, config.shim), *config.agent_problems()]
    if not problems and fault and fault.kind != "size" and fault.time > (last_call or 0):
        problems.append(_("The latest call failed: {cause}").format(cause=fault.describe()))
    return Health(
        is_on=True,
        problems=tuple(problems),
        notes=() if problems else tuple(_shim_notes(config.shim)),
        since=config.record.since,
        latest_call=last_call,
        latest_error=fault.describe() if fault else "",
        latest_error_time=fault.time if fault else None,
        is_for_every_session=config.is_for_every_session,
    )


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
        if not all(map(os.path.isfile, shim.paths)):
            return _("Files are missing from {folder}").format(folder=shim.folder)
        return fault.describe() if (fault := try_launch(launch)) else ""
    except SlimtuiError, LookupError, TypeError:
        return _("{file} is missing or damaged").format(file=shim.launch_file)


def _shim_notes(shim: Shim) -> Iterator[str]:
    files = shim.contents({})
    del files[shim.launch_file]
    if SeenFiles(files).have_changed():
        yield _("The installed shim is from another version of slimtui. slimtui on updates it.")
