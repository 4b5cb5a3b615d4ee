"""Stepping a budget or a lever from one value to the next."""

from slimtui.engines.base import BudgetOption
from slimtui.engines.options import Option, Value, spell
from slimtui.engines.settings import Settings
from slimtui.i18n import _

LARGEST_BUDGET = 10**9


def step_budget(settings: Settings, budget: BudgetOption, way: int) -> Settings:
    """Past the highest stop comes no limit, which is 0, where the option allows it. Otherwise a
    value beyond the stops is doubled or halved."""
    value, stops = settings[budget.key], [stop for stop in budget.stops if stop]
    if not value:
        moved = 0 if way > 0 else stops[-1]
    elif way > 0:
        beyond = min(2 * value, LARGEST_BUDGET) if settings.option(budget.key).minimum else 0
        moved = next((stop for stop in stops if stop > value), beyond)
    else:
        moved = next((stop for stop in reversed(stops) if stop < value), max(value // 2, 1))
    return settings.with_values({budget.key: moved})


def budget_text(value: int) -> str:
    return str(value) if value else _("no limit")


def lever_stops(option: Option, value: Value | None) -> list[Value | None]:
    """The values to try, with `value` among them. The agent's default, None, comes last."""
    stops = list(dict.fromkeys([*option.trials, *([] if value is None else [value])]))
    return [*(sorted(stops) if isinstance(value, int) else stops), None]


def step_lever(option: Option, value: Value | None, way: int) -> Value | None:
    stops = lever_stops(option, value)
    return stops[max(0, min(stops.index(value) + way, len(stops) - 1))]


def lever_text(value: Value | None) -> str:
    return _("not set") if value is None else spell(value)


def short_text(value: Value | None) -> str:
    """For an axis, or the strip."""
    return f"{value / 1000:g}k" if isinstance(value, int) and value >= 1000 else lever_text(value)
