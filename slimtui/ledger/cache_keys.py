"""Names for cached figures, which change with anything that the figures depend on."""

import os
import zlib
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from hashlib import blake2b

import slimtui
from slimtui.engines.settings import Settings
from slimtui.stores.model import Session

_PREDICTING_CODE = ("agents", "engines", "ledger", "recovery", "runtime", "tokens")


def digest(value: object) -> str:
    return blake2b(ascii(value).encode(), digest_size=10).hexdigest()


@cache
def code_key() -> str:
    """Changes with any code that predicts, in a checkout too."""
    package = os.path.dirname(slimtui.__file__)
    files = (f for name in _PREDICTING_CODE for f in _files(os.path.join(package, name)))
    return digest((slimtui.__version__, sorted(files)))


def _files(folder: str) -> Iterator[tuple[str, int, int]]:
    with os.scandir(folder) as entries:
        for entry in entries:
            if not entry.is_dir():
                yield entry.name, entry.stat().st_size, entry.stat().st_mtime_ns
            elif entry.name != "__pycache__":
                yield from _files(entry.path)


@lru_cache(maxsize=2048)
def _settings_key(settings: Settings) -> str:
    return digest((settings.engine, settings.values, settings.intent, settings.content_type))


class Batch:
    """Some different settings of one engine, which are predicted together."""

    def __init__(self, many: Sequence[Settings]) -> None:
        self.settings = tuple(many)
        self.engine = many[0].engine
        self.keys = list(map(_settings_key, many))
        self.key = digest(self.keys)


def history_key(session: Session, requests: int) -> int:
    """Stands for what the first `requests` requests carried.

    A log that only grew has the same texts, but a new parent or snapshot changes what they mean.
    """
    carried = [
        (entry.label, entry.tokens, entry.first, min(entry.stop, requests), entry.inherited)
        + ((r.key, r.original.value, r.recovery_read, r.logged_notes) if r else ())
        for entry in session.entries
        if entry.first < requests
        for r in [entry.result]
    ]
    return zlib.crc32(ascii(carried).encode())
