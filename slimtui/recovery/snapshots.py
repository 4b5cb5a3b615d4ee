"""Reading a recovery store: the originals that the plugin or `slim` saved before slimming.

A manifest is other people's data. Only plain files in its own folder are ever opened, and no
link below the store's root is followed.
"""

import hashlib
import json
import os
import re
import stat
import sys
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from datetime import datetime
from pathlib import Path
from typing import Any, Literal, NamedTuple

from slimtui.engines.recovery import DEFAULT_MAX_AGE_DAYS
from slimtui.errors import SlimtuiError
from slimtui.i18n import _
from slimtui.recovery.locations import MANIFEST, SERVED, block_name

MAX_MANIFEST_BYTES = 16 * 2**20
_PLAIN_NAME = r"[A-Za-z0-9_-][A-Za-z0-9._-]{0,127}"

State = Literal["intact", "changed", "missing"]


class SnapshotError(SlimtuiError):
    """A snapshot cannot be trusted."""

    def __init__(self, message: str, state: State) -> None:
        super().__init__(message)
        self.state: State = state


class SnapshotFile(NamedTuple):
    """One text block of a saved result."""

    block_index: int
    name: str
    sha256: str
    size: int
    lines: int
    codec: str = "utf-8"
    """Another only where `slim FILE` saved such a file's own bytes."""
    numbered: bool | None = None
    """Whether the markers name the numbers that its lines start with. The plugin does not say."""
    note: str | None = None
    """The recovery note that a live engine was given for it."""
    line_end: str = "\n"
    """CR where `slim FILE` numbered the lines of a file that has no other."""

    def text(self, data: bytes, errors: str = "replace") -> str:
        text = data.decode(self.codec, errors if self.codec == "utf-8" else "replace")
        return text if self.codec == "utf-8" else text.removeprefix("\ufeff")


class Snapshot(NamedTuple):
    id: str
    """The folder's name."""
    session_id: str
    call_id: str
    created: float | None
    """In seconds since the epoch."""
    folder: Path
    total_bytes: int
    files: tuple[SnapshotFile, ...]
    problem: str = ""
    """Why the manifest could not be read. There are then no files, and the state is `changed`."""
    engine: str | None = None
    """None if the dsh plugin or slimtui 0.1 saved it."""
    expires: bool = False
    """Whether slimtui took it unasked, and may so delete it."""
    is_unfinished: bool = False
    """Its command still runs, or `slim` was killed. It holds the output so far, and no hash."""
    command: str = ""
    max_age_days: int = DEFAULT_MAX_AGE_DAYS
    """The limit in force when it was saved, which stands in if the index is lost."""

    def load(self) -> dict[int, str]:
        """The texts by block index. Raises `SnapshotError` unless all are intact."""
        if self.problem:
            raise SnapshotError(self.problem, "changed")
        return {file.block_index: self._text(file) for file in self.files}

    def _text(self, file: SnapshotFile) -> str:
        # An agent's text may hold half an emoji, and a prediction needs the very same text.
        is_live = self.engine is not None and bool(self.call_id)
        return file.text(self.read(file), "surrogatepass" if is_live else "replace")

    def read(self, file: SnapshotFile) -> bytes:
        """One block's bytes, hash-checked."""
        path = self.folder / file.name
        try:
            data = _read_plain_file(path, sys.maxsize if self.is_unfinished else file.size)
        except OSError as error:
            message = _("{path} cannot be read: {cause}").format(path=path, cause=error.strerror)
            raise SnapshotError(message, "missing") from None
        if data is None or not (self.is_unfinished or _digest(data) == file.sha256):
            message = _("{path} has changed since it was saved").format(path=path)
            raise SnapshotError(message, "changed")
        return data

    def state(self, file: SnapshotFile | None = None) -> State:
        """Of the whole snapshot, or of one of its files."""
        try:
            self.read(file) if file else self.load()
        except SnapshotError as error:
            return error.state
        return "intact"


class VerifiedSnapshot(NamedTuple):
    snapshot: Snapshot
    state: State


def verify_snapshots(
    roots: Iterable[Path], progress: Callable[[int, int], None]
) -> list[VerifiedSnapshot]:
    """All in `roots`, oldest first, each with its hashes checked."""
    snapshots = sorted((each for root in roots for each in list_snapshots(root)), key=_age)
    verified = []
    for done, snapshot in enumerate(snapshots):
        progress(done, len(snapshots))
        verified.append(VerifiedSnapshot(snapshot, snapshot.state()))
    return verified


def _age(snapshot: Snapshot) -> tuple[float, str]:
    return snapshot.created or 0, snapshot.id


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def list_snapshots(root: str | Path) -> list[Snapshot]:
    """Those in `root` and in its session folders, oldest first, even if a save was killed."""
    found = map(open_snapshot, snapshot_folders(root, signs=(MANIFEST, block_name(0))))
    return sorted(found, key=_age)


def find_snapshot(root: Path, snapshot_id: str) -> Snapshot:
    """The snapshot whose id is `snapshot_id`, or is the only one to start with it."""
    folder = root / snapshot_id
    is_plain = re.fullmatch(_PLAIN_NAME, snapshot_id) and not folder.is_symlink()
    if is_plain and os.path.lexists(folder / MANIFEST):
        return open_snapshot(folder)
    found = [
        path for path in map(Path, snapshot_folders(root)) if path.name.startswith(snapshot_id)
    ]
    exact = [path for path in found if path.name == snapshot_id]
    if not found or not snapshot_id:
        message = _("there is no snapshot {id} in {root}")
    elif not exact and len(found) > 1:
        message = _("several snapshots in {root} start with {id}; give more of the id")
    else:
        return open_snapshot((exact or found)[0])
    raise SlimtuiError(message.format(id=snapshot_id, root=root))


def read_served(folder: Path) -> str | None:
    """What `slim` printed in place of the original, if it kept a copy."""
    try:
        data = _read_plain_file(folder / SERVED, sys.maxsize)
    except OSError:
        return None
    return None if data is None else data.decode(errors="replace")


def snapshot_folders(
    root: str | Path, signs: Sequence[str] = (MANIFEST,), known: Container[str] = (), depth: int = 2
) -> Iterator[str]:
    """Those that hold one of the `signs`, or are `known` to."""
    try:
        with os.scandir(root) as entries:
            paths = sorted(entry.path for entry in entries if _is_plain_folder(entry))
    except OSError:
        return
    for path in paths:
        if path in known or any(os.path.lexists(os.path.join(path, sign)) for sign in signs):
            yield path
        elif depth > 1:
            yield from snapshot_folders(path, signs, known, depth - 1)


def _is_plain_folder(entry: os.DirEntry[str]) -> bool:
    """Whether it may be a snapshot, or a session's folder of them."""
    if not entry.is_dir(follow_symlinks=False) or entry.name.endswith(".partial"):
        return False
    # A junction on Windows passes for a folder, and only its tag tells.
    return sys.platform != "win32" or (
        entry.stat(follow_symlinks=False).st_reparse_tag != stat.IO_REPARSE_TAG_MOUNT_POINT
    )


def _read_plain_file(path: Path, limit: int) -> bytes | None:
    """None for a link, a device, a pipe or more than `limit` bytes."""
    status = path.lstat()
    return path.read_bytes() if stat.S_ISREG(status.st_mode) and status.st_size <= limit else None


def open_snapshot(location: str | Path) -> Snapshot:
    folder = Path(location)
    path = folder / MANIFEST
    try:
        manifest = json.loads(_read_plain_file(path, MAX_MANIFEST_BYTES) or b"")
        files = tuple(map(_parse_file, manifest["files"]))
        if is_unfinished := manifest.get("unfinished") is True:
            files = tuple(f._replace(size=(folder / f.name).lstat().st_size) for f in files)
    except OSError, ValueError, LookupError, TypeError, OverflowError, RecursionError:
        problem = _("{path} is not a snapshot's manifest").format(path=path)
        return Snapshot(folder.name, "", "", None, folder, 0, (), problem)
    days = manifest.get("maxAgeDays")
    return Snapshot(
        folder.name,
        str(manifest.get("sessionId") or ""),
        str(manifest.get("callId") or ""),
        parse_time(manifest.get("createdAt")),
        folder,
        sum(file.size for file in files),
        files,
        engine=str(manifest.get("engine") or "") or None,
        expires=manifest.get("expires") is True,
        is_unfinished=is_unfinished,
        command=str(manifest.get("command") or ""),
        max_age_days=days if isinstance(days, int) else DEFAULT_MAX_AGE_DAYS,
    )


def _parse_file(entry: Any) -> SnapshotFile:
    if not re.fullmatch(_PLAIN_NAME, entry["path"]):
        raise ValueError(entry["path"])
    codec = entry.get("encoding", "utf-8")
    b"a".decode(codec, "replace")  # Raises unless it is an encoding of text.
    return SnapshotFile(
        int(entry["blockIndex"]),
        entry["path"],
        str(entry["sha256"]).lower(),
        int(entry["bytes"]),
        int(entry.get("lines") or 0),
        codec,
        entry.get("numbered"),
        str(entry.get("note") or "") or None,
        "\r" if entry.get("lineEnd") == "\r" else "\n",
    )


def parse_time(stamp: Any) -> float | None:
    try:
        return datetime.fromisoformat(stamp).timestamp()
    except TypeError, ValueError, OverflowError, OSError:
        return None
