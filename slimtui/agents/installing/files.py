"""Reading settings files so that a later change is noticed, and the backups beside them."""

import hashlib
import os
import re
import stat
from collections.abc import Iterable, Iterator
from datetime import datetime
from pathlib import Path
from typing import Literal, NamedTuple

from slimtui.atomic import unfinished_writes
from slimtui.decoding import decode, decode_text
from slimtui.errors import SlimtuiError
from slimtui.i18n import _

MAX_BYTES = 1 << 20

BackupKind = Literal["apply", "on", "off"]
"""The command that left a backup. Undo takes back only the first kind, `off` only the second."""

_BACKUP = re.compile(
    r"(?P<file>.+)\.(?P<time>\d{8}T\d{6}\.\d{6}Z)\.(?P<digest>[0-9a-f]{12})"
    r"(?:\.empty)?(?:\.(?P<kind>on|off))?\.bak"
)


class SeenFiles(dict[Path, bytes | None]):
    """The bytes of every file that was consulted; None for one that was absent."""

    def __missing__(self, path: Path) -> bytes | None:
        data = read_bytes(path)
        if data and len(data) > MAX_BYTES:
            raise SlimtuiError(_("{file} is over the limit of 1 MiB").format(file=path))
        self[path] = data
        return data

    def text(self, path: Path) -> str | None:
        data = self[path]
        return None if data is None else decode_text(data, str(path))

    def have_changed(self) -> bool:
        try:
            return any(read_bytes(path) != data for path, data in list(self.items()))
        except SlimtuiError:
            return True


def read_bytes(path: Path) -> bytes | None:
    try:
        with path.open("rb") as file:
            return file.read(MAX_BYTES + 1)
    except FileNotFoundError, NotADirectoryError:
        return None
    except OSError as error:
        problem = _("cannot read {file}: {cause}")
        raise SlimtuiError(problem.format(file=path, cause=error.strerror)) from None


def is_read_only(path: Path) -> bool:
    """A rename would replace such a file all the same, and root may write to anything."""
    try:
        mode = path.stat().st_mode
    except FileNotFoundError, NotADirectoryError:
        return False
    return not mode & (stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH) or not os.access(path, os.W_OK)


def encode_like(old: bytes | None, text: str, path: Path) -> bytes:
    """`text` in the encoding of a file's `old` bytes, with its byte-order mark."""
    saved = decode(old or b"", str(path))
    content = saved.encode(text)
    if saved.encode(saved.text) != (old or b"") or decode_text(content, "") != text:
        problem = _("{file} would not keep its bytes; save it as UTF-8 and try again")
        raise SlimtuiError(problem.format(file=path))
    return content


class Backup(NamedTuple):
    """A file's earlier bytes. An empty one stands for no file, unless its name says `empty`."""

    time: str
    path: Path
    of: Path
    digest: str
    """Of the bytes that replaced these: going back is safe only while the file still has them."""

    def content(self) -> bytes | None:
        return read_bytes(self.path) or (b"" if f"{self.digest}.empty" in self.path.name else None)

    def was_replaced_by(self, data: bytes | None) -> bool:
        return _digest(data) == self.digest


def backup_path(
    path: Path, content: bytes | None, replacement: bytes | None, kind: BackupKind, time: datetime
) -> Path:
    stamp = f"{time:%Y%m%dT%H%M%S.%fZ}.{_digest(replacement)}"
    stamp += ".empty" * (content == b"")
    suffix = "bak" if kind == "apply" else f"{kind}.bak"
    return path.with_name(f"{path.name}.{stamp}.{suffix}")


def list_backups(paths: Iterable[Path], kind: BackupKind) -> list[Backup]:
    """The backups of these files, newest first."""
    found = [
        Backup(match["time"], candidate, path, match["digest"])
        for path in paths
        for candidate in path.parent.glob("*.bak")
        if (match := _BACKUP.fullmatch(candidate.name))
        and (match["file"], match["kind"] or "apply") == (path.name, kind)
    ]
    return sorted(found, reverse=True)


def stray_files(paths: Iterable[Path]) -> Iterator[Path]:
    """What a killed run left beside these files: half a write, or the backup for one not made."""
    for path in paths:
        for target in {path, Path(os.path.realpath(path))}:
            yield from map(Path, unfinished_writes(target))
        for newest in (*list_backups([path], "apply")[:1], *list_backups([path], "off")[:1]):
            if newest.content() == read_bytes(path):
                yield newest.path


def _digest(data: bytes | None) -> str:
    return hashlib.sha256(data or b"").hexdigest()[:12]
