"""Rebuild a result from what was served and the context, which proves that nothing was hidden."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from slimtui.engines.context import NO_CONTEXT, Context, Exchange, Origin
from slimtui.engines.host import Host
from slimtui.engines.once import markers
from slimtui.engines.once.envelopes import unwrap
from slimtui.engines.once.layout import Run
from slimtui.engines.once.reading import read_output
from slimtui.engines.once.sources import index_of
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


def dangling(earlier: Sequence[Exchange], host: Host) -> Iterator[Exchange]:
    """The results with a reference to lines that the model no longer has."""
    for count, exchange in enumerate(earlier):
        try:
            if any(markers.BETWEEN in block for block in exchange.blocks):
                rebuild(exchange.blocks, Context(exchange.call, earlier[:count], host))
        except SlimtuiError:
            yield exchange


def _rebuild_text(text: str, context: Context) -> list[Line]:
    lines: list[Line] = []
    for item in read_output(text) or [Run(0, text.split("\n"))]:
        count = item.stop - item.start
        texts: Sequence[str | None] = [None] * count
        if isinstance(item, Run):
            texts = item.lines
        elif item.back:
            texts = [lines[n % item.back - item.back].text for n in range(count)]
        elif item.source is not None:
            texts = _lines_after(lines[-1].text if lines else None, count, item.source, context)
        first = item.number
        lines += (Line(each, first and first + n, item.path) for n, each in enumerate(texts))
    return lines


def _lines_after(line: str | None, count: int, name: str, context: Context) -> Sequence[str | None]:
    for exchange in [Exchange(Origin(), context.call, ()), *context.earlier]:
        for copy in index_of(exchange, context.host).copies:
            if line and line in copy.positions and copy.name(context) == name:
                found = copy.lines[copy.positions[line] + 1 :][:count]
                if len(found) == count and None not in found:
                    return found
    raise SlimtuiError(_("a reference points at lines that are not in the context"))
