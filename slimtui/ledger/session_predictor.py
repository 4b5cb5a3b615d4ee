"""One session's figures, each taken from memory or the cache if it was worked out before."""

import time
from collections.abc import Callable
from functools import cache, partial
from typing import Any

from slimtui.ledger.cache_keys import Batch, code_key, digest, history_key
from slimtui.ledger.figures import Prediction, Summary
from slimtui.ledger.inputs import StoreInputs
from slimtui.ledger.scope import Scope
from slimtui.ledger.sums.records import Effect, restore_effect, restore_prediction
from slimtui.stores.model import Session
lazy from slimtui.ledger.findings.edits import EditAfterRead, find_edits
lazy from slimtui.ledger.sums.effects import work_out
lazy from slimtui.ledger.sums.session import SessionSums

Pause = Callable[[], None]
"""Called between results. It may raise to cancel the work."""
KEPT_IN_MEMORY = 24
KEPT_BATCHES = 4


def no_pause() -> None:
    """The `Pause` of work that cannot be cancelled."""


class SessionPredictor:
    def __init__(
        self, session: Session, inputs: StoreInputs, earlier: SessionPredictor | None = None
    ) -> None:
        self.session, self._inputs = session, inputs
        is_same = earlier is not None and earlier.session is session
        self._memory: dict[str, Any] = earlier._memory if earlier and is_same else {}

    def summary(self, batch: Batch, scope: Scope, pause: Pause) -> Summary:
        """Of a batch of one."""

        def add_up() -> tuple[Any, ...]:
            return tuple(self.sums().summary(self.effects(batch, pause), scope))

        return Summary._make(self._cached(self.sums_name(batch, scope), add_up))

    def totals(self, batch: Batch, scope: Scope, pause: Pause) -> list[tuple[int, ...]]:
        if len(batch.keys) <= 1:
            return [self.summary(batch, scope, pause).totals]

        def add_up() -> list[tuple[int, ...]]:
            totals = self.sums().totals(self.effects(batch, pause), len(batch.keys), scope)
            # Equal totals become one object, which is written and read once.
            distinct = {each: each for each in totals}
            return [distinct[each] for each in totals]

        return self._cached(self.sums_name(batch, scope), add_up)

    def has_sums(self, batch: Batch, scope: Scope) -> bool:
        """Whether `totals` and `summary` need no work."""
        return self._recall(self.sums_name(batch, scope)) is not None

    def predictions(self, batch: Batch) -> list[Prediction]:
        """For a batch of one: each result's, with this session's sends and findings alone."""
        name = f"predictions {self._effects_name(batch)} {self._inputs.billing.key(self.session)}"

        def restore() -> list[Prediction]:
            if (plain := self.session.cache.load(name)) is None:
                plain = self.sums().predictions(self.effects(batch))
                self.session.cache.save(name, plain)
            return list(map(partial(restore_prediction, self.session.results), plain))

        return self._held(name, restore)

    def sums(self) -> SessionSums:
        def make() -> SessionSums:
            lifetimes = self._inputs.replay.of(self.session).lifetimes
            return SessionSums(self.session, lifetimes, billing, self.edits())

        billing = self._inputs.billing
        return self._held(f"sums {billing.key(self.session)}", make)

    def edits(self) -> list[EditAfterRead]:
        def work(since: int, _old: object) -> list[EditAfterRead]:
            return list(find_edits(self._inputs.replay.of(self.session), since))

        name = f"edits {code_key()}"
        return self._held(name, lambda: self._extended(name, work, tuple, EditAfterRead._make))

    def effects(self, batch: Batch, pause: Pause = no_pause) -> list[Effect]:
        if not batch.keys:
            return []
        return self._held(self._effects_name(batch), lambda: self._find_effects(batch, pause))

    def has_effects(self, batch: Batch) -> bool:
        """Whether they can probably be had without slimming."""
        return any(set(batch.keys).issubset(keys) for _name, keys in self._batches(batch))

    def _find_effects(self, batch: Batch, pause: Pause) -> list[Effect]:
        """A sweep has answered for each of its settings, so that taking one needs no replay."""
        name, batches = self._effects_name(batch), self._batches(batch)
        for other, keys in batches:
            if set(batch.keys).issubset(keys):
                found = self._memory.get(other) or self._saved(other, restore_effect)
                if found is not None:
                    return found if keys == batch.keys else _narrowed(found, keys, batch.keys)

        def work(since: int, old: list[Effect]) -> list[Effect]:
            replay = self._inputs.replay.of(self.session)
            return work_out(replay, batch.settings, self.edits(), since, old, pause)

        effects = self._extended(name, work, Effect.plain, restore_effect)
        # The largest batches are the dearest to lose, and the newest is about to be used.
        kept = sorted(batches, key=lambda each: -len(each[1]))[: KEPT_BATCHES - 1]
        self.session.cache.save(self._batches_name(batch), [(name, batch.keys), *kept])
        return effects

    def _batches(self, batch: Batch) -> list[tuple[str, list[str]]]:
        """The names of effects in the cache, each with the settings that they are about."""
        return self.session.cache.load(self._batches_name(batch)) or []

    def _extended[T: (Effect, EditAfterRead)](
        self,
        name: str,
        work: Callable[[int, list[T]], list[T]],
        plain: Callable[[T], object],
        restore: Callable[[Any], T],
    ) -> list[T]:
        """A log that grew keeps its old records, and `work` gives those from a request on."""
        if (found := self._saved(name, restore)) is not None:
            return found
        session, now = self.session, len(self.session.requests)
        since, found = 0, []
        if earlier := session.cache.load_earlier(name):
            requests, history, old = earlier
            if requests <= now and history == self._history(requests):
                since, found = requests, [r for r in map(restore, old) if r.request < requests]
        found += work(since, found)
        session.cache.save(name, (now, self._history(now), list(map(plain, found))))
        return found

    def _saved[T](self, name: str, restore: Callable[[Any], T]) -> list[T] | None:
        if not (saved := self.session.cache.load(name)):
            return None
        _requests, _history, records = saved
        return list(map(restore, records))

    def _history(self, requests: int) -> int:
        return self._held(f"history {requests}", lambda: history_key(self.session, requests))

    def _batches_name(self, batch: Batch) -> str:
        return f"batches {batch.engine} {self._inputs.key(self.session)}"

    def _effects_name(self, batch: Batch) -> str:
        return f"effects {batch.key} {self._inputs.key(self.session)}"

    def sums_name(self, batch: Batch, scope: Scope) -> str | None:
        """None for a choice of results, which is seldom made twice."""
        if scope.keys is not None:
            return None
        money = self._inputs.billing.key(self.session)
        days = scope.since, scope.until, time.timezone, time.altzone, time.tzname
        return f"sums {digest((self._effects_name(batch), money, days))}"

    def _recall(self, name: str | None) -> Any:
        if name is None:
            return None
        if (found := self._memory.get(name)) is None and (found := self.session.cache.load(name)):
            self._hold(name, found)
        return found

    def _cached[T](self, name: str | None, make: Callable[[], T]) -> T:
        found: T | None = self._recall(name)
        value = make() if found is None else found
        if name and found is None:
            self.session.cache.save(name, value)
            self._hold(name, value)
        return value

    def _held[T](self, name: str, make: Callable[[], T]) -> T:
        found: T | None = self._memory.get(name)
        value = make() if found is None else found
        self._hold(name, value)
        return value

    def _hold(self, name: str, value: Any) -> None:
        """Other threads may be reading, so the dictionary is replaced and never changed."""
        others = [item for item in self._memory.items() if item[0] != name]
        self._memory = dict([*others[1 - KEPT_IN_MEMORY :], (name, value)])


def _narrowed(effects: list[Effect], keys: list[str], wanted: list[str]) -> list[Effect]:
    """The effects of a batch, for some of its settings."""
    bits = [keys.index(key) for key in wanted]

    @cache
    def narrow(chosen: int) -> int:
        return sum((chosen >> old & 1) << new for new, old in enumerate(bits))

    return [each._replace(chosen=chosen) for each in effects if (chosen := narrow(each.chosen))]
