"""The part of a block that is bounded, and how it is written with markers in its gaps."""

import re
from bisect import bisect_left
from collections.abc import Collection
from typing import NamedTuple

from slimtui.engines.text.measure import ascii_view, tokens
from slimtui.engines.token_slimmer.lines import Lines
from slimtui.engines.token_slimmer.reductions import Reduction

BARE_MARKER = "⟪⋯⟫"
_LONGEST_LINE_NUMBER = 15
_LINE_NUMBER = re.compile(rb"\s*+(\d++)")
_NOT_SAVED = "the rest was not saved; re-run the command only if it is safe to repeat"


class Gap(NamedTuple):
    start: int
    stop: int
    marker: str
    claim: tuple[int, int] | None
    """The first and last line that the marker names."""


class MarkedText(NamedTuple):
    text: str
    tokens: int
    gaps: list[Gap]
    is_empty: bool = False
    """Whether not one line fitted."""


class Body:
    """A block's lines after the reductions.

    `scored` are the lines that were scored and chosen among. In a result of several blocks they
    are the lines before the reductions, and the plugin applies their positions regardless.
    """

    def __init__(self, reduction: Reduction, scored: Lines, numbered: bool) -> None:
        self.reduction = reduction
        self.lines = reduction.lines
        self.scored = scored
        self.numbered = numbered
        self._long_lines: dict[int, list[int]] = {}
        self._protected_only: dict[str | None, MarkedText] = {}

    def long_lines(self, limit: int) -> list[int]:
        """The unprotected lines that set off a payload guard of `limit` if they are left out."""
        if limit not in self._long_lines:
            protection = self.scored.protection
            self._long_lines[limit] = [
                line
                for line in (self.lines.longer_than(limit) if limit else ())
                if line >= len(protection) or not protection[line]
            ]
        return self._long_lines[limit]

    def write(self, chosen: Collection[int], note: str | None) -> MarkedText:
        """The protected lines and the `chosen` ones, with a marker for each gap."""
        if chosen:
            return self._write(sorted([*self.scored.protected, *chosen]), note)
        # Protected lines have no ceiling, so this answer may be long, and it suits many budgets.
        known = self._protected_only
        if note not in known:
            marked = self._write(list(self.scored.protected), note)
            # The plugin slims twice: without a note, and with one.
            known = self._protected_only = dict([*known.items(), (note, marked)][-2:])
        return known[note]

    def write_nothing(self, budget: int, note: str | None) -> MarkedText:
        size = len(self.lines)
        hint = self._hint(note, self._names(0, size)[0])
        marker = (
            f"⟪[... all {size} lines, {self.lines.tokens} tokens omitted — {hint} (slimmed v1)]⟫"
        )
        if tokens(marker) > budget:
            marker = BARE_MARKER
        return MarkedText(marker, tokens(marker), [Gap(0, size, marker, None)], is_empty=True)

    def _write(self, kept: list[int], note: str | None) -> MarkedText:
        text, starts, size = self.lines.text, self.lines.starts, len(self.lines)
        del kept[bisect_left(kept, size) :]
        pieces: list[str] = []
        gaps: list[Gap] = []
        written, is_described = 0, False
        for previous, stop in zip([-1, *kept], [*kept, size], strict=True):
            if (start := previous + 1) < stop:
                # The first gap of several lines gets the long marker.
                describes = not is_described and stop - start > 1
                is_described |= describes
                gaps.append(self._gap(start, stop, describes, note))
                pieces.append(text[starts[written] : starts[start]] + gaps[-1].marker)
                written = stop
        if written < size:
            pieces.append(text[starts[written] :])
        joined = "\n".join(pieces)
        return MarkedText(joined, tokens(joined), gaps)

    def _gap(self, start: int, stop: int, described: bool, note: str | None) -> Gap:
        first, last = self._names(start, stop)
        place = f"{'lines' if self.numbered else 'source lines'} {first}-{last}"
        if described:
            size = f"{stop - start} lines, {self.lines.tokens_between(start, stop)} tokens"
            words = f"{size} omitted — {place}. {self._hint(note, first)}"
        elif stop - start > 1:
            words = f"{stop - start} lines omitted, {place}"
        else:
            words = f"{place} omitted"
        is_number = "?" not in (first, last) and max(len(first), len(last)) <= _LONGEST_LINE_NUMBER
        claim = (int(first), int(last)) if is_number else None
        return Gap(start, stop, f"⟪[... {words} (slimmed v1)]⟫", claim)

    def _names(self, start: int, stop: int) -> tuple[str, str]:
        if self.numbered:
            return _line_number(self.lines[start]), _line_number(self.lines[stop - 1])
        return str(start + 1), str(stop)

    def _hint(self, note: str | None, first: str) -> str:
        return note or (f"re-read with offset={first} to restore" if self.numbered else _NOT_SAVED)


def _line_number(line: str) -> str:
    number = _LINE_NUMBER.match(ascii_view(line))
    return number[1].decode() if number else "?"
