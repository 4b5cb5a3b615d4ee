"""Findings of focus and of token-slimmer at equal saving, on the reference stores.

python -m tests.benchmarks.focus_findings

For each of the plugin's presets, focus gets the same two budgets scaled by one factor: the largest
at which it saves at least as many tokens.
"""

from bisect import bisect_left
from collections import Counter

from slimtui.agents.opening import open_store
from slimtui.engines import get_engine
from slimtui.ledger.findings import PREDICTED_KINDS, Kind
from slimtui.ledger.predictor import Predictor
from tests.conftest import SHARED

STORES = ("dsh/v4", "claude")
KINDS = tuple(kind for kind in PREDICTED_KINDS if kind is not Kind.STALE_REFERENCE)
# The Claude Code store has few large results, so only tighter budgets than the presets tell much.
BUDGETS = (*get_engine("token-slimmer").presets, (1000, 2000), (500, 1000))
PERCENTS = range(1, 300)


def forecast(predictor, engine, budgets):
    values = dict(zip(("maxResultTokens", "readMaxResultTokens"), budgets, strict=True))
    return predictor.forecast(get_engine(engine).defaults().with_values(values))


def at_equal_saving(predictor, budgets, saved):
    """The budgets for focus, and its audit."""

    def scaled(percent):
        return [budget * percent // 100 for budget in budgets]

    def saves_less(percent):
        return forecast(predictor, "focus", scaled(percent)).totals.tokensSaved < saved

    chosen = scaled(PERCENTS[bisect_left(PERCENTS, True, key=saves_less) - 1])
    return chosen, forecast(predictor, "focus", chosen)


def compare(predictor, budgets):
    """For the plugin and then for focus: budgets, tokens saved, and findings by kind."""
    plugin = forecast(predictor, "token-slimmer", budgets)
    rows = (budgets, plugin), at_equal_saving(predictor, budgets, plugin.totals.tokensSaved)
    return [
        (
            used,
            each.totals.tokensSaved,
            Counter(f.kind for p in each.predictions for f in p.findings),
        )
        for used, each in rows
    ]


def main():
    print("store   engine             budgets    saved ", *KINDS, sep=" ")
    for name in STORES:
        predictor = Predictor(open_store(SHARED / "data" / name))
        for budgets in BUDGETS:
            rows = compare(predictor, budgets)
            for engine, (used, saved, kinds) in zip(("token-slimmer", "focus"), rows, strict=True):
                counts = [f"{kinds[kind]:{len(kind)}}" for kind in KINDS]
                print(f"{name:7} {engine:14} {used[0]:5}/{used[1]:<5} {saved:8,} ", *counts)


if __name__ == "__main__":
    main()
