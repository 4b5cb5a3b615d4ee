"""The engines: text and settings in, slimmed text and each line's fate out. No I/O."""

from collections.abc import Sequence
from functools import cache
from importlib import import_module
from typing import NamedTuple

from slimtui.engines.base import Engine
from slimtui.engines.recovery import usual_notes_in
from slimtui.errors import SlimtuiError
from slimtui.i18n import _

ENGINE_NAMES = ("token-slimmer", "noise-filter", "focus", "once")
COMMAND_ENGINE = "focus"
"""The default where there is no context and a budget is wanted: `slim` and `slimtui.slim`."""
LIVE_DEFAULT = "once"
"""The engine that `slimtui on` runs unless told otherwise."""


class Markers(NamedTuple):
    """What a logged result's markers tell."""

    engine: str | None = None
    notes: tuple[str | None, ...] = ()
    """Each block's recovery note, then any further ones: one call can run `slim` several times."""


_NO_MARKERS = Markers()


@cache
def get_engine(name: str) -> Engine:
    if name not in ENGINE_NAMES:
        raise SlimtuiError(
            _("there is no engine {name}; choose from: {names}").format(
                name=name, names=", ".join(ENGINE_NAMES)
            )
        )
    engine: Engine = import_module(f"{__name__}.{name.replace('-', '_')}").ENGINE
    return engine


@cache
def all_engines() -> tuple[Engine, ...]:
    return tuple(map(get_engine, ENGINE_NAMES))


def recognise(blocks: Sequence[str]) -> Markers:
    """The engine that wrote these blocks, and their recovery notes.

    There can be notes without an engine: other output may stand around that of `slim`.
    """
    engine = next((engine for engine in all_engines() if engine.recognise(blocks)), None)
    usual = list(map(usual_notes_in, blocks))
    if engine is None and not any(usual):
        return _NO_MARKERS
    firsts = [
        (engine.note_in(block) if engine else None) or next(iter(notes), None)
        for block, notes in zip(blocks, usual, strict=True)
    ]
    further = dict.fromkeys(note for notes in usual for note in notes if note not in firsts)
    return Markers(engine.name if engine else None, (*firsts, *further))
