"""What a tool call's arguments say, whichever agent made it."""

import marshal
import ntpath
import posixpath
import re
from collections.abc import Callable, Sequence
from functools import lru_cache
from hashlib import blake2b
from typing import Any, NamedTuple

from slimtui.engines.context import CallDetails, FileChange, Origin
from slimtui.stores.logs.values import JsonObject, as_text, parse_object

MAX_SUBJECT_CHARS = 200
_PATH_KEYS = ("file_path", "notebook_path", "path")
_SUBJECT_KEYS = (
    *("command", "cmd", "file_path", "notebook_path", "pattern", "path"),
    *("url", "query", "description", "prompt", "code"),
)
_WINDOWS_PATH = re.compile(r"[A-Za-z]:[\\/]|\\\\")
_DEVICE_PREFIX = re.compile(r"^[\\/]{2}[?.][\\/](?:(UNC)[\\/]|(?=[A-Za-z]:))", re.IGNORECASE)
_POSIX_DRIVE = re.compile(r"^(?:/cygdrive|/mnt)?/([A-Za-z])(?:/|$)")


class Meaning(NamedTuple):
    """A call in dsh's terms."""

    tool: str
    command: str = ""
    path: str | None = None
    """The file that the result shows, if it shows just one."""
    changes: Sequence[FileChange] = ()
    """What a successful edit or write changed."""
    subject: str = ""
    """Where the arguments have none under a usual name."""
    other_reads: tuple[str, ...] = ()


Interpreter = Callable[[str, JsonObject, str, Sequence[str], bool], Meaning]
"""One agent's tools: from a name, arguments, working directory, result and error flag."""


def describe_call(
    interpret: Interpreter,
    call_id: str,
    tool: str,
    arguments: JsonObject | str,
    folder: str,
    blocks: Sequence[str],
    failed: bool,
) -> tuple[Origin, CallDetails, Meaning]:
    """`arguments` may be a string, of JSON or not."""
    parsed = parse_object(arguments) if isinstance(arguments, str) else arguments
    given = arguments if parsed is None else parsed
    meaning = interpret(
        tool, {"input": given} if parsed is None else parsed, folder, blocks, failed
    )
    subject = one_line(meaning.subject) or _subject_of(given)
    changes = tuple(meaning.changes)
    details = CallDetails(call_id, signature(tool, given), subject, meaning.path, changes)
    return Origin(meaning.tool, meaning.command, failed), details, meaning


def _subject_of(arguments: JsonObject | str) -> str:
    if isinstance(arguments, str):
        return one_line(arguments)
    for key in _SUBJECT_KEYS:
        if value := as_text(arguments.get(key)):
            if key in _PATH_KEYS and len(value) > MAX_SUBJECT_CHARS:
                value = "…" + value[1 - MAX_SUBJECT_CHARS :]
            elif key == "command" and "path" in arguments:
                value = f"{value} {as_text(arguments['path'])}"
            return one_line(value)
    return one_line(next(filter(None, map(as_text, arguments.values())), ""))


def one_line(text: str) -> str:
    line = " ".join(text[: 4 * MAX_SUBJECT_CHARS].split())
    return line if len(line) <= MAX_SUBJECT_CHARS else line[: MAX_SUBJECT_CHARS - 1] + "…"


def signature(tool: str, arguments: JsonObject | str) -> str:
    # Version 2 is the last whose bytes depend on the values alone.
    return blake2b(marshal.dumps((tool, _sorted(arguments)), 2), digest_size=10).hexdigest()


def _sorted(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _sorted(value[key]) for key in sorted(value)}
    return list(map(_sorted, value)) if isinstance(value, list) else value


@lru_cache(1024)
def absolute(path: str, folder: str) -> str:
    """One spelling for each file, by the rules of the system that wrote the log."""
    parts = [_DEVICE_PREFIX.sub(_without_device, part) for part in (folder, path)]
    if not any(map(_WINDOWS_PATH.match, parts)):
        return posixpath.normpath(posixpath.join(folder, path))
    # Git Bash, Cygwin and WSL have their own names for a drive.
    return ntpath.normpath(ntpath.join(*(_POSIX_DRIVE.sub(r"\1:/", p) for p in parts))).lower()


def _without_device(prefix: re.Match[str]) -> str:
    return "\\\\" if prefix[1] else ""
