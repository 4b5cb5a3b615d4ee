"""Recovery for the `slim` command, whose input may arrive bit by bit."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress

from slimtui.engines.base import Engine
from slimtui.engines.result import Slimmed
from slimtui.engines.settings import Settings
from slimtui.recovery.base import Limits, Recovery
from slimtui.recovery.locations import Location
lazy from slimtui.recovery.writing import SnapshotWriter

_COMMAND_CHARACTERS = 200
_PLAIN_BLOCK = frozendict(encoding="utf-8", numbered=False)


class CommandRecovery(Recovery):
    """Saves the input's own bytes. A failure is kept until the snapshot turns out to be needed."""

    def __init__(
        self,
        location: Location,
        limits: Limits,
        is_kept: bool,
        engine: str,
        command: str = "",
    ) -> None:
        super().__init__(location, location.new_id())
        self.limits = limits
        self.is_kept = is_kept
        self._facts = {"engine": engine, "command": command[:_COMMAND_CHARACTERS]}
        self.error: Exception | None = None
        self._waiting: list[bytes] = []
        self._writer: SnapshotWriter | None = None
        self._is_readable = False

    @property
    def restore_command(self) -> str:
        return f"slim --restore {self.snapshot_id}{self.location.restore_flags}"

    def add(self, data: bytes) -> None:
        """The next bytes. They wait for `flush` or `save`, since most inputs need no snapshot."""
        if self.error is None:
            self._waiting.append(data)

    def flush(self) -> None:
        """Write what has arrived, so that it can be restored even if this process is killed."""
        if self._waiting:
            with suppress(Exception), self._writing() as writer:
                if not self._is_readable:
                    writer.publish_unfinished(self._facts)
                    self._is_readable = True

    def save(
        self, engine: Engine, settings: Settings, blocks: Sequence[str], slimmed: Slimmed
    ) -> None:
        with self._writing():
            pass

    def record_served(self, served: bytes) -> None:
        with suppress(Exception), self._writing() as writer:
            writer.record_served(served)

    def finish(self, served: bytes | None, block: Mapping[str, object] = _PLAIN_BLOCK) -> None:
        """`served` goes out in its place. `block` tells a restore how to find a marker's lines."""
        with self._writing() as writer:
            if served is not None:
                writer.record_served(served)
            writer.finish(self._facts, [block])

    def discard(self) -> None:
        self._waiting.clear()
        if self._writer:
            self._writer.remove()
            self._writer = None

    @contextmanager
    def _writing(self) -> Iterator[SnapshotWriter]:
        if self.error:
            raise self.error
        try:
            self._writer = self._writer or SnapshotWriter(
                self.location, self.snapshot_id, self.limits, is_kept=self.is_kept
            )
            if self._waiting:
                self._writer.append(b"".join(self._waiting))
                self._waiting.clear()
            yield self._writer
        except Exception as error:
            self.error = error
            self.discard()
            raise
