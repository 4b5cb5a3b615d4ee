"""What rewriting a session's history would save, against the provider's cache that it breaks."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import accumulate
from math import ceil
from typing import NamedTuple

from slimtui.bill.billing import Billing
from slimtui.bill.prompts import entry_size
from slimtui.stores.model import Entry, Session

_GENERATED = ("reasoning", "reply")


class Cut(NamedTuple):
    """One entry that a what-if would shorten or drop."""

    entry: Entry
    tokens_out: int
    sends: int
    """The requests that would have carried it in full from then on."""

    @property
    def removed(self) -> int:
        return self.entry.tokens - self.tokens_out


class Rates(NamedTuple):
    """For one estimated token."""

    hit: float
    miss: float
    """What the request paid for new input."""


class Rewrite(NamedTuple):
    """All that a what-if cuts before one request. Money is None where the model has no rates."""

    session: Session
    step: int
    """The request, from 1."""
    cuts: tuple[Cut, ...]
    rebilled: int
    """Cached tokens from the first cut onwards, which are now billed at the miss rate."""
    uncached: int
    """Removed tokens that this request would have paid the miss rate for."""
    rates: Rates | None

    @property
    def removed(self) -> int:
        return sum(cut.removed for cut in self.cuts)

    @property
    def sent_saved(self) -> int:
        return sum(cut.removed * cut.sends for cut in self.cuts)

    @property
    def steps_left(self) -> int:
        return max(cut.sends for cut in self.cuts)

    @property
    def gain(self) -> float | None:
        return self._price(self.sent_saved, self.uncached)

    @property
    def cost(self) -> float | None:
        return self._price(0, self.rebilled)

    @property
    def net(self) -> float | None:
        return self._price(self.sent_saved, self.uncached - self.rebilled)

    @property
    def payback(self) -> int | None:
        """The steps until the gain covers the cost; None if unknown, or if hits are free."""
        debt, each_step = (
            self._price(0, self.rebilled - self.uncached),
            self._price(self.removed, 0),
        )
        if debt is not None and debt <= 0:
            return 0
        return ceil(round(debt / each_step, 9)) if debt and each_step else None

    def _price(self, at_hit: int, hit_to_miss: int) -> float | None:
        if self.rates is None:
            return None
        return at_hit * self.rates.hit + hit_to_miss * (self.rates.miss - self.rates.hit)


class WhatIf(NamedTuple):
    """One what-if's rewrites. Each stands alone: they are alternatives, never to be added."""

    name: str
    """selective-context, or a strategy for reasoning."""
    rewrites: list[Rewrite]

    @property
    def candidates(self) -> int:
        return sum(len(rewrite.cuts) for rewrite in self.rewrites)

    @property
    def removed(self) -> int:
        return sum(rewrite.removed for rewrite in self.rewrites)

    @property
    def sent_saved(self) -> int:
        return sum(rewrite.sent_saved for rewrite in self.rewrites)

    @property
    def rebilled(self) -> int:
        return sum(rewrite.rebilled for rewrite in self.rewrites)

    @property
    def gain(self) -> float | None:
        return _sum_priced(rewrite.gain for rewrite in self.rewrites)

    @property
    def cost(self) -> float | None:
        return _sum_priced(rewrite.cost for rewrite in self.rewrites)

    @property
    def net(self) -> float | None:
        return _sum_priced(rewrite.net for rewrite in self.rewrites)


def _sum_priced(amounts: Iterable[float | None]) -> float | None:
    """Unknown only if no rewrite has a price."""
    every = list(amounts)
    priced = [amount for amount in every if amount is not None]
    return sum(priced, 0.0) if priced or not every else None


def tokens_removed(rewrites: Iterable[Rewrite], requests: int) -> list[int]:
    """From each request of one session."""
    steps = [0] * (requests + 1)
    for rewrite in rewrites:
        for cut in rewrite.cuts:
            steps[rewrite.step - 1] += cut.removed
            steps[cut.entry.stop] -= cut.removed
    return list(accumulate(steps[:requests]))


class History:
    """Walks a session's requests with a what-if's cuts in force. Entries go by their position."""

    def __init__(self, session: Session, billing: Billing, provider_cached: bool = False) -> None:
        self.session = session
        self.billing = billing
        self.provider_cached = provider_cached
        """Whether the provider caches what it generates, and not only what it is sent."""
        self.surface = 0
        """The tokens on the surface at the current request."""
        self.arrived: list[int] = []
        """The entries that it is the first to carry."""
        self.departed: list[int] = []
        """Those that the request before was the last to carry."""
        self.rewrites: list[Rewrite] = []
        self._tokens = [0] * len(session.entries)
        self._index = 0
        self._end = 0

    def requests(self) -> Iterator[int]:
        entries = self.session.entries
        arrivals: dict[int, list[int]] = {}
        departures: dict[int, list[int]] = {}
        for position, entry in enumerate(entries):
            if entry.sends > 0:
                arrivals.setdefault(entry.first, []).append(position)
                departures.setdefault(entry.stop, []).append(position)
        for index in range(len(self.session.requests)):
            self._index, self.arrived = index, arrivals.get(index, [])
            self.departed = departures.get(index, [])
            for position in self.departed:
                self._resize(position, 0)
            for position in self.arrived:
                self._resize(position, entries[position].tokens)
                self._end = max(self._end, position + 1)
            yield index

    def rewrite(self, sizes: Mapping[int, int], expired: bool = False) -> None:
        """Cut these entries to these sizes now. `expired`: there is no cache left to break."""
        entries = self.session.entries
        cached_end = 0 if expired else self._cached_end()
        cuts = {
            p: Cut(entries[p], size, entries[p].stop - self._index) for p, size in sizes.items()
        }
        for position, size in sizes.items():
            self._resize(position, size)
        self.rewrites.append(
            Rewrite(
                self.session,
                self._index + 1,
                tuple(cuts.values()),
                sum(self._tokens[min(sizes) : cached_end]),
                sum(cut.removed for position, cut in cuts.items() if position >= cached_end),
                self._rates([cut.entry for cut in cuts.values()]),
            )
        )

    def _rates(self, cut: list[Entry]) -> Rates | None:
        """The current request's, converted by how the provider counts the entries that are cut."""
        request = self.session.requests[self._index]
        model, usage = request.model, request.usage
        if (rates := self.billing.rates(self.session, request)) is None:
            return None
        miss = (
            rates.write_1h if usage.write_1h else rates.write_5m if usage.write_5m else rates.plain
        )
        billed = self.billing.scales[model] * sum(entry_size(entry, model) for entry in cut)
        ratio = billed / max(sum(entry.tokens for entry in cut), 1)
        return Rates(rates.hit * ratio, miss * ratio)

    def _cached_end(self) -> int:
        """A cache holds a prefix, which ends at the first entry that came or went."""
        new = (position for position in self.arrived if not self._is_cached(position))
        return min([*self.departed, next(new, self._end)])

    def _is_cached(self, position: int) -> bool:
        entry = self.session.entries[position]
        return entry.inherited or (self.provider_cached and entry.label in _GENERATED)

    def _resize(self, position: int, tokens: int) -> None:
        if self.session.entries[position].label != "tools":
            self.surface += tokens - self._tokens[position]
        self._tokens[position] = tokens
