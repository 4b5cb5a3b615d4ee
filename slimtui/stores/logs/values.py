"""JSON from a log. No format here is a promised interface, so no value's type is trusted."""

import json
from datetime import datetime
from typing import Any

Row = dict[str, Any]

_YEAR_3000 = 32_503_680_000


def parse_object(source: str) -> Row | None:
    """None unless `source` is a JSON object."""
    try:
        value = json.loads(source) if source.lstrip()[:1] == "{" else None
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict) else None


def as_text(value: object) -> str:
    return value if isinstance(value, str) else ""


def as_row(value: object) -> Row:
    return value if isinstance(value, dict) else {}


def as_rows(value: object) -> list[Row]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def as_count(value: object) -> int | None:
    if type(value) is float and value.is_integer():
        value = int(value)
    return value if type(value) is int and 0 <= value < 2**53 else None


def as_time(value: object) -> float | None:
    """Seconds since the epoch, from milliseconds or an ISO date."""
    if isinstance(value, str):
        try:
            seconds = datetime.fromisoformat(value).timestamp()
        except (ValueError, OverflowError, OSError):
            return None
        return seconds if 0 < seconds < _YEAR_3000 else None
    return value / 1000 if isinstance(value, int | float) and 0 < value < _YEAR_3000 * 1e3 else None


def text_blocks(content: object) -> list[str]:
    """The texts in a string, a block or a list of blocks. Images have none."""
    if isinstance(content, str):
        return [content]
    blocks = content if isinstance(content, list) else (content,)
    return [b["text"] for b in blocks if isinstance(b, dict) and isinstance(b.get("text"), str)]
