"""What rewriting a session's history would save, against the provider's cache that it breaks."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from math import ceil
from typing import NamedTuple

from slimtui.bill.billing import Billing
from slimtui.bill.prompts import changes, entry_size
from slimtui.engines.result import Slimmed
from slimtui.stores.model import Entry, Progress, Session, no_progress

_GENERATED = ("reasoning", "reply")


class Cut(NamedTuple):
    """One entry that would be shortened or dropped."""

    step: int
    """The request, from 1."""
    entry: Entry
    tokens_out: int

    @property
    def removed(self) -> int:
        return self.entry.tokens - self.tokens_out

    @property
    def sends(self) -> int:
        """The requests that would have carried it in full from then on."""
        return self.entry.stop - self.step + 1


@dataclass(kw_only=True)
class Figures:
    """Of some cuts. Money is None where the model has no rates."""

    cuts: list[Cut] = field(default_factory=list)
    rebilled: int = 0
    """Cached tokens behind the cuts, which are billed again at the miss rate."""
    gain: float | None = 0.0
    cost: float | None = 0.0

    @property
    def removed(self) -> int:
        return sum(cut.removed for cut in self.cuts)

    @property
    def sent_saved(self) -> int:
        return sum(cut.removed * cut.sends for cut in self.cuts)

    @property
    def net(self) -> float | None:
        return None if self.gain is None or self.cost is None else self.gain - self.cost


@dataclass(kw_only=True)
class Rewrite(Figures):
    """All that is cut before one request."""

    session: Session
    step: int
    steps_left: int
    payback: int | None = None
    """The steps until the gain covers the cost; None if unknown, or if hits are free."""


@dataclass(kw_only=True)
class WhatIf(Figures):
    """One way to rewrite history. Each stands alone: they are alternatives, never to be added."""

    name: str
    title: str
    json_path: tuple[str, ...]
    act: Callable[[History], None]
    why_idle: str
    """What would have had to happen for it to act."""
    note: str = ""
    is_chosen: bool = True
    """Whether it is the one of its lever's that the settings choose."""
    shorten: Callable[[str], Slimmed] | None = None
    """What it makes of one block of reasoning."""
    rewrites: list[Rewrite] = field(default_factory=list)

    def add(self, rewrite: Rewrite) -> None:
        """Its money is unknown only if no rewrite has a price."""
        if rewrite.gain is not None and rewrite.cost is not None:
            self.gain, self.cost = (self.gain or 0) + rewrite.gain, (self.cost or 0) + rewrite.cost
        elif not self.rewrites:
            self.gain = self.cost = None
        self.rewrites.append(rewrite)
        self.cuts += rewrite.cuts
        self.rebilled += rewrite.rebilled


def try_out(
    what_ifs: Sequence[WhatIf],
    sessions: Sequence[Session],
    billing: Billing,
    provider_cached: bool = False,
    progress: Progress = no_progress,
) -> None:
    """Give each its rewrites of these sessions."""
    for done, session in enumerate(sessions):
        progress(done, len(sessions))
        for what_if in what_ifs:
            what_if.act(history := History(session, billing, provider_cached))
            for rewrite in history.rewrites:
                what_if.add(rewrite)


class History:
    """Walks a session's requests with a what-if's cuts in force. Entries go by their position."""

    def __init__(self, session: Session, billing: Billing, provider_cached: bool = False) -> None:
        """`provider_cached`: it caches what it generates, and not only what it is sent."""
        self.session, self._billing, self._provider_cached = session, billing, provider_cached
        self.surface = 0
        """The tokens of the current request, without the tool definitions."""
        self.came: list[int] = []
        self.went: list[int] = []
        """The entries that came and went just before it."""
        self.rewrites: list[Rewrite] = []
        self._tokens = [0] * len(session.entries)
        self._index = self._end = 0

    def requests(self) -> Iterator[int]:
        for index, (came, went) in enumerate(changes(self.session)):
            self._index, self.came, self.went = index, came, went
            for position in went:
                self._resize(position, 0)
            for position in came:
                self._resize(position, self.session.entries[position].tokens)
                self._end = max(self._end, position + 1)
            yield index

    def rewrite(self, sizes: Mapping[int, int], expired: bool = False) -> None:
        """Cut these entries to these sizes now. `expired`: there is no cache left to break."""
        step, cached_end = self._index + 1, 0 if expired else self._cached_end()
        cuts = {at: Cut(step, self.session.entries[at], size) for at, size in sizes.items()}
        for position, size in sizes.items():
            self._resize(position, size)
        rewrite = Rewrite(
            session=self.session,
            step=step,
            steps_left=max(cut.sends for cut in cuts.values()),
            cuts=list(cuts.values()),
            rebilled=sum(self._tokens[min(sizes) : cached_end]),
        )
        self._price(rewrite, sum(cut.removed for at, cut in cuts.items() if at >= cached_end))
        self.rewrites.append(rewrite)

    def _price(self, rewrite: Rewrite, uncached: int) -> None:
        """`uncached` of its removed tokens would have been paid for at the miss rate."""
        request = self.session.requests[self._index]
        model, usage = request.model, request.usage
        if (rates := self._billing.rates(self.session, request)) is None:
            rewrite.gain = rewrite.cost = None
            return
        miss = (
            rates.write_1h if usage.write_1h else rates.write_5m if usage.write_5m else rates.plain
        )
        # The plugins' estimate is converted by how the provider counts the entries that are cut.
        billed = self._billing.scales[model] * sum(entry_size(c.entry, model) for c in rewrite.cuts)
        ratio = billed / max(sum(cut.entry.tokens for cut in rewrite.cuts), 1)
        hit, surcharge = ratio * rates.hit, ratio * (miss - rates.hit)
        rewrite.gain = rewrite.sent_saved * hit + uncached * surcharge
        rewrite.cost = rewrite.rebilled * surcharge
        debt, each_step = (rewrite.rebilled - uncached) * surcharge, rewrite.removed * hit
        if each_step or debt <= 0:
            rewrite.payback = ceil(round(debt / each_step, 9)) if debt > 0 else 0

    def _cached_end(self) -> int:
        """A cache holds a prefix, which ends at the first entry that came or went."""
        new = (position for position in self.came if not self._is_cached(position))
        return min([*self.went, next(new, self._end)])

    def _is_cached(self, position: int) -> bool:
        entry = self.session.entries[position]
        return entry.inherited or (self._provider_cached and entry.label in _GENERATED)

    def _resize(self, position: int, tokens: int) -> None:
        if self.session.entries[position].label != "tools":
            self.surface += tokens - self._tokens[position]
        self._tokens[position] = tokens
