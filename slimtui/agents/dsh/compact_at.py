"""When dsh compacts: the `config` of its compaction-basic row."""

from collections.abc import Sequence
from typing import Any

from slimtui.agents.dsh.cordis.config import Config
from slimtui.agents.dsh.cordis.layers import Layer, Reader
from slimtui.agents.dsh.cordis.patch_file import PatchFile
from slimtui.agents.dsh.facts import recent_tokens
from slimtui.agents.installing import check_range
from slimtui.errors import SlimtuiError
from slimtui.i18n import _
lazy from slimtui.agents.installing.draft import Draft

_ROW = "compaction-basic"
_WINDOW, _BUDGET = 1_000_000, 744_000
"""What `thresholdRatio` and `retainRatio` are shares of."""
_LEAST, _MOST = 40_000, 678_464
_WEB = "web"


def read(config: Config) -> int | None:
    ratio = _row_config(config.layers)[1].get("thresholdRatio")
    if config.profile == _WEB or not (isinstance(ratio, int | float) and 0 < ratio <= 1):
        return None
    return min(round(ratio * _WINDOW), _MOST)


def write(config: Config, chosen: str | None, draft: Draft, tokens: int) -> None:
    """In the home's file, unless one profile is chosen or a profile has a config of its own."""
    check_range("compactAt", tokens, _LEAST, _MOST)
    profiles = [chosen] if chosen else config.profiles
    if _WEB in profiles:
        cause = _(
            "dsh's web profile keeps its compaction settings inside each preset, where no row "
            "can reach them, so compactAt does nothing there."
        )
        if len(profiles) == 1:
            raise SlimtuiError(cause)
        draft.notes.append(cause)
    layers = [Reader(config.home, draft.now).layers(name) for name in profiles if name != _WEB]
    if not chosen and not any(_row_config(own[:-1])[1] for own in layers):
        layers = [Reader(config.home, draft.now).layers(None)]
    for own in layers:
        source, values = _row_config(own)
        target = source if source and not source.bundle else own[-2:][0]
        # dsh replaces a config whole, so a new one restates the bundle's.
        wanted = _wanted(tokens, values) if target is source else values | _wanted(tokens, values)
        for key, value in wanted.items():
            draft.put(PatchFile(target.path), (_ROW, "config", key), value)


def _wanted(tokens: int, values: dict[str, Any]) -> dict[str, Any]:
    """Unless less is retained than the threshold, dsh silently stops compacting."""
    retained = recent_tokens(tokens)
    wanted: dict[str, Any] = {"thresholdRatio": tokens / _WINDOW}
    # It refuses a config with both ways to say so.
    if "retainRatio" in values:
        return wanted | {"retainRatio": round(retained / _BUDGET, 4)}
    return wanted | {"retainTokens": retained}


def _row_config(layers: Sequence[Layer]) -> tuple[Layer | None, dict[str, Any]]:
    """The last layer that gives the row a config, and that config."""
    for layer in reversed(layers):
        if layer.text and _ROW in layer.text:
            values = PatchFile(layer.path).parse(layer.text).get(_ROW, {}).get("config")
            if isinstance(values, dict):
                return layer, values
    return None, {}
