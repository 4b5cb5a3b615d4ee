"""The earlier names, until their callers have moved."""

from collections.abc import Sequence

from slimtui.engines import recognise
from slimtui.engines.envelope import READ_SEPARATOR
from slimtui.engines.token_slimmer.markers import note_in, recovery_note

__all__ = ["READ_SEPARATOR", "note_in", "recovery_note", "restore_note", "slimmed_by"]


def restore_note(snapshot_id: str, store_flag: str = "") -> str:
    return f"get lines back: slim --restore {snapshot_id}{store_flag} --offset FIRST --limit COUNT"


def slimmed_by(blocks: Sequence[str]) -> str | None:
    return recognise(blocks).engine
