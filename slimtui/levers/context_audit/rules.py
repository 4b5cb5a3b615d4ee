"""The advice of context-audit, on plain values, for logs and live agents."""

from collections.abc import Sequence
from typing import NamedTuple

from slimtui.i18n import N_

NEARLY_FULL, HALF_FULL = 80, 50
ADVICE = {
    "compact": N_("The context is nearly full: compact it."),
    "prune": N_("One entry is large: prune it if it has done its job."),
    "clear": N_("The session is long and heavy: start a new one for the next task."),
    "subagent": N_("Several entries are large: give bulky reading to a subagent."),
    "continue": N_("There is room to spare: carry on."),
    "feedback": N_("Compactions have already removed this much, net of their summaries."),
}


class Advice(NamedTuple):
    code: str
    """A key of `ADVICE`."""
    saving: int | None
    """A rule of thumb in tokens, where the advice has one."""


def pressure(total: int, limit: int) -> int:
    """In whole percent."""
    return (200 * total + limit) // (2 * limit)


def advise(
    total: int, surface: int, turns: int, largest: Sequence[int], compacted: int | None, limit: int
) -> list[Advice]:
    """context-audit's advice.

    `surface` is `total` without the tool definitions, `largest` the tokens of the largest entries,
    and `compacted` what compactions have removed, or None if there has been none.
    """
    top, full = max(largest, default=0), pressure(total, limit)
    rules = (
        (full >= NEARLY_FULL, Advice("compact", round(surface * 0.6))),
        (top >= 1000, Advice("prune", round(top * 0.7))),
        (turns >= 40 and full >= HALF_FULL, Advice("clear", round(total / 2))),
        (sum(size >= 500 for size in largest) >= 3, Advice("subagent", None)),
        (full < HALF_FULL, Advice("continue", None)),
        (compacted is not None, Advice("feedback", compacted)),
    )
    return [advice for applies, advice in rules if applies]
