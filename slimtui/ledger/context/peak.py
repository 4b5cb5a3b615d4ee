"""What filled a session's context at its peak, in groups that a person can act on."""

from typing import NamedTuple

from slimtui.ledger.context.timeline import Timeline
from slimtui.stores.model import EntryKind, Result

_LEAST_REPEATS = 3


class PeakContent(NamedTuple):
    part: str
    """A field of `Split`, or `reply` for the share of the rest that the model wrote."""
    tokens: int
    tool: str = ""
    """For tool results, whose they are…"""
    results: int = 0
    """…and how many."""


class Repeat(NamedTuple):
    """A file or a command whose results stand in one prompt several times."""

    result: Result
    times: int
    tokens: int


def peak_contents(timeline: Timeline) -> list[PeakContent]:
    """Largest first."""
    peak = timeline.peak
    by_tool: dict[str, list[int]] = {}
    replies = 0
    for entry, tokens in timeline.carried(peak.number).items():
        if entry.kind is EntryKind.RESULT:
            result = entry.result or entry.remains_of
            by_tool.setdefault(result.call.tool if result else "?", []).append(tokens)
        elif entry.label == "reply":
            replies += tokens
    replies = min(replies, peak.rest)
    found = [
        *(PeakContent("results", sum(sizes), tool, len(sizes)) for tool, sizes in by_tool.items()),
        PeakContent("fixed", peak.fixed),
        PeakContent("reasoning", peak.reasoning),
        PeakContent("reply", replies),
        PeakContent("rest", peak.rest - replies),
        PeakContent("unexplained", peak.unexplained),
    ]
    return sorted((content for content in found if content.tokens), key=lambda f: -f.tokens)


def largest_repeat(timeline: Timeline) -> Repeat | None:
    found: dict[str, Repeat] = {}
    for entry, tokens in timeline.carried(timeline.peak.number).items():
        if result := entry.result:
            call = result.call
            name = call.path if call.path and call.reads else call.signature
            before = found.get(name, Repeat(result, 0, 0))
            found[name] = Repeat(before.result, before.times + 1, before.tokens + tokens)
    repeats = (repeat for repeat in found.values() if repeat.times >= _LEAST_REPEATS)
    return max(repeats, key=lambda repeat: repeat.tokens, default=None)
