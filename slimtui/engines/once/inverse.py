"""Rebuild a result from what was served and the context, which proves that nothing was hidden."""

from collections.abc import Sequence
from typing import NamedTuple

from slimtui.engines.context import NO_CONTEXT, Context
from slimtui.engines.once.envelopes import unwrap
from slimtui.engines.once.layout import Part
from slimtui.engines.once.markers import Address, Place, file_name
from slimtui.engines.once.reading import Absent, read_output, spelled_out
from slimtui.engines.once.sources import file_of, sources_with
from slimtui.errors import SlimtuiError
from slimtui.i18n import _


class Line(NamedTuple):
    text: str | None
    """None for a line that a budget cut."""
    number: int | None = None
    """Its number in the file, if that was taken off it."""
    path: str = ""
    """Its file, if a search's path was taken off it."""


def rebuild(blocks: Sequence[str], context: Context = NO_CONTEXT) -> list[list[Line]]:
    """Each block's original lines. For a command's output in Codex's JSON, the output's lines."""
    return [_rebuild_text(unwrap(block)[0], context) for block in blocks]


def _rebuild_text(text: str, context: Context) -> list[Line]:
    output = read_output(text) or [Part(0, text.split("\n"))]
    parts = list(spelled_out(output))
    for item in output:
        if isinstance(item, Absent) and item.place and item.source:
            found = _lines_at(item.place, item.source, item.stop - item.start, context)
            parts.append(Part(item.start, found, item.number, path=item.path))
    lines = [Line(None)] * output[-1].stop
    for start, texts, number, _role, path in parts:
        lines[start : start + len(texts)] = (
            map(Line, texts)
            if number is None
            else (Line(each, n, path) for n, each in enumerate(texts, number))
        )
    return lines


def _lines_at(place: Place, first: Address, count: int, context: Context) -> list[str]:
    if place.kind != "result" and not place.name:
        place = place._replace(name=file_name(file_of(context.call) or ""))
    for source in sources_with(context, None):
        passage = source.passage
        offset = first.line - passage.first.line
        if (
            source.place == place
            and passage.first.is_numbered == first.is_numbered
            and 0 <= offset <= len(passage.lines) - count
        ):
            return passage.lines[offset : offset + count]
    raise SlimtuiError(_("a reference points at lines that are not in the context"))
