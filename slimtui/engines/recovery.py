"""What an engine knows of recovery: the options, and the notes that its markers carry.

Notes are for the agent, and like the markers they stay in English.
"""

import re
from typing import NamedTuple

from slimtui.engines.options import Option
from slimtui.i18n import N_

DEFAULT_MAX_BYTES = 256 * 2**20
DEFAULT_MAX_AGE_DAYS = 30
ENABLED = Option(
    "recovery.enabled",
    True,
    N_("Save each original before slimming it, and name that snapshot in the markers."),
)
MAX_BYTES = Option(
    "recovery.maxBytes",
    DEFAULT_MAX_BYTES,
    N_("The most bytes that snapshots may take. Past it, the oldest are deleted."),
)
MAX_AGE_DAYS = Option(
    "recovery.maxAgeDays",
    DEFAULT_MAX_AGE_DAYS,
    N_("Snapshots are deleted after this many days, since they can hold secrets. 0 keeps them."),
)
RECOVERY_OPTIONS = (ENABLED, MAX_BYTES, MAX_AGE_DAYS)

_RESTORE_OPENING = "get lines back: "
_FILE_OPENING = "full text: "
_NOTE = (
    rf"{_RESTORE_OPENING}slim --restore [0-9a-f-]{{36}}(?: --store [^⟫»]{{1,2000}}?)?"
    r" (?:--lines FIRST-LAST|--offset FIRST --limit COUNT)"
    rf"|{_FILE_OPENING}[^⟫»]{{1,2000}}?[\\/]block-\d++\.txt"
)


class SavedBlock(NamedTuple):
    """Where one text block of a result is about to be saved."""

    text: str
    path: str
    restore_command: str | None
    """Set if the agent gets it back with this command, and not by reading `path`."""


class Quota(NamedTuple):
    """A limit past which an engine serves results whole, and deletes nothing."""

    size: int
    is_per_session: bool


def usual_note(block: SavedBlock) -> str:
    if block.restore_command:
        return f"{_RESTORE_OPENING}{block.restore_command} --lines FIRST-LAST"
    return f"{_FILE_OPENING}{block.path}"


def usual_notes_in(block: str) -> list[str]:
    """Each `usual_note` that stands inside a marker, those of version 0.1 included."""
    is_marked = "⟪" in block or "«" in block
    if not (is_marked and (_RESTORE_OPENING in block or _FILE_OPENING in block)):
        return []
    markers = (line for line in block.split("\n") if "⟪" in line or "«" in line)
    return [note for line in markers for note in re.findall(_NOTE, line)]
