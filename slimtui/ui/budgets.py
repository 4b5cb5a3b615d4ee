"""Stepping a budget from one stop to the next. A budget of 0 is no limit, and so the highest."""

from slimtui.engines.base import BudgetOption
from slimtui.engines.settings import Settings
from slimtui.i18n import _

LARGEST_BUDGET = 10**9


def step_budget(settings: Settings, budget: BudgetOption, way: int) -> Settings:
    """Past the highest stop comes no limit, where the option allows it. Otherwise a value beyond
    the stops is doubled or halved."""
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
