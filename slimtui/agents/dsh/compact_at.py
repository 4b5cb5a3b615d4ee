"""When dsh compacts: the `config` of its compaction-basic row, or in the web app of our plugin."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

from slimtui.agents.dsh.cordis.config import Config
from slimtui.agents.dsh.cordis.layers import Layer, Reader
from slimtui.agents.dsh.cordis.patch_file import INSERT, PatchFile
from slimtui.agents.dsh.facts import recent_tokens
from slimtui.agents.installing import Control, check_range
from slimtui.agents.installing.shim import OwnFiles
from slimtui.agents.live_files import FOLDER
lazy from slimtui.agents.installing.draft import Draft

_ROW, _WEB_ROW = "compaction-basic", "slimtui-compaction"
_WINDOW, _BUDGET = 1_000_000, 744_000
"""What `thresholdRatio` and `retainRatio` are shares of."""
_LEAST, _MOST = 40_000, 678_464
_PLUGIN = Path(__file__).with_name("shim") / "compaction.mjs"


def control(config: Config, chosen_profile: str | None) -> Control:
    plugin = _installed_plugin(config)
    # Without a version beside a plugin, every request of dsh 0.1 fails.
    package = {"name": _WEB_ROW, "version": "1.0.0", "private": True}
    files: OwnFiles = {plugin.with_name("package.json"): package, plugin: _PLUGIN}
    return Control(partial(_read, config), partial(_write, config, chosen_profile), files=files)


def _read(config: Config) -> int | None:
    row = _WEB_ROW if _is_web(config.profile, config.layers) else _ROW
    ratio = _row_config(config.layers, row)[1].get("thresholdRatio")
    is_valid = isinstance(ratio, int | float) and 0 < ratio <= 1
    return min(round(ratio * _WINDOW), _MOST) if ratio and is_valid else None


def _write(config: Config, chosen: str | None, draft: Draft, tokens: int) -> None:
    """In the home's file, unless one profile is chosen or a profile has a config of its own."""
    check_range("compactAt", tokens, _LEAST, _MOST)
    # Unless less is retained than the threshold, dsh silently stops compacting.
    values = {"thresholdRatio": tokens / _WINDOW, "retainTokens": recent_tokens(tokens)}
    reader = Reader(config.home, draft.now)
    profiles = {name: reader.layers(name) for name in ([chosen] if chosen else config.profiles)}
    web = [layers for name, layers in profiles.items() if _is_web(name, layers)]
    plain = [layers for layers in profiles.values() if layers not in web]
    if not (chosen or any(_row_config(layers[:-1], _ROW)[0] for layers in plain)):
        plain = [reader.layers(None)]
    for layers in plain:
        _write_row(draft, layers, values)
    # A home with no profile yet may get either kind.
    for layers in web if profiles else plain:
        file = PatchFile(_own_layer(layers).path)
        draft.put(file, (INSERT, _WEB_ROW), _installed_plugin(config).as_uri())
        draft.put(file, (_WEB_ROW, "config"), values)


def _write_row(draft: Draft, layers: Sequence[Layer], values: dict[str, Any]) -> None:
    source, present = _row_config(layers, _ROW)
    if "retainRatio" in present:
        # dsh refuses a config that says in both ways what to retain.
        retained = round(values["retainTokens"] / _BUDGET, 4)
        values = {"thresholdRatio": values["thresholdRatio"], "retainRatio": retained}
    if source is None or source.bundle:
        # dsh replaces a config whole, so a new one restates the bundle's.
        source, values = _own_layer(layers), present | values
    for key, value in values.items():
        draft.put(PatchFile(source.path), (_ROW, "config", key), value)


def _row_config(layers: Sequence[Layer], row: str) -> tuple[Layer | None, dict[str, Any]]:
    """The last layer that gives the row a config, and that config."""
    for layer in reversed(layers):
        if layer.text and row in layer.text:
            values = PatchFile(layer.path).parse(layer.text).get(row, {}).get("config")
            if isinstance(values, dict):
                return layer, values
    return None, {}


def _own_layer(layers: Sequence[Layer]) -> Layer:
    """The profile's file; with no profile, the home's."""
    return next(layer for layer in layers if not layer.bundle)


def _is_web(profile: str | None, layers: Sequence[Layer]) -> bool:
    return profile == "web" or any(layer.bundle.endswith("/dsh-web-app") for layer in layers)


def _installed_plugin(config: Config) -> Path:
    return config.home / FOLDER / "compaction" / _PLUGIN.name
