"""The recorded finding: the agent went back for a result that had been slimmed."""

from collections.abc import Iterator

from slimtui.engines import get_engine
from slimtui.ledger.replay.lifetimes import Lifetimes
from slimtui.stores.model import Result, Session


def find_fetches(session: Session) -> Iterator[tuple[Result, Result]]:
    """Each slimmed result with a later one that fetched it again."""
    if not any(result.slimmed_by for result in session.results):
        return
    lifetimes = Lifetimes(session)
    by_call: dict[str, Result] = {}
    by_signature: dict[str, Result] = {}
    for result in session.results:
        call = result.call
        first = by_call.get(result.recovers or "") or by_signature.get(call.signature)
        first = None if result.inherited else first
        if first and (result.recovers or _repeats_for_more(first, result, lifetimes)):
            yield first, result
        if call.changes:
            by_signature.clear()
        by_signature.pop(call.signature, None)
        if result.slimmed_by:
            by_call[call.id] = by_signature[call.signature] = result


def _repeats_for_more(first: Result, second: Result, lifetimes: Lifetimes) -> bool:
    """A repeat whose output differs was asked because something had changed."""
    if not get_engine(first.slimmed_by or "").uses_context:
        return first.text_stats.lines == second.text_stats.lines
    # Such an engine changes most results and hides none, so only a repeat that got more counts.
    return (
        first.text_stats == second.text_stats
        and second.logged_tokens > first.logged_tokens
        and lifetimes.is_carried(lifetimes.index_of[first], second.request)
    )
