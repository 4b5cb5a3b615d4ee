"""Taking old results out of a running agent's context, each saved first."""

from collections import Counter
from collections.abc import Sequence

from slimtui.agents.live_protocol import MeasuredEntry, NextRequest
from slimtui.engines.context import Exchange
from slimtui.engines.recovery import usual_note
from slimtui.recovery.base import Limits
from slimtui.recovery.locations import Location
lazy from slimtui.recovery.writing import SnapshotWriter

_OPENING = "⟪old result dropped: "


def was_dropped(blocks: Sequence[str]) -> bool:
    return any(block.startswith(_OPENING) for block in blocks)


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
