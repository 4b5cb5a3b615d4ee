"""Values as YAML text that dsh reads back as the same values."""

import json
import re
from typing import Any, NamedTuple

from slimtui.agents.dsh.cordis.document import Script, read_scalar

_BARE = re.compile(r"[A-Za-z][A-Za-z0-9_./-]*")
_YAML_1_1_WORDS = {"y", "n", "yes", "no", "on", "off"}
"""Strings to dsh, but quoted all the same: other tools take them for booleans."""


class Renderer(NamedTuple):
    ascii_only: bool = False
    """For a file that is not UTF-8, where dsh would misread anything else."""

    def inline(self, value: Any, in_flow: bool = False) -> str:
        """`value` on one line. `in_flow`: it stands inside brackets or braces."""
        match value:
            case dict():
                return "{" + ", ".join(self.pair(k, v) for k, v in value.items()) + "}"
            case list():
                return "[" + ", ".join(self.inline(item, True) for item in value) + "]"
            case Script():
                return self._script(value, in_flow)
            case str():
                return self._string(value)
            case float():
                return repr(value).replace("inf", ".inf").replace("nan", ".nan")
        return json.dumps(value)

    def pair(self, key: str, value: Any) -> str:
        """One item of a flow mapping."""
        return f"{self._string(key)}: {self.inline(value, True)}"

    def block(self, value: Any) -> list[str]:
        """`value` as lines in block style."""
        if not _is_nested(value):
            return [self.inline(value)]
        if isinstance(value, list):
            return [
                ("  " if index else "- ") + line
                for item in value
                for index, line in enumerate(self.block(item))
            ]
        lines = []
        for key, item in value.items():
            is_of_strings = isinstance(item, list) and all(isinstance(one, str) for one in item)
            if _is_nested(item) and not is_of_strings:
                lines.append(f"{self._string(key)}:")
                lines += ["  " + line for line in self.block(item)]
            else:
                lines.append(f"{self._string(key)}: {self.inline(item)}")
        return lines

    def _script(self, script: Script, in_flow: bool) -> str:
        source = script.source
        breaks_flow = in_flow and re.search(r"[\[\]{},]", source) and source[-1] not in "'\""
        if source.isprintable() and source and not breaks_flow and self._fits(source):
            return source
        return f"!!js {self._quoted(script.expression)}"

    def _string(self, text: str) -> str:
        is_word = _BARE.fullmatch(text) and text.lower() not in _YAML_1_1_WORDS
        return text if is_word and read_scalar(text) == text else self._quoted(text)

    def _quoted(self, text: str) -> str:
        # Single quotes leave the backslashes of patterns and Windows paths as they are.
        if text.isprintable() and self._fits(text):
            return "'" + text.replace("'", "''") + "'"
        return '"' + "".join(map(_escaped, text)) + '"'

    def _fits(self, text: str) -> bool:
        return text.isascii() or not self.ascii_only


def _escaped(character: str) -> str:
    code = ord(character)
    return f"\\U{code:08x}" if code > 0xFFFF else json.dumps(character)[1:-1]


def _is_nested(value: Any) -> bool:
    return isinstance(value, dict | list) and bool(value)
