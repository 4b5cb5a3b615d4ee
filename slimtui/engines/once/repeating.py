"""Tell when an agent asks again for lines that it was given a reference to."""

from collections.abc import Sequence

from slimtui.engines.context import Exchange
from slimtui.engines.once.block import Block, Call
from slimtui.engines.once.sources import index_of

# Other calls may stand between the two, since an agent makes several at once.
_MOST_CALLS_BETWEEN = 8
# A fetch may take a few lines more than the marker stood for.
_SPARE_LINES = 10


def asks_again(call: Call, blocks: Sequence[Block], earlier: Sequence[Exchange]) -> bool:
    """Whether the call repeats one that has just had a reference, or reads just a marker's lines.

    An edit between the two gives another reason to look again, so it does not count then.
    """
    path = call.context.call.path
    for exchange in earlier[: -_MOST_CALLS_BETWEEN - 2 : -1]:
        changes = exchange.call.changes
        if changes and any(path in (None, change.path) for change in changes):
            return False
        if exchange.call.path != path:
            continue
        if _is_same_call(call, blocks, exchange):
            return any(each.place for each in index_of(exchange).stand_ins)
        if path and _fetches_a_gap(blocks, exchange):
            return True
    return False


def _is_same_call(call: Call, blocks: Sequence[Block], exchange: Exchange) -> bool:
    origin, details = call.origin, call.context.call
    if origin[:2] != exchange.origin[:2]:
        return False
    # A shell call has a description too, which the agent may word anew.
    if origin.command and origin.tool in ("bash", "pwsh"):
        return True
    if details.signature:
        return details.signature == exchange.call.signature
    return sum(len(block.lines) for block in blocks) == index_of(exchange).line_count


def _fetches_a_gap(blocks: Sequence[Block], exchange: Exchange) -> bool:
    gaps = index_of(exchange).stand_ins
    run = next((run for block in blocks for run in block.numbered_runs), None)
    if run is None or run.number is None:
        # Without numbers, any other look at the file may be such a fetch.
        return any(each.place for each in gaps)
    first, count = run.number, len(run.lines)
    overlaps = (
        min(first + count, each.number + each.stop - each.start) - max(first, each.number)
        for each in gaps
        if each.number is not None
    )
    return max(overlaps, default=0) >= max(1, count - _SPARE_LINES)
