"""Reported usage at its prices. This much of a bill needs nothing else from a log."""

from collections.abc import Iterator, Sequence
from itertools import compress
from operator import mul
from typing import NamedTuple

from slimtui.bill.money import LineItem, Volume, add_up
from slimtui.bill.price_list import Rates, size_class
from slimtui.bill.prices import Prices
from slimtui.stores.model import Request, Session, SideRequest, Usage

MILLION = 1e6
QUARTER_HOUR = 900
"""No rate changes within one, and they divide a day in every time zone."""
_USUAL_RATIOS = Volume(hit=0.1, plain=1, output=5, write_5m=1.25, write_1h=2)
"""By these a cost that a log gives as one sum is divided among the kinds of token."""


class Tariff(NamedTuple):
    currency: str
    rates: Volume
    """For one token; 0 where there is none."""
    missing: Sequence[bool] = ()
    """For each of `rates`, whether there is none."""
    is_logged: bool = False
    """Whether they are worked back from the cost in the log."""


class Charge(NamedTuple):
    """Some requests of a session that were billed alike."""

    item: LineItem
    tariff: Tariff
    members: list[int]
    """Their indexes in the session's requests, followed by its side requests."""


def billed_tokens(usage: Usage) -> Volume:
    miss = usage.miss or 0
    write_1h = min(usage.write_1h, miss)
    write_5m = min(usage.write_5m, miss - write_1h)
    return Volume(usage.hit or 0, miss - write_5m - write_1h, usage.output or 0, write_5m, write_1h)


def tariff_of(
    requests: Sequence[Request | SideRequest], prices: Prices, prompt_size: int | None = None
) -> Tariff:
    """Of requests that are billed alike, for a prompt of their own size unless one is given."""
    model, usage = requests[0].model, requests[0].usage
    size = usage.input if prompt_size is None else prompt_size
    given = prices.rates_for(model, requests[0].time, size, usage.tier, usage.is_regional)
    if given is None and usage.cost is not None:
        logged = sum(request.usage.cost or 0 for request in requests)
        usual = sum(billed_tokens(request.usage).at(_USUAL_RATIOS) for request in requests)
        rates = Volume(*[ratio * logged / (usual or 1) for ratio in _USUAL_RATIOS])
        return Tariff("$", rates, is_logged=True)
    given = given or Rates()
    rates = Volume(*[(rate or 0) / MILLION for rate in given])
    return Tariff(prices.currency_of(model), rates, [rate is None for rate in given])


def charges(session: Session, prices: Prices) -> Iterator[Charge]:
    requests: list[Request | SideRequest] = [*session.requests, *session.side_requests]
    alike: dict[tuple[object, ...], list[int]] = {}
    for index, request in enumerate(requests):
        model, usage = request.model, request.usage
        terms = usage.tier, usage.is_regional, usage.cost is None, size_class(model, usage.input)
        key = _quarter_hour(request.time), model, _side_kind(request), terms
        alike.setdefault(key, []).append(index)
    for members in alike.values():
        group = [requests[index] for index in members]
        tariff = tariff_of(group, prices)
        yield Charge(_line_item(session.id, group, tariff), tariff, members)


def _line_item(session_id: str, requests: list[Request | SideRequest], tariff: Tariff) -> LineItem:
    first, usages = requests[0], [request.usage for request in requests]
    each = list(map(billed_tokens, usages))
    tokens = add_up(Volume, each)
    unpriced = [any(compress(one, tariff.missing)) for one in each] if any(tariff.missing) else []
    return LineItem(
        session_id=session_id,
        time=_quarter_hour(first.time),
        model=first.model,
        side=_side_kind(first),
        tier=first.usage.tier,
        currency=tariff.currency,
        requests=len(requests),
        without_usage=sum(None in (usage.hit, usage.miss, usage.output) for usage in usages),
        without_rate=sum(unpriced),
        is_logged=tariff.is_logged,
        tokens=tuple(tokens),
        cost=tuple(map(mul, tokens, tariff.rates)),
    )


def _side_kind(request: Request | SideRequest) -> str:
    return request.kind if isinstance(request, SideRequest) else ""


def _quarter_hour(time: float | None) -> float | None:
    return None if time is None else time - time % QUARTER_HOUR
