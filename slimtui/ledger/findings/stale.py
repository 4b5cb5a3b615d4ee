"""References that stay in the context after what they point at has left it."""

from collections.abc import Iterator

from slimtui.engines.result import Span
from slimtui.ledger.findings import Evidence, Kind
from slimtui.ledger.replay.batch_changes import BatchChanges
from slimtui.ledger.replay.changes import Change
from slimtui.ledger.replay.lifetimes import Lifetimes
from slimtui.ledger.sums.records import Effect


def stale_references(changes: BatchChanges, place: int, since: int) -> Iterator[Effect]:
    """One finding for each request from which more of a result's references lead nowhere."""
    lifetimes = changes.lifetimes
    for request in lifetimes.changes_outlived(place, since):
        was_carried = lifetimes.is_carried(place, request - 1)
        for chosen, change in changes.of(place):
            known = set(stale_spans(lifetimes, place, change, request - 1) if was_carried else ())
            spans = [s for s in stale_spans(lifetimes, place, change, request) if s not in known]
            if lines := tuple(line for span in spans for line in range(span.start, span.stop)):
                target = lifetimes.target_of(place, spans[0])
                evidence = Evidence(Kind.STALE_REFERENCE.value, lines, lines[0], target)
                yield changes.finding(request, place, chosen, evidence)


def stale_spans(lifetimes: Lifetimes, place: int, change: Change, request: int) -> list[Span]:
    return [
        span
        for span in change.references
        if (target := lifetimes.target_of(place, span)) is not None
        and not lifetimes.is_carried(target, request)
    ]
