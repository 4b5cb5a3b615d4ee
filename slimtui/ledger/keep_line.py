"""The ways to keep a line that the settings drop, each with what it would cost."""

from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Literal, NamedTuple

from slimtui.engines import get_engine, steering
from slimtui.engines.base import BudgetOption
from slimtui.engines.settings import Settings
from slimtui.ledger.figures import Totals
from slimtui.ledger.predictor import Predictor
from slimtui.ledger.scope import Scope
from slimtui.stores.model import Progress, Result, no_progress

_PAST_THE_STOPS = (2, 4, 16, 64, 256, 1024)

type Reach = Literal["lines", "calls", "budget", "engine"]
"""What a way changes: lines like this one, calls like this one, a general budget, or the engine."""


class WayToKeep(NamedTuple):
    reach: Reach
    settings: Settings
    before: Totals
    after: Totals
    """The totals of the result's home without it and with it."""

    @property
    def price(self) -> float:
        """The share of the bill, or else of the results' tokens, that is no longer saved."""
        return max(round(saved_share(self.before) - saved_share(self.after), 3), 0)


def saved_share(totals: Totals) -> float:
    return totals.sent_saving if totals.bill_share is None else totals.bill_share


def ways_to_keep(
    predictor: Predictor,
    result: Result,
    line: int,
    settings: Settings,
    engines: Sequence[Settings] = (),
    progress: Progress = no_progress,
) -> list[WayToKeep]:
    """The cheapest first, and of equal ones the narrowest. None for a line that is kept already.

    Pricing one of `engines` replays the store, so they are tried only if no narrow way helps.
    """

    def keeps(tried: Settings) -> bool:
        return line not in predictor.lines_gone(result, tried, progress)

    if keeps(settings):
        return []
    found = [(reach, way) for reach, way in _own_ways(result, line, settings, keeps) if keeps(way)]
    if all(reach == "budget" for reach, _way in found):
        found += [("engine", other) for other in engines if keeps(other)]
    tried = [settings, *(way for _reach, way in found)]
    before, *after = predictor.totals(tried, Scope(home=result.home), progress)
    ways = (WayToKeep(*way, before, totals) for way, totals in zip(found, after, strict=True))
    return sorted(ways, key=lambda way: way.price)


def _own_ways(
    result: Result, line: int, settings: Settings, keeps: Callable[[Settings], bool]
) -> Iterator[tuple[Reach, Settings]]:
    engine, can_steer = get_engine(settings.engine), steering.can_steer(settings)
    text = "\n".join(result.text.load()).split("\n")[line]
    if can_steer and (pattern := steering.pattern_for(text)):
        yield "lines", steering.with_kept_pattern(settings, pattern)
    acting = engine.budget_option_for(result.origin)
    for budget in [acting] if acting else engine.budgets:
        smallest = partial(_smallest_budget, settings[budget.key], budget, keeps)
        if can_steer and (
            own := smallest(partial(steering.with_own_budget, settings, result.origin))
        ):
            yield "calls", own
        if general := smallest(partial(_with_value, settings, budget.key)):
            yield "budget", general


def _with_value(settings: Settings, key: str, value: int) -> Settings:
    return settings.with_values({key: value})


def _smallest_budget(
    below: int,
    budget: BudgetOption,
    keeps: Callable[[Settings], bool],
    with_budget: Callable[[int], Settings],
) -> Settings | None:
    """The first stop above `below` that keeps the line, lowered as far as round numbers allow."""
    stops = (*budget.stops, *(factor * budget.stops[-1] for factor in _PAST_THE_STOPS))
    for stop in (stop for stop in stops if stop > below):
        if keeps(with_budget(stop)):
            step = 10 ** max(len(str(stop - 1)) - 2, 0)
            between = range(below - below % step + step, stop, step)
            found = bisect_left(between, True, key=lambda value: keeps(with_budget(value)))
            return with_budget(between[found] if found < len(between) else stop)
        below = stop
    return None
