"""The ledger's pages."""

from collections.abc import Callable, Sequence
from heapq import nlargest
from typing import Any, NamedTuple

from slimtui.engines.lazy import lazy
from slimtui.i18n import N_, _
from slimtui.ledger import accounts
from slimtui.ledger.accounts import Group, Sent
from slimtui.ledger.auditor import Audit
from slimtui.ledger.figures import Outcome, Prediction
from slimtui.ledger.money import Charge, estimated_saving, recorded_bill
from slimtui.ledger.prices import Prices, user_prices
from slimtui.ledger.scope import Scope
from slimtui.report.counters import COUNTERS
from slimtui.report.findings import call_name, result_json
from slimtui.report.table import Column, Table
from slimtui.report.words import count, percent, short_id

COSTLIEST = 20
CHART_WIDTH = 60
OUTCOME_NAMES = {
    Outcome.SLIMMED: N_("slimmed"),
    Outcome.UNCHANGED: N_("unchanged"),
    Outcome.GUARDED: N_("left whole by guard"),
    Outcome.ESCAPED: N_("escaped"),
    Outcome.RECOVERY: N_("recovery read"),
    Outcome.NO_ORIGINAL: N_("no original"),
}
BREAKDOWNS: dict[str, tuple[str, Callable[[Prediction], str]]] = {
    "byTool": (N_("By tool"), lambda p: p.result.call.tool),
    "byType": (N_("By content type"), lambda p: p.result.text_stats.content_type),
    "bySession": (N_("By session"), lambda p: p.result.session_id),
    "byOutcome": (N_("By outcome"), lambda p: p.outcome),
}
_CHARGES = {"hit": N_("cache hits"), "miss": N_("cache misses"), "output": N_("output")}


class Figure(NamedTuple):
    name: str
    recorded: str
    predicted: str


class Counter(NamedTuple):
    name: str
    value: int
    meaning: str


class Ledger:
    """One audit with its prices. Each figure is worked out when a page first shows it."""

    def __init__(self, audit: Audit, scope: Scope, prices: Prices) -> None:
        self.audit, self.scope, self.prices = audit, scope, prices
        self.recorded = accounts.recorded(audit.predictions)
        self.bill = recorded_bill(audit.sessions, scope, prices)
        self.saving = estimated_saving(audit, prices, lambda p: p.saved)
        self.recorded_saving = estimated_saving(
            audit, prices, lambda p: p.tokens_in - p.result.logged_tokens
        )

    @lazy
    def sent(self) -> list[Sent]:
        return list(accounts.sent_by_session(self.audit.sessions, self.scope))

    @lazy
    def split(self) -> tuple[int, int, int]:
        """All that was sent: tool results, reasoning and the rest."""
        total = accounts.all_sent(self.sent)
        return total.results, total.reasoning, total.rest

    def groups(self, breakdown: str) -> list[Group]:
        return accounts.break_down(self.audit, BREAKDOWNS[breakdown][1])

    def costliest(self, most: int) -> list[Prediction]:
        return nlargest(most, self.audit.predictions, key=lambda p: p.tokens_in * p.sends)

    def gaps(self) -> list[str]:
        """Which figures are incomplete, and why."""
        histories = dict.fromkeys(case.history for case in self.audit.cases)
        gaps = [gap for history in histories for gap in history.gaps]
        for session in self.audit.sessions:
            skipped = _("{count} rows were skipped").format(count=session.skipped_rows)
            own = [*session.gaps, *([skipped] if session.skipped_rows else [])]
            gaps += [f"{short_id(session.id)}: {gap}" for gap in own]
        counts = (
            (
                N_("Requests without full usage, so the bill is unknown: {count}."),
                self.bill.without_usage,
            ),
            (
                N_("Slimmed results whose original is gone, counted as logged: {count}."),
                sum(p.outcome is Outcome.NO_ORIGINAL for p in self.audit.predictions),
            ),
            (
                N_("Results that the agent had cut already, predicted roughly: {count}."),
                sum(p.result.approximate for p in self.audit.predictions),
            ),
        )
        return gaps + [_(message).format(count=number) for message, number in counts if number]

    def figures_table(self) -> Table[Figure]:
        totals, was, money = self.audit.totals, self.recorded, self.prices.money

        def shrunk(before: int, after: int, saving: float) -> str:
            return f"{count(before)} → {count(after)} {percent(saving):>6}"

        rows = [
            (
                _("results slimmed"),
                f"{was.resultsBounded:,} / {totals.results:,}",
                f"{totals.resultsBounded:,} / {totals.results:,}",
            ),
            (
                _("first entry"),
                shrunk(was.tokensIn, was.tokensOut, was.saving),
                shrunk(totals.tokensIn, totals.tokensOut, totals.saving),
            ),
            (
                _("by sends"),
                shrunk(was.sentTokensIn, was.sentTokensOut, was.sent_saving),
                shrunk(totals.sentTokensIn, totals.sentTokensOut, totals.sent_saving),
            ),
            (_("money (estimate)"), money(self.recorded_saving), money(self.saving)),
        ]
        columns: list[Column[Figure]] = [
            Column(_("saved"), lambda row: row.name),
            Column(_("recorded"), lambda row: row.recorded, str),
            Column(_("predicted"), lambda row: row.predicted, str, tone=lambda _row: "good"),
        ]
        notes = (
            _("First entry: each result's tokens counted once, slimmed or not."),
            _("By sends: each result's tokens times the requests that carried it."),
            _("Money: the first send at the miss rate, later ones at the hit rate."),
        )
        title = _("What slimming saves over {sessions} sessions and {requests} requests").format(
            sessions=count(totals.sessions), requests=count(totals.requests)
        )
        return Table(title, columns, [Figure(*row) for row in rows], "\n".join(notes))

    def counters_table(self) -> Table[Counter]:
        totals = self.audit.totals._asdict()
        columns: list[Column[Counter]] = [
            Column(_("counter"), lambda row: row.name),
            Column(_("count"), lambda row: row.value, count),
            Column(_("meaning"), lambda row: row.meaning, stretch=True, tone=lambda _row: "muted"),
        ]
        rows = [Counter(name, totals[name], _(meaning)) for name, meaning in COUNTERS.items()]
        return Table(_("Counters"), columns, rows)

    def bill_table(self) -> Table[Charge]:
        bill, prices = self.bill, self.prices
        columns: list[Column[Charge]] = [
            Column(_("reported usage"), lambda row: _(_CHARGES.get(row.field, row.field))),
            Column(_("tokens"), lambda row: row.tokens, lambda n: "" if n == -1 else count(n)),
            Column(_("cost"), lambda row: row.money, prices.money),
        ]
        sums = [
            Charge(N_("all input"), -1, bill.input),
            Charge(N_("the whole bill"), -1, bill.total),
        ]
        source = str(prices.path or _("the rates that token-slimmer's authors use"))
        notes = [_("Prices as of {date}, from {source}.").format(date=prices.date, source=source)]
        if bill.without_rates:
            note = _("A rate is missing for {models}; give yours in {path}")
            models = ", ".join(model or "?" for model in bill.without_rates)
            notes.append(note.format(models=models, path=prices.path or user_prices()))
        if self.saving is not None and self.recorded_saving is not None and bill.input:
            note = _("The predicted saving is about {share} of what input would cost unslimmed.")
            notes.append(
                note.format(share=percent(self.saving / (bill.input + self.recorded_saving)))
            )
        return Table(_("The recorded bill"), columns, [*bill.charges, *sums], "\n".join(notes))

    def sent_table(self) -> Table[Sent]:
        def name(row: Sent) -> str:
            return f"{short_id(row.session.id)} {row.session.title}" if row.session else _("all")

        columns: list[Column[Sent]] = [
            Column(_("session"), name, stretch=True),
            Column(_("results"), lambda row: row.results, count, optional=True),
            Column(_("reasoning"), lambda row: row.reasoning, count, optional=True),
            Column(_("rest"), lambda row: row.rest, count, optional=True),
            Column(_("replayed"), lambda row: row.replayed, count),
            Column(_("reported"), lambda row: row.reported, count),
            Column(_("off by"), lambda row: row.error, percent),
        ]
        note = _(
            "Replayed sizes use the plugin's estimate of tokens. Against DeepSeek's vocabulary it "
            "runs 25 to 32% low on logs, and about 20% high on source and Chinese."
        )
        rows = [accounts.all_sent(self.sent), *sorted(self.sent, key=lambda row: -row.replayed)]
        return Table(_("Prompt sizes: replayed beside reported"), columns, rows, note)

    def breakdown_table(self, breakdown: str) -> Table[Group]:
        names: dict[str, str] = {}
        if breakdown == "bySession":
            names = {s.id: f"{short_id(s.id)} {s.title}" for s in self.audit.sessions}
        elif breakdown == "byOutcome":
            names = {outcome: _(name) for outcome, name in OUTCOME_NAMES.items()}
        columns: list[Column[Group]] = [
            Column(_("name"), lambda g: names.get(g.name, g.name), stretch=True),
            Column(_("results"), lambda g: g.totals.results, count),
            Column(_("slimmed"), lambda g: g.totals.resultsBounded, count),
            Column(_("tokens"), lambda g: g.totals.tokensIn, count, optional=True),
            Column(_("first entry"), lambda g: g.totals.saving, percent),
            Column(_("tokens sent"), lambda g: g.totals.sentTokensIn, count),
            Column(_("by sends"), lambda g: g.totals.sent_saving, percent, tone=lambda _g: "good"),
            Column(_("recorded"), lambda g: g.recorded.sent_saving, percent, optional=True),
            Column(_("findings"), lambda g: g.totals.findings, count),
        ]
        return Table(_(BREAKDOWNS[breakdown][0]), columns, self.groups(breakdown))

    def costliest_table(self, most: int = COSTLIEST) -> Table[Prediction]:
        columns: list[Column[Prediction]] = [
            Column(_("result"), lambda p: call_name(p.result), stretch=True),
            Column(_("session"), lambda p: short_id(p.result.session_id), optional=True),
            Column(_("tokens"), lambda p: p.tokens_in, count),
            Column(_("sends"), lambda p: p.sends, count),
            Column(_("tokens sent"), lambda p: p.tokens_in * p.sends, count),
            Column(_("saving"), lambda p: p.saving, percent, tone=lambda p: "good" * (p.saved > 0)),
            Column(_("outcome"), lambda p: _(OUTCOME_NAMES[p.outcome]), optional=True),
        ]
        return Table(_("Costliest results: tokens times sends"), columns, self.costliest(most))

    def as_json(self) -> dict[str, Any]:
        def known(amount: float | None) -> float | str:
            return "unknown" if amount is None else round(amount, 6)

        bill, total = self.bill, accounts.all_sent(self.sent)
        return {
            "totals": self.audit.totals.as_json(),
            **{name: {g.name: group_json(g) for g in self.groups(name)} for name in BREAKDOWNS},
            "recorded": self.recorded._asdict(),
            "sent": {name: getattr(total, name) for name in Sent._fields[2:]},
            "money": {
                "currency": self.prices.currency,
                "pricesDate": self.prices.date,
                "usage": {charge.field: known(charge.tokens) for charge in bill.charges},
                "bill": {charge.field: known(charge.money) for charge in bill.charges}
                | {"input": known(bill.input), "total": known(bill.total)},
                "estimatedRecordedSaving": known(self.recorded_saving),
                "estimatedPredictedSaving": known(self.saving),
            },
            "costliest": [
                result_json(p.result)
                | {"tokensIn": p.tokens_in, "tokensOut": p.tokens_out, "sends": p.sends}
                for p in self.costliest(COSTLIEST)
            ],
            "gaps": self.gaps(),
        }


def group_json(group: Group) -> dict[str, Any]:
    figures = group.totals.as_json()
    del figures["sessions"], figures["requests"]
    return {**figures, "recorded": group.recorded._asdict()}


def split_legend(split: Sequence[int]) -> list[str]:
    names = (_("tool results"), _("reasoning"), _("the rest"))
    return [
        f"{name} {count(amount)} ({percent(amount / max(sum(split), 1))})"
        for name, amount in zip(names, split, strict=True)
    ]


def split_chart(split: Sequence[int]) -> str:
    """The split as plain text."""
    scale = CHART_WIDTH / max(sum(split), 1)
    bar = "".join(glyph * round(amount * scale) for glyph, amount in zip("█▒░", split, strict=True))
    legend = (f"{glyph} {words}" for glyph, words in zip("█▒░", split_legend(split), strict=True))
    return "\n".join([_("All that was sent"), bar, *legend])
