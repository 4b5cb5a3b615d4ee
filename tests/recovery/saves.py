from pathlib import Path

from slimtui.recovery.base import Limits
from slimtui.recovery.locations import Location
from slimtui.recovery.writing import SnapshotWriter


def save(root, data=b"one\ntwo", quota=10**6, snapshot_id=None, *, kept=True, days=30, **facts):
    """Write one snapshot in `root`, and give its folder."""
    location = Location(str(root), str(root), "")
    snapshot_id = snapshot_id or location.new_id()
    writer = SnapshotWriter(location, snapshot_id, Limits(quota, days), is_kept=kept)
    with writer.removed_on_error():
        writer.append(data)
        writer.finish(facts, [{}])
    return Path(root, snapshot_id)
