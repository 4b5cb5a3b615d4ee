"""What a patch in OpenAI's format changes, from the model's text or the diff that it made."""

import re
from collections.abc import Iterable, Iterator

from slimtui.engines.context import FileChange
from slimtui.stores.logs.calls import absolute
from slimtui.stores.logs.values import JsonObject, as_dict, as_text

_FILE_HEADER = re.compile(r"^\*\*\* (Add|Update|Delete) File: (.+)$", re.MULTILINE)


def patched_files(patch: str) -> list[str]:
    return [name.strip() for _action, name in _FILE_HEADER.findall(patch)]


def patch_changes(patch: str, folder: str) -> Iterator[FileChange]:
    _before, *sections = _FILE_HEADER.split(patch.partition("\n*** End Patch")[0])
    for action, name, body in zip(sections[::3], sections[1::3], sections[2::3], strict=True):
        path, lines = absolute(name.strip(), folder), body.strip("\n").split("\n")
        if action == "Add":
            yield FileChange(path, "", "".join(line[1:] + "\n" for line in lines))
        elif action == "Update":
            yield from _hunks(path, lines)


def reported_changes(changes: JsonObject, folder: str) -> Iterator[FileChange]:
    """From the `changes` of an event."""
    for name, given in changes.items():
        path, change = absolute(name, folder), as_dict(given)
        if change.get("type") == "add":
            yield FileChange(path, "", as_text(change.get("content")))
        elif diff := as_text(change.get("unified_diff")):
            yield from _hunks(path, diff[max(0, diff.find("@@")) :].rstrip("\n").split("\n"))


def _hunks(path: str, lines: Iterable[str]) -> Iterator[FileChange]:
    """A hunk's old text is its context and removed lines. One with neither is left out."""
    old: list[str] = []
    new: list[str] = []
    for line in (*lines, "@@"):
        if line.startswith("@@"):
            if any(old):
                yield FileChange(path, "\n".join(old), "\n".join(new))
            old, new = [], []
            continue
        if line[:1] in ("", " ", "-"):
            old.append(line[1:])
        if line[:1] in ("", " ", "+"):
            new.append(line[1:])
