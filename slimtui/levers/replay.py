"""A session's requests as sizes and rates, which one lever after another changes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

from slimtui.agents import get_agent
from slimtui.agents.facts import Facts
from slimtui.bill.billing import Billing
from slimtui.bill.charges import QUARTER_HOUR
from slimtui.bill.money import Volume
from slimtui.bill.price_list import size_class
from slimtui.stores.model import NEVER, Request, Session


class Period(NamedTuple):
    """The time whose requests count. Earlier ones are still replayed."""

    since: float | None = None
    until: float | None = None

    def has_time(self, moment: float | None) -> bool:
        if moment is None:
            return self.since is None and self.until is None
        return (self.since is None or self.since <= moment) and (
            self.until is None or moment < self.until
        )

    def part_of(self, session: Session) -> Period | None:
        """`ALWAYS` if it holds the whole session, whose cached figures then serve any period."""
        start, end = session.started, session.ended
        if self.has_time(start) and self.has_time(end):
            return ALWAYS
        is_before = end and self.since and end < self.since
        return None if is_before or (start and self.until and start >= self.until) else self


ALWAYS = Period()


class Tariff(NamedTuple):
    """The rates of prompts of at least `start` tokens. Smaller prompts pay what is `below`."""

    rates: Volume
    start: int
    below: Tariff | None


class Sent(NamedTuple):
    """One request. Its size is 0 if the log does not give it."""

    size: int
    hit: int
    """The part that is read from the cache."""
    output: int
    most_plain: int
    """Any miss beyond this is written to the cache…"""
    hour_share: float
    """…and this share of it for an hour."""
    tariff: Tariff
    is_counted: bool

    def resized(self, size: int, hit: int) -> Sent:
        """Quicker than `_replace`, which would be most of a curve's time."""
        return tuple.__new__(Sent, (size, hit, *self[2:]))

    @property
    def pays_for_writes(self) -> bool:
        """Whether the provider has so far billed any write to its cache."""
        return self.most_plain < NEVER

    @property
    def first_token_cost(self) -> float:
        """Of a token near the start of the prompt, which is the last to miss the cache."""
        if self.hit or not self.size:
            return self.tariff.rates.hit
        return self._replace(output=0).cost / self.size

    @property
    def cost(self) -> float:
        size, hit, output, most_plain, hour_share, tariff, _is_counted = self
        while size < tariff.start and tariff.below:
            tariff = tariff.below
        rates, plain = tariff.rates, min(most_plain, size - hit)
        write = rates.write_5m + hour_share * (rates.write_1h - rates.write_5m)
        missed = plain * rates.plain + (size - hit - plain) * write
        return hit * rates.hit + missed + output * rates.output


@dataclass(frozen=True)
class Replay:
    """A session as it would have gone. Each lever acts on what the one before it left, so that
    no saving is counted twice."""

    session: Session
    sent: Sequence[Sent]
    """One for each of `Session.requests`."""
    scales: Mapping[str, float]
    """By model, the billed tokens that an estimated one stands for."""
    bill: float
    """As logged, with the side requests."""
    extra_cost: float = 0
    """Beyond these requests, such as that of summaries."""
    harm: Mapping[str, float] = field(default_factory=dict)
    """By the keys of `Lever.harms`."""
    compactions: tuple[int, ...] = ()
    """The requests before which a lever would have had the context summarised."""
    more_requests: float = 0
    """The share that the agent may need beyond these, at the low end of a saving's range."""

    @property
    def facts(self) -> Facts:
        return get_agent(self.session.home.agent).facts()

    @cached_property
    def cost(self) -> float:
        return sum([each.cost for each in self.sent]) + self.extra_cost

    def changed(self, sent: Sequence[Sent], extra_cost: float = 0, **harm: float) -> Replay:
        """With other requests. The cost and the harm are added to what it has."""
        total = {key: self.harm.get(key, 0) + amount for key, amount in harm.items()}
        extra_cost += self.extra_cost
        return replace(self, sent=sent, extra_cost=extra_cost, harm={**self.harm, **total})

    def without(self, tokens: Sequence[float], saved: float | None = None, **harm: float) -> Replay:
        """With so many tokens less in each request. Those that the request before lacked too come
        off the cached part. Give `saved` where the lever has worked out the money more exactly."""
        sent, before = [], round(tokens[0]) if tokens else 0
        for each, amount in zip(self.sent, map(round, tokens), strict=True):
            size = max(each.size - amount, 0) if each.size else 0
            sent.append(each.resized(size, min(max(each.hit - min(amount, before), 0), size)))
            before = amount
        smaller = self.changed(sent, **harm)
        return smaller if saved is None else smaller.changed(sent, self.cost - saved - smaller.cost)


def logged_replay(session: Session, billing: Billing, period: Period) -> Replay:
    """What has no price, or is outside the period, costs nothing."""
    known: dict[object, Tariff] = {}
    sent, most_plain, hour_share = [], NEVER, 0.0
    for request in session.requests:
        usage, time = request.usage, request.time
        hit, miss, output = usage.hit or 0, usage.miss or 0, usage.output or 0
        if written := min(usage.write_5m + usage.write_1h, miss):
            most_plain, hour_share = miss - written, min(usage.write_1h / written, 1)
        else:
            most_plain = max(most_plain, miss)
        start, is_counted = size_class(request.model, hit + miss), period.has_time(time)
        terms = usage.tier, usage.is_regional, usage.cost
        key = request.model, time and time // QUARTER_HOUR, start, terms
        if key not in known:
            known[key] = _tariff(session, request, billing, start)
        tariff = known[key] if is_counted else _FREE
        sent.append(Sent(hit + miss, hit, output, most_plain, hour_share, tariff, is_counted))
    return Replay(session, sent, billing.scales, sum(billing.bill([session], period).cost))


def _tariff(session: Session, request: Request, billing: Billing, start: int) -> Tariff:
    smaller = size_class(request.model, start - 1)
    below = _tariff(session, request, billing, smaller) if start else None
    return Tariff(billing.rates(session, request, start) or Volume(), start, below)


_FREE = Tariff(Volume(), 0, None)
