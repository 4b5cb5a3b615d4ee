"""`slim`'s side of a recovery store: where it is, how markers name it, and `--restore`."""

import os
import re
import shlex
from argparse import Namespace
from pathlib import Path

from slimtui.engines.plain import line_number
from slimtui.errors import SlimtuiError
from slimtui.i18n import _
from slimtui.recovery.snapshots import SnapshotFile, find_snapshot

_READ_ENVELOPE = r"<path>.*</path>\n<type>file</type>\n<content>\n"


def store_folder(named: str | None) -> Path:
    if named is not None:
        return Path(os.path.abspath(os.path.expanduser(named)))
    from slimtui.folders import user_folder

    return user_folder("data").absolute() / "snapshots"


def store_flag(named: str | None) -> str:
    """What a marker's `slim --restore` needs to find the store."""
    return "" if named is None else f" --store {_quote(str(store_folder(named)))}"


def restore(args: Namespace) -> bytes:
    snapshot = find_snapshot(store_folder(args.store), args.restore)
    if snapshot.problem:
        raise SlimtuiError(snapshot.problem)
    files = [file for file in snapshot.files if args.block in (None, file.block_index)]
    indexes = ", ".join(str(file.block_index) for file in snapshot.files)
    ranged = args.offset is not None or args.limit is not None
    if not files or (ranged and len(files) > 1):
        message = _("give --block with one of this snapshot's text blocks: {blocks}")
        raise SlimtuiError(message.format(blocks=indexes))
    if ranged:
        return _cut(files[0], snapshot.read(files[0]), args.offset, args.limit)
    return b"\n".join([snapshot.read(file) for file in files])


def _cut(file: SnapshotFile, data: bytes, offset: int | None, limit: int | None) -> bytes:
    """Whole lines, each with its line end, so that neighbouring ranges join up exactly."""
    text = file.text(data, "surrogateescape")
    lines = text.split("\n")
    numbered = re.match(_READ_ENVELOPE, text) if file.numbered is None else file.numbered
    if offset is None:
        start = 0
    elif numbered:
        starts = (index for index, line in enumerate(lines) if line_number(line) == offset)
        start = next(starts, len(lines))
    else:
        start = offset - 1
    if start >= len(lines):
        raise SlimtuiError(_("the snapshot has no line {line}").format(line=offset))
    stop = len(lines) if limit is None else start + limit
    ending = [""] if stop < len(lines) else []
    return "\n".join(lines[start:stop] + ending).encode(errors="surrogateescape")


def _quote(path: str) -> str:
    # Double quotes are the only ones that cmd.exe, PowerShell and Git Bash all understand.
    return f'"{path}"' if os.name == "nt" else shlex.quote(path)
