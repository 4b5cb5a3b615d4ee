"""Adding a snapshot to a recovery store, in the plugin's format: whole or not at all."""

import hashlib
import json
import os
import re
import shutil
from datetime import UTC, datetime
from pathlib import Path

from filelock import FileLock

from slimtui.errors import SlimtuiError
from slimtui.i18n import _
from slimtui.recovery.snapshots import MANIFEST, PARTIAL_NAME

BLOCK = "block-0.txt"
LOCK = ".slim.lock"
LOCK_SECONDS = 30


def save_snapshot(
    root: Path,
    snapshot_id: str,
    data: bytes,
    *,
    lines: int,
    quota: int,
    codec: str = "utf-8",
    numbered: bool = False,
) -> Path:
    """Save one block for its owner's eyes alone, unless `root` would then pass `quota` bytes."""
    folder = root.absolute() / snapshot_id
    block = {
        "blockIndex": 0,
        "path": BLOCK,
        "absolutePath": str(folder / BLOCK),
        "sha256": hashlib.sha256(data).hexdigest(),
        "bytes": len(data),
        "lines": lines,
        "encoding": codec,
        "numbered": numbered,
    }
    manifest = {
        "artifactId": snapshot_id,
        "sessionId": None,
        "callId": None,
        "createdAt": datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z"),
        "totalBytes": len(data),
        "files": [block],
    }
    files = {BLOCK: data, MANIFEST: json.dumps(manifest, indent=2).encode()}
    root.mkdir(mode=0o700, parents=True, exist_ok=True)
    with FileLock(root / LOCK, timeout=LOCK_SECONDS, mode=0o600):
        _sweep(root)
        _check_quota(root, sum(map(len, files.values())), quota)
        _publish(folder, files)
    return folder


def _sweep(root: Path) -> None:
    """Under the lock, a partial folder can only be a killed save's, whose id nobody was given."""
    for name in filter(re.compile(PARTIAL_NAME).fullmatch, os.listdir(root)):
        shutil.rmtree(root / name, ignore_errors=True)


def _check_quota(root: Path, needed: int, quota: int) -> None:
    used = _bytes_under(str(root))
    if used + needed > quota:
        raise SlimtuiError(
            _(
                "{root} holds {used:,} bytes, and {needed:,} more would pass its quota of "
                "{quota:,}; delete old snapshots there or raise it with --set recovery.maxBytes=N"
            ).format(root=root, used=used, needed=needed, quota=quota)
        )


def _bytes_under(folder: str) -> int:
    try:
        with os.scandir(folder) as entries:
            return sum(
                _bytes_under(entry.path)
                if entry.is_dir(follow_symlinks=False)
                else entry.stat(follow_symlinks=False).st_size
                for entry in entries
            )
    except (FileNotFoundError, PermissionError):
        return 0


def _publish(folder: Path, files: dict[str, bytes]) -> None:
    partial = folder.with_name(f".{folder.name}.partial")
    partial.mkdir(mode=0o700)
    try:
        for name, content in files.items():
            with open(partial / name, "xb", opener=_open_private) as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
        partial.rename(folder)
    except BaseException:
        shutil.rmtree(partial, ignore_errors=True)
        raise


def _open_private(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)
