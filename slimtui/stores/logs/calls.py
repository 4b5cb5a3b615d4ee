"""What a tool call's arguments say, whichever agent made it."""

import json
import ntpath
import posixpath
import re
from hashlib import blake2b
from typing import NamedTuple

from slimtui.stores.logs.values import Row, as_text

MAX_SUBJECT_CHARS = 200
_SUBJECT_KEYS = (
    *("command", "cmd", "file_path", "notebook_path", "pattern", "path"),
    *("url", "query", "description", "prompt", "code"),
)
_canonical = json.JSONEncoder(sort_keys=True, check_circular=False).encode


class Meaning(NamedTuple):
    """A call in dsh's terms."""

    tool: str
    command: str = ""
    path: str | None = None
    """The file that a read reads."""
    edits: list[tuple[str, str]] | None = None
    """The file and old text of each place that a successful edit aimed at."""
    subject: str = ""
    """Where the arguments have none under a usual name."""


def subject_of(arguments: Row) -> str:
    values = filter(None, (as_text(arguments.get(key)) for key in _SUBJECT_KEYS))
    subject = next(values, "")
    if "path" in arguments and subject == arguments.get("command"):
        return f"{subject} {as_text(arguments['path'])}"
    return subject or next(filter(None, map(as_text, arguments.values())), "")


def one_line(text: str) -> str:
    line = " ".join(text[: 4 * MAX_SUBJECT_CHARS].split())
    return line if len(line) <= MAX_SUBJECT_CHARS else line[: MAX_SUBJECT_CHARS - 1] + "…"


def signature(tool: str, arguments: Row | str) -> str:
    return blake2b(_canonical([tool, arguments]).encode(), digest_size=10).hexdigest()


def absolute(path: str, folder: str) -> str:
    """One spelling for each file, by the rules of the system that wrote the log."""
    if any(re.match(r"[A-Za-z]:[\\/]|\\\\", part) for part in (folder, path)):
        return ntpath.normpath(ntpath.join(folder, path)).lower()
    return posixpath.normpath(posixpath.join(folder, path))
