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
        if (line := self._find_among_numbers(old_text)) is not None:
            return line, False
        for form in (old_text, escaped(old_text)):
            if (at := self._text.find(form)) >= 0:
                return self._text.count("\n", 0, at), form != old_text
        return None

    def _find_among_numbers(self, old_text: str) -> int | None:
        """Only the lines that could hold it lose their numbers, which is much of the cost."""
        old_lines = old_text.split("\n")
        longest = max(old_lines, key=len)
        first = self._text.find(longest)
        if first < 0 or not self._is_numbered:
            return None
        above = old_lines.index(longest)
        start = max(self._text.count("\n", 0, first) - above, 0)
        stop = self._text.count("\n", 0, self._text.rfind(longest)) - above + len(old_lines)
        text = without_line_numbers("\n".join(self._lines[start:stop]))
        return start + text.count("\n", 0, at) if (at := text.find(old_text)) >= 0 else None

    @cached_property
    def _lines(self) -> list[str]:
        return self._text.split("\n")

    @cached_property
    def _is_numbered(self) -> bool:
        return any(map(line_number, self._lines[:8]))
