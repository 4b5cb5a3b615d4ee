"""Predictions for a whole store under any settings, with no piece of work done twice."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from functools import cached_property, lru_cache, partial
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from slimtui.bill.billing import Billing, has_cached_usage, session_usage
from slimtui.bill.prices import Prices, load_prices
from slimtui.decoding import chosen_encoding, use_encoding
from slimtui.engines import get_engine
from slimtui.engines.options import Value
from slimtui.engines.result import Slimmed, Span
from slimtui.engines.settings import Settings
from slimtui.engines.text.ranges import Ranges
from slimtui.errors import SlimtuiError
from slimtui.i18n import _
from slimtui.ledger.cache_keys import Batch, code_key, digest
from slimtui.ledger.figures import Prediction, Totals, add_up
from slimtui.ledger.findings import Finding
from slimtui.ledger.forecast import Forecast, merge_copies
from slimtui.ledger.replay.locations import snapshot_home
from slimtui.ledger.scope import WHOLE_STORE, Scope
from slimtui.ledger.session_predictor import Pause, SessionPredictor, no_pause
from slimtui.stores.model import Progress, Result, Session, Store, no_progress
lazy from slimtui.agents.opening import reopen_in_worker
lazy from slimtui.ledger.replay.session import Job, StoreReplay
lazy from slimtui.stores.workers import helpers_running

RESULTS_PER_WORKER = 1500
"""About what this process slims while another one starts."""


class ReferencedLines(NamedTuple):
    """Where the lines that a reference stands for are."""

    result: Result
    start: int
    stop: int
    written: str | None = None
    """If set, they are lines of this text, which the call wrote, and not of the result."""


class Predictor:
    """Safe to call from several threads."""

    def __init__(
        self,
        store: Store,
        earlier: Predictor | None = None,
        prices: Prices | None = None,
        keeps_texts: bool = True,
    ) -> None:
        """`earlier`, of the same store before it grew, hands on the work that still holds.

        A single pass over the store is quicker without `keeps_texts`, which speeds up later ones.
        """
        self.store = store
        self._keeps_texts = keeps_texts
        self._prices: Prices | None = prices or (earlier._prices if earlier else None)
        self._earlier_replay: StoreReplay | None = (
            vars(earlier).get("replay", earlier._earlier_replay) if earlier else None
        )
        known = earlier._parts if earlier else {}
        self._parts: dict[str, SessionPredictor] = {
            session.id: SessionPredictor(session, self, known.get(session.id))
            for session in store.sessions
        }
        self._shares_full_quota = lru_cache(maxsize=64)(self._check_shared_quota)

    @cached_property
    def billing(self) -> Billing:
        return Billing(self.store.sessions, self._price_table)

    @cached_property
    def _price_table(self) -> Prices:
        return self._prices or load_prices(None)

    @cached_property
    def replay(self) -> StoreReplay:
        """Cached figures need neither this nor the modules behind it."""
        earlier, self._earlier_replay = self._earlier_replay, None
        return StoreReplay(self.store, earlier)

    def slim(self, result: Result, settings: Settings) -> Slimmed:
        """What the model would receive. Slimmed text is never slimmed again."""
        return next(self.slim_each([result], settings))[1]

    def slim_each(
        self, results: Iterable[Result], settings: Settings, progress: Progress = no_progress
    ) -> Iterator[tuple[Result, Slimmed]]:
        """A session at a time and in its order, so that none is replayed twice."""
        by_session: dict[SessionPredictor, list[tuple[int, Result]]] = {}
        for result in results:
            part, place = self._copies(result)[0]
            by_session.setdefault(part, []).append((place, result))
        done, total = 0, sum(map(len, by_session.values()))
        for part, members in by_session.items():
            replay, job = self.replay.of(part.session), Job(partial(progress, done, total))
            for place, result in sorted(members, key=lambda member: member[0]):
                progress(done := done + 1, total)
                yield result, replay.serve(place, settings, job).slimmed

    def predict(self, result: Result, settings: Settings) -> Prediction:
        batch = _batch_of((settings,))
        copies = (part.predictions(batch, no_pause)[place] for part, place in self._copies(result))
        return merge_copies(copies)[0]

    def findings(self, result: Result, settings: Settings) -> list[Finding]:
        prediction = self.predict(result, settings)
        fetches = (f for part, place in self._copies(result) for f in part.fetches().get(place, ()))
        return [*prediction.findings, *(f._replace(result=prediction.result) for f in fetches)]

    def lines_gone(
        self, result: Result, settings: Settings, progress: Progress = no_progress
    ) -> Ranges:
        """The lines of the original that would be omitted or shortened."""
        part, place = self._copies(result)[0]
        job = Job(partial(progress, 0, 1))
        job.pause()
        return self.replay.of(part.session).change(place, settings, job).gone

    def referenced_lines(self, result: Result, span: Span) -> ReferencedLines | None:
        """For a span of `slim(result, …)`. None if it is no reference."""
        part, place = self._copies(result)[0]
        found = self.replay.of(part.session).lifetimes.target_of(place, span)
        if span.target is None or found is None:
            return None
        target, lines = span.target, part.session.results[found]
        written = "\n".join(change.new_text for change in lines.details().changes)
        return ReferencedLines(
            lines, target.start, target.stop, written if target.is_written else None
        )

    def forecast(
        self, settings: Settings, scope: Scope = WHOLE_STORE, progress: Progress = no_progress
    ) -> Forecast:
        batch = _batch_of((settings,))
        known, work = SessionPredictor.known_summary, SessionPredictor.summary
        summaries = self._for_each_session(batch, scope, progress, known, work)
        return Forecast(settings, scope, summaries, self.billing)

    def totals(
        self, many: Sequence[Settings], scope: Scope = WHOLE_STORE, progress: Progress = no_progress
    ) -> list[Totals]:
        """Under each of `many`. Where an engine needs no context, each text is analysed once, and
        slimmed once for each value of the budget that acts on it."""
        by_engine: dict[str, dict[Settings, None]] = {}
        for settings in many:
            by_engine.setdefault(settings.engine, {})[settings] = None
        found: dict[Settings, Totals] = {}
        for batch in map(_batch_of, map(tuple, by_engine.values())):
            known, work = SessionPredictor.known_totals, SessionPredictor.totals
            parts = self._for_each_session(batch, scope, progress, known, work).values()
            for place, settings in enumerate(batch.settings):
                found[settings] = add_up(part[place] for part in parts)
        return [found[settings] for settings in many]

    def worker_job(self, many: Sequence[Settings], scope: Scope) -> Callable[[str], None]:
        """Given a session's id in another process, it leaves its figures in the cache."""
        # The hash that a `Settings` keeps would be wrong there.
        plain = [(s.engine, dict(s.values), s.intent, s.content_type) for s in many]
        kept_scope = scope if scope.keys is None else WHOLE_STORE
        return _Worker(self.store.place, chosen_encoding(), self._price_table, plain, kept_scope)

    def surroundings(self, session: Session, batch: Batch) -> str:
        """A key for all that a session's rows depend on, its own log and the settings aside."""
        others = self._parts.keys() if self._shares_full_quota(batch) else session.inherits_from
        if not others:
            return self._code_and_home
        present = sorted(name for name in others if name in self._parts)
        return digest((self._code_and_home, [self._parts[n].session.identity for n in present]))

    @cached_property
    def _code_and_home(self) -> str:
        return digest((code_key(), snapshot_home(self.store)))

    def _check_shared_quota(self, batch: Batch) -> bool:
        quotas = {get_engine(batch.engine).quota(settings) for settings in batch.settings}
        return any(q and not q.is_per_session and self.replay.may_fill(q.size) for q in quotas)

    def _for_each_session[T](
        self,
        batch: Batch,
        scope: Scope,
        progress: Progress,
        known: Callable[[SessionPredictor, Batch, Scope], T | None],
        work: Callable[[SessionPredictor, Batch, Scope, Pause], T],
    ) -> dict[SessionPredictor, T]:
        parts = [part for part in self._parts.values() if scope.has_session(part.session)]
        # `known` needs every session's usage. On first sight, the workers start in that time.
        is_new = "billing" not in vars(self) and parts and not has_cached_usage(parts[0].session)
        seen = [] if is_new else parts
        found = {part: value for part in seen if (value := known(part, batch, scope)) is not None}
        missing = [part for part in parts if part not in found]
        if missing:
            done, total = 0, sum(part.session.result_count for part in missing)
            with self._workers(missing, batch, scope):
                for part in missing:
                    pause = partial(progress, done, total)
                    pause()
                    found[part] = known(part, batch, scope) or work(part, batch, scope, pause)
                    done += part.session.result_count
                    self._release_texts()
        return {part: found[part] for part in parts}

    def _release_texts(self) -> None:
        if not self._keeps_texts:
            self.replay.loaded.clear()

    def _workers(
        self, parts: list[SessionPredictor], batch: Batch, scope: Scope
    ) -> AbstractContextManager[None]:
        later = [part for part in parts[1:] if not part.has_rows(batch)]
        work = sum(part.session.result_count for part in later) * min(len(batch.keys), 4)
        ids = [part.session.id for part in parts]
        return helpers_running(
            self.worker_job(batch.settings, scope), ids, work // RESULTS_PER_WORKER
        )

    def _copies(self, result: Result) -> list[tuple[SessionPredictor, int]]:
        """The sessions that hold a result, with its place in each. Its own comes first."""
        owner = [self._parts[result.session_id]] if result.session_id in self._parts else []
        copies = [
            (part, place)
            for part in (*owner, *self._heirs.get(result.session_id, ()))
            if (place := self.replay.of(part.session).places.get(result.key)) is not None
        ]
        if not copies:
            raise SlimtuiError(_("this result is no longer in its session's log"))
        return copies

    @cached_property
    def _heirs(self) -> dict[str, list[SessionPredictor]]:
        heirs: dict[str, list[SessionPredictor]] = {}
        for part in self._parts.values():
            for name in part.session.inherits_from - {part.session.id}:
                heirs.setdefault(name, []).append(part)
        return heirs


class _Worker:
    """Sent to another process, where it opens the same store."""

    def __init__(
        self,
        place: Path | None,
        encoding: str | None,
        prices: Prices,
        many: list[tuple[str, dict[str, Value], bool, str | None]],
        scope: Scope,
    ) -> None:
        self._place, self._encoding, self._prices = place, encoding, prices
        self._many, self._scope = many, scope

    def __call__(self, session_id: str) -> None:
        part = self._predictor._parts.get(session_id)
        if part and part.known_totals(self._batch, self._scope) is None:
            part.totals(self._batch, self._scope, no_pause)
            self._predictor._release_texts()

    @cached_property
    def _predictor(self) -> Predictor:
        assert self._place is not None
        use_encoding(self._encoding)
        store = reopen_in_worker(self._place)
        # The parent sums these too, from the other end.
        for session in takewhile(lambda each: not has_cached_usage(each), reversed(store.sessions)):
            session_usage(session)
        return Predictor(store, prices=self._prices, keeps_texts=False)

    @cached_property
    def _batch(self) -> Batch:
        return Batch(
            [
                get_engine(engine).defaults().with_values(values).with_intent_and_type(intent, kind)
                for engine, values, intent, kind in self._many
            ]
        )


_batch_of = lru_cache(maxsize=64)(Batch)
