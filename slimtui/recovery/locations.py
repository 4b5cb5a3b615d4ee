"""Where snapshots go, and telling a call that reads one. Nothing here touches the disk."""

import os
import re
from typing import NamedTuple
lazy import shlex

from slimtui.engines.context import CallDetails, Origin
from slimtui.engines.recovery import SavedBlock
lazy from slimtui.folders import user_folder

LIVE_FOLDER = "slimtui-results"
INDEX = ".index.sqlite"
MANIFEST = "manifest.json"
SERVED = "served.txt"
SHORT_ID_DIGITS = 10

_RESTORE_COMMAND = (
    r"""\bslim(?:\.exe)?["']? (?:[^\n;&|]{0,400}? )?--restore[ =]["']?([0-9a-f-]{4,36})"""
)
_SNAPSHOT_PATH = (
    rf"{LIVE_FOLDER}[\\/]++(?:[\w.-]{{1,64}}[\\/]++)?([0-9a-f]{{{SHORT_ID_DIGITS}}})(?![\w-])"
    r"|[\\/]snapshots[\\/]++([0-9a-f-]{36})[\\/]++block-"
)


class Location(NamedTuple):
    folder: str
    """Each snapshot is a new folder in this one."""
    store: str
    """The folder of the index. Snapshots that share one share a quota."""
    restore_flags: str | None = None
    """Set if the agent gets lines back with `slim --restore ID` and these, not from a file."""
    is_plugins: bool = False
    """Whether the dsh plugin saves there, and so chooses the ids."""

    def new_id(self) -> str:
        return self.id_from(os.urandom(16).hex())

    def id_from(self, digits: str) -> str:
        """A path that the agent reads costs tokens in every note, so its id is short."""
        if self.restore_flags is None and not self.is_plugins:
            return digits[:SHORT_ID_DIGITS]
        return f"{digits[:8]}-{digits[8:12]}-4{digits[13:16]}-8{digits[17:20]}-{digits[20:]}"

    def saved_block(self, snapshot_id: str, index: int, text: str) -> SavedBlock:
        path = os.path.join(self.folder, snapshot_id, block_name(index))
        if self.restore_flags is None:
            return SavedBlock(text, path, None)
        return SavedBlock(text, path, f"slim --restore {snapshot_id}{self.restore_flags}")


def live_location(home: str, session_id: str, own_folder: str | None = None) -> Location:
    """For an engine that runs inside the agent whose home this is.

    `own_folder` is the session's, for an agent that reads only there without asking.
    """
    store = os.path.join(home, LIVE_FOLDER)
    if own_folder is not None:
        return Location(os.path.join(own_folder, LIVE_FOLDER), store)
    return Location(os.path.join(store, session_folder(session_id)), store)


def command_location(named: str | None = None) -> Location:
    """The store of the `slim` command: the `named` folder, or slimtui's own."""
    if named is None:
        store = os.path.abspath(user_folder("data") / "snapshots")
        return Location(store, store, "")
    store = os.path.abspath(os.path.expanduser(named))
    # Double quotes are the only ones that cmd.exe, PowerShell and Git Bash all understand.
    quoted = f'"{store}"' if os.name == "nt" else shlex.quote(store)
    return Location(store, store, f" --store {quoted}")


def block_name(index: int) -> str:
    return f"block-{index}.txt"


def session_folder(session_id: str) -> str:
    """The folder that the plugin gives a session. As on Node, an emoji counts as two."""
    return re.sub(r"[^A-Za-z0-9._-]", lambda m: "__" if m[0] > "\uffff" else "_", session_id)[:64]


def fetches_snapshot(origin: Origin, call: CallDetails) -> bool:
    """Whether the call gets back what slimtui saved, by any tool. Its result is never slimmed."""
    return fetched_snapshot(origin, call) is not None


def fetched_snapshot(origin: Origin, call: CallDetails) -> str | None:
    """The id of that snapshot, or as much of it as the call gives."""
    named = f"{origin.command}\n{call.path or ''}\n{call.subject}"
    match = re.search(_RESTORE_COMMAND, named) if "--restore" in named else None
    if match is None and (LIVE_FOLDER in named or "snapshots" in named):
        match = re.search(_SNAPSHOT_PATH, named)
    return match and (match[1] or match[2])
