"""The two token budgets, which token-slimmer and focus move alike."""

from slimtui.engines.base import BudgetOption
from slimtui.i18n import N_

TOKEN_BUDGETS = (
    BudgetOption(
        "maxResultTokens",
        N_("budget"),
        (500, 750, 1000, 1250, 1500, 2000, 2500, 3000, 4000, 6000, 8000, 12000, 16000),
    ),
    BudgetOption(
        "readMaxResultTokens",
        N_("read"),
        (1000, 1500, 2000, 3000, 4000, 5000, 6000, 8000, 10000, 12000, 16000, 24000, 32000),
    ),
)
BUDGET_PRESETS = ((4000, 12000), (3000, 8000), (2000, 5000), (1500, 4000))
