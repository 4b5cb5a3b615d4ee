"""What the runtime asks of recovery, and the kind that only pretends to save."""

import os
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import NamedTuple

from slimtui.engines.base import Engine
from slimtui.engines.recovery import ENABLED, MAX_AGE_DAYS, MAX_BYTES
from slimtui.engines.result import Slimmed
from slimtui.engines.settings import Settings
from slimtui.errors import SlimtuiError
from slimtui.i18n import _
from slimtui.recovery.locations import Location, session_folder


class Limits(NamedTuple):
    max_bytes: int
    max_age_days: int

    @classmethod
    def of(cls, settings: Settings) -> Limits:
        """A predicted plugin has only its own options, and gets the defaults for the others."""
        values = (settings.values.get(o.key, o.default) for o in (MAX_BYTES, MAX_AGE_DAYS))
        return cls(*(value for value in values if isinstance(value, int)))


def saves_snapshots(settings: Settings) -> bool:
    return bool(settings.values.get(ENABLED.key, ENABLED.default))


def no_room(size: int, quota: int) -> SlimtuiError:
    message = _("{size:,} bytes do not fit under recovery.maxBytes, which is {quota:,}")
    return SlimtuiError(message.format(size=size, quota=quota))


class Recovery(ABC):
    """The snapshot of one result, before it is known whether one is needed."""

    def __init__(self, location: Location, snapshot_id: str) -> None:
        self.location = location
        self.snapshot_id = snapshot_id

    @property
    def folder(self) -> str:
        return os.path.join(self.location.folder, self.snapshot_id)

    def notes(self, engine: Engine, blocks: Sequence[str]) -> list[str | None]:
        return [
            engine.recovery_note(self.location.saved_block(self.snapshot_id, index, text))
            for index, text in enumerate(blocks)
        ]

    @abstractmethod
    def save(
        self, engine: Engine, settings: Settings, blocks: Sequence[str], slimmed: Slimmed
    ) -> None:
        """Save `blocks`. After any error, nothing is left of them."""


class SimulatedRecovery(Recovery):
    """Gives the notes that a save at `location` would, and writes nothing."""

    def __init__(self, location: Location, logged_notes: Sequence[str | None] = ()) -> None:
        """`logged_notes` are those that this same engine really wrote for this result."""
        super().__init__(location, location.id_from("0" * 32))
        self._logged_notes = dict(enumerate(logged_notes))

    def notes(self, engine: Engine, blocks: Sequence[str]) -> list[str | None]:
        made = super().notes(engine, blocks)
        return [self._logged_notes.get(index) or note for index, note in enumerate(made)]

    def save(
        self, engine: Engine, settings: Settings, blocks: Sequence[str], slimmed: Slimmed
    ) -> None:
        quota = Limits.of(settings).max_bytes
        # No character takes more than four bytes.
        if 4 * sum(map(len, blocks)) > quota:
            size = sum(len(block.encode("utf-8", "surrogatepass")) for block in blocks)
            if size > quota:
                raise no_room(size, quota)


def predicted_location(
    engine: Engine, settings: Settings, live: Location, plugin_home: str | None, session_id: str
) -> Location:
    """The plugin's own place, in a home where the engine's plugin can run; otherwise `live`."""
    if plugin_home is None:
        return live
    folder = engine.plugin_snapshot_folder(settings, plugin_home, session_folder(session_id))
    return live if folder is None else Location(folder, folder, is_plugins=True)
