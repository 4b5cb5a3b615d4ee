"""`slimtui.slim`: slimming for Python programs."""

from collections.abc import Mapping, Sequence

from slimtui.engines import get_engine
from slimtui.engines.context import Origin
from slimtui.engines.result import Slimmed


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
    settings = (
        chosen.defaults().with_values(options or {}).with_intent_and_type(intent, content_type)
    )
    return chosen.analyse(blocks, Origin(tool, command)).select(settings, [note] * len(blocks))
