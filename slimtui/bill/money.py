"""A bill: the reported usage of some requests at their prices, by what it was spent on."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import date
from functools import cached_property
from typing import NamedTuple

from slimtui.bill.calibration import Calibration
from slimtui.bill.prices import Prices, show_money
from slimtui.bill.prompts import Split

DAYS_A_MONTH = 30
_LARGE_TOTAL = 10
_SECONDS_A_DAY = 86_400
_REQUESTS, _WITHOUT_USAGE, _WITHOUT_RATE = range(3)
_TOKENS, _MONEY, _SPLIT, _SPLIT_MONEY = (slice(start, start + 5) for start in range(3, 23, 5))
_ESTIMATE = slice(23, 27)


class Volume(NamedTuple):
    """Tokens by the rate that they are billed at, or their cost, in the order of `Rates`."""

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


class PluginEstimate(NamedTuple):
    """What requests carried, counted as the plugins count."""

    results: float
    reasoning: float
    rest: float
    replayed: float
    """All three, for just those requests that reported their size."""


class LineItem(NamedTuple):
    """A session's requests of one kind in one quarter of an hour."""

    time: float | None
    model: str
    side: str
    """The kind of a `SideRequest`; empty for the session's own requests."""
    currency: str
    fast: bool
    numbers: list[float]
    """How many requests there are, how many lack usage and how many a rate; then the tokens and the
    money as a `Volume` each, the input's tokens and money as a `Split` each, and a
    `PluginEstimate`."""


class ToolUse(NamedTuple):
    """A tool that was offered to the model in a session, or in several."""

    name: str
    tokens: int
    """Of its definition."""
    calls: int
    sent: float = 0
    """Its tokens over all the requests."""
    money: float = 0


class Bill:
    """Money is in `currency`. Tokens are those of every request, priced or not."""

    def __init__(
        self,
        items: Mapping[str, Sequence[LineItem]],
        tools: Mapping[str, Sequence[ToolUse]],
        prices: Prices,
        calibrations: Mapping[str, Calibration],
    ) -> None:
        """`items` and `tools` are by session id, and `calibrations` by model."""
        self.prices, self.currency, self.calibrations = prices, prices.currency, calibrations
        self._by_session, self._tools = items, tools
        self._items = [item for own in items.values() for item in own]
        every = priced = add_columns([item.numbers for item in self._items])
        if self.other_currencies:
            priced = add_columns(
                item.numbers for item in self._items if item.currency == self.currency
            )
        self.requests = int(every[_REQUESTS])
        """Side requests included."""
        self.without_usage = int(every[_WITHOUT_USAGE])
        """Requests whose log lacks a part of the usage, which then costs nothing here."""
        self.tokens, self.cost = Volume(*every[_TOKENS]), Volume(*priced[_MONEY])
        self.billed, self.billed_cost = Split(*every[_SPLIT]), Split(*priced[_SPLIT_MONEY])
        self.plugin_estimate = PluginEstimate(*every[_ESTIMATE])
        left_out = self.without_usage or every[_WITHOUT_RATE] or self.other_currencies
        self.is_known = any(self.cost) or not left_out

    @property
    def total(self) -> float | None:
        """None only if no request could be priced."""
        return sum(self.cost) if self.is_known else None

    @property
    def input(self) -> float | None:
        return self.cost.input if self.is_known else None

    @cached_property
    def unpriced(self) -> dict[str, int]:
        """By model, the requests that lack a rate."""
        found: Counter[str] = Counter()
        for item in self._items:
            if count := int(item.numbers[_WITHOUT_RATE]):
                found[item.model + " (fast)" * item.fast] += count
        return dict(found.most_common())

    @cached_property
    def other_currencies(self) -> dict[str, float]:
        """What was spent on models that are priced only in another currency."""
        found: dict[str, float] = {}
        for item in self._items:
            if item.currency != self.currency:
                found[item.currency] = found.get(item.currency, 0) + sum(item.numbers[_MONEY])
        return found

    @property
    def in_own_currency(self) -> tuple[str, float | None]:
        """The total with its currency, which is another only if nothing is priced in ours."""
        others = {} if self.is_known else self.other_currencies
        return next(iter(others.items()), (self.currency, self.total))

    @property
    def shown_total(self) -> str:
        currency, total = self.in_own_currency
        return show_money(total, currency)

    @cached_property
    def days(self) -> float:
        """From the first request to the last, and at least one."""
        times = [item.time for item in self._items if item.time is not None] or [0.0]
        return max((max(times) - min(times)) / _SECONDS_A_DAY, 1)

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

    def by_session(self) -> dict[str, Bill]:
        return {name: self._part({name: own}) for name, own in self._by_session.items() if own}

    def by_model(self) -> dict[str, Bill]:
        """The dearest first."""
        found = self._group(lambda item: item.model).items()
        return dict(sorted(found, key=lambda pair: (-sum(pair[1].cost), -pair[1].tokens.input)))

    def by_day(self) -> dict[str, Bill]:
        """By local date, as YYYY-MM-DD and rising. Requests without a time are left out."""
        return self._by_day

    @cached_property
    def _by_day(self) -> dict[str, Bill]:
        found = self._group(lambda item: day_of(item.time))
        return {day: found[day] for day in sorted(found) if day}

    @cached_property
    def side(self) -> Bill:
        """The requests that carried no replayed context. Their input is all of the `rest`."""
        return self._group(lambda item: "side" if item.side else "").get("side") or self._part({})

    @cached_property
    def tools(self) -> list[ToolUse]:
        """The dearest first. A token of one costs what a token of its session's prefix does."""
        found: dict[str, ToolUse] = {}
        for session_id, uses in self._tools.items():
            if not (uses and self._by_session.get(session_id)):
                continue
            own = self._part({session_id: [i for i in self._by_session[session_id] if not i.side]})
            fixed = own.billed.fixed
            sends = min(own.requests, fixed / max(sum(use.tokens for use in uses), 1))
            for name, tokens, calls, *_sums in uses:
                before, sent = found.get(name, ToolUse(name, 0, 0)), tokens * sends
                money = before.money + (sent and own.billed_cost.fixed * sent / fixed)
                found[name] = ToolUse(name, tokens, before.calls + calls, before.sent + sent, money)
        return sorted(found.values(), key=lambda use: (-use.money, -use.sent, use.name))

    def _group(self, name_of: Callable[[LineItem], str]) -> dict[str, Bill]:
        groups: dict[str, dict[str, list[LineItem]]] = {}
        for session_id, items in self._by_session.items():
            for item in items:
                groups.setdefault(name_of(item), {}).setdefault(session_id, []).append(item)
        return {name: self._part(items) for name, items in groups.items()}

    def _part(self, items: Mapping[str, Sequence[LineItem]]) -> Bill:
        return Bill(items, self._tools, self.prices, self.calibrations)


def add_columns(rows: Iterable[list[float]]) -> list[float]:
    """The sum of some `LineItem.numbers`."""
    sums: list[float] = list(map(sum, zip(*rows, strict=True)))
    return sums or [0] * _ESTIMATE.stop


def day_of(time: float | None) -> str:
    """The local date; empty if it is unknown."""
    try:
        return "" if time is None else date.fromtimestamp(time).isoformat()
    except ValueError, OverflowError, OSError:
        return ""
