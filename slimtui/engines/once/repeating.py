"""Tell when an agent asks again for lines that it was given a reference to."""

from collections.abc import Sequence

from slimtui.engines.context import Context, Exchange, Origin
from slimtui.engines.once.layout import Part
from slimtui.engines.once.sources import index_of

# Other calls may stand between the two, since an agent makes several at once.
_MOST_CALLS_BETWEEN = 8
# A fetch may take a few lines more than the reference stood for.
_SPARE_LINES = 10


def asks_again(origin: Origin, context: Context, runs: Sequence[Part]) -> bool:
    """Whether the call repeats one that has just had a reference, or reads that reference's lines.

    An edit between the two gives another reason to look again, so it does not count then.
    """
    path = context.call.path
    for exchange in context.earlier[: -_MOST_CALLS_BETWEEN - 2 : -1]:
        if any(path in (None, change.path) for change in exchange.call.changes):
            return False
        if _is_same_call(origin, context, exchange):
            return any(each.place for each in index_of(exchange).stand_ins)
        if path and exchange.call.path == path and _fetches_a_reference(runs, exchange):
            return True
    return False


def _is_same_call(origin: Origin, context: Context, exchange: Exchange) -> bool:
    call, other = context.call, exchange.call
    if (origin.tool, call.path) != (exchange.origin.tool, other.path):
        return False
    # A shell call has a description too, which the agent may word anew.
    if origin.command and origin.tool in ("bash", "pwsh"):
        return origin.command == exchange.origin.command
    return (call.signature, origin.command) == (other.signature, exchange.origin.command)


def _fetches_a_reference(runs: Sequence[Part], exchange: Exchange) -> bool:
    references = index_of(exchange).stand_ins
    if not runs:
        return bool(references)
    first, count = runs[0].number or 0, len(runs[0].lines)
    overlaps = (
        min(first + count, each.number + each.stop - each.start) - max(first, each.number)
        for each in references
        if each.number is not None
    )
    return max(overlaps, default=0) >= max(1, count - _SPARE_LINES)
