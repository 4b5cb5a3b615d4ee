"""Starting the live process as an agent would, and reading what it and the shim have recorded."""

import json
import os
import sys
from pathlib import Path
from typing import Any, NamedTuple
lazy import subprocess

from slimtui.agents.installing.shim import Shim
from slimtui.agents.live_files import ERROR_FILE, PROTOCOL
from slimtui.i18n import N_, _, language_in_use

TIMEOUT_MS = 5000
MAX_CHARACTERS = 2_000_000
"""Of one result. The agents cut theirs far below this; a longer one would only time out."""

_KEPT_VARIABLES = (
    *("SystemRoot", "SystemDrive", "TEMP", "TMP", "USERPROFILE", "APPDATA", "LOCALAPPDATA"),
    *("HOME", "LD_LIBRARY_PATH"),
)
_FAULTS = {
    "exit": N_("Python did not start, or ended: {detail}"),
    "timeout": N_("Python gave no answer in {detail} ms"),
    "size": N_("a result of {detail} characters was too large to slim"),
    "shape": N_("a message had a form that slimtui does not know: {detail}"),
    "settings": N_("the live settings cannot be used: {detail}"),
    "saving": N_("the original could not be saved: {detail}"),
    "plugins": N_("another plugin slims results too: {detail}"),
    "protocol": N_("the installed shim is from another version of slimtui"),
    "crash": N_("slimtui failed: {detail}"),
}


class Fault(NamedTuple):
    """A time when the original went through because something was wrong."""

    time: float
    kind: str
    detail: str

    def describe(self) -> str:
        detail = " ".join(self.detail.split())
        return _(_FAULTS.get(self.kind, _FAULTS["crash"])).format(detail=detail)


def launch_settings(agent_name: str, folder: Path, shim: Shim) -> dict[str, Any]:
    """How a shim starts the live process."""
    python = Path(sys.executable)
    # On Windows, python.exe would open a console window for an agent that has none.
    if (windowless := python.with_name("pythonw.exe")).is_file():
        python = windowless
    # -E and -P keep PYTHONPATH and the current folder off the import path.
    command = [str(python), "-E", "-P", "-X", "utf8", "-m", "slimtui.live"]
    command += [agent_name, str(folder.parent)]
    has_env = sys.platform != "win32" and os.path.isfile("/usr/bin/env")
    # env would take a path with `=` for a variable.
    if shim.inherits_environment and has_env and "=" not in command[0]:
        kept = [f"{name}={os.environ[name]}" for name in ["LD_LIBRARY_PATH"] if name in os.environ]
        command = ["/usr/bin/env", "-i", *kept, *command]
    return {
        "protocol": PROTOCOL,
        "command": command,
        "python": str(python),
        "home": str(folder.parent),
        "errorFile": str(folder / ERROR_FILE),
        "keptVariables": _KEPT_VARIABLES,
        "emptiedVariables": shim.credentials,
        "timeoutMs": TIMEOUT_MS,
        "maxCharacters": MAX_CHARACTERS,
        "language": language_in_use(),
        "failingText": _("slimtui is failing. To see why: slimtui status"),
    }


def try_launch(launch: dict[str, Any]) -> Fault | None:
    """Start the process, and have it slim and save a sample. It leaves nothing behind."""
    request = json.dumps({"kind": "ping", "protocol": launch["protocol"]}) + "\n"
    try:
        done = subprocess.run(
            launch["command"],
            input=request.encode(),
            capture_output=True,
            timeout=2 * TIMEOUT_MS / 1000,
            env={name: os.environ[name] for name in _KEPT_VARIABLES if name in os.environ},
        )
    except subprocess.TimeoutExpired:
        return Fault(0, "timeout", str(2 * TIMEOUT_MS))
    except OSError as error:
        return Fault(0, "exit", str(error))
    try:
        fault = json.loads(done.stdout).get("fault")
    except ValueError, AttributeError:
        said = (done.stderr or done.stdout).decode(errors="replace").strip().rpartition("\n")[2]
        return Fault(0, "exit", f"{done.returncode} {said}")
    return Fault(0, *fault) if fault else None


def latest_fault(folder: Path) -> Fault | None:
    try:
        saved = json.loads((folder / ERROR_FILE).read_bytes())
        return Fault(float(saved["time"]), str(saved["kind"]), str(saved["detail"]))
    except OSError, ValueError, LookupError, TypeError:
        return None
