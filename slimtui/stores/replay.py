"""What the model still had when each result arrived."""

from bisect import insort
from collections.abc import Iterator

from slimtui.stores.model import Entry, Result, Session


def results_in_context(session: Session) -> Iterator[tuple[Result, list[Entry]]]:
    """Each result, with the earlier ones and their pruned remains in the context's order.

    The list is changed in place from one result to the next.
    """
    order = {entry: index for index, entry in enumerate(session.entries)}
    entering: dict[int, list[Entry]] = {}
    leaving: dict[int, set[Entry]] = {}
    for entry in session.entries:
        if (entry.result or entry.remains_of) and entry.results_before < entry.results_until:
            entering.setdefault(entry.results_before, []).append(entry)
            leaving.setdefault(entry.results_until, set()).add(entry)
    standing: list[Entry] = []
    for index, result in enumerate(session.results):
        if gone := leaving.get(index):
            standing[:] = [entry for entry in standing if entry not in gone]
        for entry in entering.get(index, ()):
            insort(standing, entry, key=order.__getitem__)
        yield result, standing


def prompt_tokens(session: Session, result: Result) -> int:
    """The reported size of the request that made the call; 0 if there is none."""
    has_request = 0 <= result.request < len(session.requests)
    return session.requests[result.request].usage.input if has_request else 0


def compaction_threshold(session: Session, request: int) -> int | None:
    """Where the agent was set to compact, as its next automatic compaction shows, or its last."""
    threshold = None
    for each in session.compactions:
        if each.kind == "summary" and each.trigger not in ("manual", "overflow") and each.request:
            threshold = each.reported_tokens or session.requests[each.request - 1].usage.input
            if each.request > request:
                break
    return threshold or None
