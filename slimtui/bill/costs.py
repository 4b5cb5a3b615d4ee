"""One session's bill, and what each of its tool results cost, as plain data that can be cached."""

from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import accumulate, compress
from operator import mul
from typing import Any, NamedTuple

from slimtui.bill.misses import Misses, missed_size
from slimtui.bill.money import LineItem, PluginEstimate, ToolUse, Volume, add_columns
from slimtui.bill.price_list import Rates, tier_of
from slimtui.bill.prices import Prices
from slimtui.bill.prompts import (
    FIXED,
    REASONING,
    REST,
    RESULTS,
    UNEXPLAINED,
    Split,
    carried_sums,
    entry_sizes,
    prompts,
    reported_size,
)
from slimtui.stores.model import EntryKind, Request, Session, SideRequest
from slimtui.tokens import tokens_of

MILLION = 1e6
_QUARTER_HOUR = 900
"""Charges are summed by the quarter hour, which divides a day in every time zone."""


class SessionCosts(NamedTuple):
    """In the currency of the totals; 0 for what has no price in it."""

    models: list[str]
    """For each of `Session.results`, the model to count its tokens for…"""
    per_token: list[float]
    """…and what one such token cost over all its sends, at each one's real hits and writes."""
    one_more_request: list[float]
    """For each request, the cost of sending its prompt again, with a reply of the usual size."""


class _Priced(NamedTuple):
    """A request's usage at its rates."""

    currency: str
    tokens: Volume
    money: Volume
    hit_rate: float
    """For one token, as are the next two."""
    miss_rate: float
    """The mean over this request's plain input and cache writes."""
    output_rate: float
    lacks_rate: bool


def session_figures(
    session: Session, prices: Prices, scales: Mapping[str, float]
) -> tuple[list[LineItem], list[ToolUse], SessionCosts]:
    requests, entries = session.requests, session.entries
    sizes = entry_sizes(session)
    sums, pricer, misses = _Sums(), _Pricer(prices), Misses(entries, sizes)
    if_hit: list[float] = []
    once_more: list[float] = []
    usual_output = sum(r.usage.output or 0 for r in requests) / max(len(requests), 1)
    uses_cache = any(request.usage.hit for request in requests)
    size_before = None
    made = zip(requests, prompts(session, sizes, scales), _plugin_estimates(session), strict=True)
    for request, prompt, estimate in made:
        priced, size = pricer.price(request), reported_size(request.usage)
        weight = prompt.scale if size and priced.currency == prices.currency else 0
        missed = [0.0] * len(Split._fields)
        if priced.tokens.hit:
            if_hit.append(weight * priced.hit_rate)
            surcharge = weight * (priced.miss_rate - priced.hit_rate)
            missed[:UNEXPLAINED] = misses.add(
                prompt, missed_size(prompt, request.usage, size_before), surcharge
            )
        else:
            if_hit.append(weight * priced.miss_rate)
        split = prompt.split if size is not None else Split(unexplained=priced.tokens.input)
        sums.add(request, priced, split, missed, [*estimate, sum(estimate) if size else 0])
        input_rate = priced.hit_rate if uses_cache else priced.miss_rate
        again = (size or 0) * input_rate + usual_output * priced.output_rate
        once_more.append(again if priced.currency == prices.currency else 0)
        size_before = size
    for side in session.side_requests:
        priced = pricer.price(side)
        split = Split(rest=priced.tokens.input)
        sums.add(side, priced, split, [0.0] * len(split), [0] * len(PluginEstimate._fields))

    so_far = list(accumulate(if_hit, initial=0.0))
    per_token = dict.fromkeys(session.results, 0.0)
    for entry, surcharge in zip(entries, misses.surcharges(), strict=True):
        if entry.result and entry.first < entry.stop:
            per_token[entry.result] += so_far[entry.stop] - so_far[entry.first] + surcharge
    models = [request.model for request in requests] or [""]
    carriers = [models[min(result.request + 1, len(models) - 1)] for result in session.results]
    costs = SessionCosts(carriers, list(per_token.values()), once_more)
    return sums.items(), _tool_uses(session, models[-1], scales), costs


def _plugin_estimates(session: Session) -> Iterator[tuple[int, ...]]:
    """For each request, its tool results, reasoning and the rest by the plugins' estimate."""
    by_kind = (
        carried_sums(
            ((e, e.tokens) for e in session.entries if e.kind is kind), len(session.requests)
        )
        for kind in (EntryKind.RESULT, EntryKind.REASONING, EntryKind.OTHER)
    )
    return zip(*by_kind, strict=True)


class _Pricer:
    """Looks rates up once for each quarter of an hour, within which none changes."""

    def __init__(self, prices: Prices) -> None:
        self._prices = prices
        self._known: dict[tuple[Any, ...], tuple[str, list[bool], Volume]] = {}

    def price(self, request: Request | SideRequest) -> _Priced:
        usage, model = request.usage, request.model
        hit, miss = usage.hit or 0, usage.miss or 0
        write_1h = min(usage.write_1h, miss)
        write_5m = min(usage.write_5m, miss - write_1h)
        tokens = Volume(hit, miss - write_5m - write_1h, usage.output or 0, write_5m, write_1h)
        key = model, _quarter_hour(request.time), tier_of(model, hit + miss), request.fast
        if key not in self._known:
            given = self._prices.rates_for(*key) or Rates()
            rates = Volume(*[(rate or 0) / MILLION for rate in given])
            is_unknown = [rate is None for rate in given]
            self._known[key] = self._prices.currency_of(model), is_unknown, rates
        currency, is_unknown, rates = self._known[key]
        money = Volume._make(map(mul, tokens, rates))
        return _Priced(
            currency,
            tokens,
            money,
            rates.hit,
            money.miss / miss if miss else rates.plain,
            rates.output,
            any(compress(tokens, is_unknown)),
        )


def _quarter_hour(time: float | None) -> float | None:
    return None if time is None else time - time % _QUARTER_HOUR


def _split_money(split: Split, missed: list[float], priced: _Priced) -> list[float]:
    """The input's cost by part. Misses beyond the entries' go to the unexplained part first."""
    left = priced.tokens.miss
    for part in (RESULTS, REST, REASONING, FIXED):
        if missed[part]:
            missed[part] = min(missed[part], split[part], left)
            left -= missed[part]
    for part in (UNEXPLAINED, FIXED, REST, REASONING, RESULTS):
        if not left:
            break
        more = min(split[part] - missed[part], left)
        missed[part] += more
        left -= more
    hit, miss = priced.hit_rate, priced.miss_rate
    return [(size - lost) * hit + lost * miss for size, lost in zip(split, missed, strict=True)]


class _Sums:
    def __init__(self) -> None:
        self._rows: dict[tuple[float | None, str, str, str, bool], list[list[float]]] = {}

    def add(
        self,
        request: Request | SideRequest,
        priced: _Priced,
        split: Split,
        missed: list[float],
        estimate: list[int],
    ) -> None:
        key = (
            _quarter_hour(request.time),
            request.model,
            request.kind if isinstance(request, SideRequest) else "",
            priced.currency,
            request.fast,
        )
        numbers = [1, None in request.usage[:3], priced.lacks_rate, *priced.tokens, *priced.money]
        numbers += [*split, *_split_money(split, missed, priced), *estimate]
        self._rows.setdefault(key, []).append(numbers)

    def items(self) -> list[LineItem]:
        return [LineItem(*key, add_columns(rows)) for key, rows in self._rows.items()]


def _tool_uses(session: Session, model: str, scales: Mapping[str, float]) -> list[ToolUse]:
    if not session.tools:
        return []
    calls = Counter(result.call.tool for result in session.results if not result.inherited)
    scale = scales.get(model, 1.0)
    return [
        ToolUse(name, round(scale * tokens_of(features, model)), calls[name])
        for name, features in session.tools
    ]
