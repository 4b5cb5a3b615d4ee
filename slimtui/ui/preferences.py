"""What the app remembers between runs."""

import json
import tomllib
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from slimtui.errors import SlimtuiError
from slimtui.folders import user_folder
lazy from slimtui.atomic import write_atomically
lazy from slimtui.decoding import decode_text


@dataclass(frozen=True, slots=True)
class Preferences:
    theme: str = "dark"
    layout: str = "auto"
    """auto, split or single."""
    wrap: bool = False
    show_list: bool = True
    ascii: bool = False

    @classmethod
    def load(cls) -> Preferences:
        """Whatever can still be read: nothing here is worth refusing to start for."""
        try:
            stored, defaults = json.loads(_path().read_bytes()), asdict(cls()).items()
            return cls(**{k: stored[k] for k, v in defaults if type(stored.get(k)) is type(v)})
        except OSError, ValueError, AttributeError, RecursionError:
            return cls()


def save_changes(before: Preferences, after: Preferences) -> None:
    """Only what differs, so that neither a flag of this run nor another run's choice is saved."""
    changes = dict(asdict(after).items() - asdict(before).items())
    with suppress(OSError):
        _path().parent.mkdir(parents=True, exist_ok=True)
        stored = asdict(Preferences.load()) | changes
        write_atomically(_path(), json.dumps(stored, indent=2).encode())


def read_toml(path: Path) -> dict[str, Any]:
    """A TOML file as a user saved it."""
    return parse_toml(decode_text(path.read_bytes(), str(path)), path)


def parse_toml(text: str, path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise SlimtuiError(f"{path}: {error}") from error


def _path() -> Path:
    return user_folder("config") / "preferences.json"
