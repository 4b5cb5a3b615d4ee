"""What the model would receive for each result of a store, by the function that runs live."""

from collections.abc import Callable
from functools import cached_property, lru_cache, partial
from typing import NamedTuple

from slimtui.engines import get_engine
from slimtui.engines.base import Analysis
from slimtui.engines.context import CallDetails, Context, Exchange
from slimtui.engines.settings import Settings
from slimtui.engines.whole import Whole
from slimtui.i18n import N_, _
from slimtui.ledger.figures import Outcome, recorded_outcome
from slimtui.ledger.findings.mentions import Mentions
from slimtui.ledger.replay.changes import Change
from slimtui.ledger.replay.lifetimes import Lifetimes
from slimtui.ledger.replay.loaded import Loaded, LoadedResult
from slimtui.ledger.replay.locations import snapshot_location
from slimtui.recovery.base import SimulatedRecovery
from slimtui.runtime import SlimResult, slim_result
from slimtui.stores.model import Original, Result, Session, Store

REPLAY_WEIGHT = 3
"""A replay takes this many times the memory of its texts."""
CHANGES_KEPT = 48
"""For each result: enough for every stop of a budget and every trial of an option."""
_WHY_WHOLE = {
    Original.MISSING: N_("already slimmed in the log, and its original is missing"),
    Original.CHANGED: N_("already slimmed in the log, and its saved original has changed"),
}
_READS_SNAPSHOT = N_("left whole: it reads a snapshot")


class _Step(NamedTuple):
    """One result in its context, under some settings."""

    analysis: Analysis
    served: SlimResult
    exchange: Exchange
    change: Change


class _Progress:
    """How far one job has replayed one stretch of a session under one settings."""

    def __init__(self, start: int, settings: Settings, steps: dict[int, tuple[Exchange, Change]]):
        self.next_place, self.settings = start, settings
        self.without_budgets = without_budgets(settings)
        self.steps = steps
        """By place. Jobs of one settings share them for as long as `Loaded` has room."""
        self.places: list[int] = []
        self.exchanges: list[Exchange] = []
        """Of the first of `places`."""


class Job:
    """One caller's work on one session."""

    def __init__(self, pause: Callable[[], None] = lambda: None, is_many: bool = False) -> None:
        """`is_many`: it replays under several settings, which agree in most of their steps."""
        self.pause = pause
        """Called between results. It may raise to cancel the work."""
        self.is_many = is_many
        self.progress: dict[tuple[Result, Settings], _Progress] = {}
        self.steps: dict[tuple[Result, Settings], list[_Step]] = {}
        """The different ones that a result has had, under settings that differ only in budgets."""
        self.served_before: dict[Settings, dict[Result, list[str] | None]] = {}
        """What an earlier run found the model to receive; None for the original."""


def without_budgets(settings: Settings) -> Settings:
    budgets = get_engine(settings.engine).budgets
    return settings.with_values({b.key: settings.options[b.key].default for b in budgets})


class StoreReplay:
    """Safe to call from several threads."""

    def __init__(self, store: Store, earlier: StoreReplay | None = None) -> None:
        self.store = store
        self.loaded: Loaded = earlier.loaded if earlier else Loaded()
        self._sessions = {session.id: SessionReplay(session, self) for session in store.sessions}
        self.without_room = lru_cache(maxsize=256)(self._without_room)

    def of(self, session: Session) -> SessionReplay:
        return self._sessions[session.id]

    def first_holder(self, copy: Result) -> tuple[SessionReplay, int] | None:
        """For an inherited result, the session that received it and its place there."""
        replay = self._sessions.get(copy.session_id) if copy.inherited else None
        place = replay.places.get(copy.key) if replay else None
        if replay is None or place is None or replay.session.results[place].inherited:
            return None
        return replay, place

    def may_fill(self, quota: int) -> bool:
        """Whether the snapshots of all sessions could."""
        return self._most_bytes > quota

    @cached_property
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

    @cached_property
    def lifetimes(self) -> Lifetimes:
        return Lifetimes(self.session)

    @cached_property
    def mentions(self) -> Mentions:
        return Mentions(self.session)

    @cached_property
    def places(self) -> dict[tuple[str, str], int]:
        return {result.key: place for place, result in enumerate(self.session.results)}

    @cached_property
    def most_bytes(self) -> int:
        """No UTF-16 unit takes more than three bytes of UTF-8."""
        return 3 * sum(result.text_stats.units for result in self.session.results)

    @cached_property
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
            return replay._take_step(place, replay._progress_to(place, settings, job), job).served
        return replay.serve_alone(place, settings, replay.finds_no_room(place, settings))

    def change(self, place: int, settings: Settings, job: Job) -> Change:
        replay, place = self._first_holder(place)
        if get_engine(settings.engine).uses_context:
            progress = replay._progress_to(place, settings, job)
            if step := progress.steps.get(place):
                return step[1]
            return replay._take_step(place, progress, job).change
        loaded = self.loaded.result(replay.session.results[place])
        if replay.finds_no_room(place, settings):
            served = replay.serve_alone(place, settings, is_full=True)
            return Change(served, loaded.blocks, replay.lifetimes.features(place), settings)
        if (change := loaded.changes.get(settings)) is None:
            served = replay.serve_alone(place, settings)
            change = Change(served, loaded.blocks, replay.lifetimes.features(place), settings)
            kept = loaded.changes if len(loaded.changes) < CHANGES_KEPT else {}
            loaded.changes = kept | {settings: change}
        return change

    def served_text(self, place: int, settings: Settings, job: Job) -> list[str] | None:
        """For `Job.served_before`."""
        result = self.session.results[place]
        if result in (before := job.served_before.get(settings, {})):
            return before[result]
        exchange = self._exchange(place, self._progress_to(place, settings, job), job)
        return None if exchange is self.loaded.result(result).unchanged else list(exchange.blocks)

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
        return self._serve(loaded, settings, context, loaded.analyses[settings.engine], is_full)

    def _serve(
        self,
        loaded: LoadedResult,
        settings: Settings,
        context: Context,
        analysis: Analysis,
        is_full: bool,
    ) -> SlimResult:
        result = loaded.result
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

    def _first_holder(self, place: int) -> tuple[SessionReplay, int]:
        return self._store.first_holder(self.session.results[place]) or (self, place)

    def _progress_to(self, place: int, settings: Settings, job: Job) -> _Progress:
        """Replay in order up to the result, from the last time that the context was empty."""
        results, stretch = self.session.results, self.lifetimes.stretch_of(place)
        key = results[stretch.start], settings
        if (progress := job.progress.get(key)) is None:
            steps: dict[int, tuple[Exchange, Change]] = {}
            # So many replays would push out the texts, which the next engine needs again.
            if not job.is_many:
                weight = REPLAY_WEIGHT * sum(results[each].text_stats.tokens for each in stretch)
                steps = self.loaded.get(key, weight, dict)
            progress = job.progress[key] = _Progress(stretch.start, settings, steps)
        for earlier in range(progress.next_place, place):
            if results[earlier] not in job.served_before.get(settings, ()):
                self._exchange(earlier, progress, job)
            progress.next_place = earlier + 1
        return progress

    def _exchange(self, place: int, progress: _Progress, job: Job) -> Exchange:
        """Of a result that the replay has reached."""
        if step := progress.steps.get(place):
            return step[0]
        result, settings = self.session.results[place], progress.settings
        if result in (before := job.served_before.get(settings, {})):
            if blocks := before[result]:
                return Exchange(result.origin, result.details(), blocks)
        elif first := self._store.first_holder(result):
            holder, place = first
            return holder._exchange(place, holder._progress_to(place, settings, job), job)
        elif self.may_change(place, settings):
            job.pause()
            return self._take_step(place, progress, job).exchange
        return self.loaded.result(result).unchanged

    def _context(self, place: int, progress: _Progress, job: Job) -> list[Exchange]:
        places, count = self.lifetimes.contexts[place]
        if places is not progress.places:
            progress.places, progress.exchanges = places, []
        exchanges = progress.exchanges
        exchanges += [self._exchange(p, progress, job) for p in places[len(exchanges) : count]]
        return exchanges[:count]

    def _take_step(self, place: int, progress: _Progress, job: Job) -> _Step:
        result, settings = self.session.results[place], progress.settings
        loaded = self.loaded.result(result)
        context = Context(loaded.details, self._context(place, progress, job))
        others = job.steps.setdefault((result, progress.without_budgets), []) if job.is_many else []
        analysis = next(
            (o.analysis for o in others if o.analysis.holds_in(context, settings)), None
        ) or get_engine(settings.engine).analyse(loaded.blocks, result.origin, context)
        for step in others:
            if step.analysis is analysis and step.served.slimmed.holds_under(settings):
                break
        else:
            served = self._serve(loaded, settings, context, analysis, is_full=False)
            blocks, known = served.slimmed.blocks, [loaded.unchanged, *(o.exchange for o in others)]
            exchange = next((each for each in known if each.blocks == blocks), None)
            exchange = exchange or Exchange(result.origin, loaded.details, blocks)
            change = Change(served, loaded.blocks, self.lifetimes.features(place), settings)
            others.append(step := _Step(analysis, served, exchange, change))
        progress.steps.setdefault(place, (step.exchange, step.change))
        return step
