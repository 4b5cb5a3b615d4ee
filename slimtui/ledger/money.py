"""The recorded bill, and estimates of what slimming takes off it. None stands for unknown."""

from collections.abc import Callable, Iterable, Iterator
from functools import cache
from typing import NamedTuple

from slimtui.ledger.auditor import Audit
from slimtui.ledger.figures import Prediction
from slimtui.ledger.prices import Prices, Rates
from slimtui.ledger.scope import Scope
from slimtui.stores.model import Session, Usage

MILLION = 1e6


class Charge(NamedTuple):
    """One field of the reported usage, over all requests."""

    field: str
    tokens: int | None
    money: float | None


class Bill(NamedTuple):
    charges: list[Charge]
    """For hit, miss and output."""
    without_usage: int
    """Requests that lack a field."""
    without_rates: list[str]
    """Models that lack a rate."""

    @property
    def input(self) -> float | None:
        return sum_known(charge.money for charge in self.charges[:2])

    @property
    def total(self) -> float | None:
        return sum_known(charge.money for charge in self.charges)


def sum_known(amounts: Iterable[float | None]) -> float | None:
    """The sum, which is unknown if any part is."""
    parts = list(amounts)
    return None if None in parts else sum(filter(None, parts), 0.0)


def recorded_bill(sessions: Iterable[Session], scope: Scope, prices: Prices) -> Bill:
    by_model: dict[str, list[Usage]] = {}
    for model, usage in _usages(sessions, scope):
        by_model.setdefault(model, []).append(usage)
    rates = {model: prices.rates_for(model) or Rates() for model in by_model}
    charges = []
    for index, field in enumerate(Usage._fields[:3]):
        used = {model: sum_known(usage[index] for usage in by_model[model]) for model in by_model}
        tokens = sum_known(used.values())
        money = sum_known(_price(used[model], rates[model][index]) for model in by_model)
        charges.append(Charge(field, None if tokens is None else round(tokens), money))
    return Bill(
        charges,
        sum(None in usage for usages in by_model.values() for usage in usages),
        sorted(model for model in by_model if None in rates[model]),
    )


def estimated_saving(
    audit: Audit, prices: Prices, saved: Callable[[Prediction], int]
) -> float | None:
    """Saved tokens at the miss rate for their first send, and at the hit rate for the others."""
    rates_for = cache(lambda model: prices.rates_for(model) or Rates())
    amounts = []
    for case, prediction in zip(audit.cases, audit.predictions, strict=True):
        if prediction.sends and (tokens := saved(prediction)):
            requests = case.history.session.requests
            carrier = (
                requests[min(case.result.request + 1, len(requests) - 1)] if requests else None
            )
            rates = rates_for(carrier.model if carrier else "")
            amounts += [
                _price(tokens, rates.miss),
                _price(tokens * (prediction.sends - 1), rates.hit),
            ]
    return sum_known(amounts)


def _usages(sessions: Iterable[Session], scope: Scope) -> Iterator[tuple[str, Usage]]:
    for session in sessions:
        requests = session.requests
        yield from ((r.model, r.usage) for r in requests if scope.has_time(r.time))
        for compaction in session.compactions if requests else ():
            near = requests[min(compaction.request, len(requests) - 1)]
            if compaction.usage and scope.has_time(near.time):
                yield near.model, compaction.usage


def _price(tokens: float | None, rate: float | None) -> float | None:
    if tokens == 0:
        return 0.0
    return None if tokens is None or rate is None else tokens * rate / MILLION
