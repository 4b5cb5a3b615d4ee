"""Tell when an agent asks again for what a step left out."""

import re
from collections.abc import Sequence

from slimtui.engines.context import Exchange
from slimtui.engines.once import markers
from slimtui.engines.once.block import Block, Call
from slimtui.engines.once.reading import Absent
from slimtui.engines.once.sources import ExchangeIndex, index_of

# Other calls may stand between the two, since an agent makes several at once.
_MOST_CALLS_BETWEEN = 8
# A fetch may take a few lines more than the marker stood for.
_SPARE_LINES = 10
_TIDIED = rf"{markers.OPENING}\d+ lines? follows?, without "


def asks_again(call: Call, blocks: Sequence[Block], slimmed: Sequence[str]) -> bool:
    """Whether the call repeats one that lost lines or would get `slimmed` once more, or reads
    just a marker's lines."""
    for exchange in recent_calls(call, call.context.earlier):
        index = index_of(exchange, call.context.host)
        if _is_same_call(call, blocks, index):
            was_tidied = any(re.search(_TIDIED, block) for block in exchange.blocks)
            return was_tidied or bool(_stand_ins(index)) or list(exchange.blocks) == slimmed
        if call.context.call.path and _fetches_a_gap(blocks, _stand_ins(index)):
            return True
    return False


def recent_calls(call: Call, earlier: Sequence[Exchange]) -> list[Exchange]:
    """Those that it may repeat, the latest first. An edit gives another reason to look again."""
    path, recent = call.context.call.path, []
    for exchange in earlier[: -_MOST_CALLS_BETWEEN - 2 : -1]:
        if any(path in (None, change.path) for change in exchange.call.changes):
            break
        if exchange.call.path == path and (path or exchange.origin[:2] == call.origin[:2]):
            recent.append(exchange)
    return recent


def _is_same_call(call: Call, blocks: Sequence[Block], index: ExchangeIndex) -> bool:
    if call.origin[:2] != index.origin[:2] or call.context.call.signature:
        return call.is_like(index.origin, index.call)
    count = sum(output[-1].stop for output in index.outputs)
    return count == sum(len(block.lines) for block in blocks)


def _stand_ins(index: ExchangeIndex) -> list[Absent]:
    """Its references and repeats."""
    absent = (item for output in index.outputs for item in output if isinstance(item, Absent))
    return [item for item in absent if item.source is not None or item.back]


def _fetches_a_gap(blocks: Sequence[Block], gaps: Sequence[Absent]) -> bool:
    run = next((run for block in blocks for run in block.numbered_runs), None)
    if run is None or run.number is None:
        # Without numbers, any other look at the file may be such a fetch.
        return any(not each.back for each in gaps)
    first, count = run.number, len(run.lines)
    overlaps = (
        min(first + count, each.number + each.stop - each.start) - max(first, each.number)
        for each in gaps
        if each.number is not None
    )
    return max(overlaps, default=0) >= max(1, count - _SPARE_LINES)
