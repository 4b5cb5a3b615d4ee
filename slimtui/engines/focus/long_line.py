"""Shorten a line that is too long to keep whole."""

import re
from array import array
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property

from slimtui.engines.focus import markers
from slimtui.engines.focus.json_text import OPAQUE_LENGTH, JsonText, parse_json
from slimtui.engines.focus.rankings.choose_ranking import rank_output_or_data
from slimtui.engines.text.line_finder import LineFinder

_LONGEST_FRAME = 200
"""Of what may stand before and after JSON on its line, such as a line number or `data: `."""
_LONGEST_PIECE = 240
_SHORTEST_PIECE = 16
_MARKER_SIZE = 36
_MOST_PASSED_OVER = 20
# The first of these that a text has often enough parts it into pieces.
_SEPARATORS = ("\n", "\\n", "\r", "},", "</tr>", "/>", "><", "。", ". ", ";", "),", "，", ",", " ")
_ENCODED = bytes(
    ord("x") if bytes([byte]).isalnum() or byte in b"+/=_-" else ord(" ") for byte in range(256)
)
_MOST_RANKED = 1200
_TELLING = "error|fail|exception|fatal|denied|warn|错误|失败|异常"


class LongLine:
    def __init__(self, text: str) -> None:
        self._text = text
        self._strings: dict[int, Pieces] = {}

    def within(self, length: int, fits: Callable[[str], bool]) -> str | None:
        """The most that `fits`, which nothing over `length` characters does."""
        if self._json:
            before, value, after = self._json
            if text := value.within(length, lambda text: fits(before + text + after)):
                return before + text + after
        while length > _MARKER_SIZE:
            if fits(text := self._pieces.excerpt(length, markers.omitted_characters)):
                return text
            length = length * 7 // 8
        return None

    @cached_property
    def _json(self) -> tuple[str, JsonText, str] | None:
        text = self._text
        for opening in list(re.finditer(r"[\[{]", text[:_LONGEST_FRAME]))[:3]:
            parsed = parse_json(text, opening.start())
            if parsed and len(text) - parsed[1] <= _LONGEST_FRAME:
                return text[: opening.start()], JsonText(parsed[0], self._string), text[parsed[1] :]
        return None

    @cached_property
    def _pieces(self) -> Pieces:
        return Pieces(self._text)

    def _string(self, text: str, length: int) -> str:
        if id(text) not in self._strings:
            self._strings[id(text)] = Pieces(text)
        return self._strings[id(text)].excerpt(
            length, lambda start, stop: markers.omitted_count(stop - start, "character")
        )


class Pieces:
    """A text cut into pieces, which are ranked as if they were lines."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._starts, self._stops = array("q"), array("q")
        for start, stop in _pieces(text):
            self._starts.append(start)
            self._stops.append(stop)
        spans = zip(self._starts, self._stops, strict=True)
        lines = [
            text[start:stop].removesuffix("\\n").replace("\n", " ").rstrip()
            for start, stop in spans
        ]
        self._order = _best_first(lines) if lines else []

    def excerpt(self, length: int, marker: Callable[[int, int], str]) -> str:
        """About `length` characters, with a `marker` for each range that is left out."""
        starts, stops = self._starts, self._stops
        room = length - _MARKER_SIZE
        kept: dict[int, int] = {}
        passed_over = 0
        for piece in self._order:
            size = stops[piece] - starts[piece]
            price = size + _MARKER_SIZE * (
                (piece - 1 not in kept) - (piece + 1 in kept) - (not piece)
            )
            if price <= room:
                kept[piece] = stops[piece]
                room -= price
            elif not kept:
                kept[piece] = starts[piece] + max(min(size, room - _MARKER_SIZE * bool(piece)), 0)
                break
            elif (passed_over := passed_over + 1) == _MOST_PASSED_OVER:
                break
        parts, reached = [], 0
        for piece in sorted(kept):
            if starts[piece] > reached:
                parts.append(marker(reached, starts[piece]))
            reached = kept[piece]
            parts.append(self._text[starts[piece] : reached])
        if reached < len(self._text):
            parts.append(marker(reached, len(self._text)))
        return "".join(parts)


def _pieces(text: str) -> Iterator[tuple[int, int]]:
    """Where each piece starts and stops. Encoded data is in none."""
    often = len(text) / _LONGEST_PIECE
    separator = next((each for each in _SEPARATORS if text.count(each) >= often), " ")
    shortest = _SHORTEST_PIECE * (5 if separator in " ,，" else 1)
    start = 0
    for end, resume in [*_encoded_runs(text), (len(text), 0)]:
        while start < end:
            limit = min(start + _LONGEST_PIECE, end)
            found = text.find(separator, start + shortest, limit)
            stop = found + len(separator) if found >= 0 else limit
            if found < 0 and limit < end:
                stop = text.rfind(" ", start + shortest, limit) + 1 or limit
            yield start, stop
            start = stop
        start = resume


def _encoded_runs(text: str) -> Iterator[tuple[int, int]]:
    find = f"{text} ".encode("ascii", "replace").translate(_ENCODED).find
    stop = 0
    while (start := find(b"x" * OPAQUE_LENGTH, stop)) >= 0:
        stop = find(b" ", start)
        yield start, stop


def _best_first(pieces: list[str]) -> list[int]:
    """Of very many pieces, only those near an end or with an alarming word compete."""
    chosen: Sequence[int] = range(len(pieces))
    if len(pieces) > _MOST_RANKED:
        third = _MOST_RANKED // 3
        telling = LineFinder(pieces).holding(_TELLING)
        step = len(telling) // third + 1
        chosen = sorted({*chosen[:third], *telling[::step], *chosen[-third:]})
        pieces = [pieces[piece] for piece in chosen]
    scores = rank_output_or_data(LineFinder(pieces), "text").scores
    scores[0] = max(scores) + 1
    return [chosen[n] for n in sorted(range(len(pieces)), key=scores.__getitem__, reverse=True)]
