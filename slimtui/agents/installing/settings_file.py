"""One of an agent's settings files, whatever its format, edited a value at a time."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from slimtui.agents.installing.files import SeenFiles
from slimtui.errors import SlimtuiError
from slimtui.i18n import _

Keys = tuple[str, ...]
"""They lead from the top of a file to one value."""


class WrittenValue(NamedTuple):
    """A value that slimtui put in a user's file, with what it takes to take it back."""

    keys: Keys
    value: Any
    earlier: tuple[Any, ...] = ()
    """The value that it replaced, if there was one."""
    new_sections: int = 0
    """How many of the sections around it were made for it."""


class SettingsFile(ABC):
    """Edits leave every other character where it was."""

    new_text: str
    """What a file that does not exist yet starts as."""

    def __init__(self, path: Path) -> None:
        self.path = path

    @abstractmethod
    def parse(self, text: str) -> dict[str, Any]:
        """Raises `SlimtuiError` with the cause."""

    @abstractmethod
    def with_value(self, text: str, keys: Keys, value: Any) -> str:
        """Each key but the last leads to a section, or to nothing yet."""

    @abstractmethod
    def without_value(self, text: str, keys: Keys) -> str:
        """The value is there."""

    def get(self, files: SeenFiles, *keys: str) -> Any:
        """The value that `keys` lead to, or None."""
        text = files.text(self.path)
        found = _trail(self.parse(self.new_text if text is None else text), keys)
        return found[-1] if len(found) > len(keys) else None

    def put(self, text: str, keys: Keys, value: Any) -> tuple[str, WrittenValue]:
        found = _trail(self.parse(text), keys)
        if len(found) > len(keys):
            written = WrittenValue(keys, value, (found[-1],))
        elif isinstance(found[-1], dict):
            written = WrittenValue(keys, value, (), len(keys) - len(found))
        else:
            raise self.not_editable()
        text = text if self.holds(text, written) else self.with_value(text, keys, value)
        if not self.holds(text, written):
            raise self.not_editable()
        return text, written

    def holds(self, text: str, written: WrittenValue) -> bool:
        return _trail(self.parse(text), written.keys)[len(written.keys) :] == [written.value]

    def take_back(self, text: str, values: Sequence[WrittenValue]) -> str:
        """`text` as it would be without these. One that the user has changed since is theirs."""
        for written in reversed(values):
            keys = written.keys
            if self.holds(text, written) and written.earlier:
                text = self.put(text, keys, written.earlier[0])[0]
            elif self.holds(text, written):
                text = self.without_value(text, keys)
            for length in reversed(range(len(keys) - written.new_sections, len(keys))):
                if self.holds(text, WrittenValue(keys[:length], {})):
                    text = self.without_value(text, keys[:length])
        return text

    def not_editable(self) -> SlimtuiError:
        problem = _("{file} cannot be edited without changing something else; edit it by hand")
        return SlimtuiError(problem.format(file=self.path))


def nested(keys: Keys, value: Any) -> Any:
    """`value` inside a section for each of `keys`."""
    return {keys[0]: nested(keys[1:], value)} if keys else value


def _trail(data: Any, keys: Keys) -> list[Any]:
    """`data`, and what each key in turn leads to, as far as they go."""
    found = [data]
    for key in keys:
        if not (isinstance(found[-1], dict) and key in found[-1]):
            break
        found.append(found[-1][key])
    return found
