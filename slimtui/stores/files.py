"""Telling whether a file has changed."""

import os
import sys
import zlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache

import slimtui
from slimtui.atomic import AnyPath
from slimtui.stores.records import Source, Stamp

_PIECE_BYTES = 2**18


def stamp_of(status: os.stat_result) -> Stamp:
    return Stamp(status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino)


def stamps_of(paths: Iterable[str], follow_symlinks: bool = False) -> dict[str, Stamp | None]:
    stamps: dict[str, Stamp | None] = dict.fromkeys(paths)
    for path in stamps:
        with suppress(OSError):
            stamps[path] = stamp_of(os.stat(path, follow_symlinks=follow_symlinks))
    return stamps


def checksum_of(path: AnyPath, start: int, stop: int, before: int = 0) -> int:
    """Of a range of a file's bytes, going on from the checksum of those `before` it."""
    with open(path, "rb", buffering=0) as file:
        file.seek(start)
        while start < stop and (piece := file.read(min(_PIECE_BYTES, stop - start))):
            before = zlib.crc32(piece, before)
            start += len(piece)
    return before


def source_of(path: AnyPath) -> Source:
    stamp = stamp_of(os.stat(path))
    return Source(os.fspath(path), stamp, checksum_of(path, 0, stamp.size))


def is_unchanged(source: Source) -> bool:
    try:
        return source.is_verified and stamp_of(os.stat(source.path)) == source.stamp
    except OSError:
        return False


def still_holds(source: Source) -> bool:
    """Whether every byte that was read is still there. More may have come after them."""
    try:
        size = source.stamp.size
        return is_unchanged(source) or (
            os.stat(source.path).st_size >= size
            and checksum_of(source.path, 0, size) == source.checksum
        )
    except OSError:
        return False


def scan(folder: AnyPath) -> list[os.DirEntry[str]]:
    """Nothing for a folder that cannot be listed."""
    try:
        with os.scandir(folder) as entries:
            return list(entries)
    except OSError:
        return []


@cache
def code_stamp(*names: str) -> int:
    """Changes with any of slimtui's code in these of its files and folders, in a checkout too."""
    package = os.path.dirname(slimtui.__file__)
    stamps = [stamp for entry in scan(package) if entry.name in names for stamp in _stamps(entry)]
    return zlib.crc32(ascii((slimtui.__version__, sys.version_info[:2], sorted(stamps))).encode())


def module_stamp(name: str) -> tuple[str, int]:
    """Changes with the file of an imported module."""
    path = getattr(sys.modules[name], "__file__", None)
    return name, os.stat(path).st_mtime_ns if path else 0


def _stamps(entry: os.DirEntry[str]) -> Iterator[tuple[str, int, int]]:
    if not entry.is_dir():
        yield entry.name, entry.stat().st_size, entry.stat().st_mtime_ns
    elif entry.name != "__pycache__":
        for inner in scan(entry.path):
            yield from _stamps(inner)
