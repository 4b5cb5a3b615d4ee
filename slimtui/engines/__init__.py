"""The engines: text and settings in, slimmed text and each line's fate out. No I/O."""

from collections.abc import Mapping, Sequence
from importlib import import_module

from slimtui.engines.base import Engine, Origin
from slimtui.engines.result import Slimmed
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


def slim(
    text: str | Sequence[str],
    engine: str = "focus",
    tool: str = "bash",
    command: str = "",
    options: Mapping[str, object] | None = None,
    intent: bool = False,
    note: str | None = None,
    content_type: str | None = None,
) -> Slimmed:
    """Slim one tool result, given as a text or as a list of text blocks.

    `options` uses the names of cordis.patch.yml, and a bad one raises `SlimtuiError`.
    `note` is the recovery note for the markers.
    """
    blocks = [text] if isinstance(text, str) else list(text)
    chosen = get_engine(engine)
    settings = chosen.defaults().with_values(options or {}).with_reading(intent, content_type)
    return chosen.analyse(blocks, Origin(tool, command)).select(settings, [note] * len(blocks))
