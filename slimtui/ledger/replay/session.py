"""What the model would receive for each result of a store, by the function that runs live."""

from collections.abc import Callable
from functools import cached_property, lru_cache, partial
from typing import NamedTuple

from slimtui.agents import get_agent
from slimtui.engines import get_engine
from slimtui.engines.base import Analysis
from slimtui.engines.context import CallDetails, Context, Exchange
from slimtui.engines.host import Host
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
from slimtui.stores.model import NO_HOME, Entry, Original, Result, Session, Store
from slimtui.stores.replay import compaction_threshold, prompt_tokens

REPLAY_WEIGHT = 3
"""A replay takes this many times the memory of its texts."""
CHANGES_KEPT = 48
"""For each result: enough for every stop of a budget and every trial of an option."""
_WHY_WHOLE = {
    Original.MISSING: N_("already slimmed in the log, and its original is missing"),
    Original.CHANGED: N_("already slimmed in the log, and its saved original has changed"),
}
_READS_SNAPSHOT = N_("left whole: it reads a snapshot")


class _Served(NamedTuple):
    """One result in its context, under some settings."""

    analysis: Analysis
    served: SlimResult
    exchange: Exchange
    change: Change


class _Seen(NamedTuple):
    exchange: Exchange
    change: Change


class _Position:
    """How far one run has replayed one stretch of a session under one settings."""

    def __init__(self, start: int, settings: Settings, seen: dict[int, _Seen]):
        self.next_index, self.settings = start, settings
        budgets = get_engine(settings.engine).budgets
        defaults = {each.key: settings.options[each.key].default for each in budgets}
        self.without_budgets = settings.with_values(defaults)
        self.seen = seen
        """By index. Runs of one settings share them for as long as `Loaded` has room."""
        self.entries: list[Entry] = []
        self.exchanges: list[Exchange] = []
        """Of the first of `entries`."""


class ReplayRun:
    """One caller's work on one session."""

    def __init__(self, pause: Callable[[], None] = lambda: None, is_many: bool = False) -> None:
        """`is_many`: it replays under several settings, which agree in most results."""
        self.pause = pause
        """Called between results. It may raise to cancel the work."""
        self.is_many = is_many
        self.positions: dict[tuple[Result, Settings], _Position] = {}
        self.variants: dict[tuple[Result, Settings], list[_Served]] = {}
        """The different ones that a result has had, under settings that differ only in budgets."""


class StoreReplay:
    """Safe to call from several threads."""

    def __init__(self, store: Store, loaded: Loaded) -> None:
        self.store, self.loaded = store, loaded
        self.sessions = {session.id: SessionReplay(session, self) for session in store.sessions}


class SessionReplay:
    """Results are named by their index in `Session.results`."""

    def __init__(self, session: Session, store: StoreReplay) -> None:
        self.session = session
        self.loaded = store.loaded
        self._store = store
        self._agent = None if session.home == NO_HOME else get_agent(session.home.agent)
        self.host = self._agent.host if self._agent else Host()
        self._location = lru_cache(maxsize=32)(partial(snapshot_location, store.store, session))

    @cached_property
    def lifetimes(self) -> Lifetimes:
        return Lifetimes(self.session)

    @cached_property
    def mentions(self) -> Mentions:
        return Mentions(self.session)

    @cached_property
    def indices(self) -> dict[tuple[str, str], int]:
        return {result.key: index for index, result in enumerate(self.session.results)}

    @cached_property
    def repeats(self) -> set[Result]:
        """The results of calls that the session had made before."""
        own = [result for result in self.session.results if not result.inherited]
        return set(own).difference({r.call.signature: r for r in reversed(own)}.values())

    def may_change(self, index: int, settings: Settings) -> bool:
        """False only if the result would surely pass whole and raise no counter."""
        replay, index = self._first_holder(index)
        result, engine = replay.session.results[index], get_engine(settings.engine)
        return recorded_outcome(result) is Outcome.UNCHANGED and (
            not engine.leaves_whole(result.text_stats, result.origin, settings)
            or (engine.serves_repeats_whole(settings) and result in replay.repeats)
        )

    def serve(self, index: int, settings: Settings, run: ReplayRun) -> SlimResult:
        """A fork's copy of a result is what its parent received."""
        replay, index = self._first_holder(index)
        if get_engine(settings.engine).uses_context:
            return replay._serve_next(index, replay._replay_to(index, settings, run), run).served
        return replay._serve_alone(index, settings)

    def change(self, index: int, settings: Settings, run: ReplayRun) -> Change:
        replay, index = self._first_holder(index)
        if get_engine(settings.engine).uses_context:
            position = replay._replay_to(index, settings, run)
            if step := position.seen.get(index):
                return step.change
            return replay._serve_next(index, position, run).change
        loaded = self.loaded.result(replay.session.results[index])
        if (change := loaded.changes.get(settings)) is None:
            served = replay._serve_alone(index, settings)
            change = Change(served, loaded.blocks, replay.lifetimes.features(index), settings)
            kept = loaded.changes if len(loaded.changes) < CHANGES_KEPT else {}
            loaded.changes = kept | {settings: change}
        return change

    def _serve_alone(self, index: int, settings: Settings) -> SlimResult:
        """For an engine that needs no context, so that one analysis serves every budget."""
        result = self.session.results[index]
        loaded, call = self.loaded.result(result), result.call
        details = CallDetails(call.id, call.signature, call.subject, call.path)
        context = Context(details, host=self.host)
        if settings.engine not in loaded.analyses:
            analysis = get_engine(settings.engine).analyse(loaded.blocks, result.origin, context)
            loaded.analyses[settings.engine] = analysis
        return self._serve(loaded, settings, context, loaded.analyses[settings.engine])

    def _serve(
        self,
        loaded: LoadedResult,
        settings: Settings,
        context: Context,
        analysis: Analysis,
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
            SimulatedRecovery(self._location(settings), notes),
            analysis=analysis,
            is_repeat=result in self.repeats,
        )

    def _first_holder(self, index: int) -> tuple[SessionReplay, int]:
        """For an inherited result, the session that received it and its index there."""
        copy = self.session.results[index]
        replay = self._store.sessions.get(copy.session_id) if copy.inherited else None
        own = replay.indices.get(copy.key) if replay else None
        if replay is None or own is None or replay.session.results[own].inherited:
            return self, index
        return replay, own

    def _replay_to(self, index: int, settings: Settings, run: ReplayRun) -> _Position:
        """Replay in order up to the result, from the last time that the context was empty."""
        results, stretch = self.session.results, self.lifetimes.stretch_of(index)
        key = results[stretch.start], settings
        if (position := run.positions.get(key)) is None:
            seen: dict[int, _Seen] = {}
            # So many replays would push out the texts, which the next engine needs again.
            if not run.is_many:
                weight = REPLAY_WEIGHT * sum(results[each].text_stats.tokens for each in stretch)
                seen = self.loaded.get(key, weight, dict)
            position = run.positions[key] = _Position(stretch.start, settings, seen)
        for earlier in range(position.next_index, index):
            self._exchange(earlier, position, run)
            position.next_index = earlier + 1
        return position

    def _exchange(self, index: int, position: _Position, run: ReplayRun) -> Exchange:
        """Of a result that the replay has reached."""
        if step := position.seen.get(index):
            return step.exchange
        result, settings = self.session.results[index], position.settings
        holder, own = self._first_holder(index)
        if holder is not self:
            return holder._exchange(own, holder._replay_to(own, settings, run), run)
        if self.may_change(index, settings):
            run.pause()
            return self._serve_next(index, position, run).exchange
        return self.loaded.result(result).unchanged

    def _context(self, index: int, position: _Position, run: ReplayRun) -> Context:
        entries, count = self.lifetimes.contexts[index]
        if entries is not position.entries:
            position.entries, position.exchanges = entries, []
        exchanges, result = position.exchanges, self.session.results[index]
        for entry in entries[len(exchanges) : count]:
            if entry.result:
                exchanges.append(
                    self._exchange(self.lifetimes.index_of[entry.result], position, run)
                )
            elif pruned := entry.remains_of:
                blocks = entry.text.load() if entry.text else []
                exchanges.append(Exchange(pruned.origin, pruned.details(), blocks, is_pruned=True))
        details, size = self.loaded.result(result).details, prompt_tokens(self.session, result)
        return Context(details, exchanges[:count], self._host_at(result.request, size), size)

    def _host_at(self, request: int, size: int) -> Host:
        """With the threshold that the running agent would have reported."""
        facts = self._agent.facts().compaction if self._agent else None
        threshold = compaction_threshold(self.session, request)
        if threshold is None and facts:
            threshold = facts.default_threshold(self.session.context_window)
        if threshold is None or threshold < size or not self.host.compaction_keeps:
            return self.host
        kept = facts.recent_tokens(threshold) if facts else 0
        return self.host._replace(
            compacts_at=threshold, compaction_keeps=kept or self.host.compaction_keeps
        )

    def _serve_next(self, index: int, position: _Position, run: ReplayRun) -> _Served:
        result, settings = self.session.results[index], position.settings
        loaded = self.loaded.result(result)
        context = self._context(index, position, run)
        others = (
            run.variants.setdefault((result, position.without_budgets), []) if run.is_many else []
        )
        analysis = next(
            (o.analysis for o in others if o.analysis.holds_in(context, settings)), None
        ) or get_engine(settings.engine).analyse(loaded.blocks, result.origin, context)
        for step in others:
            if step.analysis is analysis and step.served.slimmed.holds_under(settings):
                break
        else:
            served = self._serve(loaded, settings, context, analysis)
            blocks, known = served.slimmed.blocks, [loaded.unchanged, *(o.exchange for o in others)]
            exchange = next((each for each in known if each.blocks == blocks), None)
            exchange = exchange or Exchange(result.origin, loaded.details, blocks)
            change = Change(served, loaded.blocks, self.lifetimes.features(index), settings)
            others.append(step := _Served(analysis, served, exchange, change))
        position.seen.setdefault(index, _Seen(step.exchange, step.change))
        return step
