"""Replacing a config file so that no failure can harm it, and the backups that undo uses."""

import hashlib
import os
import re
import stat
import tempfile
from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

_BACKUP = re.compile(r"(?P<file>.+)\.(?P<time>\d{8}T\d{6}\.\d{6}Z)\.(?P<digest>[0-9a-f]{12})\.bak")


class Backup(NamedTuple):
    """A file's earlier bytes. An empty one stands for no file, as dsh accepts no empty file."""

    time: str
    path: Path
    of: Path
    digest: str
    """Of the bytes that replaced these: undo is safe only while the file still has them."""


def digest(data: bytes | None) -> str:
    return hashlib.sha256(data or b"").hexdigest()[:12]


def backup_path(path: Path, replacement: bytes | None) -> Path:
    now = datetime.now(UTC)
    return path.with_name(f"{path.name}.{now:%Y%m%dT%H%M%S.%fZ}.{digest(replacement)}.bak")


def list_backups(paths: Iterable[Path]) -> list[Backup]:
    """The backups of these files, newest first."""
    found = [
        Backup(match["time"], candidate, path, match["digest"])
        for path in paths
        for candidate in path.parent.glob("*.bak")
        if (match := _BACKUP.fullmatch(candidate.name)) and match["file"] == path.name
    ]
    return sorted(found, reverse=True)


def is_read_only(path: Path) -> bool:
    """A rename would replace such a file all the same, and root may write to anything."""
    try:
        mode = path.stat().st_mode
    except FileNotFoundError:
        return False
    return not mode & (stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH) or not os.access(path, os.W_OK)


def replace_file(
    path: Path, data: bytes, like: Path, last_check: Callable[[], None] | None = None
) -> None:
    """Put `data` at `path` in one step, with the mode and owner of `like` (else private)."""
    descriptor, temporary = tempfile.mkstemp(".tmp", f".{path.name}.", path.parent)
    try:
        with os.fdopen(descriptor, "wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        if like.exists():
            _copy_owner(like, temporary)
            os.chmod(temporary, stat.S_IMODE(like.stat().st_mode))
        else:
            _copy_owner(path.parent, temporary)
        if last_check:
            last_check()
        os.replace(temporary, path)
    except BaseException:
        with suppress(OSError):
            os.unlink(temporary)
        raise


def _copy_owner(source: Path, target: str) -> None:
    """Under sudo the file would otherwise become root's, and dsh could no longer read it."""
    if hasattr(os, "chown"):
        status = source.stat()
        with suppress(OSError):
            os.chown(target, status.st_uid, status.st_gid)
