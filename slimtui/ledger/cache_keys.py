"""Names for cached figures, which change with anything that the figures depend on."""

from collections.abc import Sequence
from functools import lru_cache
from hashlib import blake2b
from typing import Any

from slimtui.engines import get_engine
from slimtui.engines.options import Value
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

    def __reduce__(self) -> tuple[Any, ...]:
        # The hash that a `Settings` keeps would be wrong in another process.
        plain = [(dict(each.values), each.intent, each.content_type) for each in self.settings]
        return _restore_batch, (self.engine, plain)


batch_of = lru_cache(maxsize=64)(Batch)


def _restore_batch(engine: str, plain: list[tuple[dict[str, Value], bool, str | None]]) -> Batch:
    return Batch(
        [
            get_engine(engine).defaults().with_values(values).with_intent_and_type(intent, kind)
            for values, intent, kind in plain
        ]
    )
