"""A model may copy a marker that it was served into a file, in place of the lines."""

from collections.abc import Iterator, Sequence
from itertools import product
from pathlib import Path

from slimtui.decoding import decode_text
from slimtui.engines import COMMAND_ENGINE, all_engines, recognise
from slimtui.engines.base import Engine
from slimtui.engines.context import CallDetails, Exchange, Origin
from slimtui.errors import SlimtuiError

_LONGEST_QUOTE = 120


def refusal_of(origin: Origin, call: CallDetails, earlier: Sequence[Exchange]) -> str | None:
    """For the model, so in English. None if the call writes no marker that is new to its file."""
    # In a shell command, a line of its own is one of a here-document.
    command_lines = origin.command.splitlines()[1:]
    written = "\n".join([*command_lines, *(change.new_text for change in call.changes)])
    for marker in _served_markers(earlier, written) if written else ():
        paths = (change.path for change in call.changes if marker in change.new_text)
        if marker in command_lines or any(marker not in _text_of(path) for path in paths):
            return (
                f"Nothing was written: {marker[:_LONGEST_QUOTE]} is a marker that slimtui put "
                "into a tool result, and no text of the file. Write the real lines instead; "
                "read them again if you need to."
            )
    return None


def _served_markers(earlier: Sequence[Exchange], written: str) -> Iterator[str]:
    for exchange, engine in product(earlier, all_engines()):
        markers = (marker for block in exchange.blocks for marker in engine.markers_in(block))
        copied = [marker for marker in markers if marker in written]
        if copied and (exchange.is_pruned or _wrote(engine, exchange.blocks)):
            yield from copied


def _wrote(engine: Engine, blocks: Sequence[str]) -> bool:
    """A file's own text may look like a marker. Notes alone show `slim` among other output."""
    found = recognise(blocks)
    return bool(found.notes) and engine.name == (found.engine or COMMAND_ENGINE)


def _text_of(path: str) -> str:
    try:
        return decode_text(Path(path).read_bytes(), path) if Path(path).is_file() else ""
    except OSError, SlimtuiError:
        return ""
