"""What `on` and `apply` note for `off` and `status`. Both work without it, as far as they can."""

import msgspec

from slimtui.agents.installing.settings_file import WrittenValue
from slimtui.agents.live_files import encode_json


class Record(msgspec.Struct, rename="camel", omit_defaults=True):
    since: float | None = None
    """When slimtui was switched on, in seconds since the epoch."""
    changed: dict[str, float] = {}
    """When each control was last set."""
    answers: dict[str, bool] = {}
    written: dict[str, dict[str, list[WrittenValue]]] = {}
    """By their purpose, which is the shim or a control, and then by file."""
    found_folders: list[str] | None = None
    """The folders around the shim that were there before it, and so are the user's."""
    marks: dict[str, list[str]] | None = None
    """What release 0.2.0 has in place of `written`."""

    @classmethod
    def parse(cls, data: bytes | None) -> Record:
        try:
            return msgspec.json.decode(data or b"{}", type=cls)
        except ValueError, RecursionError:
            return cls()

    def encode(self) -> bytes:
        return encode_json(msgspec.to_builtins(self))
