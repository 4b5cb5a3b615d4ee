"""What the app remembers between runs, and the keys that the user remapped."""

import json
import os
import tomllib
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from slimtui.errors import SlimtuiError
from slimtui.folders import user_folder
from slimtui.i18n import _
from slimtui.ui.actions import ACTIONS


@dataclass(slots=True)
class Preferences:
    theme: str = "dark"
    layout: str = "auto"
    """auto, split or single."""
    wrap: bool = False
    show_list: bool = True
    ascii: bool = False

    @classmethod
    def load(cls) -> "Preferences":
        """Whatever can still be read: nothing here is worth refusing to start for."""
        preferences = cls()
        with suppress(OSError, ValueError, AttributeError):
            stored = json.loads(_path().read_bytes())
            for name, default in asdict(preferences).items():
                if isinstance(stored.get(name), type(default)):
                    setattr(preferences, name, stored[name])
        return preferences

    def save(self) -> None:
        with suppress(OSError):
            _path().parent.mkdir(parents=True, exist_ok=True)
            draft = _path().with_suffix(f".{os.getpid()}")
            draft.write_text(json.dumps(asdict(self), indent=2), encoding="utf-8")
            draft.replace(_path())


def load_remapped_keys() -> dict[str, str]:
    path = user_folder("config") / "keys.toml"
    remapped = read_toml(path) if path.exists() else {}
    for action, keys in remapped.items():
        if action not in ACTIONS or not isinstance(keys, str):
            raise SlimtuiError(
                _("{path}: {action} must be an action's id, set to a string of keys").format(
                    path=path, action=action
                )
            )
    return remapped


def read_toml(path: Path) -> dict[str, Any]:
    """A TOML file as a user saved it."""
    from slimtui.decoding import decode_text

    return parse_toml(decode_text(path.read_bytes(), str(path)), path)


def parse_toml(text: str, path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise SlimtuiError(f"{path}: {error}") from error


def _path() -> Path:
    return user_folder("config") / "preferences.json"
