"""A store's money: one currency, each model's scale, and the cached figures of each session."""

from collections import Counter
from collections.abc import Iterable
from typing import Any, NamedTuple

from slimtui.bill.calibration import Calibration, calibrate, usage_ratios
from slimtui.bill.costs import SessionCosts, session_figures
from slimtui.bill.money import Bill, LineItem, ToolUse
from slimtui.bill.prices import Prices
from slimtui.bill.prompts import entry_sizes, prompts, reported_size
from slimtui.ledger.cache_keys import code_key, digest
from slimtui.ledger.scope import WHOLE_STORE, Scope
from slimtui.stores.model import Session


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
    return f"usage {code_key()}"


def session_usage(session: Session) -> SessionUsage:
    if saved := session.cache.load(_usage_name()):
        return SessionUsage(*saved)
    tokens: Counter[str] = Counter()
    for requests in (session.requests, session.side_requests):
        for request in requests:
            tokens[request.model] += (request.usage.hit or 0) + (request.usage.miss or 0)
    sizes = entry_sizes(session)
    totals = [reported_size(request.usage) or 0 for request in session.requests]
    if not any(totals):
        totals = [round(sum(prompt.split)) for prompt in prompts(session, sizes, {})]
    peak = max(totals, default=0)
    usage = SessionUsage(
        dict(tokens),
        usage_ratios(session, sizes),
        peak,
        totals.index(peak) + 1 if totals else 0,
        sum(compaction.kind == "summary" for compaction in session.compactions),
    )
    session.cache.save(_usage_name(), tuple(usage))
    return usage


class Billing:
    """Made from all of a store's sessions, so that a figure does not depend on what is shown."""

    def __init__(self, sessions: Iterable[Session], prices: Prices) -> None:
        self.usages = {session.id: session_usage(session) for session in sessions}
        tokens: Counter[str] = Counter()
        ratios: dict[str, list[float]] = {}
        for usage in self.usages.values():
            tokens.update(usage.tokens)
            for model, found in usage.ratios.items():
                ratios.setdefault(model, []).extend(found)
        self.prices = prices.for_usage(tokens)
        self.calibrations: dict[str, Calibration] = {
            model: calibrate(ratios.get(model, ())) for model, _tokens in tokens.most_common()
        }
        self.scales = {model: each.scale for model, each in self.calibrations.items()}
        self._identity = digest((code_key(), self.prices))
        self._items: dict[str, tuple[list[LineItem], list[ToolUse]]] = {}
        self._costs: dict[str, SessionCosts] = {}

    def key(self, session: Session) -> str:
        """With `Session.identity`, all that the session's money depends on."""
        return f"{self._identity} {[self.scales[m] for m in self.usages[session.id].tokens]}"

    def costs(self, session: Session) -> SessionCosts:
        if session.id not in self._costs:
            if saved := session.cache.load(f"costs {self.key(session)}"):
                self._costs[session.id] = SessionCosts(*saved)
            else:
                self._work_out(session)
        return self._costs[session.id]

    def bill(self, sessions: Iterable[Session], scope: Scope = WHOLE_STORE) -> Bill:
        """For the requests of `sessions` in the scope's time."""
        items, tools = {}, {}
        for session in sessions:
            own, tools[session.id] = self._line_items(session)
            items[session.id] = [item for item in own if scope.has_time(item.time)]
        return Bill(items, tools, self.prices, self.calibrations)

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
        items, tools, costs = session_figures(session, self.prices, self.scales)
        self._items[session.id], self._costs[session.id] = (items, tools), costs
        plain: Any = [*map(tuple, items)], [*map(tuple, tools)]
        session.cache.save(f"bill {self.key(session)}", plain)
        session.cache.save(f"costs {self.key(session)}", tuple(costs))
