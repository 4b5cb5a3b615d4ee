"""What would keep a line that the settings drop: the smallest budget, or else another engine."""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from typing import NamedTuple

from slimtui.engines import get_engine
from slimtui.engines.base import BudgetOption
from slimtui.engines.settings import Settings
from slimtui.ledger.predictor import Predictor
from slimtui.stores.model import Progress, Result, no_progress

_PAST_THE_STOPS = (2, 4, 16, 64, 256, 1024)


class WayToKeep(NamedTuple):
    settings: Settings
    budget: str | None
    """The key of the budget that differs; None if `settings` are another engine's."""
    other_engines: tuple[str, ...] = ()
    """Those that keep the line too, as they are configured."""


def what_would_keep(
    predictor: Predictor,
    result: Result,
    line: int,
    settings: Settings,
    others: Sequence[Settings] = (),
    progress: Progress = no_progress,
) -> WayToKeep | None:
    """None if the line is kept already, or if nothing would keep it."""

    def keeps(tried: Settings) -> bool:
        return line not in predictor.lines_gone(result, tried, progress)

    if keeps(settings):
        return None
    engines = [other for other in others if other.engine != settings.engine and keeps(other)]
    # Of engines that keep the line, the one that hides the least of the rest comes first.
    engines.sort(key=lambda other: len(predictor.lines_gone(result, other)))
    names = tuple(other.engine for other in engines)
    engine = get_engine(settings.engine)
    acting = engine.budget_option_for(result.origin)
    raised = [
        (value - settings[budget.key], budget.key, value)
        for budget in ([acting] if acting else engine.budgets)
        if (value := _smallest_value(settings, budget, keeps)) is not None
    ]
    if raised:
        _rise, key, value = min(raised)
        return WayToKeep(settings.with_values({key: value}), key, names)
    return WayToKeep(engines[0], None, names[1:]) if engines else None


def _smallest_value(
    settings: Settings, budget: BudgetOption, keeps: Callable[[Settings], bool]
) -> int | None:
    """The first stop that keeps the line, brought down as far as round numbers allow."""

    def is_enough(value: int) -> bool:
        return keeps(settings.with_values({budget.key: value}))

    below = settings[budget.key]
    stops = (*budget.stops, *(factor * budget.stops[-1] for factor in _PAST_THE_STOPS))
    for stop in (stop for stop in stops if stop > below):
        if is_enough(stop):
            step = 10 ** max(len(str(stop - 1)) - 2, 0)
            between = range(below - below % step + step, stop, step)
            found = bisect_left(between, True, key=is_enough)
            return between[found] if found < len(between) else stop
        below = stop
    return None
