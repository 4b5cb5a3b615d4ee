"""What the model would receive for each result of a store, by the function that runs live."""

from bisect import bisect_right
from collections.abc import Callable, Hashable
from functools import lru_cache, partial
from itertools import accumulate, islice

from slimtui.engines import get_engine
from slimtui.engines.base import Analysis
from slimtui.engines.context import CallDetails, Context, Exchange
from slimtui.engines.lazy import lazy
from slimtui.engines.settings import Settings
from slimtui.engines.whole import Whole
from slimtui.i18n import N_, _
from slimtui.ledger.changes import Change
from slimtui.ledger.figures import Outcome, recorded_outcome
from slimtui.ledger.findings.mentions import Mentions
from slimtui.ledger.lifetimes import Lifetimes
from slimtui.ledger.loaded import Loaded
from slimtui.ledger.locations import snapshot_location
from slimtui.recovery.base import SimulatedRecovery
from slimtui.runtime import SlimResult, slim_result
from slimtui.stores.model import Original, Result, Session, Store
from slimtui.stores.replay import results_in_context

REPLAY_WEIGHT = 3
"""A replay takes this many times the memory of its texts."""
CHANGES_KEPT = 48
"""For each result: enough for every stop of a budget and every trial of an option."""
_WHY_WHOLE = {
    Original.MISSING: N_("already slimmed in the log, and its original is missing"),
    Original.CHANGED: N_("already slimmed in the log, and its saved original has changed"),
}
_READS_SNAPSHOT = N_("left whole: it reads a snapshot")


class _Step:
    def __init__(self, served: SlimResult, exchange: Exchange) -> None:
        self.served, self.exchange = served, exchange
        self.change: Change | None = None


class Job:
    """One caller's work on one session."""

    def __init__(self, pause: Callable[[], None] = lambda: None) -> None:
        self.pause = pause
        """Called between results. It may raise to cancel the work."""
        self.steps: dict[tuple[Result, Settings], dict[Result, _Step]] = {}
        """The replays that it has used, which a long session would push out of `Loaded`."""
        # Replays under several settings agree in most of their steps, and share that work.
        self.analyses: dict[tuple[Result, tuple[Exchange, ...]], Analysis] = {}
        self.exchanges: dict[tuple[Result, tuple[str, ...]], Exchange] = {}
        self.equal_steps: dict[tuple[Analysis, Exchange, Hashable], _Step] = {}


class StoreReplay:
    """Safe to call from several threads."""

    def __init__(self, store: Store, earlier: "StoreReplay | None" = None) -> None:
        self.store = store
        self.loaded: Loaded = earlier.loaded if earlier else Loaded()
        self._sessions = {session.id: SessionReplay(session, self) for session in store.sessions}
        self.without_room = lru_cache(maxsize=256)(self._without_room)

    def of(self, session: Session) -> "SessionReplay":
        return self._sessions[session.id]

    def first_holder(self, copy: Result) -> "tuple[SessionReplay, int] | None":
        """For an inherited result, the session that received it and its place there."""
        replay = self._sessions.get(copy.session_id) if copy.inherited else None
        place = replay.places.get(copy.key) if replay else None
        if replay is None or place is None or replay.session.results[place].inherited:
            return None
        return replay, place

    def may_fill(self, quota: int) -> bool:
        """Whether the snapshots of all sessions could."""
        return self._most_bytes > quota

    @lazy
    def _most_bytes(self) -> int:
        return sum(replay.most_bytes for replay in self._sessions.values())

    def _without_room(
        self, settings: Settings, quota: int, session_id: str | None
    ) -> frozenset[Result]:
        """The results that would find the quota used up: a session's, or else the store's."""
        replays = self._sessions.values() if session_id is None else [self._sessions[session_id]]
        own = [
            (replay, place)
            for replay in replays
            for place, result in enumerate(replay.session.results)
            if not result.inherited
        ]
        if session_id is None:
            own.sort(key=lambda each: each[0].session.results[each[1]].time or 0)
        refused, used = set(), 0
        for replay, place in own:
            result = replay.session.results[place]
            if replay.may_change(place, settings) and replay.serve_alone(place, settings).is_saved:
                blocks = self.loaded.result(result).blocks
                size = sum(len(block.encode("utf-8", "surrogatepass")) for block in blocks)
                if used + size > quota:
                    refused.add(result)
                else:
                    used += size
        return frozenset(refused)


class SessionReplay:
    """Results are named by their place in `Session.results`."""

    def __init__(self, session: Session, store: StoreReplay) -> None:
        self.session = session
        self.loaded = store.loaded
        self._store = store
        self._location = lru_cache(maxsize=32)(partial(snapshot_location, store.store, session))

    @lazy
    def lifetimes(self) -> Lifetimes:
        return Lifetimes(self.session)

    @lazy
    def mentions(self) -> Mentions:
        return Mentions(self.session)

    @lazy
    def places(self) -> dict[tuple[str, str], int]:
        return {result.key: place for place, result in enumerate(self.session.results)}

    @lazy
    def most_bytes(self) -> int:
        """No UTF-16 unit takes more than three bytes of UTF-8."""
        return 3 * sum(result.text_stats.units for result in self.session.results)

    @lazy
    def repeats(self) -> set[Result]:
        """The results of calls that the session had made before."""
        own = [result for result in self.session.results if not result.inherited]
        return set(own).difference({r.call.signature: r for r in reversed(own)}.values())

    def may_change(self, place: int, settings: Settings) -> bool:
        """False only if the result would surely pass whole and raise no counter."""
        replay, place = self._first_holder(place)
        result, engine = replay.session.results[place], get_engine(settings.engine)
        return recorded_outcome(result) is Outcome.UNCHANGED and (
            not engine.leaves_whole(result.text_stats, result.origin, settings)
            or (engine.serves_repeats_whole(settings) and result in replay.repeats)
        )

    def serve(self, place: int, settings: Settings, job: Job) -> SlimResult:
        """A fork's copy of a result is what its parent received."""
        replay, place = self._first_holder(place)
        if get_engine(settings.engine).uses_context:
            return replay._step(place, settings, job).served
        return replay.serve_alone(place, settings, replay.finds_no_room(place, settings))

    def change(self, place: int, settings: Settings, job: Job) -> Change:
        replay, place = self._first_holder(place)
        loaded = self.loaded.result(replay.session.results[place])

        def change_of(served: SlimResult) -> Change:
            return Change(served, loaded.blocks, replay.lifetimes.features(place), settings)

        if get_engine(settings.engine).uses_context:
            step = replay._step(place, settings, job)
            step.change = step.change or change_of(step.served)
            return step.change
        if replay.finds_no_room(place, settings):
            return change_of(replay.serve_alone(place, settings, is_full=True))
        if (change := loaded.changes.get(settings)) is None:
            change = change_of(replay.serve_alone(place, settings))
            kept = loaded.changes if len(loaded.changes) < CHANGES_KEPT else {}
            loaded.changes = kept | {settings: change}
        return change

    def may_fill_quota(self, settings: Settings) -> bool:
        quota = get_engine(settings.engine).quota(settings)
        return quota is not None and (
            self.most_bytes > quota.size
            if quota.is_per_session
            else self._store.may_fill(quota.size)
        )

    def finds_no_room(self, place: int, settings: Settings) -> bool:
        quota = get_engine(settings.engine).quota(settings)
        if quota is None or not self.may_fill_quota(settings):
            return False
        sharing = self.session.id if quota.is_per_session else None
        return self.session.results[place] in self._store.without_room(
            settings, quota.size, sharing
        )

    def serve_alone(self, place: int, settings: Settings, is_full: bool = False) -> SlimResult:
        """For an engine that needs no context, so that one analysis serves every budget."""
        result = self.session.results[place]
        loaded, call = self.loaded.result(result), result.call
        if settings.engine not in loaded.analyses:
            analysis = get_engine(settings.engine).analyse(loaded.blocks, result.origin)
            loaded.analyses[settings.engine] = analysis
        context = Context(CallDetails(call.id, call.signature, call.subject, call.path))
        return self._serve(result, settings, context, loaded.analyses[settings.engine], is_full)

    def _serve(
        self,
        result: Result,
        settings: Settings,
        context: Context,
        analysis: Analysis,
        is_full: bool,
    ) -> SlimResult:
        loaded = self.loaded.result(result)
        if recorded_outcome(result) is not Outcome.UNCHANGED:
            why = _(_WHY_WHOLE.get(result.original, _READS_SNAPSHOT))
            return SlimResult(Whole(loaded.blocks, result.text_stats.content_type, why))
        notes = result.logged_notes if result.slimmed_by == settings.engine else ()
        return slim_result(
            loaded.blocks,
            result.origin,
            settings,
            context,
            SimulatedRecovery(self._location(settings), notes, is_full),
            analysis=analysis,
            is_repeat=result in self.repeats,
        )

    def _first_holder(self, place: int) -> tuple["SessionReplay", int]:
        return self._store.first_holder(self.session.results[place]) or (self, place)

    @lazy
    def _fresh_starts(self) -> list[int]:
        """The places at which the context holds no earlier result, and none comes back later."""
        stays = (max((e.results_until for e in each), default=0) for each in self.lifetimes.entries)
        latest = accumulate(stays, max, initial=0)
        return [place for place, until in enumerate(latest) if until <= place]

    def _step(self, place: int, settings: Settings, job: Job) -> _Step:
        """Replay in order, from the last time that the context was empty."""
        results, starts = self.session.results, self._fresh_starts
        after = bisect_right(starts, place)
        start, stop = starts[after - 1], starts[after] if after < len(starts) else len(results)
        key = results[start], settings
        if (steps := job.steps.get(key)) is None:
            tokens = self._tokens_before[stop] - self._tokens_before[start]
            steps = job.steps[key] = self.loaded.get(key, REPLAY_WEIGHT * tokens, dict)
        if results[place] not in steps:
            for result, standing in islice(results_in_context(self.session), start, stop):
                if result not in steps:
                    job.pause()
                    earlier = tuple(
                        [steps[e.result].exchange for e in standing if e.result in steps]
                    )
                    steps[result] = self._take_step(result, settings, earlier, job)
        return steps[results[place]]

    @lazy
    def _tokens_before(self) -> list[int]:
        return list(accumulate((r.text_stats.tokens for r in self.session.results), initial=0))

    def _take_step(
        self, result: Result, settings: Settings, earlier: tuple[Exchange, ...], job: Job
    ) -> _Step:
        if first := self._store.first_holder(result):
            holder, place = first
            return holder._step(place, settings, job)
        loaded = self.loaded.result(result)
        context = Context(loaded.details, earlier)
        if (analysis := job.analyses.get((result, earlier))) is None:
            analysis = get_engine(settings.engine).analyse(loaded.blocks, result.origin, context)
            job.analyses[result, earlier] = analysis
        served = self._serve(result, settings, context, analysis, is_full=False)
        blocks = served.slimmed.blocks
        exchange = job.exchanges.setdefault(
            (result, tuple(blocks)), Exchange(result.origin, loaded.details, blocks)
        )
        counters = served.bypass, *served.slimmed.stats.values()
        return job.equal_steps.setdefault((analysis, exchange, counters), _Step(served, exchange))
