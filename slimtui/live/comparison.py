"""Whether a change has paid: how the agent worked before it, and since."""

from collections.abc import Callable
from typing import Any, NamedTuple

from slimtui.i18n import N_, _
from slimtui.ledger.before_after import Conduct
from slimtui.report.charts import Sentence
from slimtui.report.table import Column, Section, Table
from slimtui.report.words import count, moment, percent

FEW_PROMPTS = 30
"""Below this, a difference is mostly chance."""
NOTICEABLE = 1.1
"""A measure that grew by this factor is marked as worse."""


class _Measure(NamedTuple):
    """Less is better."""

    key: str
    title: str
    amount: str
    out_of: str
    """Each is a field of `Conduct`."""
    per: int = 1

    def of(self, conduct: Conduct) -> float | None:
        amount, whole = getattr(conduct, self.amount), getattr(conduct, self.out_of)
        return self.per * amount / whole if amount is not None and whole else None


_COST = _Measure("costPerPrompt", N_("cost for each prompt"), "cost", "prompts")
_MEASURES = (
    _COST,
    _Measure("callsPerPrompt", N_("calls for each prompt"), "calls", "prompts"),
    _Measure("contextTokens", N_("mean context, in tokens"), "context_tokens", "requests"),
    _Measure(
        "compactionsPerHundred", N_("compactions per 100 prompts"), "compactions", "prompts", 100
    ),
    _Measure("waitingPerPrompt", N_("seconds waiting for each prompt"), "waiting", "prompts"),
    _Measure("rereadsPerHundred", N_("files read again per 100 calls"), "rereads", "calls", 100),
    _Measure("failedCallsPerHundred", N_("failed calls per 100"), "failed_calls", "calls", 100),
    _Measure(
        "repeatedCallsPerHundred", N_("repeated calls per 100"), "repeated_calls", "calls", 100
    ),
    _Measure("failedEditsPerHundred", N_("failed edits per 100"), "failed_edits", "edits", 100),
)


class Comparison(NamedTuple):
    time: float
    """Of the latest change."""
    before: Conduct
    after: Conduct
    money: Callable[[float | None], str]

    @property
    def has_paid(self) -> bool | None:
        """Whether a prompt costs less; None while that cannot be told."""
        growth = self._growth(_COST)
        return None if growth is None else growth < 0

    def sections(self) -> list[Section]:
        if not (self.after.requests or self.after.calls):
            return []

        def column(title: str, conduct: Conduct) -> Column[_Measure]:
            return Column(
                title, lambda m: m.of(conduct), str, text=lambda m: self._cell(m, conduct)
            )

        columns = [
            Column[_Measure]("", lambda measure: _(measure.title)),
            column(_("before"), self.before),
            column(_("since"), self.after),
            Column[_Measure]("", lambda m: _("worse") * self._is_worse(m), tone=lambda _m: "bad"),
        ]
        note = _("Your prompts: {before} before, {since} since.").format(
            before=count(self.before.prompts), since=count(self.after.prompts)
        )
        if min(self.before.prompts, self.after.prompts) < FEW_PROMPTS:
            note += " " + _("With so few, a difference may be chance.")
        title = _("Before and since the change of {time}").format(time=moment(self.time))
        table = Table(title, columns, _MEASURES, note)
        return [table] if self.has_paid is None else [table, [self._verdict()]]

    def as_json(self) -> dict[str, Any]:
        return {
            "before": _conduct_json(self.before),
            "after": _conduct_json(self.after),
            "worse": [measure.key for measure in _MEASURES if self._is_worse(measure)],
            "hasPaid": self.has_paid,
        }

    def _growth(self, measure: _Measure) -> float | None:
        before, after = measure.of(self.before), measure.of(self.after)
        return after / before - 1 if before and after is not None else None

    def _is_worse(self, measure: _Measure) -> bool:
        before, after = measure.of(self.before), measure.of(self.after)
        least = 1 if measure is _COST else NOTICEABLE
        return before is not None and after is not None and after > before * least

    def _cell(self, measure: _Measure, conduct: Conduct) -> str:
        if (value := measure.of(conduct)) is None:
            return "–"
        return self.money(value) if measure is _COST else f"{value:,.{int(value < 1000)}f}"

    def _verdict(self) -> Sentence:
        share = percent(abs(self._growth(_COST) or 0))
        if self.has_paid:
            words = _("So far the change has paid: a prompt costs {share} less than before.")
            return Sentence(words.format(share=share), "strong good")
        words = _(
            "So far the change has not paid: a prompt costs {share} more than before. "
            "Unless your work has changed too, slimtui off takes it back."
        )
        return Sentence(words.format(share=share), "strong bad")


def _conduct_json(conduct: Conduct) -> dict[str, float | None]:
    return {
        "prompts": conduct.prompts,
        "cost": conduct.cost,
        "compactions": conduct.compactions,
        "calls": conduct.calls,
        "failedCalls": conduct.failed_calls,
        "repeatedCalls": conduct.repeated_calls,
        "rereads": conduct.rereads,
        "edits": conduct.edits,
        "failedEdits": conduct.failed_edits,
        **{measure.key: measure.of(conduct) for measure in _MEASURES},
    }
