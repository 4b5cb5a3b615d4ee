"""A profile's effective config: what each plugin would be started with."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from slimtui.agents.dsh.cordis.layers import (
    LIVE_ID,
    PLUGINS,
    SESSION_STORE,
    Composition,
    Entry,
    Layer,
    Reader,
)
from slimtui.agents.installing.files import SeenFiles
from slimtui.engines.settings import Settings
from slimtui.errors import SlimtuiError
from slimtui.i18n import _
lazy from slimtui.agents.dsh.cordis.document import Node, Script, fault

STOCK_PROFILES = ("web", "sdk", "headless", "acp")
WHOLE_CONFIG = "config"
"""The key in `PluginConfig.unknown` when one script gives the whole config."""


@dataclass(frozen=True, slots=True)
class PluginConfig:
    installed: bool = False
    disabled: bool = False
    config: Mapping[str, Any] = field(default_factory=dict)
    """The values that are written out, under dotted keys."""
    unknown: Mapping[str, str] = field(default_factory=dict)
    """The expression of each dotted key that `!!js` sets."""
    source: Path | None = None
    """The file whose `config` wins, else the one that inserts the plugin."""
    lines: Mapping[str, int] = field(default_factory=dict)
    """Where in `source` each key stands."""

    def is_unknown(self, key: str) -> bool:
        """Whether a script sets `key`, alone or with the keys around it."""
        return any(name in self.unknown for name in (key, key.partition(".")[0], WHOLE_CONFIG))

    def settings(self, defaults: Settings, lenient: bool = False) -> Settings:
        """`defaults` under this config. What the plugin rejects raises, unless `lenient`."""
        settings = defaults
        sections = {key.partition(".")[0] for key in defaults.options if "." in key}
        for key, line in self.lines.items():
            try:
                if key in self.unknown:
                    if key not in sections and key != WHOLE_CONFIG:
                        settings.option(key)
                elif key == WHOLE_CONFIG:
                    raise SlimtuiError(_("config must be a mapping of options"))
                elif key.startswith('"'):
                    raise SlimtuiError(_("{key} must be nested, with no dot").format(key=key))
                elif key not in sections or self.config[key] is not None:
                    settings = settings.with_values({key: self.config[key]})
            except SlimtuiError as error:
                if not lenient:
                    raise fault(self.source, line, str(error)) from None
        return settings


class Config:
    """One profile's layers as they were when read."""

    def __init__(
        self,
        home: Path,
        profile: str | None,
        profiles: Sequence[str],
        layers: Sequence[Layer],
        seen: SeenFiles,
    ) -> None:
        self.home = home
        self.profile = profile
        self.profiles = profiles
        self.layers = layers
        self.seen = seen
        self.entries = Composition(layers)

    @property
    def warnings(self) -> list[str]:
        warnings = list(self.entries.warnings)
        if (root := self._written_root()) and not root.is_absolute() and not root.is_dir():
            note = _(
                "dsh keeps its logs in {root} under the folder where it is started, and there is "
                "none here. Run slimtui in that folder too, or name the logs with --home"
            )
            warnings.append(note.format(root=root))
        return warnings

    @property
    def session_root(self) -> Path | None:
        """Where the config moves the logs to. A relative root counts from the current folder."""
        root = self._written_root()
        return root and root.absolute()

    def _written_root(self) -> Path | None:
        root = self.plugin(SESSION_STORE).config.get("root")
        return Path(os.path.expanduser(root)) if isinstance(root, str) and root.strip() else None

    def runs(self, plugin: str) -> bool:
        entry = self.entries.find(plugin)
        return entry is not None and not entry.disabled

    def plugin(self, plugin: str) -> PluginConfig:
        entry = self.entries.find(plugin)
        return _describe(entry) if entry else PluginConfig()


def load_config(home: Path, profile: str | None = None) -> Config:
    """The config of `profile`; without one, of the profile most likely meant."""
    profiles = _list_profiles(home)
    if profile is None:
        return _likeliest(home, profiles)
    if profile not in profiles:
        raise SlimtuiError(
            _("there is no profile {name} in {home}; it has: {names}").format(
                name=profile, home=home, names=", ".join(profiles) or _("none")
            )
        )
    reader = Reader(home)
    return Config(home, profile, profiles, reader.layers(profile), reader.seen)


def _list_profiles(home: Path) -> list[str]:
    try:
        folders = list((home / "profiles").iterdir())
    except FileNotFoundError, NotADirectoryError:
        return []
    names = (folder.name for folder in folders if folder.is_dir())
    return sorted(name for name in names if name != "node_modules" and not name.startswith("."))


def readable_profiles(
    home: Path, naming: Sequence[str] = ("",), assumed: SeenFiles | None = None
) -> Iterator[Config]:
    """Stock names first. Parsing is slow, so `naming` passes over those with none of its words."""
    profiles = _list_profiles(home)
    for profile in _stock_first(profiles):
        reader = Reader(home, assumed)
        with suppress(SlimtuiError):
            layers = reader.layers(profile)
            if any(word in f"{one.bundle} {one.text}" for one in layers for word in naming):
                yield Config(home, profile, profiles, layers, reader.seen)


def _stock_first(profiles: list[str]) -> list[str]:
    return list(dict.fromkeys([*(name for name in STOCK_PROFILES if name in profiles), *profiles]))


def _likeliest(home: Path, profiles: list[str]) -> Config:
    """The first profile that runs slimtui; else a plugin; else that has one; else the first."""
    if best := min(readable_profiles(home, ["token-slim", LIVE_ID]), key=_rank, default=None):
        return best
    reader, first = Reader(home), next(iter(_stock_first(profiles)), None)
    return Config(home, first, profiles, reader.layers(first), reader.seen)


def _rank(config: Config) -> tuple[bool, int]:
    plugins = [config.plugin(name) for name in PLUGINS]
    merits = [p.installed and not p.disabled for p in plugins] + [p.installed for p in plugins]
    return not config.runs(LIVE_ID), [*merits, True].index(True)


def _describe(entry: Entry) -> PluginConfig:
    row = entry.winner("config")
    if row is None:
        source = entry.insert.layer.path if entry.insert else None
        return PluginConfig(True, entry.disabled, source=source)

    def leaves(node: Node, prefix: str) -> Iterator[tuple[str, Node]]:
        if not isinstance(node.data, dict):
            yield prefix.removesuffix(".") or WHOLE_CONFIG, node
            return
        if prefix and not node.data:
            yield prefix.removesuffix("."), node
        for name, child in node.children.items():
            # The plugin knows no key with a dot in it; quoted, it matches no option here either.
            label = f'"{name}"' if "." in str(name) else name
            yield from leaves(child, f"{prefix}{label}.")

    values, unknown, lines = {}, {}, {}
    root = row.node.children["config"]
    for key, node in leaves(root, "") if root.data is not None else ():
        lines[key] = node.line
        items = node.data if isinstance(node.data, list) else [node.data]
        if scripts := [item.expression for item in items if isinstance(item, Script)]:
            unknown[key] = ", ".join(scripts)
        else:
            values[key] = node.data
    return PluginConfig(True, entry.disabled, values, unknown, row.layer.path, lines)
