"""The price of a compaction, measured on the user's real ones where there are enough."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from slimtui.agents.facts import CompactionFacts
lazy from slimtui.levers.replay import Replay

_LEAST_COMPACTIONS = 8
_LEAST_MEASURES = 5
_CATCHING_UP = 20
"""The requests after a compaction in which the context grows faster than usual."""
_LARGE_PREFIX = 50_000
_READ_AGAIN_TOKENS, _SECONDS = 18_000, 80
"""Measured on public sessions of Claude Code, for users with too few compactions of their own."""


class RealCompaction(NamedTuple):
    """None stands for what the log does not show."""

    first_size: int
    """Of its session."""
    kept: int
    """All of the next prompt but the latest messages."""
    summary: int | None
    growth_before: int | None
    growth_after: int | None
    seconds: float | None


class Survey(NamedTuple):
    prefix: int | None
    """The size of the first prompt, unless that may hold another session's history."""
    compactions: list[RealCompaction]


class Calibration(NamedTuple):
    """In tokens, but for the wait."""

    usual_prefix: int
    summary: int
    kept: int
    """The summary and what the agent restores; neither the prefix nor the latest messages."""
    read_again: int = _READ_AGAIN_TOKENS
    seconds: int = _SECONDS
    measured_on: int = 0
    """The number of real compactions; 0 if these are the agent's usual figures."""


def fixed_prefix(first_size: int, usual: int) -> int:
    """A session that starts far larger than usual, as a fork does, starts with history."""
    return first_size if first_size <= max(2 * usual, _LARGE_PREFIX) else usual


def survey(logged: Replay) -> Survey | None:
    session, facts, sizes = logged.session, logged.facts.compaction, [s.size for s in logged.sent]
    if not (facts and any(sizes)):
        return None
    first_size, found = next(filter(None, sizes)), []
    for each in session.compactions:
        at = each.request
        if each.kind == "summary" and 0 < at < len(sizes) and sizes[at - 1] > sizes[at] > 0:
            last, first = session.requests[at - 1 : at + 1]
            # Between two turns, the pause is also the user's.
            pause = last.time and first.time and last.turn == first.turn and first.time - last.time
            kept = sizes[at] - facts.recent_tokens(sizes[at - 1])
            summary = (each.usage and each.usage.output) or each.added_tokens or None
            growths = _growth(sizes, at - 1 - _CATCHING_UP), _growth(sizes, at)
            seconds = each.seconds or pause or None
            found.append(RealCompaction(first_size, kept, summary, *growths, seconds))
    return Survey(None if session.parent_id or session.inherits_from else first_size, found)


def _growth(sizes: list[int], start: int) -> int | None:
    stop = start + _CATCHING_UP
    is_seen = start >= 0 and stop < len(sizes) and sizes[stop] > sizes[start] > 0
    return sizes[stop] - sizes[start] if is_seen else None


def calibrate(facts: CompactionFacts, surveys: Sequence[Survey]) -> Calibration:
    fresh = sorted(each.prefix for each in surveys if each.prefix)
    prefix = round(fresh[(len(fresh) - 1) // 2], -3) if fresh else _LARGE_PREFIX
    usual = Calibration(prefix, facts.summary_tokens, facts.summary_tokens + facts.restored_tokens)
    real = [each for session in surveys for each in session.compactions]
    if len(real) < _LEAST_COMPACTIONS:
        return usual
    summary = _median((each.summary for each in real), usual.summary, -2)
    kept = _median((e.kept - fixed_prefix(e.first_size, prefix) for e in real), usual.kept, -3)
    before = _median((each.growth_before for each in real), 0, -3)
    after = _median((each.growth_after for each in real), 0, -3)
    read_again = max(after - before, 0) if before and after else usual.read_again
    seconds = _median((each.seconds for each in real), usual.seconds, 0)
    return Calibration(prefix, summary, max(kept, summary), read_again, seconds, len(real))


def _median(measures: Iterable[float | None], usual: int, digits: int) -> int:
    known = sorted(each for each in measures if each is not None)
    if len(known) < _LEAST_MEASURES:
        return usual
    return max(int(round(known[len(known) // 2], digits)), 0)
