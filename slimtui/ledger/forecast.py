"""A store under one settings. Sums cost little, and lists of results are built when asked for."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import cached_property
from heapq import nlargest
from operator import attrgetter, itemgetter

from slimtui.bill.billing import Billing
from slimtui.bill.money import Bill
from slimtui.engines.settings import Settings
from slimtui.i18n import N_, _
from slimtui.ledger.cache_keys import Batch
from slimtui.ledger.figures import NANOS, Group, Prediction, Summary, Totals, add_up, without_money
from slimtui.ledger.findings import Finding
from slimtui.ledger.scope import Scope
from slimtui.ledger.session_predictor import SessionPredictor
from slimtui.ledger.sums.records import restore_prediction
from slimtui.stores.model import Home, Result, Session

_RESULTS_GROUPED_BY = {
    "tool": "result.call.tool",
    "type": "result.text_stats.content_type",
    "outcome": "outcome",
}
MAIN_THREAD, OTHER_SUBAGENT, UNLOGGED_SUBAGENT = "main", "other", "unlogged"
SESSIONS_GROUPED_BY: dict[str, Callable[[Session], str]] = {
    "session": lambda session: session.id,
    "agent": lambda session: session.home.agent,
    "project": lambda session: session.project,
    "subagent": lambda session: (
        (session.subagent_kind or OTHER_SUBAGENT) if session.is_subagent else MAIN_THREAD
    ),
}
_GAPS = {
    "missingOriginals": N_("Slimmed results whose original is gone, counted as logged: {count}."),
    "approximateResults": N_("Results that the agent had cut already, predicted roughly: {count}."),
}


class SessionForecast:
    def __init__(self, predictor: SessionPredictor, batch: Batch, summary: Summary) -> None:
        self.predictor, self.batch, self.summary = predictor, batch, summary
        self.session, self.totals = predictor.session, summary.totals


class Forecast:
    def __init__(
        self,
        settings_by_home: Mapping[Home, Settings],
        scope: Scope,
        sessions: Sequence[SessionForecast],
        billing: Billing,
    ) -> None:
        self.settings_by_home, self.scope, self._billing = settings_by_home, scope, billing
        self._members = [each for each in sessions if each.totals.sessions]
        self.sessions = [each.session for each in self._members]
        others = in_other_currencies(self.sessions, billing)
        self.totals = add_up(
            without_money(each.totals) if each.session in others else each.totals
            for each in sessions
        )
        """Of every session, but the money only of those in the bill's currency."""

    @property
    def settings(self) -> Settings:
        """Of the first home."""
        return next(iter(self.settings_by_home.values()))

    @cached_property
    def bill(self) -> Bill:
        return self._billing.bill(self.sessions, self.scope)

    def bills_by_agent(self) -> dict[str, Bill]:
        if len(self.settings_by_home) < 2:
            return {}
        return self._billing.bills(self.sessions, SESSIONS_GROUPED_BY["agent"], self.scope)

    def of(self, homes: Collection[Home]) -> Forecast:
        if self.settings_by_home.keys() == set(homes):
            return self
        settings = {home: each for home, each in self.settings_by_home.items() if home in homes}
        members = [each for each in self._members if each.session.home in homes]
        return Forecast(settings, self.scope, members, self._billing)

    @property
    def by_currency(self) -> dict[str, Forecast]:
        """The bill's own currency first."""
        return self._by_currency or {self.bill.currency: self}

    @cached_property
    def _by_currency(self) -> dict[str, Forecast]:
        homes: dict[str, set[Home]] = {self.bill.currency: set()}
        for session in self.sessions:
            homes.setdefault(self._billing.currency_of(session), set()).add(session.home)
        return {sign: self.of(own) for sign, own in homes.items()} if len(homes) > 1 else {}

    def money(self, amount: float | None, currency: str) -> str:
        return self.by_currency[currency].bill.money(amount)

    def currency_of(self, result: Result) -> str:
        found = (sign for sign, e in self.by_currency.items() if result.home in e.settings_by_home)
        return next(found, self.bill.currency)

    def groups(self, breakdown: str) -> list[Group]:
        """Of results by tool, type or outcome, or of sessions: each currency's dearest first.

        A share in a group of sessions is of its own bill, and in any other of the whole.
        """
        return [group for each in self.by_currency.values() for group in each._groups(breakdown)]

    def _groups(self, breakdown: str) -> list[Group]:
        members: dict[str, list[Sequence[int]]] = {}
        name_of = SESSIONS_GROUPED_BY.get(breakdown)
        for each in self._members:
            own = (
                {name_of(each.session): each.totals} if name_of else each.summary.groups[breakdown]
            )
            for name, totals in own.items():
                members.setdefault(name, []).append(totals)
                if breakdown == "subagent" and (nanos := each.summary.nanos_of_unlogged_subagents):
                    members[name].append(Totals(nanos_billed=-nanos))
                    members.setdefault(UNLOGGED_SUBAGENT, []).append(Totals(nanos_billed=nanos))
        groups = []
        for name in sorted(members):
            totals = add_up(members[name])
            unslimmed = totals.nanos_billed if name_of else totals.nanos_sent
            spent = (unslimmed - totals.recorded_nanos_saved) / NANOS if unslimmed else None
            totals = totals if name_of else totals._replace(nanos_billed=self.totals.nanos_billed)
            groups.append(Group(name, totals, breakdown, self.bill.currency, spent))
        return sorted(groups, key=lambda group: (-(group.spent or 0), -group.totals.sentTokensIn))

    @cached_property
    def saved_by_step(self) -> dict[str, int]:
        """For an engine that works in steps, the tokens that each saves over all sends."""
        sums: Counter[str] = Counter()
        for each in self._members:
            sums.update(each.summary.saved_by_step)
        keys = (key for each in self.settings_by_home.values() for key in each.options)
        return {key: sums[key] for key in keys if key in sums}

    @property
    def gaps(self) -> list[str]:
        """Why some predictions are incomplete."""
        counts = {message: getattr(self.totals, field) for field, message in _GAPS.items()}
        return [_(message).format(count=count) for message, count in counts.items() if count]

    def costliest(self, most: int) -> list[Prediction]:
        """For each currency, up to `COSTLIEST` results that cost most, without their findings."""
        return [found for each in self.by_currency.values() for found in each._costliest(most)]

    def _costliest(self, most: int) -> list[Prediction]:
        inherited = {name for session in self.sessions for name in session.inherits_from}
        related = [m for m in self._members if m.session.inherits_from or m.session.id in inherited]
        candidates = (
            ((nanos, sent), each.session, plain)
            for each in self._members
            if each not in related
            for nanos, sent, plain in each.summary.costliest[:most]
        )
        best = nlargest(most, candidates, key=itemgetter(0))
        found = [restore_prediction(session.results, plain) for _cost, session, plain in best]
        found += (p._replace(findings=()) for p in self._merged(related))
        return nlargest(most, found, key=lambda p: (p.money_sent, p.tokens_in * p.sends))

    @cached_property
    def predictions(self) -> list[Prediction]:
        """One for each result, with the sends and findings of its copies in forks."""
        return self._merged(self._members)

    def _merged(self, members: Iterable[SessionForecast]) -> list[Prediction]:
        found = (p for each in members for p in each.predictor.predictions(each.batch))
        return merge_copies(p for p in found if self.scope.has_result(p.result))

    @cached_property
    def findings(self) -> list[Finding]:
        """The predicted ones and the recorded ones."""
        named = {each.session.id for each in self._members if each.totals.findings}
        named.update(*(s.inherits_from for s in self.sessions if s.id in named))
        holders = [each for each in self._members if each.session.id in named]
        predicted = [finding for p in self._merged(holders) for finding in p.findings]
        recorded = (
            finding
            for each in self._members
            if each.totals.fetchedAgain
            for found in each.predictor.sums().fetches.values()
            for finding in found
        )
        return predicted + [f for f in recorded if self.scope.has_result(f.result)]

    def results_in(self, breakdown: str, name: str) -> list[Result]:
        """The members of a group."""
        if group_of := SESSIONS_GROUPED_BY.get(breakdown):
            members = [each for each in self._members if group_of(each.session) == name]
            return [p.result for p in self._merged(members)]
        name_of = attrgetter(_RESULTS_GROUPED_BY[breakdown])
        return [p.result for p in self.predictions if name_of(p) == name]

    def results_behind(self, counter: str) -> list[Result]:
        """Those that add to a field or property of the totals."""
        keys: set[tuple[str, str]] = set()
        for each in self._members:
            shares = each.predictor.sums().by_result(each.predictor.effects(each.batch))
            pairs = zip(each.session.results, shares, strict=True)
            keys.update(result.key for result, totals in pairs if getattr(totals, counter))
        return [p.result for p in self.predictions if p.result.key in keys]


def in_other_currencies(sessions: Sequence[Session], billing: Billing) -> set[Session]:
    """Those whose money cannot be added to that of the rest."""
    if len(set(map(billing.currency_of, sessions))) < 2:
        return set()
    main = billing.bill(sessions).currency
    return {session for session in sessions if billing.currency_of(session) != main}


def merge_copies(predictions: Iterable[Prediction]) -> list[Prediction]:
    """Only a fork whose parent is missing keeps its copy of a result."""
    merged: dict[tuple[str, str], Prediction] = {}
    for prediction in predictions:
        key = prediction.result.key
        if (other := merged.setdefault(key, prediction)) is not prediction:
            own, copy = (other, prediction) if prediction.result.inherited else (prediction, other)
            merged[key] = own._replace(
                sends=own.sends + copy.sends,
                findings=(*own.findings, *(f._replace(result=own.result) for f in copy.findings)),
                money_sent=own.money_sent + copy.money_sent,
                money_saved=own.money_saved + copy.money_saved,
            )
    return list(merged.values())
