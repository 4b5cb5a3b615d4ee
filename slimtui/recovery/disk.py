"""Recovery for an engine that runs inside an agent."""

from collections.abc import Sequence

from slimtui.engines.base import Engine
from slimtui.engines.result import Slimmed
from slimtui.engines.settings import Settings
from slimtui.recovery.base import Limits, Recovery
from slimtui.recovery.locations import Location
lazy from slimtui.recovery.writing import SnapshotWriter


class DiskRecovery(Recovery):
    """The ids are those by which the agent's log will be read, so that it finds the snapshot."""

    def __init__(self, location: Location, session_id: str, call_id: str) -> None:
        super().__init__(location, location.new_id())
        self._session_id = session_id
        self._call_id = call_id

    def save(
        self, engine: Engine, settings: Settings, blocks: Sequence[str], slimmed: Slimmed
    ) -> None:
        writer = SnapshotWriter(
            self.location, self.snapshot_id, Limits.of(settings), refuses=engine.quota(settings)
        )
        facts = {"sessionId": self._session_id, "callId": self._call_id, "engine": engine.name}
        writer.save(blocks, self.notes(engine, blocks), facts)
