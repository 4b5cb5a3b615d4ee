"""A store's money: each home's currency, each model's scale, and each session's cached figures."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple, Protocol

from slimtui.bill.calibration import calibrate, usage_ratios
from slimtui.bill.charges import charges, tariff_of
from slimtui.bill.money import Bill, LineItem, Volume, dearest_first
from slimtui.bill.prices import Prices
from slimtui.bill.prompts import entry_sizes, prompts, reported_size
from slimtui.stores.cache import hashed
from slimtui.stores.files import code_stamp
from slimtui.stores.model import Home, Request, Session, SideRequest
lazy from slimtui.bill.costs import SessionCosts, session_figures

_BILLING_CODE = ("bill", "tokens")


class Period(Protocol):
    def has_time(self, moment: float | None) -> bool: ...


class Selection(Period, Protocol):
    def has_session(self, session: Session) -> bool: ...


class SessionUsage(NamedTuple):
    """What a session reports, whatever the prices and the other sessions."""

    tokens: dict[str, int]
    """By model."""
    ratios: dict[str, list[float]]
    """By model, as `usage_ratios` gives them."""
    peak: int
    """The largest prompt, as reported or else as estimated…"""
    peak_step: int
    """…and the number of its request, from 1."""
    compactions: int
    """Those that replaced the context by a summary."""


def has_cached_usage(session: Session) -> bool:
    return session.cache.load(f"usage {code_stamp(*_BILLING_CODE)}") is not None


def session_usage(session: Session) -> SessionUsage:
    name = f"usage {code_stamp(*_BILLING_CODE)}"
    saved: SessionUsage | None = session.cache.load(name)
    if saved:
        return saved
    sizes = entry_sizes(session)
    totals = [reported_size(request.usage) or 0 for request in session.requests]
    if not any(totals):
        totals = [round(sum(prompt.split)) for prompt in prompts(session, sizes, {})]
    peak = max(totals, default=0)
    usage = SessionUsage(
        _tokens_by_model(session),
        usage_ratios(session, sizes),
        peak,
        totals.index(peak) + 1 if totals else 0,
        sum(compaction.kind == "summary" for compaction in session.compactions),
    )
    session.cache.save(name, usage)
    return usage


def _tokens_by_model(session: Session) -> dict[str, int]:
    tokens: dict[str, int] = {}
    for requests in (session.requests, session.side_requests):
        for request in requests:
            tokens[request.model] = tokens.get(request.model, 0) + request.usage.input
    return tokens


def _prices_by_home(usage: Mapping[Session, dict[str, int]], prices: Prices) -> dict[Home, Prices]:
    """Each home has its own currency, so that its bill is the same whichever others are open.
    The homes of the currency with the most tokens come first."""
    used: dict[Home, Counter[str]] = {}
    for session, tokens_by_model in usage.items():
        used.setdefault(session.home, Counter()).update(tokens_by_model)
    own = {home: prices.for_usage(tokens) for home, tokens in used.items()}
    weights: Counter[str] = Counter()
    for home, each in own.items():
        weights[each.currency] += each.tokens_priced(used[home])
    order = sorted(own, key=lambda h: (weights[own[h].currency], own[h].currency), reverse=True)
    return {home: own[home] for home in order}


def _main(by_home: Mapping[Home, Prices], sessions: Iterable[Session], default: Prices) -> Prices:
    homes = {session.home for session in sessions} or by_home
    return next((prices for home, prices in by_home.items() if home in homes), default)


def usage_bill(sessions: list[Session], prices: Prices, scope: Selection) -> Bill:
    """From reported usage alone, so without the split of the input. `sessions` are all of a
    store's, and the amounts are those that `Billing.bill` gives for the ones in `scope`."""
    by_home = _prices_by_home({each: _tokens_by_model(each) for each in sessions}, prices)
    shown = list(filter(scope.has_session, sessions))
    items = (charge.item for each in shown for charge in charges(each, by_home[each.home]))
    return Bill([i for i in items if scope.has_time(i.time)], _main(by_home, shown, prices))


class Billing:
    """Made from all of a store's sessions, so that a figure does not depend on what is shown.

    A session's rates and costs are in `currency_of` it. Add them up only within one currency.
    """

    def __init__(self, sessions: Iterable[Session], prices: Prices) -> None:
        usages = {session: session_usage(session) for session in sessions}
        self.usages = {session.id: usage for session, usage in usages.items()}
        self._by_home = _prices_by_home({s: usage.tokens for s, usage in usages.items()}, prices)
        self.prices = _main(self._by_home, usages, prices)
        ratios: dict[str, list[float]] = {}
        for usage in usages.values():
            for model in usage.tokens:
                ratios.setdefault(model, []).extend(usage.ratios.get(model, ()))
        self.calibrations = {model: calibrate(found) for model, found in ratios.items()}
        self.scales = {model: each.scale for model, each in self.calibrations.items()}
        self._identity = hashed(ascii((code_stamp(*_BILLING_CODE), prices)))
        self._known: dict[tuple[str, str], Any] = {}

    def currency_of(self, session: Session) -> str:
        """That of its home."""
        return self._by_home[session.home].currency

    def key(self, session: Session) -> str:
        """With `Session.identity`, all that the session's money depends on."""
        scales = [self.scales[model] for model in self.usages[session.id].tokens]
        return f"{self._identity} {scales} {self.currency_of(session)} {session.id}"

    def rates(
        self, session: Session, request: Request | SideRequest, prompt_size: int | None = None
    ) -> Volume | None:
        """What one token of each kind cost in this request, or would have with a prompt of another
        size. None if it has no price."""
        tariff = tariff_of([request], self._by_home[session.home], prompt_size)
        is_priced = tariff.is_logged or not all(tariff.missing)
        return tariff.rates if is_priced and tariff.currency == self.currency_of(session) else None

    def costs(self, session: Session) -> SessionCosts:
        costs: SessionCosts = self._figures(session, "costs")
        return costs

    def bill(self, sessions: Iterable[Session], period: Period | None = None) -> Bill:
        items: list[LineItem] = []
        offered, sessions = {}, list(sessions)
        for session in sessions:
            own, offered[session.id] = self._figures(session, "bill")
            items += (item for item in own if period is None or period.has_time(item.time))
        return Bill(items, _main(self._by_home, sessions, self.prices), self.calibrations, offered)

    def bills(
        self,
        sessions: Iterable[Session],
        name_of: Callable[[Session], str],
        period: Period | None = None,
    ) -> dict[str, Bill]:
        """One for each group of sessions that made a request, the dearest first."""
        groups: dict[str, list[Session]] = {}
        for session in sessions:
            groups.setdefault(name_of(session), []).append(session)
        bills = {name: self.bill(members, period) for name, members in groups.items()}
        return dearest_first({name: bill for name, bill in bills.items() if bill.requests})

    def _figures(self, session: Session, part: str) -> Any:
        """The parts are cached apart, since a warm run needs only the bill."""
        known, key = self._known, (session.id, part)
        if key not in known and (saved := session.cache.load(f"{part} {self.key(session)}")):
            known[key] = saved
        if key not in known:
            items, tools, costs = session_figures(session, self._by_home[session.home], self.scales)
            for name, value in (("bill", (items, tools)), ("costs", costs)):
                known[session.id, name] = value
                session.cache.save(f"{name} {self.key(session)}", value)
        return known[key]
