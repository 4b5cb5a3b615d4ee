"""A store's money: each home's currency, each model's scale, and each session's cached figures."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Mapping
from typing import NamedTuple, Protocol

from slimtui.bill.calibration import Calibration, calibrate, usage_ratios
from slimtui.bill.charges import charges, tariff_of
from slimtui.bill.money import Bill, LineItem, ToolUse, Volume, dearest_first
from slimtui.bill.prices import Prices
from slimtui.bill.prompts import entry_sizes, prompts, reported_size
from slimtui.stores.cache import hashed
from slimtui.stores.files import code_stamp
from slimtui.stores.model import Request, Session, SideRequest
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
    return session.cache.load(_usage_name()) is not None


def _usage_name() -> str:
    return f"usage {code_stamp(*_BILLING_CODE)}"


def session_usage(session: Session) -> SessionUsage:
    if saved := session.cache.load(_usage_name()):
        return SessionUsage(*saved)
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
    session.cache.save(_usage_name(), tuple(usage))
    return usage


def _tokens_by_model(session: Session) -> dict[str, int]:
    tokens: dict[str, int] = {}
    for requests in (session.requests, session.side_requests):
        for request in requests:
            tokens[request.model] = tokens.get(request.model, 0) + request.usage.input
    return tokens


class _HomePrices:
    """Each home has its own currency, so that its bill is the same whichever others are open."""

    def __init__(self, usage: Iterable[tuple[Session, Mapping[str, int]]], prices: Prices) -> None:
        used: dict[Hashable, Counter[str]] = {}
        for session, tokens_by_model in usage:
            used.setdefault(session.home, Counter()).update(tokens_by_model)
        self._by_home = {home: prices.for_usage(tokens) for home, tokens in used.items()}
        self._covered: Counter[str] = Counter()
        for home, own in self._by_home.items():
            self._covered[own.currency] += own.tokens_priced(used[home])
        self.main = max(self._by_home.values(), key=self._weight, default=prices)

    def of(self, session: Session) -> Prices:
        return self._by_home[session.home]

    def main_of(self, sessions: Iterable[Session]) -> Prices:
        """In that one of their currencies in which the store used the most tokens."""
        return max(map(self.of, sessions), key=self._weight, default=self.main)

    def _weight(self, prices: Prices) -> tuple[int, str]:
        return self._covered[prices.currency], prices.currency


def usage_bill(sessions: list[Session], prices: Prices, scope: Selection) -> Bill:
    """From reported usage alone, so without the split of the input. `sessions` are all of a
    store's, and the amounts are those that `Billing.bill` gives for the ones in `scope`."""
    homes = _HomePrices(((session, _tokens_by_model(session)) for session in sessions), prices)
    shown = list(filter(scope.has_session, sessions))
    items = {
        session.id: _within(scope, (each.item for each in charges(session, homes.of(session))))
        for session in shown
    }
    return Bill(items, {}, homes.main_of(shown), {})


def _within(period: Period | None, items: Iterable[LineItem]) -> list[LineItem]:
    return [item for item in items if period is None or period.has_time(item.time)]


class Billing:
    """Made from all of a store's sessions, so that a figure does not depend on what is shown.

    A session's rates and costs are in `currency_of` it. Add them up only within one currency.
    """

    def __init__(self, sessions: Iterable[Session], prices: Prices) -> None:
        usages = {session: session_usage(session) for session in sessions}
        self.usages = {session.id: usage for session, usage in usages.items()}
        self._homes = _HomePrices(((s, usage.tokens) for s, usage in usages.items()), prices)
        self.prices = self._homes.main
        tokens: Counter[str] = Counter()
        ratios: dict[str, list[float]] = {}
        for usage in usages.values():
            tokens.update(usage.tokens)
            for model, found in usage.ratios.items():
                ratios.setdefault(model, []).extend(found)
        self.calibrations: dict[str, Calibration] = {
            model: calibrate(ratios.get(model, ())) for model, _tokens in tokens.most_common()
        }
        self.scales = {model: each.scale for model, each in self.calibrations.items()}
        self._identity = hashed(ascii((code_stamp(*_BILLING_CODE), prices)))
        self._items: dict[str, tuple[list[LineItem], list[ToolUse]]] = {}
        self._costs: dict[str, SessionCosts] = {}

    def currency_of(self, session: Session) -> str:
        """That of its home."""
        return self._homes.of(session).currency

    def key(self, session: Session) -> str:
        """With `Session.identity`, all that the session's money depends on."""
        scales = [self.scales[model] for model in self.usages[session.id].tokens]
        return f"{self._identity} {scales} {self.currency_of(session)}"

    def rates(
        self, session: Session, request: Request | SideRequest, prompt_size: int | None = None
    ) -> Volume | None:
        """What one token of each kind cost in this request, or would have with a prompt of another
        size. None if it has no price."""
        tariff = tariff_of([request], self._homes.of(session), prompt_size)
        is_priced = tariff.is_logged or not all(tariff.missing)
        return tariff.rates if is_priced and tariff.currency == self.currency_of(session) else None

    def costs(self, session: Session) -> SessionCosts:
        if session.id not in self._costs:
            if saved := session.cache.load(f"costs {self.key(session)}"):
                self._costs[session.id] = SessionCosts(*saved)
            else:
                self._work_out(session)
        return self._costs[session.id]

    def bill(self, sessions: Iterable[Session], period: Period | None = None) -> Bill:
        items, tools, sessions = {}, {}, list(sessions)
        for session in sessions:
            own, tools[session.id] = self._line_items(session)
            items[session.id] = _within(period, own)
        return Bill(items, tools, self._homes.main_of(sessions), self.calibrations)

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

    def _line_items(self, session: Session) -> tuple[list[LineItem], list[ToolUse]]:
        if session.id not in self._items:
            if saved := session.cache.load(f"bill {self.key(session)}"):
                items, tools = saved
                self._items[session.id] = (
                    [*map(LineItem._make, items)],
                    [*map(ToolUse._make, tools)],
                )
            else:
                self._work_out(session)
        return self._items[session.id]

    def _work_out(self, session: Session) -> None:
        items, tools, costs = session_figures(session, self._homes.of(session), self.scales)
        self._items[session.id], self._costs[session.id] = (items, tools), costs
        key = self.key(session)
        session.cache.save(f"bill {key}", ([*map(tuple, items)], [*map(tuple, tools)]))
        session.cache.save(f"costs {key}", tuple(costs))
