"""The ledger's tables, and its JSON."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from slimtui.agents import get_agent
from slimtui.i18n import N_, _
from slimtui.ledger.advice import Ranking
from slimtui.ledger.figures import COSTLIEST, Group, Outcome, Prediction, Totals
from slimtui.ledger.forecast import (
    MAIN_THREAD,
    OTHER_SUBAGENT,
    SESSIONS_GROUPED_BY,
    UNLOGGED_SUBAGENT,
    Forecast,
)
from slimtui.report.bill import (
    Saving,
    bill_json,
    bill_warnings,
    charges_table,
    error_note,
    model_table,
    tools_table,
)
from slimtui.report.findings import result_json
from slimtui.report.ledger.advice import advised_json, estimate_json, ranking_json
from slimtui.report.ledger.counters import COUNTERS
from slimtui.report.paths import is_about_a_file, project_file, short_subject
from slimtui.report.table import Column, Section, Table
from slimtui.report.words import count, percent, short_id

OUTCOME_NAMES = {
    Outcome.SLIMMED: N_("slimmed"),
    Outcome.UNCHANGED: N_("unchanged"),
    Outcome.GUARDED: N_("left whole for a long line"),
    Outcome.ESCAPED: N_("left whole: repeated, or no room to save it"),
    Outcome.RECOVERY: N_("an original, read back"),
    Outcome.NO_ORIGINAL: N_("slimmed already, original gone"),
}


BREAKDOWNS = {
    "agent": N_("By agent"),
    "project": N_("By project"),
    "subagent": N_("By kind of subagent"),
    "tool": N_("By tool"),
    "session": N_("By session"),
    "type": N_("By kind of text"),
    "outcome": N_("By what happens to them"),
}


class Figure(NamedTuple):
    name: str
    recorded: str
    predicted: str


class Counter(NamedTuple):
    name: str
    value: int
    meaning: str


class StepSaving(NamedTuple):
    """What one step of an engine saves."""

    key: str
    tokens: int


class Ledger:
    """An audit as tables. Without `shows_text` they hold no prompt, command or folder."""

    def __init__(self, forecast: Forecast, shows_text: bool = True) -> None:
        self.forecast, self._shows_text = forecast, shows_text
        self._currencies = list(forecast.by_currency.values())

    def gaps(self) -> list[str]:
        """Which figures are incomplete, and why, beyond what the store says of its logs."""
        warnings = (note for each in self._currencies for note in bill_warnings(each.bill))
        return [*self.forecast.gaps, *warnings]

    def saving_tables(self) -> list[Table[Any]]:
        """For each currency, what slimming saves in all and in each of an engine's steps."""
        slimmed = (
            e for e in self._currencies if e.totals.resultsBounded or e.totals.recorded_results
        )
        tables = (t for each in slimmed for t in (_figures_table(each), _steps_table(each)))
        return [table for table in tables if table.rows]

    def counters_table(self) -> Table[Counter]:
        totals = self.forecast.totals
        columns: list[Column[Counter]] = [
            Column(_("name in the JSON"), lambda row: row.name),
            Column(_("count"), lambda row: row.value, count),
            Column(_("meaning"), lambda row: row.meaning, stretch=True, tone=lambda _row: "muted"),
        ]
        rows = [Counter(name, getattr(totals, name), _(words)) for name, words in COUNTERS.items()]
        return Table(_("Counters"), columns, rows)

    def bill_tables(self) -> list[Section]:
        tables: list[Table[Any]] = []
        for bill in (each.bill for each in self._currencies):
            models = replace(model_table(bill), note=error_note(bill))
            tables += charges_table(bill), models, tools_table(bill)
        return [table for table in tables if table.rows]

    def breakdown_table(self, by: str) -> Table[Group]:
        forecast, groups = self.forecast, self.forecast.groups(by)
        name_of = self._group_names(by, groups)

        def money(title: str, amount: Callable[[Group], float | None]) -> Column[Group]:
            return Column(title, amount, str, text=lambda g: forecast.money(amount(g), g.currency))

        def share(group: Group) -> float | None:
            return group.spent and forecast.by_currency[group.currency].bill.share(group.spent)

        name = Column[Group](
            "", lambda g: name_of(g.name), stretch=True, keeps_end=lambda _g: by == "project"
        )
        saving = [
            replace(money(_("would save"), lambda g: g.totals.money_saved), tone=lambda _g: "good"),
            replace(money(_("did save"), lambda g: g.totals.money_recorded), optional=True),
            Column[Group](_("findings"), lambda g: g.totals.findings, count),
        ]
        columns: list[Column[Group]] = [name]
        if by not in SESSIONS_GROUPED_BY:
            columns += [
                Column(_("results"), lambda g: g.totals.results, count),
                Column(_("tokens sent"), lambda g: g.totals.sentTokensIn, count, optional=True),
                money(_("their cost"), lambda g: g.totals.money_sent),
                *saving,
                Column(_("tokens saved"), lambda g: g.totals.sent_saving, percent, optional=True),
            ]
        else:
            if by != "session":
                columns.append(Column(_("sessions"), lambda g: g.totals.sessions, count))
            columns += [
                Column(_("requests"), lambda g: g.totals.requests, count, optional=True),
                money(_("spent"), lambda g: g.spent),
                Column(_("share"), share, percent),
                replace(
                    money(_("on results"), lambda g: g.totals.money_sent - g.totals.money_recorded),
                    optional=True,
                ),
                *(saving if by == "session" else ()),
            ]
        return Table(_(BREAKDOWNS[by]), columns, groups)

    def _group_names(self, by: str, groups: list[Group]) -> Callable[[str], str]:
        names: dict[str, str] = {}
        if by == "session":
            names = {
                session.id: f"{short_id(session.id)} {session.title * self._shows_text}".rstrip()
                for session in self.forecast.sessions
            }
        elif by == "outcome":
            names = {outcome: _(name) for outcome, name in OUTCOME_NAMES.items()}
        elif by == "agent":
            names = {group.name: get_agent(group.name).title for group in groups}
        elif by == "subagent":
            names = {
                MAIN_THREAD: _("the main thread"),
                OTHER_SUBAGENT: _("subagents of no known kind"),
                UNLOGGED_SUBAGENT: _("subagents whose logs are gone"),
            }
        elif by == "project" and not self._shows_text:
            numbered = enumerate(groups, 1)
            names = {g.name: _("project {number}").format(number=n) for n, g in numbered}
        return lambda name: names.get(name, name or _("unknown"))

    def costliest_table(self, most: int = COSTLIEST) -> Table[Prediction]:
        forecast, subject = self.forecast, short_subject if self._shows_text else project_file

        def cost(found: Prediction) -> str:
            return forecast.money(found.money_sent, forecast.currency_of(found.result))

        columns: list[Column[Prediction]] = [
            Column(_("tool"), lambda p: p.result.call.tool),
            Column(
                "",
                lambda p: subject(p.result, p.result.project),
                stretch=True,
                keeps_end=lambda p: is_about_a_file(p.result),
            ),
            Column(_("session"), lambda p: short_id(p.result.session_id), optional=True),
            Column(_("tokens"), lambda p: p.tokens_in, count),
            Column(_("times sent"), lambda p: p.sends, count),
            Column(_("cost"), lambda p: p.money_sent, str, text=cost),
            Column(_("would save"), lambda p: p.saving, percent, tone=lambda _p: "good"),
        ]
        return Table(_("The results that cost most"), columns, forecast.costliest(most))

    def top_lists(self, results: int = COSTLIEST) -> Iterator[Table[Any]]:
        """What cost most, each worked out only when it is wanted."""
        for by in ("agent", "project", "subagent"):
            if len({group.name for group in self.forecast.groups(by)}) > 1:
                yield self.breakdown_table(by)
        yield self.breakdown_table("session")
        yield self.breakdown_table("tool")
        yield self.costliest_table(results)

    def details(self) -> list[Section]:
        """Every table, the most telling first."""
        others = self.breakdown_table("type"), self.breakdown_table("outcome")
        tables = (*self.top_lists(), *self.saving_tables(), *others)
        return [*(t for t in tables if t.rows), *self.bill_tables(), self.counters_table()]

    def as_json(self, rankings: Sequence[Ranking]) -> dict[str, Any]:
        """Money is in the main currency, and `byCurrency` has it for each where there are more."""
        forecast = self.forecast
        each = {
            e.forecast.bill.currency: _money_json(e.forecast, e) for e in rankings if rankings[1:]
        }
        return {
            **_money_json(forecast, rankings[0]),
            "levers": [
                advised_json(a, e.forecast.bill.currency) for e in rankings for a in e.advised
            ],
            **({"byCurrency": each} if each else {}),
            **{json_key(by): _groups_json(forecast.groups(by)) for by in BREAKDOWNS},
            "byStep": dict(forecast.saved_by_step),
            "recorded": forecast.totals.recorded_json(),
            "costliest": [
                result_json(p.result)
                | {"tokensIn": p.tokens_in, "tokensOut": p.tokens_out, "sends": p.sends}
                for p in forecast.costliest(COSTLIEST)
            ],
        }


def _figures_table(forecast: Forecast) -> Table[Figure]:
    totals, bill = forecast.totals, forecast.bill

    def figures(of: Totals, share: float | None) -> dict[str, str]:
        once = f"{count(of.tokensIn)} → {count(of.tokensOut)} {percent(of.saving):>6}"
        sent = f"{count(of.sentTokensIn)} → {count(of.sentTokensOut)} {percent(of.sent_saving):>6}"
        return {
            _("share of the bill saved"): percent(share),
            _("money saved"): bill.money(of.money_saved),
            _("results slimmed"): f"{of.resultsBounded:,} / {of.results:,}",
            _("tokens, counted once"): once,
            _("tokens, in all requests"): sent,
        }

    recorded = figures(totals.recorded, bill.share(totals.money_recorded, totals.money_recorded))
    predicted = figures(totals, totals.bill_share)
    rows = [Figure(name, recorded[name], predicted[name]) for name in predicted]
    columns: list[Column[Figure]] = [
        Column("", lambda row: row.name),
        Column(_("what really ran"), lambda row: row.recorded, str),
        Column(_("these settings"), lambda row: row.predicted, str, tone=lambda _row: "good"),
    ]
    if not totals.recorded_results:
        del columns[1]
    note = _(
        "A result is sent again with every later request. These tokens are counted as the "
        "plugins count them; money rests on billed tokens."
    )
    return Table(_("What slimming saves"), columns, rows, note)


def _steps_table(forecast: Forecast) -> Table[StepSaving]:
    """It has no rows unless the engine works in steps."""
    each = forecast.settings_by_home.values()
    options = {key: option for settings in each for key, option in settings.options.items()}
    totals = forecast.totals
    columns: list[Column[StepSaving]] = [
        Column(_("option"), lambda step: step.key),
        Column(_("saves"), lambda step: step.tokens / max(totals.sentTokensIn, 1), percent),
        Column(_("what it does"), lambda step: _(options[step.key].help), stretch=True),
    ]
    steps = [StepSaving(*item) for item in forecast.saved_by_step.items() if item[1]]
    title = _("What each step saves, of the tool results' tokens")
    return Table(title, columns, sorted(steps, key=lambda step: -step.tokens))


def _money_json(forecast: Forecast, ranking: Ranking) -> dict[str, Any]:
    totals = forecast.totals
    saving = Saving(totals.money_saved, ranking.current.saved, totals.money_recorded)
    found = bill_json(forecast.bill, saving)
    found["money"]["together"] = estimate_json(ranking.current)
    return {"totals": totals.as_json(), **found, **ranking_json(ranking)}


def _groups_json(groups: list[Group]) -> dict[str, Any]:
    """A name that is in use in two currencies gets its sign the second time."""
    found: dict[str, Any] = {}
    for group in groups:
        name = f"{group.name} ({group.currency})" if group.name in found else group.name
        found[name] = group_json(group)
    return found


def json_key(breakdown: str) -> str:
    return f"by{breakdown.title()}"


def group_json(group: Group) -> dict[str, Any]:
    figures = group.totals.as_json()
    if group.breakdown not in SESSIONS_GROUPED_BY:
        del figures["sessions"], figures["requests"]
    spent = group.spent and round(group.spent, 6)
    recorded = group.totals.recorded_json()
    return {"spent": spent, "currency": group.currency, **figures, "recorded": recorded}
