"""Names for cached figures, which change with anything that the figures depend on."""

from collections.abc import Sequence
from functools import lru_cache
from hashlib import blake2b

from slimtui.engines.settings import Settings
from slimtui.stores.files import code_stamp

_PREDICTING_CODE = ("agents", "engines", "ledger", "recovery", "runtime", "tokens")


def digest(value: object) -> str:
    return blake2b(ascii(value).encode(), digest_size=10).hexdigest()


def code_key() -> int:
    return code_stamp(*_PREDICTING_CODE)


@lru_cache(maxsize=2048)
def _settings_key(settings: Settings) -> str:
    return digest((settings.engine, settings.values, settings.intent, settings.content_type))


class Batch:
    """Some different settings of one engine, which are predicted together. None slim nothing."""

    def __init__(self, many: Sequence[Settings]) -> None:
        self.settings = tuple(many)
        self.engine = many[0].engine if many else ""
        self.keys = list(map(_settings_key, many))
        self.key = digest(self.keys)


batch_of = lru_cache(maxsize=64)(Batch)
