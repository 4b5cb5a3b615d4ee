"""From a session's rows to its totals and to the prediction for each result."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from heapq import nlargest
from operator import sub
from typing import Any

from slimtui.bill.billing import Billing
from slimtui.bill.money import day_of
from slimtui.ledger.figures import (
    COSTLIEST,
    NANOS,
    Outcome,
    Summary,
    Totals,
    add_up,
    recorded_outcome,
)
from slimtui.ledger.findings import COUNTER_OF, Finding, Kind
from slimtui.ledger.findings.fetches import find_fetches
from slimtui.ledger.replay.lifetimes import Lifetimes
from slimtui.ledger.replay.settings_sets import SettingsSet, members
from slimtui.ledger.scope import Scope
from slimtui.ledger.sums.records import Effect, Row, Sizes
from slimtui.stores.model import RecoveryRead, Result, Session
from slimtui.tokens import tokens_of

_FIELD = {name: place for place, name in enumerate(Totals._fields)}
_NEEDS_A_REQUEST = (Kind.BLIND_EDIT, Kind.USED_LATER)
Additions = tuple[tuple[str, int], ...]
"""Amounts for fields of the totals."""


class SessionSums:
    """A fork counts its own sends of an inherited result, and what its own calls needed of it."""

    def __init__(
        self, session: Session, lifetimes: Lifetimes, billing: Billing, edits: dict[int, int]
    ) -> None:
        """`edits` has, by the place of a read, how many edits rested on it."""
        self._session, self._lifetimes, self._billing = session, lifetimes, billing
        self._results, self._edits = session.results, edits
        self._costs = billing.costs(session)
        self._sends = list(map(lifetimes.sends, range(len(self._results))))

    @cached_property
    def fetches(self) -> dict[int, list[Finding]]:
        """By the place of the result that was fetched again."""
        place_of = self._lifetimes.place_of
        found: dict[int, list[Finding]] = {}
        for first, again in find_fetches(self._session):
            cost = again.logged_tokens * self._sends[place_of[again]]
            finding = Finding(Kind.FETCHED_AGAIN, first, (), "", again, again.call.subject, cost)
            found.setdefault(place_of[first], []).append(finding)
        return found

    def totals(self, rows: Iterable[Row], count: int, scope: Scope) -> list[tuple[int, ...]]:
        """Under each of the `count` settings that the rows are about."""
        places = self._places(scope)
        recorded = [self._recorded[place] for place in places]
        by_set: dict[SettingsSet, dict[str, int]] = {}
        for _request, place, chosen, effect, value in rows:
            if place in places:
                sums = by_set.setdefault(chosen, {})
                for field, amount in self._additions(place, effect, value):
                    sums[field] = sums.get(field, 0) + amount
        base = add_up([self._session_totals(places, scope), *recorded])
        each = [list(base) for _settings in range(count)]
        for chosen, sums in by_set.items():
            for field, amount in sums.items():
                column = _FIELD[field]
                for member in members(chosen) if amount else ():
                    each[member][column] += amount
        return list(map(tuple, each))

    def by_result(self, rows: Iterable[Row]) -> list[Totals]:
        """Each result's share of the totals, from the rows of one settings."""
        changed: dict[int, list[int]] = {}
        for _request, place, _chosen, effect, value in rows:
            sums = changed.get(place) or changed.setdefault(place, list(self._recorded[place]))
            for field, amount in self._additions(place, effect, value):
                sums[_FIELD[field]] += amount
        shares = list(self._recorded)
        for place, sums in changed.items():
            shares[place] = Totals._make(sums)
        return shares

    def predictions(self, rows: Sequence[Row]) -> list[tuple[Any, ...]]:
        """For `restore_prediction`."""
        findings: dict[int, list[tuple[Any, ...]]] = {}
        for _request, place, _chosen, effect, value in rows:
            if effect == Effect.FINDING:
                findings.setdefault(place, []).append(value)
        sizes = _sizes_by_place(rows)
        return [
            self._prediction(place, sizes.get(place), share, findings.get(place, []))
            for place, share in enumerate(self.by_result(rows))
        ]

    def summary(self, rows: Sequence[Row], scope: Scope) -> Summary:
        places, shares, sizes = self._places(scope), self.by_result(rows), _sizes_by_place(rows)
        alike: dict[tuple[str, str, str, str], list[Totals]] = {}
        steps: dict[str, int] = {}
        for place in places:
            result, changed = self._results[place], sizes.get(place)
            outcome = changed.outcome if changed else recorded_outcome(result).value
            names = result.call.tool, result.text_stats.content_type, outcome, day_of(result.time)
            alike.setdefault(names, []).append(shares[place])
            for step, saved in changed.saved_by_step if changed else ():
                steps[step] = steps.get(step, 0) + saved * self._sends[place]
        cells = {names: add_up(parts) for names, parts in alike.items()}
        groups = {}
        for position, breakdown in enumerate(("tool", "type", "outcome", "day")):
            members_of: dict[str, list[Totals]] = {}
            for names, cell in cells.items():
                members_of.setdefault(names[position], []).append(cell)
            groups[breakdown] = {name: tuple(add_up(parts)) for name, parts in members_of.items()}
        sent = nlargest(COSTLIEST, places, key=lambda place: shares[place].sentTokensIn)
        costliest = [
            (shares[p].sentTokensIn, p, self._prediction(p, sizes.get(p), shares[p], []))
            for p in sent
        ]
        totals = add_up([self._session_totals(places, scope), *cells.values()])
        return Summary(tuple(totals), groups, steps, costliest)

    def _places(self, scope: Scope) -> dict[int, None]:
        return dict.fromkeys(
            p for p, result in enumerate(self._results) if scope.has_result(result)
        )

    def _session_totals(self, places: Iterable[int], scope: Scope) -> Totals:
        """All zero if the scope has nothing of this session."""
        session = self._session
        requests = sum(scope.has_time(request.time) for request in session.requests)
        has_results = any(self._sends[p] or not self._results[p].inherited for p in places)
        is_in_time = requests or scope.has_time(session.started)
        if not (has_results or (scope.keys is None and is_in_time)):
            return Totals()
        billed = self._billing.bill([session], scope).total or 0
        return Totals(sessions=1, requests=requests, nanos_billed=round(billed * NANOS))

    def _nanos(self, place: int, features: Sequence[int]) -> int:
        """What a text with these features costs over all the sends of a result."""
        tokens = tokens_of(features, self._costs.models[place])
        return round(self._costs.per_token[place] * tokens * NANOS)

    @cached_property
    def _recorded(self) -> list[Totals]:
        """Each result's share of the totals that no setting moves."""
        return [self._recorded_of(place, result) for place, result in enumerate(self._results)]

    def _recorded_of(self, place: int, result: Result) -> Totals:
        own, sends, tokens = int(not result.inherited), self._sends[place], result.text_stats.tokens
        features, saved_nanos = self._lifetimes.features(place), 0
        if result.slimmed_by:
            logged = self._lifetimes.logged_features(place)
            saved_nanos = self._nanos(place, list(map(sub, features, logged)))
        return Totals(
            results=own,
            tokensIn=own * tokens,
            sentTokensIn=tokens * sends,
            edits=self._edits.get(place, 0),
            recoveryBypassed=own * (result.recovery_read is RecoveryRead.VERIFIED),
            recoveryUnverified=own * (result.recovery_read is RecoveryRead.UNVERIFIED),
            fetchedAgain=len(self.fetches.get(place, ())),
            approximateResults=own * result.approximate,
            missingOriginals=own * (recorded_outcome(result) is Outcome.NO_ORIGINAL),
            recorded_results=own * (result.slimmed_by is not None),
            recorded_tokens_saved=own * (tokens - result.logged_tokens),
            recorded_sent_tokens_saved=sends * (tokens - result.logged_tokens),
            recorded_nanos_saved=saved_nanos,
            nanos_sent=self._nanos(place, features),
            nanos_billed=saved_nanos,
        )

    def _additions(self, place: int, effect: int, value: Any) -> Additions:
        if effect == Effect.HIDDEN:
            return (("hiddenTokens", value),)
        if effect == Effect.FINDING:
            kind, _lines, _shown, later = value[:4]
            prices = self._costs.one_more_request
            again = 0.0
            if kind in _NEEDS_A_REQUEST and prices:
                again = prices[min(self._results[later].request, len(prices) - 1)]
            return (COUNTER_OF[kind], 1), ("nanos_to_fetch", round(again * NANOS))
        sizes = Sizes._make(value)
        carried = (
            ("sentTokensSaved", sizes.tokens_saved * self._sends[place]),
            ("nanos_saved", self._nanos(place, sizes.features_saved)),
        )
        if self._results[place].inherited:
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
        self, place: int, sizes: Sizes | None, share: Totals, findings: list[tuple[Any, ...]]
    ) -> tuple[Any, ...]:
        result = self._results[place]
        sizes = sizes or Sizes(recorded_outcome(result).value)
        return (
            sizes.outcome,
            result.text_stats.tokens,
            result.text_stats.tokens - sizes.tokens_saved,
            self._sends[place],
            sizes.omitted_lines,
            sizes.preserved_lines,
            sizes.is_guarded,
            sizes.is_over_budget,
            tuple(sorted(findings, key=_finding_order)) if findings else (),
            share.hiddenTokens,
            share.money_sent,
            share.money_saved,
            tokens_of(sizes.features_saved, self._costs.models[place]),
        )


def _finding_order(value: tuple[Any, ...]) -> tuple[Any, ...]:
    """The same whichever other settings were predicted in the same pass."""
    kind, lines, _shown, later = value[:4]
    return list(Kind).index(kind), later or 0, lines


def _sizes_by_place(rows: Iterable[Row]) -> dict[int, Sizes]:
    return {row[1]: Sizes._make(row[4]) for row in rows if row[3] == Effect.SIZES}
