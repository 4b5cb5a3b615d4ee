"""Replacing old results in a running agent's context: with a note, or with their original."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress

from slimtui.agents.live_protocol import MeasuredEntry, NextRequest, Replacement
from slimtui.engines.context import Exchange
from slimtui.engines.recovery import usual_note
from slimtui.errors import SlimtuiError
from slimtui.recovery.base import Limits
from slimtui.recovery.locations import Location
lazy from slimtui.recovery.snapshots import Snapshot
lazy from slimtui.recovery.writing import SnapshotWriter

_OPENING = "⟪old result dropped: "
_RESTORED = "\n⟪shown in full, since the text that it referred to has left the context⟫"


def was_dropped(blocks: Sequence[str]) -> bool:
    """Or restored: a log shows either as pruned."""
    return any(block.startswith(_OPENING) or block.endswith(_RESTORED) for block in blocks)


def droppable(
    request: NextRequest, exchanges: Sequence[Exchange]
) -> list[tuple[MeasuredEntry, Exchange]]:
    """The results that are still whole, oldest first, but for those that share an id."""
    uses = Counter(entry.call for entry in request.entries)
    by_id = {
        each.call.id: each for each in exchanges if uses[each.call.id] == 1 and not each.is_pruned
    }
    return [(entry, by_id[entry.call]) for entry in request.entries if entry.call in by_id]


def drop(old: Exchange, location: Location, session_id: str, limits: Limits) -> list[str]:
    """Save a result, and return what takes the place of each of its blocks."""
    snapshot_id = location.new_id()
    writer = SnapshotWriter(location, snapshot_id, limits)
    notes = [
        usual_note(location.saved_block(snapshot_id, index, text))
        for index, text in enumerate(old.blocks)
    ]
    # Under the call's own id it would pass for the original of what the log holds.
    writer.save(old.blocks, notes, {"sessionId": session_id, "callId": f"{old.call.id} dropped"})
    return [f"{_OPENING}{note}⟫" for note in notes]


def restored(
    request: NextRequest, originals: Sequence[tuple[Exchange, Snapshot]]
) -> Iterator[Replacement]:
    saved = dict(originals)
    for entry, old in droppable(request, list(saved)):
        with suppress(OSError, SlimtuiError):
            blocks = list((dict(enumerate(old.blocks)) | saved[old].load()).values())
            yield Replacement(entry=entry.id, texts=[*blocks[:-1], blocks[-1] + _RESTORED])
