"""Rebuild a result from what was served and the context, which proves that nothing was hidden."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from slimtui.engines.context import NO_CONTEXT, Context
from slimtui.engines.once.envelopes import unwrap
from slimtui.engines.once.layout import Part
from slimtui.engines.once.markers import Address, Place
from slimtui.engines.once.reading import read_output
from slimtui.engines.once.sources import sources_in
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
    lines: list[Line] = []
    for item in read_output(text) or [Part(0, text.split("\n"))]:
        count = item.stop - item.start
        texts: Sequence[str | None]
        if isinstance(item, Part):
            texts = item.lines
        elif item.place and item.source:
            texts = _lines_at(item.place, item.source, count, context)
        elif item.is_repeat:
            above = lines[-1]
            if item.number is None or above.number is not None:
                number = item.number
                lines += (
                    above if number is None else above._replace(number=number + n)
                    for n in range(count)
                )
                continue
            texts = [_without_number(above)] * count
        else:
            texts = [None] * count
        if item.number is None:
            lines += map(Line, texts)
        else:
            lines += (Line(each, n, item.path) for n, each in enumerate(texts, item.number))
    return lines


def _without_number(line: Line) -> str | None:
    return line.text and re.sub(r"^ *\d+(?:→|\t|: ?|-|  )", "", line.text)


def _lines_at(place: Place, first: Address, count: int, context: Context) -> list[str]:
    for source in sources_in(context, None):
        passage = source.passage
        offset = first.line - passage.first.line
        if (
            source.place == place
            and passage.first.is_numbered == first.is_numbered
            and 0 <= offset <= len(passage.lines) - count
        ):
            return passage.lines[offset : offset + count]
    raise SlimtuiError(_("a reference points at lines that are not in the context"))
