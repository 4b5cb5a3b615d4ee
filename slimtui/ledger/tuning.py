"""Saving against harm over the budgets, and the pair to recommend."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import product
from typing import NamedTuple

from slimtui.agents.installing import Configuration
from slimtui.engines import all_engines, get_engine
from slimtui.engines.base import Engine
from slimtui.engines.options import Value
from slimtui.engines.settings import Settings
from slimtui.errors import SlimtuiError
from slimtui.i18n import _
from slimtui.ledger.figures import Prediction, Totals
from slimtui.ledger.findings import PREDICTED_KINDS, Kind
from slimtui.ledger.predictor import Predictor
from slimtui.ledger.scope import Scope
from slimtui.stores.model import Progress, no_progress

Pair = tuple[int, int]
MOST_PAIRS = 64
NO_LIMIT = 0
WORTH_HIDING = 1.05
"""Settings that hide nothing are left only for a saving this many times as large."""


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
    """Of each budget, tightest first."""
    points: dict[Pair, Point]
    """Every combination of them, or only some for an engine that uses the context."""
    configured: Point

    def curve(self, budget: int, through: Pair) -> list[Point]:
        """The values of the first or second budget, with the other held as it is in `through`."""
        pairs = (
            (through[0], value) if budget else (value, through[1]) for value in self.values[budget]
        )
        return [self.points[pair] for pair in pairs if pair in self.points]


class Recommendation(NamedTuple):
    point: Point
    met: bool
    """False if no pair reaches the goal, and this one comes nearest."""
    better_engine: Point | None = None
    """One that saves more and harms no more, where any pair that saves as much hides more."""


class Trial(NamedTuple):
    key: str
    value: Value
    point: Point


class Difference(NamedTuple):
    """One result under the settings A and B."""

    a: Prediction
    b: Prediction


def pair_of(settings: Settings) -> Pair:
    first, second = get_engine(settings.engine).budgets
    return settings[first.key], settings[second.key]


def with_pair(settings: Settings, pair: Pair) -> Settings:
    budgets = get_engine(settings.engine).budgets
    return settings.with_values(
        {budget.key: value for budget, value in zip(budgets, pair, strict=True)}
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
    predictor: Predictor,
    settings: Settings,
    configured: Settings,
    scope: Scope,
    pairs: Sequence[Pair] = (),
    progress: Progress = no_progress,
) -> Sweep:
    """The values in `pairs`, or else the budgets' stops, with the current and configured ones."""
    engine, current = get_engine(settings.engine), pair_of(settings)
    tried = [*(pairs or engine.presets), current, pair_of(configured)]
    if not pairs:
        tried += [(value, current[1]) for value in _stops(engine, 0)]
        tried += [(current[0], value) for value in _stops(engine, 1)]
    first, second = (sorted({pair[i] for pair in tried}, key=_looseness) for i in range(2))
    grid = [
        with_pair(settings, pair)
        for pair in product(first, second)
        if pair in tried or not engine.uses_context
    ]
    *totals, as_configured = predictor.totals([*grid, configured], scope, progress)
    points = {pair_of(each): Point(each, sums) for each, sums in zip(grid, totals, strict=True)}
    return Sweep((first, second), points, Point(configured, as_configured))


def _stops(engine: Engine, budget: int) -> Sequence[int]:
    # Where results depend on each other, each pair costs a replay of the store.
    if engine.uses_context:
        return [preset[budget] for preset in engine.presets]
    stops = engine.budgets[budget].stops
    return stops if engine.plugin_row else (*stops, NO_LIMIT)


def measure(predictor: Predictor, settings: Settings, scope: Scope, progress: Progress) -> Point:
    return Point(settings, predictor.totals([settings], scope, progress)[0])


def recommend(swept: Sweep, goal: Goal, engines: Sequence[Point] = ()) -> Recommendation:
    """Of pairs that are equally good, the configured one wins, and then the gentlest."""

    def rank(point: Point) -> tuple[float, ...]:
        totals = point.totals
        too_blind = max(totals.blindEdits - goal.max_blind_edits, 0)
        moved = sum(a != b for a, b in zip(point.pair, swept.configured.pair, strict=True))
        ties = (-totals.sentTokensSaved, totals.findings, -totals.tokensSaved, moved)
        gentleness = (-_looseness(value) for value in point.pair)
        if goal.target is None:
            added = added_findings(totals, swept.configured.totals)
            added.pop(Kind.BLIND_EDIT, None)
            return too_blind, sum(added.values()), *ties, *gentleness
        short = max(goal.target - totals.sent_saving, 0)
        # The target is asked for outright, so it comes first; then the least harm that reaches it.
        return short, 0, too_blind, totals.findings, totals.sentTokensSaved, moved, *gentleness

    best, configured = min(swept.points.values(), key=rank), swept.configured
    starts_to_hide = best.totals.hiddenTokens and not configured.totals.hiddenTokens
    if goal.target is None and starts_to_hide and gain(best) < WORTH_HIDING * gain(configured):
        best = configured
    better = [point for point in engines if _beats(point, best, swept)]
    return Recommendation(best, not any(rank(best)[:2]), max(better, key=gain, default=None))


def added_findings(totals: Totals, before: Totals) -> dict[Kind, int]:
    """Each kind that rises, and by how much. Fewer of one kind make up for no other."""
    rises = {kind: totals.count_of(kind) - before.count_of(kind) for kind in PREDICTED_KINDS}
    return {kind: rise for kind, rise in rises.items() if rise > 0}


def gain(point: Point) -> float:
    """The net saving in money or, where nothing is priced, in sent tokens."""
    totals = point.totals
    return totals.sentTokensSaved if totals.bill_share is None else totals.money_saved_net


def _beats(other: Point, best: Point, swept: Sweep) -> bool:
    hidden, added = other.totals.hiddenTokens, added_findings(other.totals, best.totals)
    as_gainful = (point for point in swept.points.values() if gain(point) >= gain(other))
    return (
        other.settings.engine != best.settings.engine
        and gain(other) > gain(best)
        and (not added or (hidden <= best.totals.hiddenTokens and Kind.BLIND_EDIT not in added))
        and all(point.totals.hiddenTokens > hidden for point in as_gainful)
    )


def trials(
    predictor: Predictor, settings: Settings, scope: Scope, progress: Progress = no_progress
) -> list[Trial]:
    """Each other option, changed alone."""
    changes = [
        (key, value)
        for key, option in settings.options.items()
        for value in ((option.default, *option.trials) if option.trials else ())
        if value != settings[key]
    ]
    many = [settings.with_values({key: value}) for key, value in changes]
    points = map(Point, many, predictor.totals(many, scope, progress))
    return [Trial(*change, point) for change, point in zip(changes, points, strict=True)]


def engine_settings(current: Settings, config: Configuration) -> list[Settings]:
    """`current`, and each other engine as it is configured. A bad option of one stops nothing."""
    return [
        current
        if engine.name == current.engine
        else config.settings_over(engine.defaults(), lenient=True).with_intent_and_type(
            current.intent, current.content_type
        )
        for engine in all_engines()
    ]


def compare_engines(
    predictor: Predictor, current: Settings, config: Configuration, scope: Scope, progress: Progress
) -> list[Point]:
    """The most gainful first."""
    many = engine_settings(current, config)
    return sorted(map(Point, many, predictor.totals(many, scope, progress)), key=gain, reverse=True)


def differing_results(
    predictor: Predictor, a: Settings, b: Settings, scope: Scope, progress: Progress
) -> list[Difference]:
    """The results that A and B treat differently, the largest difference by sends first."""
    first, second = (predictor.forecast(each, scope, progress).predictions for each in (a, b))
    both = map(Difference, first, second, strict=True)
    found = [d for d in both if d.a.tokens_out != d.b.tokens_out or d.a.findings != d.b.findings]
    return sorted(found, key=lambda d: -abs(d.a.saved - d.b.saved) * max(d.a.sends, 1))


def _looseness(value: int) -> float:
    return float("inf") if value == NO_LIMIT else value
