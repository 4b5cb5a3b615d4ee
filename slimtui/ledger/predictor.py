"""Predictions for a whole store under any settings, with no piece of work done twice."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import cached_property, partial
from typing import NamedTuple

from slimtui.bill.billing import Billing, has_cached_usage
from slimtui.bill.prices import Prices
from slimtui.engines.result import Slimmed, Span
from slimtui.engines.settings import Settings
from slimtui.engines.text.ranges import Ranges
from slimtui.errors import SlimtuiError
from slimtui.i18n import _
from slimtui.ledger.cache_keys import Batch, batch_of
from slimtui.ledger.figures import Prediction, Totals, add_up, without_money
from slimtui.ledger.findings import Finding
from slimtui.ledger.forecast import Forecast, SessionForecast, in_other_currencies, merge_copies
from slimtui.ledger.inputs import StoreInputs
from slimtui.ledger.scope import WHOLE_STORE, Scope
from slimtui.ledger.session_predictor import Pause, SessionPredictor, no_pause
from slimtui.stores.model import Home, Progress, Result, Store, no_progress
lazy from slimtui.ledger.replay.session import ReplayRun
lazy from slimtui.ledger.replayed_texts import ReplayedTexts
lazy from slimtui.ledger.worker import Worker
lazy from slimtui.levers.simulator import Simulator
lazy from slimtui.stores.workers import workers_running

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
        self.store, self._keeps_texts = store, keeps_texts
        self.inputs: StoreInputs = StoreInputs(store, prices, earlier.inputs if earlier else None)
        known = earlier._sessions if earlier else {}
        self._sessions: dict[str, SessionPredictor] = {
            session.id: SessionPredictor(session, self.inputs, known.get(session.id))
            for session in store.sessions
        }

    @property
    def billing(self) -> Billing:
        return self.inputs.billing

    def simulator(self, scope: Scope = WHOLE_STORE) -> Simulator:
        """For the levers. Its money adds up only within one currency, as that of one home does."""
        sessions = list(filter(scope.has_session, self.store.sessions))
        texts = ReplayedTexts(self._sessions, scope)
        return self._simulator.within(sessions, scope.since, scope.until, texts)

    @cached_property
    def _simulator(self) -> Simulator:
        return Simulator(self.store.sessions, self.billing)

    def slim(self, result: Result, settings: Settings) -> Slimmed:
        """What the model would receive. Slimmed text is never slimmed again."""
        return next(self.slim_each([result], settings))[1]

    def slim_each(
        self, results: Iterable[Result], settings: Settings, progress: Progress = no_progress
    ) -> Iterator[tuple[Result, Slimmed]]:
        """A session at a time and in its order, so that none is replayed twice."""
        by_session: dict[SessionPredictor, list[tuple[int, Result]]] = {}
        for result in results:
            holder, index = self._copies(result)[0]
            by_session.setdefault(holder, []).append((index, result))
        done, total = 0, sum(map(len, by_session.values()))
        for holder, members in by_session.items():
            run = ReplayRun(partial(progress, done, total))
            for index, result in sorted(members, key=lambda member: member[0]):
                progress(done := done + 1, total)
                yield result, holder.replay.serve(index, settings, run).slimmed

    def predict(self, result: Result, settings: Settings) -> Prediction:
        batch = batch_of((settings,))
        copies = (holder.predictions(batch)[index] for holder, index in self._copies(result))
        return merge_copies(copies)[0]

    def findings(self, result: Result, settings: Settings) -> list[Finding]:
        prediction = self.predict(result, settings)
        copies = self._copies(result)
        fetches = (f for holder, index in copies for f in holder.sums().fetches.get(index, ()))
        return [*prediction.findings, *(f._replace(result=prediction.result) for f in fetches)]

    def lines_gone(
        self, result: Result, settings: Settings, progress: Progress = no_progress
    ) -> Ranges:
        """The lines of the original that would be omitted or shortened."""
        holder, index = self._copies(result)[0]
        run = ReplayRun(partial(progress, 0, 1))
        run.pause()
        return holder.replay.change(index, settings, run).gone

    def referenced_lines(self, result: Result, span: Span) -> ReferencedLines | None:
        """For a span of `slim(result, …)`. None if it is no reference."""
        holder, index = self._copies(result)[0]
        found = holder.replay.lifetimes.target_of(index, span)
        if span.target is None or found is None:
            return None
        target, lines = span.target, holder.session.results[found]
        written = "\n".join(change.new_text for change in lines.details().changes)
        return ReferencedLines(
            lines, target.start, target.stop, written if target.is_written else None
        )

    def forecast(
        self,
        settings: Settings | Mapping[Home, Settings],
        scope: Scope = WHOLE_STORE,
        progress: Progress = no_progress,
        unslimmed: Collection[Home] = (),
        meanwhile: Callable[[], None] = no_pause,
    ) -> Forecast:
        """Under one settings, or each session under those of its home. No engine runs in the homes
        that are `unslimmed`. `meanwhile` is done while workers begin on new sessions."""
        if isinstance(settings, Settings):
            settings = dict.fromkeys(self.store.homes, settings)
        batches = {h: batch_of(() if h in unslimmed else (each,)) for h, each in settings.items()}
        summarise = SessionPredictor.summary
        found = self._for_each_session(batches, scope, progress, summarise, meanwhile)
        sessions = [SessionForecast(e, batches[e.session.home], found[e]) for e in found]
        return Forecast(settings, scope, sessions, self.billing)

    def totals(
        self, many: Sequence[Settings], scope: Scope = WHOLE_STORE, progress: Progress = no_progress
    ) -> list[Totals]:
        """Under each of `many`, with the money of the main currency. Where an engine needs no
        context, each text is analysed once, and slimmed once for each budget that acts on it."""
        by_engine: dict[str, dict[Settings, None]] = {}
        for settings in many:
            by_engine.setdefault(settings.engine, {})[settings] = None
        found: dict[Settings, Totals] = {}
        for batch in map(batch_of, map(tuple, by_engine.values())):
            batches = dict.fromkeys(self.store.homes, batch)
            sums = self._for_each_session(batches, scope, progress, SessionPredictor.totals)
            others = in_other_currencies([each.session for each in sums], self.billing)
            for index, settings in enumerate(batch.settings):
                found[settings] = add_up(
                    without_money(own[index]) if each.session in others else own[index]
                    for each, own in sums.items()
                )
        return [found[settings] for settings in many]

    def _for_each_session[T](
        self,
        batches: Mapping[Home, Batch],
        scope: Scope,
        progress: Progress,
        work: Callable[[SessionPredictor, Batch, Scope, Pause], T],
        meanwhile: Callable[[], None] = no_pause,
    ) -> dict[SessionPredictor, T]:
        wanted = {
            each: batches[each.session.home]
            for each in self._sessions.values()
            if scope.has_session(each.session) and each.session.home in batches
        }
        # A cached sum's key needs every session's usage. On first sight, workers start meanwhile.
        is_new = wanted and not has_cached_usage(next(iter(wanted)).session)
        missing = [each for each in wanted if is_new or not each.has_sums(wanted[each], scope)]
        found: dict[SessionPredictor, T] = {}
        if missing:
            missing = _largest_at_both_ends(missing)
            done, total = 0, sum(each.session.result_count for each in missing)
            slimming = sum(
                each.session.result_count * min(len(wanted[each].keys), 4)
                for each in missing[1:]
                if not each.has_effects(wanted[each])
            )
            worker, ids = Worker(self.inputs, batches, scope), [each.session.id for each in missing]
            with workers_running(worker, ids, slimming // RESULTS_PER_WORKER):
                meanwhile()
                for each in missing:
                    pause = partial(progress, done, total)
                    pause()
                    found[each] = work(each, wanted[each], scope, pause)
                    done += each.session.result_count
                    if not self._keeps_texts:
                        self.inputs.release_texts()
        return {
            each: found.get(each) or work(each, batch, scope, no_pause)
            for each, batch in wanted.items()
        }

    def _copies(self, result: Result) -> list[tuple[SessionPredictor, int]]:
        """The sessions that hold a result, with its index in each. Its own comes first."""
        owner = [self._sessions[result.session_id]] if result.session_id in self._sessions else []
        copies = [
            (holder, index)
            for holder in (*owner, *self._heirs.get(result.session_id, ()))
            if (index := holder.replay.indices.get(result.key)) is not None
        ]
        if not copies:
            raise SlimtuiError(_("this result is no longer in its session's log"))
        return copies

    @cached_property
    def _heirs(self) -> dict[str, list[SessionPredictor]]:
        heirs: dict[str, list[SessionPredictor]] = {}
        for holder in self._sessions.values():
            for name in holder.session.inherits_from - {holder.session.id}:
                heirs.setdefault(name, []).append(holder)
        return heirs


def _largest_at_both_ends(sessions: list[SessionPredictor]) -> list[SessionPredictor]:
    """This process and its workers then meet at a small one, which both may work out."""
    ranked = sorted(sessions, key=lambda each: -each.session.result_count)
    return ranked[::2] + ranked[1::2][::-1]
