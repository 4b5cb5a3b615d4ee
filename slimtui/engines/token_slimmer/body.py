"""The part of a block that is bounded, and how it is written with markers in its gaps."""

import re
from collections.abc import Collection
from typing import NamedTuple

from slimtui.engines.measure import ascii_view, tokens
from slimtui.engines.token_slimmer.lines import Lines
from slimtui.engines.token_slimmer.reductions import Reduction

BARE_MARKER = "⟪⋯⟫"
_NOT_SAVED = "the rest was not saved; re-run the command only if it is safe to repeat"


class Gap(NamedTuple):
    start: int
    stop: int
    marker: str
    names: tuple[str, str] | None
    """The first and last line, as the marker spells them."""


class Writing(NamedTuple):
    text: str
    tokens: int
    gaps: list[Gap]


class Body:
    """A block's lines after the reductions.

    `judged` are the lines that were scored and chosen among. In a result of several blocks they
    are the lines before the reductions, and the plugin applies their positions regardless.
    """

    def __init__(self, reduction: Reduction, judged: Lines, numbered: bool) -> None:
        self.reduction = reduction
        self.lines = reduction.lines
        self.judged = judged
        self.numbered = numbered
        self._long_lines: dict[int, list[int]] = {}
        self._protected_only: tuple[str | None, Writing] | None = None

    def long_lines(self, limit: int) -> list[int]:
        """The unprotected lines that set off a payload guard of `limit` if they are left out."""
        if limit not in self._long_lines:
            protection = self.judged.protection
            self._long_lines[limit] = [
                line
                for line in (self.lines.longer_than(limit) if limit else ())
                if line >= len(protection) or not protection[line]
            ]
        return self._long_lines[limit]

    def write(self, chosen: Collection[int], note: str | None) -> Writing:
        """The protected lines and the `chosen` ones, with a marker for each gap."""
        if chosen:
            return self._write(sorted([*self.judged.protected, *chosen]), note)
        # Protected lines have no ceiling, so this answer may be long, and it suits many budgets.
        known = self._protected_only
        if known is None or known[0] != note:
            known = self._protected_only = note, self._write(list(self.judged.protected), note)
        return known[1]

    def write_nothing(self, budget: int, note: str | None) -> Writing:
        size = len(self.lines)
        hint = self._hint(note, self._names(0, size)[0])
        marker = (
            f"⟪[... all {size} lines, {self.lines.tokens} tokens omitted — {hint} (slimmed v1)]⟫"
        )
        if tokens(marker) > budget:
            marker = BARE_MARKER
        return Writing(marker, tokens(marker), [Gap(0, size, marker, None)])

    def _write(self, kept: list[int], note: str | None) -> Writing:
        text, starts, size = self.lines.text, self.lines.starts, len(self.lines)
        label = "lines" if self.numbered else "source lines"
        while kept and kept[-1] >= size:
            kept.pop()
        pieces: list[str] = []
        gaps: list[Gap] = []
        described = False
        written = 0
        for previous, stop in zip([-1, *kept], [*kept, size], strict=True):
            start = previous + 1
            if start == stop:
                continue
            if written < start:
                pieces.append(text[starts[written] : starts[start] - 1])
            first, last = names = self._names(start, stop)
            if stop - start == 1:
                words = f"{label} {first}-{last} omitted"
            elif described:
                words = f"{stop - start} lines omitted, {label} {first}-{last}"
            else:
                described = True
                words = (
                    f"{stop - start} lines, {self.lines.tokens_between(start, stop)} tokens"
                    f" omitted — {label} {first}-{last}. {self._hint(note, first)}"
                )
            marker = f"⟪[... {words} (slimmed v1)]⟫"
            pieces.append(marker)
            gaps.append(Gap(start, stop, marker, names))
            written = stop
        if written < size:
            pieces.append(text[starts[written] :])
        joined = "\n".join(pieces)
        return Writing(joined, tokens(joined), gaps)

    def _names(self, start: int, stop: int) -> tuple[str, str]:
        if self.numbered:
            return _line_number(self.lines[start]), _line_number(self.lines[stop - 1])
        return str(start + 1), str(stop)

    def _hint(self, note: str | None, first: str) -> str:
        return note or (f"re-read with offset={first} to restore" if self.numbered else _NOT_SAVED)


def _line_number(line: str) -> str:
    number = re.match(rb"\s*+(\d++)", ascii_view(line))
    return number[1].decode() if number else "?"
