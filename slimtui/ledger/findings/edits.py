"""Which earlier read each edit rested on."""

import json
from collections.abc import Iterator
from functools import cached_property, lru_cache
from typing import NamedTuple

from slimtui.engines.text.plain import line_number, without_line_numbers
from slimtui.ledger.replay.loaded import LoadedResult
from slimtui.ledger.replay.session import SessionReplay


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


def find_edits(replay: SessionReplay) -> Iterator[EditAfterRead]:
    """Results are named by their index in the session."""
    session, loaded = replay.session, replay.loaded
    reads: dict[str, list[int]] = {}
    load = lru_cache(maxsize=16)(lambda index: _Read(loaded.result(session.results[index]).text))
    for index, result in enumerate(session.results):
        if result.call.changes and not result.inherited:
            for number, (path, old_text) in enumerate(old_texts(loaded.result(result))):
                for read in reversed(reads.get(path, []) if old_text.strip() else []):
                    if found := load(read).find(old_text):
                        yield EditAfterRead(index, number, read, *found)
                        break
        for path in result.call.reads:
            reads.setdefault(path, []).append(index)


def old_texts(edit: LoadedResult) -> list[tuple[str, str]]:
    """The path and old text of each change."""
    changes = edit.details.changes
    return [(change.path, change.old_text.replace("\r\n", "\n")) for change in changes]


def escaped(text: str) -> str:
    """As a script that prints its calls' answers shows it."""
    return json.dumps(text, ensure_ascii=False)[1:-1]


class _Read:
    def __init__(self, text: str) -> None:
        self._text = text.replace("\r\n", "\n") if "\r" in text else text

    def find(self, old_text: str) -> tuple[int, bool] | None:
        """The line at which `old_text` starts, and whether it is escaped."""
        if max(old_text.split("\n"), key=len) in self._text:
            bare = self._without_numbers
            if (at := bare.find(old_text)) >= 0:
                return bare.count("\n", 0, at), False
        for form in (old_text, escaped(old_text)):
            if (at := self._text.find(form)) >= 0:
                return self._text.count("\n", 0, at), form != old_text
        return None

    @cached_property
    def _without_numbers(self) -> str:
        """It is slow to make, so only a read that has the old text's longest line needs it."""
        is_numbered = any(map(line_number, self._text.split("\n", 8)[:8]))
        return without_line_numbers(self._text) if is_numbered else self._text
