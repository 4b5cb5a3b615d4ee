"""JSON from a log. No format here is a promised interface, so no value's type is trusted."""

import json
from typing import Any

JsonObject = dict[str, Any]


def parse_object(source: str) -> JsonObject | None:
    """None unless `source` is a JSON object."""
    try:
        value = json.loads(source) if source.lstrip()[:1] == "{" else None
    except ValueError, RecursionError:
        return None
    return value if isinstance(value, dict) else None


def as_text(value: object) -> str:
    return value if isinstance(value, str) else ""


def as_dict(value: object) -> JsonObject:
    return value if isinstance(value, dict) else {}


def as_dicts(value: object) -> list[JsonObject]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def of_type(content: object, kind: str) -> list[JsonObject]:
    """Those of a message's blocks that have this `type`."""
    return [block for block in as_dicts(content) if block.get("type") == kind]


def as_dollars(value: object) -> float | None:
    return float(value) if isinstance(value, int | float) and 0 <= value < 1e9 else None


def as_count(value: object) -> int | None:
    if type(value) is float and value.is_integer():
        value = int(value)
    return value if type(value) is int and 0 <= value < 2**53 else None


def text_blocks(content: object) -> list[str]:
    """The texts in a string, a block or a list of blocks. Images have none."""
    if isinstance(content, str):
        return [content]
    blocks = content if isinstance(content, list) else (content,)
    return [b["text"] for b in blocks if isinstance(b, dict) and isinstance(b.get("text"), str)]
