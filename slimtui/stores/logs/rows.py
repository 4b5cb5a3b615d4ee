import json

import msgspec

from slimtui.stores.logs.values import Row


def parse_row(source: bytes) -> Row | None:
    try:
        try:
            value = msgspec.json.decode(source)
        except (msgspec.DecodeError, ValueError):
            from slimtui.decoding import decode_text

            value = json.loads(decode_text(source, ""))
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict) else None
