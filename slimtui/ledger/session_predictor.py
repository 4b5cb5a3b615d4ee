"""One session's figures, each taken from memory or the cache if it was worked out before."""

import time
from collections import Counter
from collections.abc import Callable
from functools import cache, partial
from itertools import count
from typing import Any, Protocol

from slimtui.bill.billing import Billing
from slimtui.engines import get_engine
from slimtui.ledger.cache_keys import Batch, code_key, digest, history_key
from slimtui.ledger.figures import Prediction, Summary, Totals
from slimtui.ledger.findings import Finding
from slimtui.ledger.scope import Scope
from slimtui.ledger.sums.records import Row, restore_prediction
from slimtui.stores.model import Session
lazy from slimtui.ledger.findings.edits import find_edits
lazy from slimtui.ledger.replay.served_texts import ServedTexts
lazy from slimtui.ledger.replay.session import Job, StoreReplay
lazy from slimtui.ledger.sums.effects import work_out
lazy from slimtui.ledger.sums.session import SessionSums

Pause = Callable[[], None]
"""Called between results. It may raise to cancel the work."""
KEPT_IN_MEMORY = 24
KEPT_BATCHES = 4


def no_pause() -> None:
    """The `Pause` of work that cannot be cancelled."""


class StoreFacts(Protocol):
    """What a session's figures need of the rest of its store."""

    @property
    def billing(self) -> Billing: ...

    @property
    def replay(self) -> StoreReplay: ...

    def surroundings(self, session: Session, batch: Batch) -> str:
        """A key for all else that the session's rows depend on."""


class SessionPredictor:
    def __init__(
        self, session: Session, store: StoreFacts, earlier: SessionPredictor | None
    ) -> None:
        self.session = session
        self._store = store
        is_same = earlier is not None and earlier.session is session
        self._memory: dict[str, Any] = earlier._memory if earlier and is_same else {}

    def known_summary(self, batch: Batch, scope: Scope) -> Summary | None:
        """Of a batch of one."""
        found = self._recall(self._sums_name("summary", batch, scope))
        return Summary._make(found) if found else None

    def summary(self, batch: Batch, scope: Scope, pause: Pause) -> Summary:
        summary = self._sums().summary(self.rows(batch, pause), scope)
        self._keep(self._sums_name("summary", batch, scope), tuple(summary))
        return summary

    def known_totals(self, batch: Batch, scope: Scope) -> list[tuple[int, ...]] | None:
        if len(batch.keys) == 1:
            summary = self.known_summary(batch, scope)
            return [summary.totals] if summary else None
        found: list[tuple[int, ...]] | None = self._recall(self._sums_name("totals", batch, scope))
        return found

    def totals(self, batch: Batch, scope: Scope, pause: Pause) -> list[tuple[int, ...]]:
        if len(batch.keys) == 1:
            return [self.summary(batch, scope, pause).totals]
        totals = self._sums().totals(self.rows(batch, pause), len(batch.keys), scope)
        # Equal totals become one object, which is written and read once.
        distinct = {each: each for each in totals}
        self._keep(self._sums_name("totals", batch, scope), [distinct[each] for each in totals])
        return totals

    def predictions(self, batch: Batch, pause: Pause) -> list[Prediction]:
        """For a batch of one: each result's, with this session's sends and findings alone."""
        name = f"predictions {self._rows_name(batch)} {self._store.billing.key(self.session)}"

        def restore() -> list[Prediction]:
            if (plain := self.session.cache.load(name)) is None:
                plain = self._sums().predictions(self.rows(batch, pause))
                self.session.cache.save(name, plain)
            return list(map(partial(restore_prediction, self.session.results), count(), plain))

        return self._held(name, restore)

    def by_result(self, batch: Batch, pause: Pause) -> list[Totals]:
        return self._sums().by_result(self.rows(batch, pause))

    def fetches(self) -> dict[int, list[Finding]]:
        return self._sums().fetches

    def rows(self, batch: Batch, pause: Pause) -> list[Row]:
        return self._held(self._rows_name(batch), lambda: self._find_rows(batch, pause))

    def has_rows(self, batch: Batch) -> bool:
        """Whether they can probably be had without slimming."""
        return any(set(batch.keys).issubset(keys) for _name, keys in self._batches(batch))

    def _find_rows(self, batch: Batch, pause: Pause) -> list[Row]:
        name, batches = self._rows_name(batch), self._batches(batch)
        for other, keys in batches:
            if set(batch.keys).issubset(keys):
                rows = self._memory.get(other) or (self.session.cache.load(other) or [None])[-1]
                if rows is not None:
                    return rows if keys == batch.keys else _narrowed(rows, keys, batch.keys)

        rows = self._extended(name, partial(self._work_out, batch, pause))
        # The largest batches are the dearest to lose, and the newest is about to be used.
        kept = sorted(batches, key=lambda each: -len(each[1]))[: KEPT_BATCHES - 1]
        self.session.cache.save(self._batches_name(batch), [(name, batch.keys), *kept])
        return rows

    def _work_out(self, batch: Batch, pause: Pause, since: int, old: list[Row]) -> list[Row]:
        replay, job = self._store.replay.of(self.session), Job(pause, len(batch.keys) > 1)
        served = ServedTexts(replay, batch, self._rows_name(batch), job)
        uses_context = get_engine(batch.engine).uses_context and bool(self.session.results)
        if uses_context and since:
            served.restore(since, self._history(since))
        rows = work_out(replay, batch.settings, self._edits(), since, old, job)
        if uses_context:
            served.save(self._history(len(self.session.requests)))
        return rows

    def _batches(self, batch: Batch) -> list[tuple[str, list[str]]]:
        """The name of some rows in the cache, each with the settings that they are about."""
        return self.session.cache.load(self._batches_name(batch)) or []

    def _extended(self, name: str, work: Callable[[int, list[Any]], list[Any]]) -> list[Any]:
        """Rows that start with a request. `work` gives those from one on, given the older."""
        session = self.session
        if saved := session.cache.load(name):
            return list(saved[-1])
        since, rows = 0, []
        if earlier := session.cache.load_earlier(name):
            requests, history, old = earlier
            if requests <= len(session.requests) and history == self._history(requests):
                since, rows = requests, [row for row in old if row[0] < requests]
        rows += work(since, rows)
        session.cache.save(
            name, (len(session.requests), self._history(len(session.requests)), rows)
        )
        return rows

    def _history(self, requests: int) -> int:
        return self._held(f"history {requests}", lambda: history_key(self.session, requests))

    def _edits(self) -> list[tuple[int, ...]]:
        """Each has a request, then the fields of an `EditAfterRead`."""

        def work(since: int, _old: object) -> list[tuple[int, ...]]:
            replay = self._store.replay.of(self.session)
            arrivals = replay.lifetimes.arrivals
            found = find_edits(self.session, replay.loaded, lambda place: arrivals[place] >= since)
            return [(arrivals[edit.edit], *edit) for edit in found]

        return self._held("edits", lambda: self._extended(f"edits {code_key()}", work))

    def _sums(self) -> SessionSums:
        def make() -> SessionSums:
            pairs = {(edit, read) for _request, edit, _change, read, *_where in self._edits()}
            lifetimes = self._store.replay.of(self.session).lifetimes
            return SessionSums(self.session, lifetimes, billing, Counter(r for _e, r in pairs))

        billing = self._store.billing
        return self._held(f"sums {billing.key(self.session)}", make)

    def _batches_name(self, batch: Batch) -> str:
        return f"batches {batch.engine} {self._store.surroundings(self.session, batch)}"

    def _rows_name(self, batch: Batch) -> str:
        return f"rows {batch.key} {self._store.surroundings(self.session, batch)}"

    def _sums_name(self, what: str, batch: Batch, scope: Scope) -> str | None:
        """None for a choice of results, which is seldom made twice."""
        if scope.keys is not None:
            return None
        money = self._store.billing.key(self.session)
        days = scope.since, scope.until, time.timezone, time.altzone, time.tzname
        return f"{what} {digest((self._rows_name(batch), money, days))}"

    def _recall(self, name: str | None) -> Any:
        if name is None:
            return None
        if (found := self._memory.get(name)) is None and (found := self.session.cache.load(name)):
            self._hold(name, found)
        return found

    def _keep(self, name: str | None, value: Any) -> None:
        if name is not None:
            self.session.cache.save(name, value)
            self._hold(name, value)

    def _held[T](self, name: str, make: Callable[[], T]) -> T:
        found: T | None = self._memory.get(name)
        value = make() if found is None else found
        self._hold(name, value)
        return value

    def _hold(self, name: str, value: Any) -> None:
        """Other threads may be reading, so the dictionary is replaced and never changed."""
        others = [item for item in self._memory.items() if item[0] != name]
        self._memory = dict([*others[1 - KEPT_IN_MEMORY :], (name, value)])


def _narrowed(rows: list[Row], keys: list[str], wanted: list[str]) -> list[Row]:
    """The rows of a batch, for some of its settings."""
    places = [keys.index(key) for key in wanted]

    @cache
    def narrow(chosen: int) -> int:
        return sum((chosen >> old & 1) << new for new, old in enumerate(places))

    return [(row[0], row[1], chosen, row[3], row[4]) for row in rows if (chosen := narrow(row[2]))]
