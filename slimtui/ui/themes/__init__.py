"""Theme files, and the styles that they give to the roles of text."""

import os
from pathlib import Path
from string import Template
from typing import Any

from rich.color import Color, ColorParseError
from rich.errors import StyleSyntaxError
from rich.style import Style

from slimtui.engines.result import MAX_HEAT
from slimtui.errors import SlimtuiError
from slimtui.folders import user_folder
from slimtui.i18n import _
from slimtui.ui.preferences import Preferences, parse_toml, read_toml

_PACKAGE = Path(__file__).parents[2]


class Palette:
    """One theme. `palette["muted cursor"]` is the style of those roles, the later on top."""

    def __init__(self, name: str, data: dict[str, Any]) -> None:
        self.name = name
        self.dark = bool(data["dark"])
        self.colors = {role: Color.parse(color) for role, color in data["colors"].items()}
        if len(data["heat"]) != MAX_HEAT + 1:
            raise ValueError(_("heat needs {count} colours").format(count=MAX_HEAT + 1))
        heat = {f"heat{level}": color for level, color in enumerate(data["heat"])}
        self._styles = {
            role: Style.parse(Template(style).substitute(data["colors"]))
            for role, style in (data["styles"] | heat).items()
        }

    def __getitem__(self, roles: str) -> Style:
        if roles not in self._styles:
            named = (self._styles[role] for role in roles.split() if not role.startswith("@"))
            self._styles[roles] = sum(named, Style.null())
        return self._styles[roles]


def theme_files() -> dict[str, Path]:
    """The bundled themes, then the user's, by name."""
    folders = (_bundled_folder(), user_folder("config") / "themes")
    return {path.stem: path for folder in folders for path in sorted(folder.glob("*.toml"))}


def load_palette(name: str) -> Palette:
    files = theme_files()
    if name not in files:
        raise SlimtuiError(
            _("there is no theme {name}; choose from: {names}").format(
                name=name, names=", ".join(files)
            )
        )
    own = _read(files[name])
    try:
        data = _read(_bundled_folder() / "dark.toml")
        bases = [_read(_bundled_folder() / f"{own['extends']}.toml")] if "extends" in own else []
        for layer in (*bases, own):
            for key, value in layer.items():
                data[key] = data[key] | value if isinstance(data.get(key), dict) else value
        return Palette(name, data)
    except (
        AttributeError,
        ColorParseError,
        KeyError,
        StyleSyntaxError,
        TypeError,
        ValueError,
    ) as error:
        raise SlimtuiError(f"{files[name]}: {error}") from error


def starting_palette(asked: str | None, preferences: Preferences) -> Palette:
    """The theme asked for, else the remembered one if it is still there."""
    if os.environ.get("NO_COLOR"):
        return load_palette("terminal")
    remembered = preferences.theme if preferences.theme in theme_files() else "dark"
    return load_palette(asked or remembered)


def _read(path: Path) -> dict[str, Any]:
    if path.parent == _bundled_folder():
        return parse_toml(path.read_text(encoding="utf-8"), path)
    return read_toml(path)


def _bundled_folder() -> Path:
    # A wheel carries themes/ inside the package; a checkout has it beside the package.
    return _PACKAGE / "themes" if (_PACKAGE / "themes").is_dir() else _PACKAGE.parent / "themes"
