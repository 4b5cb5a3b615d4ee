"""Replacing a file in one step, so that no failure leaves half of it."""

import os
import stat
from collections.abc import Callable
from contextlib import suppress
lazy import glob

AnyPath = str | os.PathLike[str]


def write_atomically(
    path: AnyPath,
    data: bytes,
    *,
    like: AnyPath | None = None,
    durable: bool = True,
    last_check: Callable[[], None] | None = None,
) -> None:
    """Put `data` at `path`, for its owner alone or with the mode and owner of `like`.

    `durable` waits for the disk, which a cache need not. `last_check` runs just before the swap,
    and may raise to leave `path` as it is.
    """
    folder, name = os.path.split(os.path.abspath(path))
    temporary = os.path.join(folder, f".{name}.{os.urandom(4).hex()}.tmp")
    try:
        with open(temporary, "xb", opener=open_private) as file:
            file.write(data)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        if like is not None and os.path.exists(like):
            _copy_owner(like, temporary)
            os.chmod(temporary, stat.S_IMODE(os.stat(like).st_mode))
        elif like is not None:
            _copy_owner(folder, temporary)
        if last_check:
            last_check()
        os.replace(temporary, path)
    except BaseException:
        with suppress(OSError):
            os.unlink(temporary)
        raise


def unfinished_writes(path: AnyPath) -> list[str]:
    """The temporary files that killed writes of `path`, or of a backup of it, have left."""
    folder, name = os.path.split(os.path.abspath(path))
    return glob.glob(f"{glob.escape(os.path.join(folder, f'.{name}'))}*.{'[0-9a-f]' * 8}.tmp")


def open_private(path: AnyPath, flags: int) -> int:
    """An `opener` that makes files for their owner alone."""
    return os.open(path, flags, 0o600)


def _copy_owner(source: AnyPath, target: str) -> None:
    """Under sudo the file would otherwise become root's, and the agent could no longer read it."""
    if hasattr(os, "chown"):
        status = os.stat(source)
        with suppress(OSError):
            os.chown(target, status.st_uid, status.st_gid)
