"""Whether an agent compacts where it was told to."""

from collections.abc import Iterator, Sequence
from statistics import median

from slimtui.i18n import _
from slimtui.stores.model import Compaction, Session

_TOLERANCE = 0.1
"""An agent goes by its own estimate of the next prompt."""
_ONE_RESULT = 0.3
"""As a share of the threshold: so much can a single request run past it."""


def mismatches(threshold: int, sessions: Sequence[Session]) -> Iterator[str]:
    sizes = [request.usage.input for session in sessions for request in session.requests]
    excess = sum(size / threshold - 1 for size in sizes if size > threshold * (1 + _TOLERANCE))
    if excess > _ONE_RESULT:
        words = _(
            "compactAt is {threshold:,}, but a context has since grown to {size:,} tokens. "
            "A project's settings or a variable may override it."
        )
        yield words.format(threshold=threshold, size=max(sizes))
    found = [
        (size, each.trigger)
        for session in sessions
        for each in session.compactions
        if each.kind == "summary" and each.trigger != "manual" and (size := _size(session, each))
    ]
    # Where the log does not say who asked, a single one may be the user's.
    if len(found) > 1 or (found and found[0][1]):
        usual = round(median(size for size, _trigger in found))
        if usual < threshold * (1 - _TOLERANCE):
            words = _(
                "compactAt is {threshold:,}, but the agent has since compacted at about {size:,} "
                "tokens. The model's window may be smaller, or another setting may override it."
            )
            yield words.format(threshold=threshold, size=usual)


def _size(session: Session, compaction: Compaction) -> int:
    """Of the prompt that would have been sent without it."""
    if compaction.reported_tokens or not 0 < compaction.request <= len(session.requests):
        return compaction.reported_tokens or 0
    last = compaction.request - 1
    usage = session.requests[last].usage
    results = sum(result.logged_tokens for result in session.results if result.request == last)
    return usage.input and usage.input + (usage.output or 0) + results
