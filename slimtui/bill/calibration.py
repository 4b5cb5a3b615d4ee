"""How well estimated tokens match the usage that a user's own logs report.

The growth of the reported prompt between two requests is the cost of what came between.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from slimtui.bill.prompts import changes, reported_size, unlogged_reasoning
from slimtui.stores.model import Session

LEAST_TOKENS = 1000
"""In a smaller step, framing and the agent's unlogged reminders outweigh the text."""
LEAST_STEPS = 8
_MOST_ERROR = 0.15
"""Usage that scatters more than this does not follow the text, as when a relay makes it up."""


class Growth(NamedTuple):
    """A step in which a prompt only grew, by text that the log holds."""

    model: str
    came: list[int]
    """The indexes of the new entries."""
    reported: int


class Calibration(NamedTuple):
    """One model's."""

    scale: float = 1.0
    """To the nearest hundredth, so that a few new rows leave cached figures valid."""
    error: float | None = None
    """The median that remains; None where too little was reported to scale by."""
    steps: int = 0


def growths(session: Session) -> Iterator[Growth]:
    requests, entries = session.requests, session.entries
    for index, (came, went) in enumerate(changes(session)):
        before, request = requests[index - 1], requests[index]
        if went or not index or (before.turn, before.model) != (request.turn, request.model):
            continue
        earlier, size = reported_size(before.usage), reported_size(request.usage)
        if earlier and size and size > earlier and all(entries[p].label != "image" for p in came):
            yield Growth(request.model, came, size - earlier)


def usage_ratios(session: Session, sizes: Sequence[float]) -> dict[str, list[float]]:
    """By model, reported over estimated tokens for each step that is mostly large tool results."""
    ratios: dict[str, list[float]] = {}
    for model, came, reported in growths(session):
        estimate = sum([sizes[position] for position in came])
        if estimate < LEAST_TOKENS:
            continue
        by_label = dict.fromkeys(("result", "reply", "reasoning"), 0.0)
        for position in came:
            label = session.entries[position].label
            by_label[label] = by_label.get(label, 0) + sizes[position]
        maker = session.requests[session.entries[came[0]].first - 1]
        estimate += unlogged_reasoning(maker.usage, by_label["reply"], by_label["reasoning"])
        if by_label["result"] >= 0.75 * estimate:
            ratios.setdefault(model, []).append(reported / estimate)
    return ratios


def calibrate(ratios: Sequence[float]) -> Calibration:
    if len(ratios) >= LEAST_STEPS and (scale := round(_median(ratios), 2)):
        error = _median([abs(scale / ratio - 1) for ratio in ratios])
        if error <= _MOST_ERROR:
            return Calibration(scale, error, len(ratios))
    return Calibration()


def _median(numbers: Sequence[float]) -> float:
    """Importing `statistics` would take longer than the whole of a cached bill."""
    return sorted(numbers)[len(numbers) // 2]
