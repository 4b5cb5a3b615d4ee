"""From a session's effects to its totals and to the prediction for each result."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from heapq import nlargest
from itertools import chain, groupby
from operator import attrgetter, sub
from typing import Any

from slimtui.agents import get_agent
from slimtui.bill.billing import Billing
from slimtui.ledger.figures import (
    COSTLIEST,
    NANOS,
    Outcome,
    Summary,
    Totals,
    add_up,
    recorded_outcome,
)
from slimtui.ledger.findings import COUNTER_OF, Evidence, Finding, Kind
from slimtui.ledger.findings.edits import EditAfterRead
from slimtui.ledger.findings.fetches import find_fetches
from slimtui.ledger.replay.lifetimes import Lifetimes
from slimtui.ledger.replay.settings_sets import SettingsSet, members
from slimtui.ledger.scope import Scope
from slimtui.ledger.sums.records import Effect, Sizes
from slimtui.stores.model import NEVER, NO_HOME, RecoveryRead, Result, Session
from slimtui.tokens import tokens_of

_FIELD = {name: index for index, name in enumerate(Totals._fields)}
_RESULT = attrgetter("result")
_WHOLE = {outcome: Sizes(outcome.value) for outcome in Outcome}
_NEEDS_A_REQUEST = (Kind.BLIND_EDIT, Kind.USED_LATER)
Additions = tuple[tuple[str, int], ...]
"""Amounts for fields of the totals."""


class SessionSums:
    """A fork counts its own sends of an inherited result, and what its own calls needed of it."""

    def __init__(
        self,
        session: Session,
        lifetimes: Lifetimes,
        billing: Billing,
        edits: Iterable[EditAfterRead],
    ) -> None:
        self._session, self._lifetimes, self._billing = session, lifetimes, billing
        self._results = session.results
        self._edits = Counter(read for _edit, read in {(e.edit, e.read) for e in edits})
        self._costs = billing.costs(session)
        self._sends = list(map(lifetimes.sends, range(len(self._results))))

    @cached_property
    def fetches(self) -> dict[int, list[Finding]]:
        """By the index of the result that was fetched again."""
        index_of = self._lifetimes.index_of
        found: dict[int, list[Finding]] = {}
        for first, again in find_fetches(self._session):
            cost = again.logged_tokens * self._sends[index_of[again]]
            finding = Finding(Kind.FETCHED_AGAIN, first, (), "", again, again.call.subject, cost)
            found.setdefault(index_of[first], []).append(finding)
        return found

    def totals(self, effects: Iterable[Effect], count: int, scope: Scope) -> list[tuple[int, ...]]:
        """Under each of the `count` settings that the effects are about."""
        indices = self._indices(scope)
        recorded = [self._recorded[index] for index in indices]
        by_set: dict[SettingsSet, dict[str, int]] = {}
        for effect in effects:
            if effect.result in indices:
                sums = by_set.setdefault(effect.chosen, {})
                for field, amount in self._additions(effect):
                    sums[field] = sums.get(field, 0) + amount
        base = add_up([self._session_totals(indices, scope), *recorded])
        each = [list(base) for _settings in range(count)]
        for chosen, sums in by_set.items():
            for field, amount in sums.items():
                column = _FIELD[field]
                for member in members(chosen) if amount else ():
                    each[member][column] += amount
        return list(map(tuple, each))

    def by_result(self, effects: Iterable[Effect]) -> list[Totals]:
        """Each result's share of the totals, from the effects of one settings."""
        shares = list(self._recorded)
        for index, own in groupby(sorted(effects, key=_RESULT), _RESULT):
            sums = list(shares[index])
            for field, amount in chain.from_iterable(map(self._additions, own)):
                sums[_FIELD[field]] += amount
            shares[index] = Totals._make(sums)
        return shares

    def predictions(self, effects: Sequence[Effect]) -> list[tuple[Any, ...]]:
        """For `restore_prediction`."""
        findings: dict[int, list[Evidence]] = {}
        for effect in effects:
            if effect.evidence:
                findings.setdefault(effect.result, []).append(effect.evidence)
        sizes = self._sizes(effects)
        return [
            self._prediction(index, sizes[index], share, findings.get(index, []))
            for index, share in enumerate(self.by_result(effects))
        ]

    def summary(self, effects: Sequence[Effect], scope: Scope) -> Summary:
        indices, shares, sizes = self._indices(scope), self.by_result(effects), self._sizes(effects)

        def grouped(name_of: Callable[[int], str]) -> dict[str, tuple[int, ...]]:
            alike = groupby(sorted(indices, key=name_of), name_of)
            return {name: tuple(add_up(shares[i] for i in each)) for name, each in alike}

        groups = {
            "tool": grouped(lambda index: self._results[index].call.tool),
            "type": grouped(lambda index: self._results[index].text_stats.content_type),
            "outcome": grouped(lambda index: sizes[index].outcome),
        }
        steps: dict[str, int] = {}
        for index in indices:
            for step, saved in sizes[index].saved_by_step:
                steps[step] = steps.get(step, 0) + saved * self._sends_slimmed(index, sizes[index])
        costs = ((shares[i].nanos_sent, shares[i].sentTokensIn, i) for i in indices)
        costliest = [
            (nanos, sent, self._prediction(i, sizes[i], shares[i], []))
            for nanos, sent, i in nlargest(COSTLIEST, costs)
        ]
        totals = add_up([self._session_totals(indices, scope), *groups["outcome"].values()])
        unlogged = self._billing.bill([self._session], scope).unlogged_subagents.total or 0
        beyond_logged = self._beyond_logged(effects)
        return Summary(totals, groups, steps, costliest, beyond_logged, round(unlogged * NANOS))

    def _sizes(self, effects: Iterable[Effect]) -> list[Sizes]:
        """Of each result, from the effects of one settings."""
        changed = {effect.result: effect.sizes for effect in effects if effect.sizes}
        whole = (_WHOLE[recorded_outcome(result)] for result in self._results)
        return [changed.get(index, each) for index, each in enumerate(whole)]

    def _beyond_logged(self, effects: Iterable[Effect]) -> dict[int, float]:
        models = self._costs.models
        saved = {
            e.result: tokens_of(e.sizes.features_saved, models[e.result])
            for e in effects
            if e.sizes
        }
        for index, result in enumerate(self._results):
            if result.slimmed_by:
                recorded = tokens_of(self._features_slimmed_away(index), models[index])
                saved[index] = saved.get(index, 0) - recorded
        return saved

    def _features_slimmed_away(self, index: int) -> list[int]:
        if not self._results[index].slimmed_by:
            return []
        lifetimes = self._lifetimes
        return list(map(sub, lifetimes.features(index), lifetimes.logged_features(index)))

    def _indices(self, scope: Scope) -> dict[int, None]:
        return dict.fromkeys(
            p for p, result in enumerate(self._results) if scope.has_result(result)
        )

    def _session_totals(self, indices: Iterable[int], scope: Scope) -> Totals:
        """All zero if the scope has nothing of this session."""
        session = self._session
        requests = sum(scope.has_time(request.time) for request in session.requests)
        has_results = any(self._sends[p] or not self._results[p].inherited for p in indices)
        is_in_time = requests or scope.has_time(session.started)
        if not (has_results or (scope.keys is None and is_in_time)):
            return Totals()
        billed = self._billing.bill([session], scope).total or 0
        return Totals(sessions=1, requests=requests, nanos_billed=round(billed * NANOS))

    def _nanos(self, index: int, features: Sequence[int]) -> int:
        """What a text with these features costs over all the sends of a result."""
        tokens = tokens_of(features, self._costs.models[index])
        return round(self._costs.per_token[index] * tokens * NANOS)

    @cached_property
    def _recorded(self) -> list[Totals]:
        """Each result's share of the totals that no setting moves."""
        return [self._recorded_of(index, result) for index, result in enumerate(self._results)]

    def _recorded_of(self, index: int, result: Result) -> Totals:
        own, sends, tokens = int(not result.inherited), self._sends[index], result.text_stats.tokens
        saved_nanos = self._nanos(index, self._features_slimmed_away(index))
        credited = self._share_credited(result)
        saved = round((tokens - result.logged_tokens) * credited)
        return Totals(
            results=own,
            tokensIn=own * tokens,
            sentTokensIn=tokens * sends,
            edits=self._edits[index],
            recoveryBypassed=own * (result.recovery_read is RecoveryRead.VERIFIED),
            recoveryUnverified=own * (result.recovery_read is RecoveryRead.UNVERIFIED),
            fetchedAgain=len(self.fetches.get(index, ())),
            approximateResults=own * result.approximate,
            missingOriginals=own * (recorded_outcome(result) is Outcome.NO_ORIGINAL),
            recorded_results=own * (result.slimmed_by is not None),
            recorded_tokens_saved=own * saved,
            recorded_sent_tokens_saved=sends * saved,
            recorded_nanos_saved=round(saved_nanos * credited),
            nanos_sent=self._nanos(index, self._lifetimes.features(index)),
            nanos_billed=saved_nanos,
        )

    def _share_credited(self, result: Result) -> float:
        """Of a recorded saving. What the agent would have cut anyway is none of slimtui's."""
        stats, logged = result.text_stats, result.logged_tokens
        if not result.slimmed_by or stats.tokens <= logged or self._session.home == NO_HOME:
            return 1
        host = get_agent(self._session.home.agent).host
        sent = stats.tokens * host.share_sent(result.origin.tool, stats.units)
        return max(0, sent - logged) / (stats.tokens - logged)

    def _sends_slimmed(self, index: int, sizes: Sizes) -> int:
        """Where references are not held back, they are all restored at the next compaction."""
        home, lifetimes = self._session.home, self._lifetimes
        host = sizes.has_references and home != NO_HOME and get_agent(home.agent).host
        if not (host and host.puts_lines_back and not host.compaction_keeps):
            return self._sends[index]
        done = (each.request for each in self._session.compactions if each.kind != "failed")
        end = min((at for at in done if at >= lifetimes.arrivals[index]), default=NEVER)
        return sum(max(min(each.stop, end) - each.first, 0) for each in lifetimes.entries[index])

    def _additions(self, effect: Effect) -> Additions:
        index, sizes = effect.result, effect.sizes
        if found := effect.evidence:
            prices = self._costs.one_more_request
            again = 0.0
            if found.kind in _NEEDS_A_REQUEST and found.later is not None and prices:
                again = prices[min(self._results[found.later].request, len(prices) - 1)]
            return (COUNTER_OF[Kind(found.kind)], 1), ("nanos_to_fetch", round(again * NANOS))
        if sizes is None:
            return (("hiddenTokens", effect.hidden_tokens),)
        sends, nanos = self._sends_slimmed(index, sizes), self._nanos(index, sizes.features_saved)
        carried = (
            ("sentTokensSaved", sizes.tokens_saved * sends),
            ("nanos_saved", nanos * sends // self._sends[index] if sends else 0),
        )
        if self._results[index].inherited:
            return carried
        return (
            *carried,
            ("resultsBounded", sizes.outcome == Outcome.SLIMMED),
            ("resultsEscaped", sizes.outcome == Outcome.ESCAPED),
            ("tokensSaved", sizes.tokens_saved),
            ("omittedLines", sizes.omitted_lines),
            ("payloadLinesPreserved", sizes.preserved_lines),
            ("payloadGuardResults", sizes.is_guarded),
            ("budgetExceededResults", sizes.is_over_budget),
        )

    def _prediction(
        self, index: int, sizes: Sizes, share: Totals, findings: list[Evidence]
    ) -> tuple[Any, ...]:
        tokens = self._results[index].text_stats.tokens
        return (
            index,
            sizes.outcome,
            tokens,
            tokens - sizes.tokens_saved,
            self._sends[index],
            share.hiddenTokens,
            share.money_sent,
            share.money_saved,
            tokens_of(sizes.features_saved, self._costs.models[index]),
            sorted(findings, key=_finding_order),
        )


def _finding_order(found: Evidence) -> tuple[Any, ...]:
    """The same whichever other settings were predicted in the same pass."""
    return list(Kind).index(Kind(found.kind)), found.later or 0, found.lines
