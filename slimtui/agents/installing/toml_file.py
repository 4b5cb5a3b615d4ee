"""Settings in TOML."""

import re
from typing import Any
lazy import tomllib

lazy import tomlkit

from slimtui.agents.installing.settings_file import Keys, SettingsFile
from slimtui.errors import SlimtuiError
from slimtui.i18n import _

_DIRECTIVES = re.compile(r"(?:#:.*\n)*")
"""Such as `#:schema`, which editors look for on the first lines."""


class TomlFile(SettingsFile):
    new_text = ""

    def parse(self, text: str) -> dict[str, Any]:
        try:
            return tomllib.loads(text)
        except (ValueError, RecursionError) as error:
            problem = _("{file}: invalid TOML: {cause}")
            raise SlimtuiError(problem.format(file=self.path, cause=error)) from None

    def with_value(self, text: str, keys: Keys, value: Any) -> str:
        if len(keys) == 1 and keys[0] not in self.parse(text):
            # tomlkit would put it between the first table and that table's comment.
            line = tomlkit.dumps({keys[0]: value}).replace("\n", _line_end(text))
            return _DIRECTIVES.sub(lambda found: found[0] + line, text, count=1)
        document, table = self._opened(text, keys)
        is_new = keys[-1] not in table
        table[keys[-1]] = value
        if is_new:
            table.item(keys[-1]).trivia.trail = _line_end(text)
        return tomlkit.dumps(document)

    def without_value(self, text: str, keys: Keys) -> str:
        document, table = self._opened(text, keys)
        del table[keys[-1]]
        return tomlkit.dumps(document)

    def _opened(self, text: str, keys: Keys) -> tuple[tomlkit.TOMLDocument, Any]:
        """The document, and the table that holds the last key."""
        try:
            document = tomlkit.parse(text)
        except ValueError:
            raise self.not_editable() from None
        table: Any = document
        for key in keys[:-1]:
            table = table.setdefault(key, {})
        return document, table


def _line_end(text: str) -> str:
    return "\r\n" if "\r\n" in text else "\n"
