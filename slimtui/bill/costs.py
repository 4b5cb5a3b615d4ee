"""One session's bill, and what each of its tool results cost."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate
from typing import NamedTuple

from slimtui.bill.charges import Charge, billed_tokens, charges
from slimtui.bill.misses import Misses, missed_size
from slimtui.bill.money import LineItem, PluginEstimate, ToolUse, Volume, add_up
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
from slimtui.stores.model import EntryKind, Session, Usage
from slimtui.tokens import tokens_of


class SessionCosts(NamedTuple):
    """In the currency of its home; 0 for what has no price in it."""

    models: list[str]
    """For each of `Session.results`, the model to count its tokens for…"""
    per_token: list[float]
    """…and what one such token cost over all its sends, at each one's real hits and writes."""
    one_more_request: list[float]
    """For each request, the cost of sending its prompt again, with a reply of the usual size."""


class _Input(NamedTuple):
    """What one request's input was."""

    tokens: Split
    cost: Sequence[float]
    estimate: Sequence[float]


def session_figures(
    session: Session, prices: Prices, scales: Mapping[str, float]
) -> tuple[list[LineItem], list[ToolUse], SessionCosts]:
    requests, entries = session.requests, session.entries
    sizes, charged = entry_sizes(session), list(charges(session, prices))
    tariffs = {index: charge.tariff for charge in charged for index in charge.members}
    misses = Misses(entries, sizes)
    inputs: list[_Input] = []
    if_hit: list[float] = []
    once_more: list[float] = []
    usual_output = sum(r.usage.output or 0 for r in requests) / max(len(requests), 1)
    uses_cache = any(request.usage.hit for request in requests)
    size_before = None
    made = zip(requests, prompts(session, sizes, scales), _plugin_estimates(session), strict=True)
    for index, (request, prompt, estimate) in enumerate(made):
        usage, rates, size = request.usage, tariffs[index].rates, reported_size(request.usage)
        miss_rate, is_ours = _miss_rate(usage, rates), tariffs[index].currency == prices.currency
        weight = prompt.scale if size and is_ours else 0
        missed = [0.0] * len(Split._fields)
        if usage.hit:
            if_hit.append(weight * rates.hit)
            missed[:UNEXPLAINED] = misses.add(
                prompt, missed_size(prompt, usage, size_before), weight * (miss_rate - rates.hit)
            )
        else:
            if_hit.append(weight * miss_rate)
        split = prompt.split if size is not None else Split(unexplained=usage.input)
        cost = _split_cost(split, missed, usage.miss or 0, rates.hit, miss_rate)
        inputs.append(_Input(split, cost, (*estimate, sum(estimate) if size else 0)))
        again = (size or 0) * (rates.hit if uses_cache else miss_rate) + usual_output * rates.output
        once_more.append(again if is_ours else 0)
        size_before = size

    so_far = list(accumulate(if_hit, initial=0.0))
    per_token = dict.fromkeys(session.results, 0.0)
    for entry, surcharge in zip(entries, misses.surcharges(), strict=True):
        if entry.result and entry.first < entry.stop:
            per_token[entry.result] += so_far[entry.stop] - so_far[entry.first] + surcharge
    models = [request.model for request in requests] or [""]
    carriers = [models[min(result.request + 1, len(models) - 1)] for result in session.results]
    costs = SessionCosts(carriers, list(per_token.values()), once_more)
    items = [_with_inputs(charge, inputs) for charge in charged]
    return items, _tool_uses(session, models[-1], scales), costs


def _plugin_estimates(session: Session) -> Iterator[tuple[int, ...]]:
    """For each request, its tool results, reasoning and the rest by the plugins' estimate."""
    by_kind = (
        carried_sums(
            ((e, e.tokens) for e in session.entries if e.kind is kind), len(session.requests)
        )
        for kind in (EntryKind.RESULT, EntryKind.REASONING, EntryKind.OTHER)
    )
    return zip(*by_kind, strict=True)


def _miss_rate(usage: Usage, rates: Volume) -> float:
    """The mean over a request's plain input and cache writes."""
    if not usage.miss:
        return rates.plain
    tokens = billed_tokens(usage)
    written = tokens.write_5m * rates.write_5m + tokens.write_1h * rates.write_1h
    return (tokens.plain * rates.plain + written) / usage.miss


def _split_cost(
    split: Split, missed: list[float], left: float, hit: float, miss: float
) -> list[float]:
    """The input's cost by part. Misses `left` beyond the entries' go to the unexplained first."""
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
    return [(size - lost) * hit + lost * miss for size, lost in zip(split, missed, strict=True)]


def _with_inputs(charge: Charge, inputs: list[_Input]) -> LineItem:
    item = charge.item
    if item.side:
        return item._replace(
            input_tokens=tuple(Split(rest=Volume(*item.tokens).input)),
            input_cost=tuple(Split(rest=Volume(*item.cost).input)),
        )
    own = [inputs[index] for index in charge.members]
    return item._replace(
        input_tokens=tuple(add_up(Split, [each.tokens for each in own])),
        input_cost=tuple(add_up(Split, [each.cost for each in own])),
        estimate=tuple(add_up(PluginEstimate, [each.estimate for each in own])),
    )


def _tool_uses(session: Session, model: str, scales: Mapping[str, float]) -> list[ToolUse]:
    if not session.tools:
        return []
    calls = Counter(result.call.tool for result in session.results if not result.inherited)
    scale = scales.get(model, 1.0)
    return [
        ToolUse(name, round(scale * tokens_of(features, model)), calls[name])
        for name, features in session.tools
    ]
