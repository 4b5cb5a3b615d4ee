"""Which earlier read each edit rested on."""

from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from slimtui.engines.plain import line_number, without_line_numbers
from slimtui.stores.model import Result, Session


class EditAfterRead(NamedTuple):
    """An edit whose old text stands in a read, the latest such read before it."""

    edit: int
    change: int
    """Which of the call's changes it is."""
    read: int
    line: int
    """Where in the read the old text starts."""


def find_edits(session: Session, is_wanted: Callable[[int], bool]) -> Iterator[EditAfterRead]:
    """Results are named by their place in the session."""
    reads: dict[str, list[int]] = {}
    load = lru_cache(maxsize=16)(lambda place: _readings(session.results[place]))
    for place, result in enumerate(session.results):
        if result.call.changes and not result.inherited and is_wanted(place):
            for number, (path, old_text) in enumerate(old_texts(result)):
                found = (
                    EditAfterRead(place, number, read, text.count("\n", 0, at))
                    for read in reversed(reads.get(path, []) if old_text.strip() else [])
                    for text in load(read)
                    if (at := text.find(old_text)) >= 0
                )
                if edit := next(found, None):
                    yield edit
        for path in result.call.reads:
            reads.setdefault(path, []).append(place)


def old_texts(edit: Result) -> list[tuple[str, str]]:
    """The path and old text of each change."""
    changes = edit.call.changes() if edit.call.changes else []
    return [(change.path, change.old_text.replace("\r\n", "\n")) for change in changes]


def _readings(read: Result) -> Iterable[str]:
    """The file's text, if the read numbered its lines, and then the read as it is."""
    text = "\n".join(read.text.load()).replace("\r\n", "\n")
    is_numbered = any(line_number(line) for line in text[:20_000].split("\n", 8)[:8])
    return (without_line_numbers(text), text) if is_numbered else (text,)
