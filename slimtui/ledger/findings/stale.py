"""References that stay in the context after what they point at has left it."""

from collections.abc import Iterator

from slimtui.engines.result import Span
from slimtui.ledger.findings import Evidence, Kind
from slimtui.ledger.replay.batch_changes import BatchChanges
from slimtui.ledger.replay.changes import Change
from slimtui.ledger.sums.records import Effect


def stale_references(changes: BatchChanges, index: int) -> Iterator[Effect]:
    """One finding for each request from which more of a result's references lead nowhere."""
    lifetimes = changes.lifetimes
    for request in lifetimes.changes_outlived(index):
        was_carried = lifetimes.is_carried(index, request - 1)
        for chosen, change in changes.of(index):
            known = set(stale_spans(changes, index, change, request - 1) if was_carried else ())
            spans = [s for s in stale_spans(changes, index, change, request) if s not in known]
            if lines := tuple(line for span in spans for line in range(span.start, span.stop)):
                target = lifetimes.target_of(index, spans[0])
                evidence = Evidence(Kind.STALE_REFERENCE.value, lines, lines[0], target)
                yield changes.finding(index, chosen, evidence)


def stale_spans(changes: BatchChanges, index: int, change: Change, request: int) -> list[Span]:
    if changes.replay.host.puts_lines_back:
        return []
    return [
        span
        for span in change.references
        if (target := changes.lifetimes.target_of(index, span)) is not None
        and not changes.lifetimes.is_carried(target, request)
        and not _outlives_prune(changes, span, target, request)
    ]


def _outlives_prune(changes: BatchChanges, span: Span, target: int, request: int) -> bool:
    """A prune leaves what a call wrote, and a result that slimming brought under its size."""
    if not changes.lifetimes.is_carried_pruned(target, request):
        return False
    prune, size = changes.replay.host.prune, changes.results[target].text_stats.units
    return bool(span.target and span.target.is_written) or any(
        prune and change.characters <= prune.over < size for _chosen, change in changes.of(target)
    )
