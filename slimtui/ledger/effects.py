"""What many settings of one engine would do to a session, as rows that can be kept.

Each row depends only on the session up to the request that it names first. So a log that has
grown keeps its rows, and only those of the new requests are worked out.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache, partial
from typing import Any, NamedTuple

from slimtui.engines import get_engine
from slimtui.engines.base import BudgetOption
from slimtui.engines.result import Span
from slimtui.engines.settings import Settings
from slimtui.ledger.changes import Change
from slimtui.ledger.context_lines import Changes, ContextLines, hiding
from slimtui.ledger.findings import SHOWN_LENGTH, Evidence, Kind
from slimtui.ledger.findings.edits import EditAfterRead, escaped, old_texts
from slimtui.ledger.findings.mentions import Mention
from slimtui.ledger.lines import contents
from slimtui.ledger.replay import Job, SessionReplay
from slimtui.ledger.rows import Effect, Row
from slimtui.ledger.settings_sets import SettingsSet, partition

Question = Callable[[ContextLines], Iterator[Row]]


class _Need(NamedTuple):
    line: int
    text: str


def work_out(
    replay: SessionReplay,
    many: tuple[Settings, ...],
    edits: Sequence[tuple[Any, ...]],
    since: int,
    job: Job,
) -> list[Row]:
    """The rows from request `since` on. Each edit has a request before its own fields."""
    new_edits = [EditAfterRead._make(edit[1:]) for edit in edits if edit[0] >= since]
    return list(_Pass(replay, many, since, job).rows(new_edits))


class _Pass:
    def __init__(
        self, replay: SessionReplay, many: tuple[Settings, ...], since: int, job: Job
    ) -> None:
        self._replay, self._since, self._job = replay, since, job
        self._engine = engine = get_engine(many[0].engine)
        # Where results depend on each other, or compete for a quota, both budgets act on each.
        are_linked = engine.uses_context or any(map(replay.may_fill_quota, many))
        self._choices = {
            budget: _by_acting_values(many, None if are_linked else budget)
            for budget in (None, *engine.budgets)
        }
        self._results, self._lifetimes = replay.session.results, replay.lifetimes
        self._changes: dict[int, Changes] = {}
        self._questions: dict[int, list[Question]] = {}
        """By the request whose context answers them."""
        self._shown: dict[int, list[str]] = {}

    def rows(self, edits: Sequence[EditAfterRead]) -> Iterator[Row]:
        for place, arrival in enumerate(self._lifetimes.arrivals):
            if arrival >= self._since:
                yield from self._own_rows(place, arrival)
            if self._engine.uses_context:
                yield from self._stale_references(place)
        self._ask_about_edits(edits)
        self._ask_about_mentions()
        context = ContextLines(self._replay, self._changes_of)
        for request in sorted(self._questions):
            self._job.pause()
            context.move_to(request)
            for question in self._questions[request]:
                yield from question(context)

    def _changes_of(self, place: int) -> Changes:
        if (found := self._changes.get(place)) is None:
            sets: dict[Change, SettingsSet] = {}
            for chosen, change in self._find_changes(place):
                sets[change] = sets.get(change, 0) | chosen
            found = self._changes[place] = [(chosen, change) for change, chosen in sets.items()]
        return found

    def _find_changes(self, place: int) -> Iterator[tuple[SettingsSet, Change]]:
        replay = self._replay
        budget = self._engine.budget_option_for(self._results[place].origin)
        for tightest, choices in self._choices[budget]:
            if replay.may_change(place, tightest):
                self._job.pause()
                for settings, chosen in choices.items():
                    if settings is tightest or replay.may_change(place, settings):
                        change = replay.change(place, settings, self._job)
                        if not change.is_nothing:
                            yield chosen, change

    def _own_rows(self, place: int, arrival: int) -> Iterator[Row]:
        """What can be told of a result as soon as it arrives."""
        result, changes = self._results[place], self._changes_of(place)
        for chosen, change in changes:
            yield arrival, place, chosen, Effect.SIZES, tuple(change.sizes)
        if result.inherited:
            return
        found: dict[Evidence, SettingsSet] = {}
        for chosen, change in changes:
            losses = change.losses
            if losses.shortened_tokens:
                yield arrival, place, chosen, Effect.HIDDEN, losses.shortened_tokens
            each = [losses.wrong_marker] if losses.wrong_marker else []
            if losses.omitted:
                loaded = self._replay.loaded.result(result)
                each += loaded.failures_and_hunks.dropped(losses.omitted)
            for evidence in each:
                found[evidence] = found.get(evidence, 0) | chosen
        for evidence, chosen in found.items():
            yield self._finding(arrival, place, chosen, evidence)
        if any(change.losses.omitted for _chosen, change in changes):
            self._questions.setdefault(arrival, []).append(partial(self._hidden_tokens, place))

    def _hidden_tokens(self, place: int, context: ContextLines) -> Iterator[Row]:
        text = self._replay.loaded.result(self._results[place])
        for chosen, tokens in context.hidden_tokens(text, self._changes_of(place)).items():
            yield self._lifetimes.arrivals[place], place, chosen, Effect.HIDDEN, tokens

    def _stale_references(self, place: int) -> Iterator[Row]:
        """One finding for each request from which more of a result's references lead nowhere."""
        lifetimes = self._lifetimes
        for request in lifetimes.changes_outlived(place, self._since):
            for chosen, change in self._changes_of(place):
                known = request > lifetimes.arrivals[place] and lifetimes.is_carried(
                    place, request - 1
                )
                before = self._stale(place, change, request - 1) if known else []
                if spans := [s for s in self._stale(place, change, request) if s not in before]:
                    lines = tuple(line for span in spans for line in range(span.start, span.stop))
                    target = lifetimes.target_of(place, spans[0])
                    evidence = Evidence(Kind.STALE_REFERENCE.value, lines, lines[0], target)
                    yield self._finding(request, place, chosen, evidence)

    def _stale(self, place: int, change: Change, request: int) -> list[Span]:
        lifetimes = self._lifetimes
        return [
            span
            for span in change.references
            if span.start < span.stop
            and (target := lifetimes.target_of(place, span)) is not None
            and not lifetimes.is_carried(target, request)
        ]

    def _ask_about_edits(self, edits: Sequence[EditAfterRead]) -> None:
        lifetimes = self._lifetimes
        by_pair: dict[tuple[int, int], list[EditAfterRead]] = {}
        for edit in edits:
            if lifetimes.is_carried(edit.read, self._results[edit.edit].request):
                by_pair.setdefault((edit.edit, edit.read), []).append(edit)
        for (edit_place, read), same in by_pair.items():
            request = self._results[edit_place].request
            may_be_stale = any(r <= request for r in lifetimes.changes_outlived(read))
            changes = [
                (chosen, change)
                for chosen, change in self._changes_of(read)
                if change.gone or (may_be_stale and self._stale(read, change, request))
            ]
            if changes:
                question = partial(self._blind_edit, same, changes)
                self._questions.setdefault(request, []).append(question)

    def _blind_edit(
        self, edits: list[EditAfterRead], changes: Changes, context: ContextLines
    ) -> Iterator[Row]:
        edit_place, read = edits[0].edit, edits[0].read
        texts = old_texts(self._results[edit_place])
        needs = []
        for edit in edits:
            lines = texts[edit.change][1].split("\n")
            for offset, text in enumerate(lines):
                need = _Need(edit.line + offset, text)
                if edit.is_escaped:
                    need = _Need(edit.line, escaped(text))
                among = sum(chosen for chosen, change in changes if need.line in change.not_shown)
                if among and text.strip():
                    is_part = edit.is_escaped or offset in (0, len(lines) - 1)
                    needs.append((self._hiding_need(read, need, is_part, among, context), need))
        arrival = self._lifetimes.arrivals[edit_place]
        for chosen, hidden in partition(needs).items():
            yield self._needed(Kind.BLIND_EDIT, arrival, read, chosen, edit_place, hidden)

    def _hiding_need(
        self, read: int, need: _Need, is_part: bool, among: SettingsSet, context: ContextLines
    ) -> SettingsSet:
        if not (among := context.hiding_line(need.text, among)):
            return 0
        holding = dict(self._replay.loaded.result(self._results[read]).holding(need.text))
        among &= hiding(need.text, list(holding), self._changes_of(read))
        # An old text may start or end in the middle of a line.
        if among and is_part and contents(holding.get(need.line, "")) != [need.text.strip()]:
            return context.hiding_part(need.text.strip(), among, self._lifetimes.arrivals[read])
        return among

    def _ask_about_mentions(self) -> None:
        # Of several results that hide a text, the latest is named.
        places = range(len(self._results))
        sources = {mention: place for place in places for mention in self._mentions_of(place)}
        by_pair: dict[tuple[int, int], list[Mention]] = {}
        for mention, source in sorted(sources.items()):
            by_pair.setdefault((mention.later, source), []).append(mention)
        for (later, source), mentions in by_pair.items():
            question = partial(self._used_later, source, mentions)
            self._questions.setdefault(self._results[later].request, []).append(question)

    def _mentions_of(self, place: int) -> list[Mention]:
        """What new calls used of a result that loses lines."""
        lifetimes, result = self._lifetimes, self._results[place]

        def loses_lines() -> bool:
            return any(change.gone for _chosen, change in self._changes_of(place))

        # An old result is slimmed again only if a new call draws on it.
        if lifetimes.arrivals[place] >= self._since:
            is_worth_reading = loses_lines()
        else:
            is_worth_reading = any(entry.stop >= self._since for entry in lifetimes.entries[place])
        if not is_worth_reading:
            return []
        mentions = [
            mention
            for mention in self._replay.mentions.drawing_on(
                result, self._replay.loaded.result(result).text
            )
            if lifetimes.arrivals[mention.later] >= self._since
            and lifetimes.is_carried(place, self._results[mention.later].request)
        ]
        return mentions if mentions and loses_lines() else []

    def _used_later(
        self, source: int, mentions: list[Mention], context: ContextLines
    ) -> Iterator[Row]:
        text, needs = self._replay.loaded.result(self._results[source]), []
        for mention in mentions:
            lines = [number for number, line in text.holding(mention.word) if mention.is_in(line)]
            among = hiding(mention.word, lines, self._changes_of(source)) if lines else 0
            arrival = self._lifetimes.arrivals[source]
            if among := context.hiding_part(mention.word, among, arrival, mention.is_in):
                needs.append((among, _Need(lines[0], mention.text)))
        later = mentions[0].later
        for chosen, hidden in partition(needs).items():
            arrival = self._lifetimes.arrivals[later]
            yield self._needed(Kind.USED_LATER, arrival, source, chosen, later, hidden)

    def _needed(
        self, kind: Kind, request: int, place: int, chosen: int, later: int, needs: list[_Need]
    ) -> Row:
        lines = tuple(sorted({need.line for need in needs}))
        first = min(needs, key=lambda need: (not _has_words(need), need.line, -len(need.text)))
        evidence = Evidence(kind.value, lines, first.line, later, first.text[:SHOWN_LENGTH])
        return self._finding(request, place, chosen, evidence)

    def _finding(self, request: int, place: int, chosen: SettingsSet, evidence: Evidence) -> Row:
        if place not in self._shown:
            self._shown = {place: self._replay.loaded.result(self._results[place]).text.split("\n")}
        shown = self._shown[place][evidence.shown][:SHOWN_LENGTH]
        return request, place, chosen, Effect.FINDING, (*evidence, shown)


def _has_words(need: _Need) -> bool:
    return any(map(str.isalpha, need.text))


@lru_cache(maxsize=64)
def _by_acting_values(
    many: tuple[Settings, ...], budget: BudgetOption | None
) -> list[tuple[Settings, dict[Settings, SettingsSet]]]:
    """`many` with the budget that does not act put to its default, so that fewer differ.

    They are grouped under the tightest of them: what that leaves whole, the others do too.
    """
    engine = get_engine(many[0].engine)
    defaults = {each.key: many[0].options[each.key].default for each in engine.budgets}
    idle = {key: value for key, value in defaults.items() if budget and key != budget.key}
    groups: dict[Settings, dict[Settings, SettingsSet]] = {}
    for place, settings in enumerate(many):
        group = groups.setdefault(settings.with_values(defaults), {})
        acting = settings.with_values(idle)
        group[acting] = group.get(acting, 0) | 1 << place
    return [(_tightest(list(group), list(defaults)), group) for group in groups.values()]


def _tightest(many: list[Settings], keys: list[str]) -> Settings:
    """0 is no limit."""
    lowest = {key: min((s[key] for s in many if s[key]), default=0) for key in keys}
    tightest = many[0].with_values(lowest)
    return next((settings for settings in many if settings == tightest), tightest)
