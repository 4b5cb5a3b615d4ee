"""A process that goes on reading for a server which a wrapped command left running."""

import os
import pickle
import subprocess
import sys
from contextlib import suppress

import slimtui
from slimtui.commands.slim.streams import read_chunks
from slimtui.recovery.command import CommandRecovery

QUOTA_SHARE = 16
"""A server's endless log must not push the other snapshots out."""
_SCRIPT = (
    f"import sys; sys.path.append(sys.argv[1]); from {__name__} import read; read(sys.argv[2])"
)


def start_reader(pipe: int, recovery: CommandRecovery | None) -> None:
    """It holds none of `slim`'s own streams, and ends when the pipe's last writer does."""
    description = pickle.dumps(recovery).hex()
    package_folder = os.path.dirname(os.path.dirname(os.path.abspath(slimtui.__file__)))
    reader = subprocess.Popen(
        [sys.executable, "-Pc", _SCRIPT, package_folder, description],
        stdin=pipe,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        cwd=package_folder,
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )
    # It is meant to outlive this process, which need not be warned of that.
    reader.returncode = 0


def read(description: str) -> None:
    """Save the start of standard input as a snapshot, and drop the rest."""
    chunks = read_chunks(sys.stdin.fileno())
    if recovery := pickle.loads(bytes.fromhex(description)):
        room = recovery.limits.max_bytes // QUOTA_SHARE
        chunk: bytes | None = b""
        while chunk is not None:
            recovery.add(chunk[:room])
            recovery.flush()
            room -= len(chunk)
            chunk = next(chunks, None) if room > 0 else None
        with suppress(Exception):
            recovery.finish(None)
    for _chunk in chunks:
        pass
