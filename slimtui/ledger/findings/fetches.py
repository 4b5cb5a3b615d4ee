"""The recorded finding: the agent went back for a result that had been slimmed."""

from collections.abc import Iterator

from slimtui.stores.model import Result, Session


def find_fetches(session: Session) -> Iterator[tuple[Result, Result]]:
    """Each slimmed result with a later one that fetched it again."""
    by_call: dict[str, Result] = {}
    by_signature: dict[str, Result] = {}
    for result in session.results:
        call = result.call
        first = by_call.get(result.recovers or "") or by_signature.get(call.signature)
        # A repeat whose output differs was asked because something had changed.
        if first and not result.inherited and (result.recovers or _same_output(first, result)):
            yield first, result
        if call.changes:
            by_signature.clear()
        by_signature.pop(call.signature, None)
        if result.slimmed_by:
            by_call[call.id] = by_signature[call.signature] = result


def _same_output(first: Result, second: Result) -> bool:
    return first.text_stats.lines == second.text_stats.lines
