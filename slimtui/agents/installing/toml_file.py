"""Settings in TOML."""

import re
from collections.abc import Callable
from contextlib import suppress
from typing import Any
lazy import tomllib

lazy import tomlkit

from slimtui.agents.installing.settings_file import Keys, SettingsFile
from slimtui.errors import SlimtuiError
from slimtui.i18n import _

_DIRECTIVES = re.compile(r"(?:#:.*\n)*")
"""Such as `#:schema`, which editors look for on the first lines."""
_TABLE = re.compile(r"^[ \t]*\[", re.MULTILINE)


class TomlFile(SettingsFile):
    new_text = ""

    def parse(self, text: str) -> dict[str, Any]:
        try:
            return tomllib.loads(text)
        except (ValueError, RecursionError) as error:
            problem = _("{file}: invalid TOML: {cause}")
            raise SlimtuiError(problem.format(file=self.path, cause=error)) from None

    def with_value(self, text: str, keys: Keys, value: Any) -> str:
        if len(keys) > 1 or keys[0] in self.parse(text):
            return self._edited(text, keys, lambda table: table.update({keys[-1]: value}))
        # tomlkit would put it between the first table and that table's comment.
        line = tomlkit.dumps({keys[0]: value}).replace("\n", "\r\n" if "\r\n" in text else "\n")
        return _DIRECTIVES.sub(lambda found: found[0] + line, text, count=1)

    def without_value(self, text: str, keys: Keys) -> str:
        return self._edited(text, keys, lambda table: table.pop(keys[-1]))

    def _edited(self, text: str, keys: Keys, edit: Callable[[Any], object]) -> str:
        """`edit` gets the table that holds the last key."""
        # tomlkit gathers the scattered parts of an array of tables, so it gets none needlessly.
        first_table = _TABLE.search(text)
        for end in (first_table.start() if first_table else len(text), len(text)):
            with suppress(ValueError):
                table = document = tomlkit.parse(text[:end])
                if keys[0] in document or end == len(text):
                    for key in keys[:-1]:
                        table = table.setdefault(key, {})
                    edit(table)
                    return tomlkit.dumps(document) + text[end:]
        raise self.not_editable()
