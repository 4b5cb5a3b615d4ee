"""One session's figures, each taken from memory or the cache if it was worked out before."""

import time
from collections.abc import Callable
from functools import cache, partial
from typing import Any

from slimtui.ledger.cache_keys import Batch, code_key, digest
from slimtui.ledger.figures import Prediction, Summary
from slimtui.ledger.inputs import StoreInputs
from slimtui.ledger.scope import Scope
from slimtui.ledger.sums.records import Effect, restore_prediction
from slimtui.stores.model import Session
lazy from slimtui.ledger.findings.edits import EditAfterRead, find_edits
lazy from slimtui.ledger.replay.session import SessionReplay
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
        name = self.sums_name(batch, scope)
        return self._cached(name, lambda: self.sums().summary(self.effects(batch, pause), scope))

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
        name = self.sums_name(batch, scope)
        return bool(name and self._held(name, partial(self.session.cache.load, name)))

    def predictions(self, batch: Batch) -> list[Prediction]:
        """For a batch of one: each result's, with this session's sends and findings alone."""
        name = f"predictions {self._effects_name(batch)} {self._inputs.billing.key(self.session)}"

        def restored() -> list[Prediction]:
            plain = self._saved(name, lambda: self.sums().predictions(self.effects(batch)))
            return [restore_prediction(self.session.results, each) for each in plain]

        return self._held(name, restored)

    @property
    def replay(self) -> SessionReplay:
        return self._inputs.replay.sessions[self.session.id]

    def sums(self) -> SessionSums:
        billing = self._inputs.billing
        return self._held(
            f"sums {billing.key(self.session)}",
            lambda: SessionSums(self.session, self.replay.lifetimes, billing, self.edits()),
        )

    def edits(self) -> list[EditAfterRead]:
        return self._cached(f"edits {code_key()}", lambda: list(find_edits(self.replay)))

    def effects(self, batch: Batch, pause: Pause = no_pause) -> list[Effect]:
        find = partial(self._find_effects, batch, pause)
        return self._cached(self._effects_name(batch), find) if batch.keys else []

    def _find_effects(self, batch: Batch, pause: Pause) -> list[Effect]:
        """A sweep has answered for each of its settings, so that taking one needs no replay."""
        batches = self._batches(batch)
        for name, keys in batches:
            wider = self.session.cache.load(name) if set(batch.keys).issubset(keys) else None
            if wider is not None:
                return _narrowed(wider, keys, batch.keys)
        found = work_out(self.replay, batch.settings, self.edits(), pause)
        # The largest batches are the dearest to lose, and the newest is about to be used.
        kept = sorted(batches, key=lambda each: -len(each[1]))[: KEPT_BATCHES - 1]
        newest = self._effects_name(batch), batch.keys
        self.session.cache.save(self._batches_name(batch), [newest, *kept])
        return found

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

    def _cached[T](self, name: str | None, make: Callable[[], T]) -> T:
        """From memory, or else from the session's cache, or else made and kept in both."""
        return self._held(name, partial(self._saved, name, make)) if name else make()

    def _saved[T](self, name: str, make: Callable[[], T]) -> T:
        found: T | None = self.session.cache.load(name)
        if found is None:
            self.session.cache.save(name, found := make())
        return found

    def _held[T](self, name: str, make: Callable[[], T]) -> T:
        """Other threads may be reading, so the dictionary is replaced and never changed."""
        found: T | None = self._memory.get(name)
        value = make() if found is None else found
        others = [item for item in self._memory.items() if item[0] != name]
        self._memory = dict([*others[1 - KEPT_IN_MEMORY :], (name, value)])
        return value


def _narrowed(effects: list[Effect], keys: list[str], wanted: list[str]) -> list[Effect]:
    """The effects of a batch, for some of its settings."""
    bits = [keys.index(key) for key in wanted]

    @cache
    def narrow(chosen: int) -> int:
        return sum((chosen >> old & 1) << new for new, old in enumerate(bits))

    return [each._replace(chosen=own) for each in effects if (own := narrow(each.chosen))]
