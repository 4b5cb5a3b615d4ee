"""From the lines of a log to its rows, and back to text."""

import json
import re
from collections.abc import Callable
from datetime import datetime
from typing import Any, TypedDict

import msgspec

from slimtui.stores.logs.values import JsonObject, parse_object

_SPACE = re.compile(r"[\s\0\ufeff]*")
_WIDE_STARTS = (b"\xff\xfe", b"\xfe\xff", b"\0\0\xfe\xff", b'{\0"\0', b'\0{\0"')
"""How a log in UTF-16 or UTF-32 begins."""
_YEAR_3000 = 32_503_680_000
_encode = msgspec.json.Encoder().encode
_next_value = json.JSONDecoder().raw_decode


class NotUtf8(Exception):
    """A whole row is in another encoding, so the log has been saved again."""


def only_fields(*names: str, **typed: Any) -> Any:
    """The type of a row or object of which only these fields are read, which is quicker."""
    return TypedDict("Fields", dict.fromkeys(names, Any) | typed, total=False)  # type: ignore[operator]


def row_parser(row_type: Any = JsonObject) -> Callable[[bytes], list[JsonObject | None]]:
    """A function that gives the rows in some lines, with None for one that cannot be read."""
    decode = msgspec.json.Decoder(row_type).decode_lines

    def parse(lines: bytes) -> list[JsonObject | None]:
        try:
            return decode(lines)
        except ValueError, msgspec.DecodeError, RecursionError:
            if b"\n" not in lines:
                return _parse_unusual(lines)
        return [row for line in lines.split(b"\n") for row in parse(line)]

    return parse


def as_time(value: object) -> float | None:
    """Seconds since the epoch, from milliseconds or an ISO date."""
    if isinstance(value, str):
        try:
            seconds = datetime.fromisoformat(value).timestamp()
        except ValueError, OverflowError, OSError:
            return None
        return seconds if 0 < seconds < _YEAR_3000 else None
    return value / 1000 if isinstance(value, int | float) and 0 < value < _YEAR_3000 * 1e3 else None


def to_json(value: object) -> str:
    try:
        return _encode(value).decode()
    except UnicodeEncodeError:
        return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def _parse_unusual(line: bytes) -> list[JsonObject | None]:
    """Rows glued together, odd types, and the lone surrogates that Node writes."""
    if line.startswith(_WIDE_STARTS):
        raise NotUtf8
    try:
        return _rows_in(line.decode())
    except UnicodeDecodeError:
        if None not in (rows := _rows_in(line.decode(errors="replace"))):
            raise NotUtf8 from None
        return rows


def _rows_in(text: str) -> list[JsonObject | None]:
    rows: list[JsonObject | None] = []
    end = 0
    while (space := _SPACE.match(text, end)) and space.end() < len(text):
        try:
            value, end = _next_value(text, space.end())
        except json.JSONDecodeError as error:
            return [*rows, None, *_row_after_torn(text, error.pos)]
        except ValueError, RecursionError:
            value = None
        if not isinstance(value, dict):
            return [*rows, None]
        rows.append(value)
    return rows


def _row_after_torn(text: str, fault: int) -> list[JsonObject]:
    """A writer that was killed in a row begins its next on the same line, close to the `fault`."""
    start = text.rfind('{"', max(fault - 2, 0), fault + 2)
    row = parse_object(text[start:]) if start > 0 else None
    return [row] if row else []
