"""One session's figures, each taken from memory or the cache if it was worked out before."""

import time
from collections.abc import Callable
from functools import cache, partial
from typing import Any

from slimtui.ledger.cache_keys import Batch, code_key, digest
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
        return self._records(
            f"predictions {self._effects_name(batch)} {self._inputs.billing.key(self.session)}",
            lambda: self.sums().predictions(self.effects(batch)),
            partial(restore_prediction, self.session.results),
        )

    def sums(self) -> SessionSums:
        def make() -> SessionSums:
            lifetimes = self._inputs.replay.of(self.session).lifetimes
            return SessionSums(self.session, lifetimes, billing, self.edits())

        billing = self._inputs.billing
        return self._held(f"sums {billing.key(self.session)}", make)

    def edits(self) -> list[EditAfterRead]:
        return self._records(
            f"edits {code_key()}",
            lambda: list(map(tuple, find_edits(self._inputs.replay.of(self.session)))),
            EditAfterRead._make,
        )

    def effects(self, batch: Batch, pause: Pause = no_pause) -> list[Effect]:
        find = partial(self._find_effects, batch, pause)
        return self._records(self._effects_name(batch), find, restore_effect) if batch.keys else []

    def _find_effects(self, batch: Batch, pause: Pause) -> list[tuple[Any, ...]]:
        """A sweep has answered for each of its settings, so that taking one needs no replay."""
        batches = self._batches(batch)
        for name, keys in batches:
            if (
                set(batch.keys).issubset(keys)
                and (wider := self.session.cache.load(name)) is not None
            ):
                return _narrowed(wider, keys, batch.keys)
        found = work_out(self._inputs.replay.of(self.session), batch.settings, self.edits(), pause)
        # The largest batches are the dearest to lose, and the newest is about to be used.
        kept = sorted(batches, key=lambda each: -len(each[1]))[: KEPT_BATCHES - 1]
        newest = self._effects_name(batch), batch.keys
        self.session.cache.save(self._batches_name(batch), [newest, *kept])
        return list(map(Effect.plain, found))

    def has_effects(self, batch: Batch) -> bool:
        """Whether they can probably be had without slimming."""
        return any(set(batch.keys).issubset(keys) for _name, keys in self._batches(batch))

    def _batches(self, batch: Batch) -> list[tuple[str, list[str]]]:
        """The names of effects in the cache, each with the settings that they are about."""
        return self.session.cache.load(self._batches_name(batch)) or []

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

    def _records[T](
        self, name: str, make: Callable[[], list[Any]], restore: Callable[[Any], T]
    ) -> list[T]:
        """The cache holds them as `make` gives them, and memory as they are restored."""

        def load() -> list[T]:
            if (plain := self.session.cache.load(name)) is None:
                self.session.cache.save(name, plain := make())
            return list(map(restore, plain))

        return self._held(name, load)

    def _held[T](self, name: str, make: Callable[[], T]) -> T:
        found: T | None = self._memory.get(name)
        value = make() if found is None else found
        self._hold(name, value)
        return value

    def _hold(self, name: str, value: Any) -> None:
        """Other threads may be reading, so the dictionary is replaced and never changed."""
        others = [item for item in self._memory.items() if item[0] != name]
        self._memory = dict([*others[1 - KEPT_IN_MEMORY :], (name, value)])


def _narrowed(plain: list[Any], keys: list[str], wanted: list[str]) -> list[tuple[Any, ...]]:
    """The effects of a batch, for some of its settings."""
    bits = [keys.index(key) for key in wanted]

    @cache
    def narrow(chosen: int) -> int:
        return sum((chosen >> old & 1) << new for new, old in enumerate(bits))

    return [(index, own, *rest) for index, chosen, *rest in plain if (own := narrow(chosen))]
