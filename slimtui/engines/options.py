"""An engine's option, declared once. Validation, flags, the panel and the docs derive from it."""

from collections.abc import Callable
from typing import NamedTuple
lazy import json

from slimtui.errors import SlimtuiError
from slimtui.i18n import _

Value = bool | int | float | str | tuple[str, ...]


class Option(NamedTuple):
    """One key of a plugin's `config`; a nested key is dotted. The default gives the type."""

    key: str
    default: Value
    help: str
    minimum: int = 0
    choices: tuple[str, ...] = ()
    trials: tuple[Value, ...] = ()
    """Other values worth trying, for the table of what each option would change."""
    verify: Callable[[str], object] | None = None
    """Raises `SlimtuiError` for a string, or an item of a list, that cannot be used."""

    def check(self, value: object) -> Value:
        """Return `value` in this option's type, or raise if the plugin would reject it."""
        checked = self._convert(value)
        if checked is None:
            raise SlimtuiError(
                _("{key} must be {expected}, not {value}").format(
                    key=self.key, expected=self.expected(), value=repr(value)[:80]
                )
            )
        if self.verify:
            for item in checked if isinstance(checked, tuple) else (str(checked),):
                self.verify(item)
        return checked

    def parse(self, text: str) -> Value:
        """Read a typed value: JSON, but strings go unquoted and a list may be a single item."""
        if isinstance(self.default, str):
            return self.check(text)
        try:
            value = json.loads(text)
        except ValueError, RecursionError:
            value = text
        if isinstance(self.default, tuple) and not isinstance(value, list):
            value = [text] if text else []
        return self.check(value)

    def expected(self) -> str:
        """What this option accepts, in words."""
        match self.default:
            case bool():
                return _("true or false")
            case int():
                return _("a whole number from {minimum}").format(minimum=self.minimum)
            case float():
                return _("a number strictly between 0 and 1")
            case str():
                return " | ".join(self.choices) or _("a string")
        if self.choices:
            return _("a list of: {choices}").format(choices=", ".join(self.choices))
        return _("a list of strings")

    def _convert(self, value: object) -> Value | None:
        if isinstance(self.default, bool) != isinstance(value, bool):
            return None
        match self.default, value:
            case bool(), bool():
                return value
            case int(), int() | float() if self.minimum <= value < 2**53 and value % 1 == 0:
                return int(value)
            case float(), int() | float() if 0 < value < 1:
                return value
            case str(), str() if self._allows(value):
                return value
            case tuple(), list() | tuple() if all(map(self._allows, value)):
                return tuple(value)
        return None

    def _allows(self, item: object) -> bool:
        return isinstance(item, str) and (not self.choices or item in self.choices)


def spell(value: Value) -> str:
    """Write a value so that `Option.parse` reads it back."""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
