"""Write a JSON value in less room: its shape, what stands out, and both ends of each array.

The result is still JSON. Markers stand in it as strings, and as a key in an object.
"""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any, NamedTuple

from slimtui.engines.focus import markers
from slimtui.engines.focus.json_values import Standouts
from slimtui.engines.text.plain import compiled

OPAQUE_LENGTH = 80
"""So many letters, digits and `+/=_-` in a row are encoded data, of which a part is of no use."""

_OPAQUE = rf"[A-Za-z0-9+/=_-]{{{OPAQUE_LENGTH}}}"
_LONGEST_EXCERPT = 200
_DECODER = json.JSONDecoder(strict=False)
_ENCODE = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), check_circular=False).encode


class Limits(NamedTuple):
    characters: int
    items: int
    """Of an array, apart from those that stand out. Arrays within an item get fewer."""
    standouts: int
    keys: int
    depth: int


def _ladder() -> Iterator[Limits]:
    """From the barest shape up. What stands out gets its room before routine items do."""
    yield from (Limits(16, 0, 0, 2, 1), Limits(24, 0, 1, 3, 1), Limits(24, 0, 1, 6, 2))
    yield from (Limits(32, 1, 1, 8, 2), Limits(40, 1, 2, 12, 3), Limits(40, 1, 3, 20, 4))
    yield from (Limits(48, 2, standouts, 30, 5) for standouts in (4, 6, 9, 13, 20, 30, 45, 70, 100))
    for step in range(1, 70):
        scale = 1.15**step
        yield Limits(int(48 * scale), int(2 * scale), int(100 * scale), int(30 * scale), 30)


_LADDER = list(_ladder())


class _NoRoomError(Exception):
    pass


def parse_json(text: str, start: int = 0) -> tuple[Any, int] | None:
    """The value at `start` and where it ends, if there is one."""
    try:
        return _DECODER.raw_decode(text, start)
    except ValueError, RecursionError:
        return None


class JsonText:
    def __init__(self, value: object, excerpt: Callable[[str, int], str]) -> None:
        """`excerpt` gives the most telling characters of a long string, up to a number."""
        self._value = value
        self.standouts = Standouts(value)
        self.excerpt = excerpt
        self._flat: dict[int, tuple[str, int] | None] = {}

    def within(self, length: int, fits: Callable[[str], bool]) -> str | None:
        """The fullest form that `fits`, of which none has more than `length` characters."""
        best = None
        low, high = 0, len(_LADDER)
        while low < high:
            middle = (low + high) // 2
            text = _Writer(self, _LADDER[middle], length).text(self._value)
            if text is not None and fits(text):
                best, low = text, middle + 1
            else:
                high = middle
        return best

    def flat(self, fields: dict[str, Any]) -> tuple[str, int] | None:
        """An object of plain values as text, and its longest string. Many forms tried share it."""
        if id(fields) not in self._flat:
            values = fields.values()
            is_flat = not any(value for value in values if type(value) in (dict, list))
            lengths = [len(value) for value in values if type(value) is str]
            self._flat[id(fields)] = (_ENCODE(fields), max(lengths, default=0)) if is_flat else None
        return self._flat[id(fields)]


class _Writer:
    def __init__(self, source: JsonText, limits: Limits, room: int) -> None:
        self._source = source
        self._limits = limits
        self._room = room
        self._pieces: list[str] = []

    def text(self, value: object) -> str | None:
        try:
            self._write(value, self._limits.depth, self._limits.items, stands_out=False)
        except _NoRoomError:
            return None
        # A lone surrogate goes back to being an escape.
        return "".join(self._pieces).encode("utf-8", "backslashreplace").decode()

    def _put(self, piece: str) -> None:
        self._room -= len(piece)
        if self._room < 0:
            raise _NoRoomError
        self._pieces.append(piece)

    def _write(self, value: Any, depth: int, items: int, stands_out: bool) -> None:
        if isinstance(value, str):
            self._put(
                _ENCODE(self._shortened(value, self._limits.characters * (1 + 4 * stands_out)))
            )
        elif isinstance(value, list):
            self._write_array(value, depth, items, stands_out)
        elif isinstance(value, dict):
            self._write_object(value, depth, items, stands_out)
        else:
            self._put(_ENCODE(value))

    def _best(self, container: object) -> list[Any]:
        scores = self._source.standouts.within(container)
        return sorted(scores, key=scores.__getitem__, reverse=True)[: self._limits.standouts]

    def _write_array(self, array: Sequence[Any], depth: int, items: int, stands_out: bool) -> None:
        best = set(self._best(array))
        size = len(array)
        if size and not isinstance(array[0], dict | list):
            items = max(3 * items, 3)
        count = min(items, size) if depth > 0 else 0
        last = (count + 1) // 3
        self._put("[")
        reached = 0
        for place in sorted({*best, *range(count - last), *range(size - last, size)}):
            if place > reached:
                self._put("," * bool(reached) + _omitted(place - reached, "item"))
            self._put("," * bool(place))
            inner = items if size < 3 else max(items // 4, min(items, 1))
            self._write(
                array[place], max(depth - 1, place in best), inner, stands_out or place in best
            )
            reached = place + 1
        if reached < size:
            self._put("," * bool(reached) + _omitted(size - reached, "item"))
        self._put("]")

    def _write_object(
        self, fields: dict[str, Any], depth: int, items: int, stands_out: bool
    ) -> None:
        count = self._limits.keys if depth > 0 else 0
        flat = self._source.flat(fields) if len(fields) <= count else None
        if flat and flat[1] <= self._limits.characters:
            self._put(flat[0])
            return
        best = set(self._best(fields))
        names: Iterable[str] = fields
        if len(fields) > count:
            last = count // 4
            chosen = set(chain(best, islice(fields, count - last), islice(reversed(fields), last)))
            names = filter(chosen.__contains__, fields)
        self._put("{")
        written = 0
        for name in names:
            self._put(f"{',' * bool(written)}{_ENCODE(self._shortened(name, 200))}:")
            is_text = stands_out and isinstance(fields[name], str)
            self._write(fields[name], max(depth - 1, name in best), items, name in best or is_text)
            written += 1
        if written < len(fields):
            self._put(f"{',' * bool(written)}{_omitted(len(fields) - written, 'key')}:null")
        self._put("}")

    def _shortened(self, text: str, length: int) -> str:
        if len(text) <= length + 30:
            return text
        if length > _LONGEST_EXCERPT and len(text) > 2 * length:
            return self._source.excerpt(text, length)
        head, tail = text[: length - length // 4], text[len(text) - length // 4 :]
        if opaque := compiled(_OPAQUE).search(text, 0, len(head) + OPAQUE_LENGTH):
            head = head[: opaque.start()]
        if length < 80 or compiled(_OPAQUE).search(
            text, max(len(text) - len(tail) - OPAQUE_LENGTH, 0)
        ):
            tail = ""
        return head + markers.omitted_count(len(text) - len(head) - len(tail), "character") + tail


def _omitted(count: int, noun: str) -> str:
    return f'"{markers.omitted_count(count, noun)}"'
