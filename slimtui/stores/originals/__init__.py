"""Finding the originals of results that were slimmed before they were logged.

A store without any snapshot loads only this file.
"""

import os
from functools import cached_property
from pathlib import Path

from slimtui.stores.cached_log import CachedLog, LogReading
from slimtui.stores.lineage import Lineage
from slimtui.stores.model import Progress
from slimtui.stores.records import NO_STAMP, Source
lazy from slimtui.stores.originals.checking import Records, check_snapshots
lazy from slimtui.stores.originals.matching import Originals, Provenance

_NAME = "snapshots"


class StoreSnapshots:
    """The snapshots under some roots, as they were when they were checked."""

    def __init__(self, records: Records, roots: list[Path], recalled: Records) -> None:
        self._records = records
        self._roots = roots
        self._recalled = recalled

    @classmethod
    def recall(cls, reading: LogReading, path: Path) -> StoreSnapshots:
        saved = reading.cache.of(f"{_NAME} {path}").load(_NAME, reading.version)
        return cls(dict(saved or {}), [], saved or {})

    def save(self, reading: LogReading, path: Path) -> None:
        if self._records != self._recalled:
            cache = reading.cache.of(f"{_NAME} {path}")
            cache.set_sources([Source(str(path), NO_STAMP, 0)])
            cache.save(_NAME, self._records, reading.version)

    def checked(self, roots: list[Path], progress: Progress) -> StoreSnapshots:
        """As they are now: this same object, if nothing has changed."""
        records = self._records
        if records or any(map(os.path.isdir, roots)):
            records = check_snapshots(roots, records, progress)
        if records is self._records and roots == self._roots:
            return self
        return StoreSnapshots(records, roots, self._recalled)

    def provenance(self, log: CachedLog, lineage: Lineage) -> dict[int, Provenance]:
        index = log.index
        if not (self._records or index.has_markers):
            return {}
        return self._originals.provenance(
            lambda: list(index.results()),
            lineage.session_id,
            lineage.owners,
            index.has_markers,
            log.text,
        )

    @cached_property
    def _originals(self) -> Originals:
        return Originals(self._records, self._roots)
