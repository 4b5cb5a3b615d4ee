"""When dsh compacts: the `config` of its compaction-basic row, or in the web app of our plugin."""

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any
lazy from compression import zstd

from slimtui.agents.dsh.cordis.config import Config, list_profiles
from slimtui.agents.dsh.cordis.layers import Layer
from slimtui.agents.dsh.cordis.patch_file import INSERT, PatchFile
from slimtui.agents.dsh.facts import default_threshold, recent_tokens
from slimtui.agents.installing import Control, check_range
from slimtui.agents.installing.shim import OwnFiles
from slimtui.agents.live_files import FOLDER
from slimtui.errors import SlimtuiError
from slimtui.i18n import _
lazy from slimtui.agents.installing.draft import Draft

_ROW, _WEB_ROW = "compaction-basic", "slimtui-compaction"
_USUAL_WINDOW, _LEAST = 1_000_000, 40_000
_LOGGED_WINDOW = re.compile(rb'"contextWindow": ?([1-9]\d{3,8})')
_LATEST_LOGS, _LOG_START_BYTES = 5, 1 << 18
_RETAINED_SHARE = 0.16 / 0.678
"""Of the threshold's ratio, as it is by default."""
_PLUGIN = Path(__file__).with_name("shim") / "compaction.mjs"


def control(config: Config, chosen_profile: str | None) -> Control:
    plugin = _installed_plugin(config)
    # Without a version beside a plugin, every request of dsh 0.1 fails.
    package = {"name": _WEB_ROW, "version": "1.0.0", "private": True}
    files: OwnFiles = {plugin.with_name("package.json"): package, plugin: _PLUGIN}
    return Control(partial(_read, config), partial(_write, config, chosen_profile), files=files)


def _read(config: Config) -> int | None:
    row = _WEB_ROW if _is_web(config) else _ROW
    ratio = _row_config(config.layers, row)[1].get("thresholdRatio")
    if not (isinstance(ratio, int | float) and 0 < ratio <= 1):
        return None
    window = _windows(config.home)[0]
    return min(round(ratio * window), _latest_threshold(window))


def _write(config: Config, chosen: str | None, draft: Draft, tokens: int) -> None:
    """In the home's file, unless one profile is chosen or a profile has a config of its own."""
    window, *others = _windows(config.home)
    if others:
        problem = _(
            "dsh has one threshold for all models, as a share of the window, and your latest "
            "sessions had windows of {first:,} and {second:,} tokens"
        )
        raise SlimtuiError(problem.format(first=window, second=others[0]))
    check_range("compactAt", tokens, _LEAST, _latest_threshold(window))
    # Unless less is retained than the threshold, dsh silently stops compacting.
    values = {"thresholdRatio": tokens / window, "retainTokens": recent_tokens(tokens)}
    names = [chosen] if chosen else list_profiles(config.home)
    profiles = [Config(config.home, name, draft.now) for name in names]
    plain = [profile for profile in profiles if not _is_web(profile)]
    if not (chosen or any(_row_config(profile.layers[:-1], _ROW)[0] for profile in plain)):
        plain = [Config(config.home, None, draft.now)]
    for profile in plain:
        _write_row(draft, profile, values)
    # A home with no profile yet may get either kind.
    for profile in filter(_is_web, profiles) if profiles else plain:
        file = PatchFile(profile.own_layers[0].path)
        draft.put(file, (INSERT, _WEB_ROW), _installed_plugin(config).as_uri())
        draft.put(file, (_WEB_ROW, "config"), values)


def _write_row(draft: Draft, config: Config, values: dict[str, Any]) -> None:
    source, present = _row_config(config.layers, _ROW)
    if "retainRatio" in present:
        # dsh refuses a config that says in both ways what to retain.
        retained = round(values["thresholdRatio"] * _RETAINED_SHARE, 4)
        values = {"thresholdRatio": values["thresholdRatio"], "retainRatio": retained}
    if source is None or source.bundle:
        # dsh replaces a config whole, so a new one restates the bundle's.
        source, values = config.own_layers[0], present | values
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


def _is_web(config: Config) -> bool:
    bundles = (layer.bundle for layer in config.layers)
    return config.profile == "web" or any(name.endswith("/dsh-web-app") for name in bundles)


def _windows(home: Path) -> list[int]:
    """Of the models in the latest sessions, the very latest first."""
    found: list[int] = []
    with suppress(OSError):
        logs = sorted(home.glob("sessions/*/*/session*.jsonl*"), key=os.path.getmtime)
        for log in reversed(logs[-_LATEST_LOGS:]):
            opener = zstd.open if log.suffix == ".zstd" else open
            with suppress(EOFError, zstd.ZstdError), opener(log, "rb") as file:
                found += map(int, _LOGGED_WINDOW.findall(file.read(_LOG_START_BYTES)))
    return list(dict.fromkeys(found)) or [_USUAL_WINDOW]


def _latest_threshold(window: int) -> int:
    return default_threshold(window) or window * 4 // 5


def _installed_plugin(config: Config) -> Path:
    return config.home / FOLDER / "compaction" / _PLUGIN.name
