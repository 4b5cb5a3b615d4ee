"""Which earlier read each edit rested on."""

import json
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
    is_escaped: bool
    """Whether it stands there as part of a JSON string, and so on one line."""


def find_edits(session: Session, is_wanted: Callable[[int], bool]) -> Iterator[EditAfterRead]:
    """Results are named by their place in the session."""
    reads: dict[str, list[int]] = {}
    load = lru_cache(maxsize=16)(lambda place: _readings(session.results[place]))
    for place, result in enumerate(session.results):
        if result.call.changes and not result.inherited and is_wanted(place):
            for number, (path, old_text) in enumerate(old_texts(result)):
                forms = (old_text, escaped(old_text))
                found = (
                    EditAfterRead(place, number, read, text.count("\n", 0, at), form != old_text)
                    for read in reversed(reads.get(path, []) if old_text.strip() else [])
                    for form in forms
                    for text in load(read)
                    if (at := text.find(form)) >= 0
                )
                if edit := next(found, None):
                    yield edit
        for path in result.call.reads:
            reads.setdefault(path, []).append(place)


def old_texts(edit: Result) -> list[tuple[str, str]]:
    """The path and old text of each change."""
    changes = edit.call.changes() if edit.call.changes else []
    return [(change.path, change.old_text.replace("\r\n", "\n")) for change in changes]


def escaped(text: str) -> str:
    """As a script that prints its calls' answers shows it."""
    return json.dumps(text, ensure_ascii=False)[1:-1]


def _readings(read: Result) -> Iterable[str]:
    """The file's text, if the read numbered its lines, and then the read as it is."""
    text = "\n".join(read.text.load()).replace("\r\n", "\n")
    is_numbered = any(line_number(line) for line in text[:20_000].split("\n", 8)[:8])
    return (without_line_numbers(text), text) if is_numbered else (text,)
