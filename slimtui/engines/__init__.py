"""The engines: text and settings in, slimmed text and each line's fate out. No I/O."""

from importlib import import_module

from slimtui.engines.base import Engine
from slimtui.errors import SlimtuiError
from slimtui.i18n import _

ENGINE_NAMES = ("token-slimmer", "noise-filter", "focus")


def get_engine(name: str) -> Engine:
    if name not in ENGINE_NAMES:
        raise SlimtuiError(
            _("there is no engine {name}; choose from: {names}").format(
                name=name, names=", ".join(ENGINE_NAMES)
            )
        )
    engine: Engine = import_module(f"{__name__}.{name.replace('-', '_')}").ENGINE
    return engine
