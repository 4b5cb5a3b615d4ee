"""Saving against harm over the budgets, and the pair to recommend."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import product
from typing import NamedTuple

from slimtui.agents.dsh.cordis import Config
from slimtui.engines import ENGINE_NAMES, get_engine
from slimtui.engines.options import Value
from slimtui.engines.settings import Settings
from slimtui.errors import SlimtuiError
from slimtui.i18n import _
from slimtui.ledger.auditor import Auditor
from slimtui.ledger.figures import Prediction, Totals
from slimtui.ledger.scope import Scope
from slimtui.stores.model import Progress, no_progress

Pair = tuple[int, int]
MOST_PAIRS = 64


class Goal(NamedTuple):
    max_blind_edits: int = 0
    target: float | None = None
    """A share of sent tokens to save, instead of as much as is harmless."""


class Point(NamedTuple):
    settings: Settings
    totals: Totals

    @property
    def pair(self) -> Pair:
        return pair_of(self.settings)


class Sweep(NamedTuple):
    values: tuple[list[int], list[int]]
    """Of each dial, tightest first."""
    points: dict[Pair, Point]
    """Every combination of them."""
    configured: Point

    def curve(self, dial: int, through: Pair) -> list[Point]:
        """One dial's values, with the other held where it is in `through`."""
        pairs = (
            (through[0], value) if dial else (value, through[1]) for value in self.values[dial]
        )
        return [self.points[pair] for pair in pairs]


class Recommendation(NamedTuple):
    point: Point
    met: bool
    """False if no pair reaches the goal, and this one comes nearest."""


class Trial(NamedTuple):
    key: str
    value: Value
    point: Point


def pair_of(settings: Settings) -> Pair:
    first, second = get_engine(settings.engine).budgets
    return settings[first.key], settings[second.key]


def with_pair(settings: Settings, pair: Pair) -> Settings:
    budgets = get_engine(settings.engine).budgets
    return settings.with_values(
        {dial.key: value for dial, value in zip(budgets, pair, strict=True)}
    )


def parse_pairs(text: str) -> list[Pair]:
    parts = [item.strip().partition("/")[::2] for item in text.split(",")]
    if len(parts) > MOST_PAIRS or not all(n.isdecimal() and len(n) < 10 for p in parts for n in p):
        message = _("{text} is not up to {most} pairs like 4000/12000,2000/5000")
        raise SlimtuiError(message.format(text=text[:80], most=MOST_PAIRS))
    return [(int(first), int(second)) for first, second in parts]


def parse_limit(text: str) -> int:
    if not (text.isdecimal() and len(text) < 10):
        raise SlimtuiError(_("{text} is not a whole number from 0").format(text=text[:80]))
    return int(text)


def parse_target(text: str) -> float:
    """`40`, `40%` and `0.4` are the same share."""
    with suppress(ValueError):
        number = float(text.removesuffix("%"))
        if 0 < number <= 100:
            return number if number < 1 and not text.endswith("%") else number / 100
    raise SlimtuiError(_("{text} is not a percentage such as 40%").format(text=text[:80]))


def sweep(
    auditor: Auditor,
    settings: Settings,
    configured: Settings,
    scope: Scope,
    pairs: Sequence[Pair] = (),
    progress: Progress = no_progress,
) -> Sweep:
    """The values in `pairs`, or else the budgets' stops, with the current and configured ones."""
    engine = get_engine(settings.engine)
    known = [*(pairs or engine.presets), pair_of(settings), pair_of(configured)]
    first, second = (
        sorted({*(pair[i] for pair in known), *(() if pairs else dial.stops)}, key=_looseness)
        for i, dial in enumerate(engine.budgets)
    )
    grid = [with_pair(settings, pair) for pair in product(first, second)]
    totals = auditor.totals(grid, scope, progress)
    points = {pair_of(each): Point(each, sums) for each, sums in zip(grid, totals, strict=True)}
    return Sweep((first, second), points, measure(auditor, configured, scope, progress))


def measure(auditor: Auditor, settings: Settings, scope: Scope, progress: Progress) -> Point:
    return Point(settings, auditor.totals([settings], scope, progress)[0])


def recommend(swept: Sweep, goal: Goal) -> Recommendation:
    """Of pairs that are equally good, the configured one wins, and then the gentlest."""
    allowed = swept.configured.totals.otherFindings

    def rank(point: Point) -> tuple[float, ...]:
        totals = point.totals
        too_blind = max(totals.blindEdits - goal.max_blind_edits, 0)
        moved = sum(a != b for a, b in zip(point.pair, swept.configured.pair, strict=True))
        ties = (-totals.sentTokensSaved, totals.findings, -totals.tokensSaved, moved)
        gentleness = (-_looseness(value) for value in point.pair)
        if goal.target is None:
            return too_blind, max(totals.otherFindings - allowed, 0), *ties, *gentleness
        short = max(goal.target - totals.sent_saving, 0)
        # The target is asked for outright, so it comes first; then the least harm that reaches it.
        return short, 0, too_blind, totals.findings, totals.sentTokensSaved, moved, *gentleness

    best = min(swept.points.values(), key=rank)
    return Recommendation(best, not any(rank(best)[:2]))


def trials(
    auditor: Auditor, settings: Settings, scope: Scope, progress: Progress = no_progress
) -> Iterator[Trial]:
    """Each other option, changed alone."""
    for key, option in settings.options.items():
        for value in (option.default, *option.trials) if option.trials else ():
            if value != settings[key]:
                changed = settings.with_values({key: value})
                yield Trial(key, value, measure(auditor, changed, scope, progress))


def carry_over(current: Settings, other: Settings) -> Settings:
    """Another engine's settings, with the budgets and recovery of `current` if both have them."""
    shared = [*(dial.key for dial in get_engine(other.engine).budgets), "recovery.enabled"]
    values = {key: current[key] for key in shared if key in current.values and key in other.values}
    return other.with_values(values).with_intent_and_type(current.intent, current.content_type)


def compare_engines(
    auditor: Auditor, current: Settings, config: Config, scope: Scope, progress: Progress
) -> list[Point]:
    each = (
        current if name == current.engine else carry_over(current, config.settings(name))
        for name in ENGINE_NAMES
    )
    return [measure(auditor, settings, scope, progress) for settings in each]


def differing_results(
    auditor: Auditor, a: Settings, b: Settings, scope: Scope, progress: Progress
) -> list[tuple[Prediction, Prediction]]:
    """The results that A and B treat differently, the largest difference by sends first."""
    both = zip(*(auditor.audit(each, scope, progress).predictions for each in (a, b)), strict=True)
    pairs = [(x, y) for x, y in both if x.tokens_out != y.tokens_out or x.findings != y.findings]
    return sorted(pairs, key=lambda p: -abs(p[0].saved - p[1].saved) * max(p[0].sends, 1))


def _looseness(value: int) -> float:
    """0 switches a limit off."""
    return value or float("inf")
