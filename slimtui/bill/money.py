"""A bill: the reported usage of some requests at their prices, by what it was spent on."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from functools import cached_property
from itertools import pairwise
from math import sumprod
from typing import NamedTuple

from slimtui.bill.calibration import Calibration
from slimtui.bill.prices import Prices, show_money
from slimtui.bill.prompts import Split

DAYS_A_MONTH = 30
_LARGE_TOTAL = 10
_LONGEST_BREAK_DAYS = 7
"""A weekend is a part of the pace of work. A longer gap than this counts as one day."""
_SECONDS_A_DAY = 86_400


class Volume(NamedTuple):
    """Tokens by the rate that they are billed at, or their cost, or those rates for one token."""

    hit: float = 0
    plain: float = 0
    """Input that was neither read from the cache nor written to it."""
    output: float = 0
    write_5m: float = 0
    write_1h: float = 0

    @property
    def miss(self) -> float:
        return self.plain + self.write_5m + self.write_1h

    @property
    def input(self) -> float:
        return self.hit + self.miss

    def at(self, rates: Volume) -> float:
        """What these tokens cost."""
        return sumprod(self, rates)


class PluginEstimate(NamedTuple):
    """What requests carried, counted as the plugins count."""

    results: float = 0
    reasoning: float = 0
    rest: float = 0
    replayed: float = 0
    """All three, for just those requests that reported their size."""


class LineItem(NamedTuple):
    """A session's requests that were billed alike in one quarter of an hour."""

    session_id: str
    time: float | None
    model: str
    side: str
    """The kind of a `SideRequest`; empty for the session's own requests."""
    tier: str
    currency: str
    requests: int
    without_usage: int
    without_rate: int
    is_logged: bool
    """Whether the cost is the log's own, for want of a price."""
    tokens: Sequence[float]
    cost: Sequence[float]
    """Each has the fields of a `Volume`…"""
    input_tokens: Sequence[float] = tuple(Split())
    input_cost: Sequence[float] = tuple(Split())
    """…these two those of a `Split`…"""
    estimate: Sequence[float] = tuple(PluginEstimate())
    """…and this those of a `PluginEstimate`."""


class ToolUse(NamedTuple):
    """A tool that was offered to the model in a session, or in several."""

    name: str
    tokens: int
    """Of its definition."""
    calls: int
    sent: float = 0
    """Its tokens over all the requests."""
    money: float = 0


@dataclass(frozen=True, eq=False)
class Bill:
    """Money is in `currency`. Tokens are those of every request, priced or not."""

    items: Sequence[LineItem]
    prices: Prices
    calibrations: Mapping[str, Calibration] = field(default_factory=dict)
    """By model."""
    offered: Mapping[str, Sequence[ToolUse]] = field(default_factory=dict)
    """By session id, the tools that its log defines."""

    @property
    def currency(self) -> str:
        return self.prices.currency

    @property
    def requests(self) -> int:
        """Side requests included."""
        return sum([item.requests for item in self.items])

    @cached_property
    def cost(self) -> Volume:
        return add_up(Volume, [i.cost for i in self.items if i.currency == self.currency])

    @cached_property
    def tokens(self) -> Volume:
        return add_up(Volume, [item.tokens for item in self.items])

    @cached_property
    def billed(self) -> Split:
        return add_up(Split, [item.input_tokens for item in self.items])

    @cached_property
    def billed_cost(self) -> Split:
        return add_up(Split, [i.input_cost for i in self.items if i.currency == self.currency])

    @property
    def plugin_estimate(self) -> PluginEstimate:
        return add_up(PluginEstimate, [item.estimate for item in self.items])

    @cached_property
    def without_usage(self) -> int:
        """Requests whose log lacks a part of the usage, which then costs nothing here."""
        return sum(item.without_usage for item in self.items)

    @cached_property
    def is_known(self) -> bool:
        return any(self.cost) or not (self.without_usage or self.unpriced or self.other_currencies)

    @property
    def total(self) -> float | None:
        """None only if no request could be priced."""
        return sum(self.cost) if self.is_known else None

    @cached_property
    def unpriced(self) -> dict[str, int]:
        """By model, the requests that lack a rate."""
        found: Counter[str] = Counter()
        for item in self.items:
            if item.without_rate:
                name = f"{item.model} ({item.tier})" if item.tier else item.model
                found[name] += item.without_rate
        return dict(found.most_common())

    @cached_property
    def other_currencies(self) -> dict[str, float]:
        """What was spent in homes with another currency, and on models priced only in another."""
        found: dict[str, float] = {}
        for item in self.items:
            if item.currency != self.currency and (cost := sum(item.cost)):
                found[item.currency] = found.get(item.currency, 0) + cost
        return found

    @property
    def totals(self) -> dict[str, float]:
        """By currency, its own first; empty if nothing could be priced."""
        own = {} if self.total is None else {self.currency: self.total}
        return own | self.other_currencies

    @property
    def in_own_currency(self) -> tuple[str, float | None]:
        """The total with its currency, which is another only if nothing is priced in ours."""
        return next(iter(self.totals.items()), (self.currency, None))

    @property
    def shown_total(self) -> str:
        """In every currency, as "$607.12 + ¥0.75"."""
        amounts = [show_money(amount, currency) for currency, amount in self.totals.items()]
        return " + ".join(amounts) or show_money(None, self.currency)

    @cached_property
    def days(self) -> float:
        """From the first request to the last without idle stretches, and at least one."""
        times = sorted({item.time for item in self.items if item.time is not None})
        gaps = [(later - earlier) / _SECONDS_A_DAY for earlier, later in pairwise(times)]
        return max(sum(gap if gap <= _LONGEST_BREAK_DAYS else 1 for gap in gaps), 1)

    def money(self, amount: float | None) -> str:
        """Beside a large total, fractions of a cent would only be noise."""
        if amount and 0 < amount < 1 and (self.total or 0) >= _LARGE_TOTAL:
            return f"{'<' * (amount < 0.005)}{self.currency}{max(amount, 0.01):.2f}"
        return self.prices.money(amount if self.is_known else None)

    def share(self, saving: float, already_saved: float = 0) -> float | None:
        """Of the bill as it would be without the slimming that the logs record."""
        return saving / (self.total + already_saved) if self.total else None

    def per_month(self, amount: float | None) -> float | None:
        """At the pace of these sessions."""
        return None if amount is None or not self.is_known else amount * DAYS_A_MONTH / self.days

    def by_model(self) -> dict[str, Bill]:
        return self.by(lambda item: item.model)

    def by_day(self) -> dict[str, Bill]:
        """By local date, as YYYY-MM-DD and rising. Requests without a time are left out."""
        return dict(sorted(self.by(lambda item: _day_of(item.time)).items()))

    def where(self, is_wanted: Callable[[LineItem], object]) -> Bill:
        return replace(self, items=list(filter(is_wanted, self.items)))

    def by(self, name_of: Callable[[LineItem], str | None]) -> dict[str, Bill]:
        """Its parts, the dearest first. Items named None are left out."""
        groups: dict[str, list[LineItem]] = {}
        for item in self.items:
            if (name := name_of(item)) is not None:
                groups.setdefault(name, []).append(item)
        return dearest_first({name: replace(self, items=own) for name, own in groups.items()})

    @cached_property
    def side(self) -> Bill:
        """The requests that carried no replayed context. Their input is all of the `rest`."""
        return self.where(lambda item: item.side)

    @property
    def unlogged_subagents(self) -> Bill:
        """The side requests of subagents whose own logs are gone."""
        return self.where(lambda item: item.side == "subagent")

    @cached_property
    def tools(self) -> list[ToolUse]:
        """The dearest first. A token of one costs what a token of its session's prefix does."""
        found: dict[str, ToolUse] = {}
        offering = self.where(lambda item: self.offered.get(item.session_id) and not item.side)
        own_bills = offering.by(lambda item: item.session_id)
        for session_id in filter(own_bills.__contains__, self.offered):
            own, uses = own_bills[session_id], self.offered[session_id]
            fixed = own.billed.fixed
            sends = min(own.requests, fixed / max(sum(use.tokens for use in uses), 1))
            for name, tokens, calls, *_sums in uses:
                before, sent = found.get(name, ToolUse(name, 0, 0)), tokens * sends
                money = before.money + (sent and own.billed_cost.fixed * sent / fixed)
                found[name] = ToolUse(name, tokens, before.calls + calls, before.sent + sent, money)
        return sorted(found.values(), key=lambda use: (-use.money, -use.sent, use.name))


def dearest_first(bills: dict[str, Bill]) -> dict[str, Bill]:
    order = sorted(bills, key=lambda name: (-sum(bills[name].cost), -bills[name].tokens.input))
    return {name: bills[name] for name in order}


def add_up[Record](kind: Callable[..., Record], records: Iterable[Sequence[float]]) -> Record:
    """Field by field."""
    return kind(*map(sum, zip(*records, strict=True)))


def _day_of(time: float | None) -> str | None:
    try:
        return None if time is None else date.fromtimestamp(time).isoformat()
    except ValueError, OverflowError, OSError:
        return None
