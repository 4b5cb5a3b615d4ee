"""A store under one settings. Sums cost little, and lists of results are built when asked for."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from heapq import nlargest
from operator import attrgetter, itemgetter

from slimtui.bill.billing import Billing
from slimtui.bill.money import Bill
from slimtui.engines.settings import Settings
from slimtui.i18n import N_, _
from slimtui.ledger.cache_keys import Batch
from slimtui.ledger.figures import NANOS, Group, Prediction, Summary, Totals, add_up
from slimtui.ledger.findings import Finding
from slimtui.ledger.scope import Scope
from slimtui.ledger.session_predictor import SessionPredictor, no_pause
from slimtui.ledger.sums.records import restore_prediction
from slimtui.stores.model import Result

_GROUPED_BY = {
    "tool": "result.call.tool",
    "type": "result.text_stats.content_type",
    "outcome": "outcome",
}
_GAPS = {
    "missingOriginals": N_("Slimmed results whose original is gone, counted as logged: {count}."),
    "approximateResults": N_("Results that the agent had cut already, predicted roughly: {count}."),
}


class Forecast:
    def __init__(
        self,
        settings: Settings,
        scope: Scope,
        summaries: dict[SessionPredictor, Summary],
        billing: Billing,
    ) -> None:
        self.settings, self.scope = settings, scope
        self._summaries = {part: s for part, s in summaries.items() if Totals(*s.totals).sessions}
        self._batch, self._billing = Batch([settings]), billing
        self.sessions = [part.session for part in self._summaries]
        self.totals = add_up(summary.totals for summary in summaries.values())

    @cached_property
    def bill(self) -> Bill:
        return self._billing.bill(self.sessions, self.scope)

    def groups(self, breakdown: str) -> list[Group]:
        """By tool, type, session or outcome, the dearest first; or by day, the oldest first.

        A session's or a day's share is of its own bill, and any other group's of the whole.
        """
        if breakdown == "session":
            found = {part.session.id: Totals(*s.totals) for part, s in self._summaries.items()}
        else:
            members: dict[str, list[Sequence[int]]] = {}
            for summary in self._summaries.values():
                for name, totals in summary.groups[breakdown].items():
                    members.setdefault(name, []).append(totals)
            found = {name: add_up(parts) for name, parts in members.items()}
            found = {name: self._with_bill(breakdown, name, found[name]) for name in found}
        groups = sorted(map(Group._make, found.items()))
        if breakdown == "day":
            return groups
        return sorted(groups, key=lambda g: (-g.totals.nanos_sent, -g.totals.sentTokensIn))

    def _with_bill(self, breakdown: str, name: str, totals: Totals) -> Totals:
        if breakdown != "day":
            return totals._replace(nanos_billed=self.totals.nanos_billed)
        daily = self.bill.by_day()
        billed = (daily[name].total if name in daily else 0) or 0
        return totals._replace(nanos_billed=round(billed * NANOS) + totals.recorded_nanos_saved)

    @cached_property
    def saved_by_step(self) -> dict[str, int]:
        """For an engine that works in steps, the tokens that each saves over all sends."""
        sums: Counter[str] = Counter()
        for summary in self._summaries.values():
            sums.update(summary.saved_by_step)
        return {key: sums[key] for key in self.settings.options if key in sums}

    @property
    def gaps(self) -> list[str]:
        """Why some predictions are incomplete."""
        counts = {message: getattr(self.totals, field) for field, message in _GAPS.items()}
        return [_(message).format(count=count) for message, count in counts.items() if count]

    def costliest(self, most: int) -> list[Prediction]:
        """Up to `COSTLIEST` results with the most tokens times sends, without their findings."""
        inherited = {name for session in self.sessions for name in session.inherits_from}
        related = [
            p for p in self._summaries if p.session.inherits_from or p.session.id in inherited
        ]
        best = nlargest(
            most,
            (
                (row[0], part, row)
                for part, summary in self._summaries.items()
                if part not in related
                for row in summary.costliest[:most]
            ),
            key=itemgetter(0),
        )
        found = [
            restore_prediction(part.session.results, place, fields)
            for _sent, part, (_sent, place, fields) in best
        ]
        found += (p._replace(findings=()) for p in self._merged(related))
        return nlargest(most, found, key=lambda p: p.tokens_in * p.sends)

    @cached_property
    def predictions(self) -> list[Prediction]:
        """One for each result, with the sends and findings of its copies in forks."""
        return self._merged(self._summaries)

    def _merged(self, parts: Iterable[SessionPredictor]) -> list[Prediction]:
        each = (p for part in parts for p in part.predictions(self._batch, no_pause))
        return merge_copies(p for p in each if self.scope.has_result(p.result))

    @cached_property
    def findings(self) -> list[Finding]:
        """The predicted ones and the recorded ones."""
        parts = {part: Totals(*summary.totals) for part, summary in self._summaries.items()}
        named = {part.session.id for part, totals in parts.items() if totals.findings}
        named.update(*(s.inherits_from for s in self.sessions if s.id in named))
        holders = [part for part in parts if part.session.id in named]
        predicted = [finding for p in self._merged(holders) for finding in p.findings]
        recorded = (
            finding
            for part, totals in parts.items()
            if totals.fetchedAgain
            for found in part.fetches().values()
            for finding in found
        )
        return predicted + [f for f in recorded if self.scope.has_result(f.result)]

    def results_in(self, breakdown: str, name: str) -> list[Result]:
        """The members of a group of any breakdown but by day."""
        if breakdown == "session":
            parts = [part for part in self._summaries if part.session.id == name]
            return [p.result for p in self._merged(parts)]
        name_of = attrgetter(_GROUPED_BY[breakdown])
        return [p.result for p in self.predictions if name_of(p) == name]

    def results_behind(self, counter: str) -> list[Result]:
        """Those that add to a field or property of the totals."""
        keys = set(self._keys_behind(counter))
        return [p.result for p in self.predictions if p.result.key in keys]

    def _keys_behind(self, counter: str) -> Iterator[tuple[str, str]]:
        for part in self._summaries:
            shares = part.by_result(self._batch, no_pause)
            for result, totals in zip(part.session.results, shares, strict=True):
                if getattr(totals, counter):
                    yield result.key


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
