"""A checked, immutable choice of option values."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from slimtui.engines.options import Option, Value
from slimtui.errors import SlimtuiError
from slimtui.i18n import _

CONTENT_TYPES = ("diff", "log", "search", "json", "table", "code", "text")


class Settings:
    """An engine's name and a value for each of its options. Hashable, so it can key a cache."""

    __slots__ = ("_hash", "_identity", "content_type", "engine", "intent", "options", "values")

    def __init__(
        self,
        engine: str,
        options: Iterable[Option],
        values: Mapping[str, Value] | None = None,
        intent: bool = False,
        content_type: str | None = None,
    ) -> None:
        self.engine = engine
        self.options: Mapping[str, Option] = {option.key: option for option in options}
        self.values: Mapping[str, Value] = values or {
            key: option.default for key, option in self.options.items()
        }
        self.intent = intent
        self.content_type = content_type
        """Overrides the detected type of every block."""
        self._identity = (engine, tuple(self.values.values()), intent, content_type)
        self._hash = hash(self._identity)

    def __getitem__(self, key: str) -> Any:
        return self.values[key]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Settings) and self._identity == other._identity

    def __hash__(self) -> int:
        return self._hash

    def __reduce__(self) -> tuple[Any, ...]:
        # The hash that it keeps would be wrong in another process.
        options = tuple(self.options.values())
        return Settings, (self.engine, options, self.values, self.intent, self.content_type)

    def __repr__(self) -> str:
        return f"Settings({self.engine!r}, {self.changes()})"

    def option(self, key: str) -> Option:
        """The declaration of `key`; an unknown key raises, as it would stop the plugin."""
        if key not in self.options:
            raise SlimtuiError(
                _("{engine} has no option {key}; it has: {keys}").format(
                    engine=self.engine, key=key, keys=", ".join(self.options)
                )
            )
        return self.options[key]

    def with_values(self, config: Mapping[str, object]) -> Settings:
        """A copy with `config` checked and laid over it. Keys may be nested or dotted."""
        changes = {key: self.option(key).check(value) for key, value in self._flatten(config)}
        values = {**self.values, **changes}
        return Settings(self.engine, self.options.values(), values, self.intent, self.content_type)

    def with_intent_and_type(self, intent: bool, content_type: str | None) -> Settings:
        """A copy with another intent and type override, which are not plugin options."""
        return Settings(self.engine, self.options.values(), self.values, intent, content_type)

    def changes(self, base: Settings | None = None) -> dict[str, Value]:
        """The values that differ from `base`, or from the defaults."""
        return {
            key: value
            for key, value in self.values.items()
            if value != (base[key] if base else self.options[key].default)
        }

    def _flatten(
        self, config: Mapping[str, object], prefix: str = ""
    ) -> Iterator[tuple[str, object]]:
        for name, value in config.items():
            key = f"{prefix}{name}"
            if isinstance(value, Mapping) and any(k.startswith(f"{key}.") for k in self.options):
                yield from self._flatten(value, f"{key}.")
            else:
                yield key, value
