"""A profile's effective config: what each plugin would be started with."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from slimtui.agents.dsh.cordis.layers import (
    LIVE_ID,
    PLUGINS,
    SESSION_STORE,
    Composition,
    Entry,
    Layer,
    read_layers,
)
from slimtui.agents.installing.files import SeenFiles
from slimtui.engines.settings import Settings
from slimtui.errors import SlimtuiError
from slimtui.i18n import _
lazy from slimtui.agents.dsh.cordis.document import Node, fault

STOCK_PROFILES = ("web", "sdk", "headless", "acp")
WHOLE_CONFIG = "config"
"""The dotted key of a config that is one value, and no mapping."""


class PluginConfig:
    def __init__(self, entry: Entry | None) -> None:
        self.installed = entry is not None
        self.disabled = bool(entry and entry.disabled)
        row = entry and (entry.winner("config") or entry.insert)
        self.source = row.layer.path if row else None
        """The file whose `config` wins, else the one that inserts the plugin."""
        root = row and row.node.children.get("config")
        self.nodes = dict(_leaves(root)) if root and root.data is not None else {}
        """By dotted key."""
        self.unknown = {key: node.scripts for key, node in self.nodes.items() if node.scripts}
        """The expressions of each key that `!!js` sets."""
        self.config = {key: node.data for key, node in self.nodes.items() if not node.scripts}

    def is_unknown(self, key: str) -> bool:
        """Whether a script sets `key`, alone or with the keys around it."""
        return any(name in self.unknown for name in (key, key.partition(".")[0], WHOLE_CONFIG))

    def over(self, defaults: Settings) -> tuple[Settings, Mapping[str, SlimtuiError]]:
        """`defaults` under the values that the plugin accepts, and why it rejects the others."""
        settings, rejected = defaults, {}
        sections = {key.partition(".")[0] for key in defaults.options if "." in key}
        for key, node in self.nodes.items():
            try:
                if key in self.unknown:
                    if key not in sections and key != WHOLE_CONFIG:
                        settings.option(key)
                elif key == WHOLE_CONFIG:
                    raise SlimtuiError(_("config must be a mapping of options"))
                elif key.startswith('"'):
                    raise SlimtuiError(_("{key} must be nested, with no dot").format(key=key))
                elif key not in sections or node.data is not None:
                    settings = settings.with_values({key: node.data})
            except SlimtuiError as error:
                rejected[key] = fault(self.source, node.line, str(error))
        return settings, rejected


class Config:
    """One profile's layers as they were when read. `assumed` stands in for what files hold."""

    def __init__(self, home: Path, profile: str | None, assumed: SeenFiles | None = None) -> None:
        self.home, self.profile = home, profile
        self.seen = SeenFiles(assumed or {})
        self.layers = read_layers(home, profile, self.seen)

    @cached_property
    def entries(self) -> Composition:
        """Raises for a file that would stop dsh from starting."""
        return Composition(self.layers)

    @property
    def own_layers(self) -> list[Layer]:
        """The user's: the profile's file if there is a profile, and then the home's."""
        return [layer for layer in self.layers if not layer.bundle]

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
        return PluginConfig(self.entries.find(plugin))

    def layer_to_edit(self, entry: Entry) -> Layer:
        """The user's file whose `config` wins, else the first of theirs that reaches the entry."""
        rows = filter(None, (entry.winner("config"), entry.insert))
        return next((row.layer for row in rows if not row.layer.bundle), self.own_layers[0])


def load_config(home: Path, profile: str | None = None) -> Config:
    """Of `profile`; else of the first that runs slimtui, or a plugin, or has one, or of any."""
    profiles = list_profiles(home)
    if profile is None:
        best = min(readable_profiles(home, ["token-slim", LIVE_ID]), key=_rank, default=None)
        return best or Config(home, min(profiles, key=_stock_first, default=None))
    if profile not in profiles:
        problem = _("there is no profile {name} in {home}; it has: {names}")
        names = ", ".join(profiles) or _("none")
        raise SlimtuiError(problem.format(name=profile, home=home, names=names))
    return Config(home, profile)


def list_profiles(home: Path) -> list[str]:
    names = (folder.name for folder in home.glob("profiles/[!.]*/"))
    return sorted(name for name in names if name != "node_modules")


def readable_profiles(
    home: Path, naming: Sequence[str] = ("",), assumed: SeenFiles | None = None
) -> Iterator[Config]:
    """Stock names first. Parsing is slow, so `naming` passes over those with none of its words."""
    for profile in sorted(list_profiles(home), key=_stock_first):
        with suppress(SlimtuiError):
            config = Config(home, profile, assumed)
            texts = [f"{layer.bundle} {layer.text}" for layer in config.layers]
            if any(word in text for text in texts for word in naming) and config.entries:
                yield config


def _stock_first(profile: str) -> int:
    return (*STOCK_PROFILES, profile).index(profile)


def _rank(config: Config) -> tuple[bool, int]:
    merits = [*map(config.runs, PLUGINS), *(config.plugin(name).installed for name in PLUGINS)]
    return not config.runs(LIVE_ID), [*merits, True].index(True)


def _leaves(node: Node, path: tuple[str, ...] = ()) -> Iterator[tuple[str, Node]]:
    if not isinstance(node.data, dict) or (path and not node.data):
        yield ".".join(path) or WHOLE_CONFIG, node
        return
    for name, child in node.children.items():
        # The plugin knows no key with a dot in it; quoted, it matches no option here either.
        yield from _leaves(child, (*path, f'"{name}"' if "." in str(name) else str(name)))
