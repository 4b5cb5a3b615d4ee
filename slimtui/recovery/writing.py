"""Writing one snapshot, in the plugin's format, for its owner's eyes alone."""

import hashlib
import json
import os
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress

from slimtui.atomic import open_private, write_atomically
from slimtui.engines.recovery import DEFAULT_MAX_BYTES, Quota
from slimtui.errors import SlimtuiError
from slimtui.i18n import _
from slimtui.recovery.base import Limits, no_room
from slimtui.recovery.index import Index, open_index
from slimtui.recovery.locations import MANIFEST, SERVED, Location, block_name
lazy from slimtui.recovery.removal import remove_snapshot

_RECOUNT_BYTES = 2**20
"""How far a snapshot may grow before the index is told."""


class _BlockFile:
    def __init__(self, path: str) -> None:
        self.path = path
        self.file = open(path, "xb", opener=open_private)  # noqa: SIM115
        self.digest = hashlib.sha256()
        self.size = self.breaks = 0

    def append(self, data: bytes) -> None:
        self.file.write(data)
        self.file.flush()
        self.digest.update(data)
        self.size += len(data)
        self.breaks += data.count(b"\n")


class SnapshotWriter:
    """It is in the index before it holds any text, so that even a killed save's files expire."""

    def __init__(
        self,
        location: Location,
        snapshot_id: str,
        limits: Limits,
        *,
        is_kept: bool = False,
        refuses: Quota | None = None,
    ) -> None:
        """`is_kept`: the user asked for it, so it never expires. `refuses`: an engine's quota."""
        self._location = location
        self._id = snapshot_id
        self._limits = limits
        self._is_kept = is_kept
        self._refuses = refuses
        self._folder = os.path.join(location.folder, snapshot_id)
        self._created = time.time()
        self._blocks: list[_BlockFile] = []
        self._size = self._served_size = self._counted = 0

    def append(self, data: bytes, block: int = 0) -> None:
        """Add to the last block, or begin the next. The bytes outlive this process at once."""
        self._size += len(data)
        if not self._blocks or self._size - self._counted > _RECOUNT_BYTES:
            self._make_room()
        if block == len(self._blocks):
            self._blocks.append(_BlockFile(os.path.join(self._folder, block_name(block))))
        self._blocks[block].append(data)

    def publish_unfinished(self, facts: Mapping[str, object]) -> None:
        """Make it readable while it grows. Until `finish` it has no hash to check."""
        self._write_manifest({**facts, "unfinished": True}, [{"sha256": ""}])

    def record_served(self, data: bytes) -> None:
        """Keep what went out in its place, by which it is found among other output in a log."""
        write_atomically(os.path.join(self._folder, SERVED), data, durable=False)
        self._served_size = len(data)

    def finish(self, facts: Mapping[str, object], by_block: Sequence[Mapping[str, object]]) -> None:
        if self._size != self._counted or self._served_size:
            self._make_room()
        for block in self._blocks:
            if self._is_kept:
                os.fsync(block.file.fileno())
            block.file.close()
        self._write_manifest(facts, by_block)

    def remove(self) -> None:
        """As far as it can. It never fails, since it runs after another failure."""
        for block in self._blocks:
            with suppress(OSError):
                block.file.close()
        with suppress(Exception):
            remove_snapshot(self._folder)
        if self._counted or self._blocks:
            with suppress(Exception), open_index(self._location.store) as index:
                index.forget(self._folder)

    def save(
        self, blocks: Sequence[str], notes: Sequence[str | None], facts: Mapping[str, object]
    ) -> None:
        """A whole result at once."""
        with self.removed_on_error():
            for index, text in enumerate(blocks):
                self.append(text.encode("utf-8", "surrogatepass"), index)
            self.finish(facts, [{"note": note} for note in notes])

    @contextmanager
    def removed_on_error(self) -> Iterator[None]:
        try:
            yield
        except BaseException:
            self.remove()
            raise

    def _make_room(self) -> None:
        max_bytes, max_age_days = self._limits
        if self._size > max_bytes and not self._is_kept:
            raise no_room(self._size, max_bytes)
        os.makedirs(self._location.store, 0o700, exist_ok=True)
        with open_index(self._location.store) as index:
            index.put(
                self._folder, self._created, self._size + self._served_size, not self._is_kept
            )
            if self._is_kept:
                self._check_kept(index)
            elif self._refuses:
                per_session = self._refuses.is_per_session
                used = index.size_beside(self._folder) if per_session else index.size(True)
                if used > self._refuses.size:
                    raise no_room(self._size, self._refuses.size)
                max_bytes = max(max_bytes, DEFAULT_MAX_BYTES)
            index.set_age_limit(max_age_days)
            index.expire(max_bytes, spare=self._id)
            if not self._blocks:
                # Under the index's lock, so that a row without a folder is always a stale one.
                os.makedirs(self._location.folder, 0o700, exist_ok=True)
                os.mkdir(self._folder, 0o700)
        self._counted = self._size

    def _check_kept(self, index: Index) -> None:
        quota = self._limits.max_bytes
        if index.size(False) > quota:
            index.recount()
            index.put(self._folder, self._created, self._size, False)
        if index.size(False) > quota:
            raise SlimtuiError(
                _(
                    "{root} holds {used:,} bytes, and {needed:,} more would pass its quota of "
                    "{quota:,}; make room with slimtui snapshots --store DIR --prune, or raise it "
                    "with --set recovery.maxBytes=N"
                ).format(
                    root=self._location.store,
                    used=index.size(False) - self._size,
                    needed=self._size,
                    quota=quota,
                )
            )

    def _write_manifest(
        self, facts: Mapping[str, object], by_block: Sequence[Mapping[str, object]]
    ) -> None:
        files = [
            {
                "blockIndex": index,
                "path": block_name(index),
                "absolutePath": block.path,
                "sha256": block.digest.hexdigest(),
                "bytes": block.size,
                "lines": block.breaks + 1,
                **further,
            }
            for index, (block, further) in enumerate(zip(self._blocks, by_block, strict=True))
        ]
        second = time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(self._created))
        manifest = {
            "artifactId": self._id,
            "sessionId": None,
            "callId": None,
            "createdAt": f"{second}.{int(self._created % 1 * 1000):03}Z",
            "totalBytes": self._size,
            "expires": not self._is_kept,
            "maxAgeDays": self._limits.max_age_days,
            **facts,
            "files": files,
        }
        data = json.dumps(manifest, indent=2).encode()
        write_atomically(os.path.join(self._folder, MANIFEST), data, durable=self._is_kept)
