"""Telling whether a file has changed, and keeping small files of our own."""

import marshal
import os
import zlib
from contextlib import suppress
from pathlib import Path
from typing import Any, BinaryIO

from slimtui.stores.records import Stamp

SAMPLE_BYTES = 8 * 2**20


def stamp_of(status: os.stat_result) -> Stamp:
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino


def fingerprint(file: BinaryIO, size: int) -> int:
    """A checksum of the first `size` bytes; of both ends of them, if they are many."""
    file.seek(0)
    checksum = zlib.crc32(file.read(min(size, SAMPLE_BYTES)))
    tail = max(SAMPLE_BYTES, size - SAMPLE_BYTES)
    file.seek(tail)
    return zlib.crc32(file.read(max(0, size - tail)), checksum)


def scan(folder: str | Path) -> list[os.DirEntry[str]]:
    """Nothing for a folder that cannot be listed."""
    try:
        with os.scandir(folder) as entries:
            return list(entries)
    except OSError:
        return []


def open_private(path: str | Path, flags: int) -> int:
    """An `opener` that makes files for their owner alone."""
    return os.open(path, flags, 0o600)


def remove(path: str | Path) -> None:
    with suppress(OSError):
        os.unlink(path)


def save_checked(path: Path, value: Any, version: int) -> None:
    """Replace `path` in one step, or leave it as it is."""
    data = marshal.dumps(value)
    partial = path.with_name(f"{path.name}.{os.urandom(4).hex()}")
    try:
        with open(partial, "xb", opener=open_private) as file:
            file.writelines((zlib.crc32(data, version).to_bytes(4), data))
        os.replace(partial, path)
    except OSError:
        remove(partial)


def load_checked(path: Path, version: int) -> Any:
    """None if the file is absent, damaged or of another version."""
    try:
        content = memoryview(path.read_bytes())
    except OSError:
        return None
    checksum, data = content[:4], content[4:]
    intact = data and checksum == zlib.crc32(data, version).to_bytes(4)
    return marshal.loads(data) if intact else None
