"""The price of a compaction, measured on the user's real ones where there are enough."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, TypedDict

from slimtui.agents.facts import CompactionFacts
lazy from slimtui.levers.replay import Replay

LEAST_COMPACTIONS = 8
_LEAST_MEASURES = 5
_CATCHING_UP = 20
"""The requests after a compaction in which the context grows faster than usual."""
_LARGE_PREFIX = 50_000
_READ_AGAIN_TOKENS, _SECONDS = 18_000, 80
"""Measured on public sessions of Claude Code, for users with too few compactions of their own."""


class RealCompaction(TypedDict):
    """None stands for what the log does not show."""

    before: int
    after: int
    summary: int | None
    growth_before: int | None
    growth_after: int | None
    seconds: float | None


class Survey(TypedDict):
    first_size: int
    has_parent: bool
    compactions: list[RealCompaction]


class Calibration(NamedTuple):
    """In tokens, but for the wait."""

    usual_prefix: int
    summary: int
    kept: int
    """The summary and what the agent restores; neither the prefix nor the latest messages."""
    read_again: int
    seconds: int
    measured_on: int
    """The number of real compactions; 0 if these are the agent's usual figures."""


def fixed_prefix(first_size: int, usual: int) -> int:
    """A session that starts far larger than usual, as a fork does, starts with history."""
    return first_size if first_size <= max(2 * usual, _LARGE_PREFIX) else usual


def survey(logged: Replay) -> Survey | None:
    requests, sizes = logged.session.requests, [each.size for each in logged.sent]
    if not any(sizes):
        return None
    found = []
    for compaction in logged.session.compactions:
        at = compaction.request
        if compaction.kind != "summary" or not (
            0 < at < len(sizes) and sizes[at - 1] > sizes[at] > 0
        ):
            continue
        start, end = requests[at - 1].time, requests[at].time
        # Between two turns, the pause is also the user's.
        pause = (
            end - start if start and end and requests[at - 1].turn == requests[at].turn else None
        )
        reported = compaction.usage and compaction.usage.output
        found.append(
            RealCompaction(
                before=sizes[at - 1],
                after=sizes[at],
                summary=reported or compaction.added_tokens or None,
                growth_before=_growth(sizes, at - 1 - _CATCHING_UP),
                growth_after=_growth(sizes, at),
                seconds=compaction.seconds or pause,
            )
        )
    has_parent = bool(logged.session.parent_id or logged.session.inherits_from)
    return Survey(first_size=next(filter(None, sizes)), has_parent=has_parent, compactions=found)


def _growth(sizes: list[int], start: int) -> int | None:
    stop = start + _CATCHING_UP
    is_seen = start >= 0 and stop < len(sizes) and sizes[stop] > sizes[start] > 0
    return sizes[stop] - sizes[start] if is_seen else None


def calibrate(facts: CompactionFacts, surveys: Sequence[Survey]) -> Calibration:
    fresh = sorted(each["first_size"] for each in surveys if not each["has_parent"])
    prefix = round(fresh[(len(fresh) - 1) // 2], -3) if fresh else _LARGE_PREFIX
    kept = facts.summary_tokens + facts.restored_tokens
    real = [
        (each, fixed_prefix(session["first_size"], prefix))
        for session in surveys
        for each in session["compactions"]
    ]
    if len(real) < LEAST_COMPACTIONS:
        return Calibration(prefix, facts.summary_tokens, kept, _READ_AGAIN_TOKENS, _SECONDS, 0)
    summary = _median((each["summary"] for each, _own in real), facts.summary_tokens, -2)
    beyond = (each["after"] - own - facts.recent_tokens(each["before"]) for each, own in real)
    before = _median((each["growth_before"] for each, _own in real), 0, -3)
    after = _median((each["growth_after"] for each, _own in real), 0, -3)
    return Calibration(
        prefix,
        summary,
        max(_median(beyond, kept, -3), summary),
        max(after - before, 0) if before and after else _READ_AGAIN_TOKENS,
        _median((each["seconds"] for each, _own in real), _SECONDS, 0),
        len(real),
    )


def _median(measures: Iterable[float | None], usual: int, digits: int) -> int:
    known = sorted(each for each in measures if each is not None)
    if len(known) < _LEAST_MEASURES:
        return usual
    return max(int(round(known[len(known) // 2], digits)), 0)
