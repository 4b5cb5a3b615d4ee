"""Whether slimtui is on and really working in an agent, and what the logs have recorded since."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Any, NamedTuple

from slimtui.agents.installing import Configuration, Health
from slimtui.bill.money import Bill
from slimtui.engines import LIVE_DEFAULT, get_engine
from slimtui.engines.options import spell
from slimtui.engines.settings import Settings
from slimtui.errors import SlimtuiError
from slimtui.i18n import _
from slimtui.ledger.before_after import Conduct, conduct_around
from slimtui.ledger.figures import Totals
from slimtui.ledger.predictor import Predictor
from slimtui.ledger.scope import Scope
from slimtui.report.charts import Sentence
from slimtui.report.table import Column, Section, Table
from slimtui.report.words import count, moment, percent
from slimtui.stores.model import Progress, Session, no_progress

BILL_STEP_SECONDS = 900
"""A bill has one time for each quarter hour, and the one in which `on` ran must count."""
FEW_CALLS = 300
"""Below this, a rate per hundred is mostly chance."""


class Record(NamedTuple):
    """What the logs show since slimtui was switched on."""

    totals: Totals
    bill: Bill
    before: Conduct
    after: Conduct

    @property
    def money(self) -> float | None:
        return self.totals.money_recorded if self.bill.total is not None else None

    @property
    def share_of_bill(self) -> float | None:
        return self.bill.share(self.money or 0, already_saved=self.money or 0)

    def parts(self) -> list[Section]:
        totals, bill = self.totals, self.bill
        if not totals.results:
            return [_("The logs hold no tool result since then.")]
        recorded, sentences = totals.recorded, []
        if self.share_of_bill is not None:
            words = _("Saved since then: {share} of the bill, which is {money}.")
            saved = words.format(share=percent(self.share_of_bill), money=bill.money(self.money))
            sentences.append(Sentence(saved, "strong good"))
        slimmed = _(
            "Results slimmed: {slimmed} of {results}. Tokens saved: {tokens} ({share}), "
            "or {sent} over all the requests that carried them."
        ).format(
            slimmed=count(recorded.resultsBounded),
            results=count(totals.results),
            tokens=count(recorded.tokensIn - recorded.tokensOut),
            share=percent(recorded.saving),
            sent=count(recorded.sentTokensIn - recorded.sentTokensOut),
        )
        fetched = _("Lines that the agent fetched again: {lines}. Calls for that: {calls}.").format(
            lines=count(self.after.fetched_lines), calls=count(self.after.fetches)
        )
        return [[*sentences, Sentence(slimmed), Sentence(fetched)], self._comparison()]

    def as_json(self) -> dict[str, Any]:
        recorded, share = self.totals.recorded, self.share_of_bill
        return {
            "recorded": {
                "results": self.totals.results,
                **recorded._asdict(),
                "tokensSaved": recorded.tokensIn - recorded.tokensOut,
                "sentTokensSaved": recorded.sentTokensIn - recorded.sentTokensOut,
                "moneySaved": self.money,
                "currency": self.bill.prices.currency,
                "savedPercentOfBill": None if share is None else round(100 * share, 2),
                "fetchedAgain": self.after.fetches,
                "linesFetchedAgain": self.after.fetched_lines,
            },
            "before": _conduct_json(self.before),
            "after": _conduct_json(self.after),
        }

    def _comparison(self) -> Table[tuple[str, Conduct]]:
        columns: list[Column[tuple[str, Conduct]]] = [
            Column("", lambda row: row[0]),
            Column(_("calls"), lambda row: row[1].calls, count),
            Column(_("repeated per 100"), lambda row: _rate(row[1].repeats_per_hundred), str),
            Column(_("edits"), lambda row: row[1].edits, count),
            Column(_("failed per 100"), lambda row: _rate(row[1].failed_edits_per_hundred), str),
        ]
        note = _("A call is repeated if it was made before and no file has been changed since.")
        if min(self.before.calls, self.after.calls) < FEW_CALLS:
            note += " " + _("With so few calls, a difference may be chance.")
        rows = [(_("before"), self.before), (_("since"), self.after)]
        return Table(_("Does the agent suffer?"), columns, rows, note)


class Status(NamedTuple):
    health: Health
    settings: Settings | None
    """None while it is off, or if they cannot be read."""
    can_run_live: bool
    record: Record | None = None

    @property
    def is_working(self) -> bool:
        return self.health.is_on and not self.health.problems

    def parts(self) -> list[Section]:
        health = self.health
        sentences = [self._headline()]
        if self.settings:
            changes = (f"{key}={spell(value)}" for key, value in self.settings.changes().items())
            engine = " ".join([self.settings.engine, *changes])
            sentences.append(Sentence(_("Engine: {engine}").format(engine=engine)))
        if health.since:
            since = _("On since {time}.").format(time=moment(health.since))
            sentences.append(Sentence(since))
        sentences += [Sentence(problem, "bad") for problem in health.problems]
        if health.latest_error and not any(health.latest_error in p for p in health.problems):
            error = _("The latest error, at {time}: {cause}").format(
                time=moment(health.latest_error_time), cause=health.latest_error
            )
            sentences.append(Sentence(error, "warning"))
        sentences += map(Sentence, health.notes)
        return [sentences, *(self.record.parts() if self.record else ())]

    def as_json(self) -> dict[str, Any]:
        health = self.health
        error = {"time": health.latest_error_time, "message": health.latest_error}
        return {
            "on": health.is_on,
            "working": self.is_working,
            "engine": self.settings and self.settings.engine,
            "options": self.settings and self.settings.changes(),
            "since": health.since,
            "latestCall": health.latest_call,
            "problems": health.problems,
            "latestError": error if health.latest_error else None,
            "notes": health.notes,
            **(self.record.as_json() if self.record else dict.fromkeys(_RECORD_KEYS)),
        }

    def _headline(self) -> Sentence:
        if self.is_working and self.health.latest_call:
            return Sentence(_("slimtui is on and working."), "strong good")
        if self.is_working:
            ready = _(
                "slimtui is on, and no result has come yet. Restart the agent if it is running."
            )
            return Sentence(ready, "strong")
        if self.health.is_on:
            return Sentence(_("slimtui is on, but not working."), "strong bad")
        if self.can_run_live:
            return Sentence(_("slimtui is off. slimtui on shows what it would save."), "strong")
        return Sentence(_("slimtui is off."), "strong")


_RECORD_KEYS = ("recorded", "before", "after")


def read_status(
    config: Configuration, predictor: Predictor | None, progress: Progress = no_progress
) -> Status:
    health, settings = config.health(), None
    with suppress(SlimtuiError):
        settings = config.settings(config.live_engine) if config.live_engine else None
    status = Status(health, settings, config.can_run_live)
    if predictor is None or health.since is None:
        return status
    if status.is_working and _was_passed_by(health, predictor.store.sessions):
        problem = _(
            "The agent has run since, and has not called slimtui. "
            "It may be too old, or its plugins may be switched off."
        )
        status = status._replace(health=health._replace(problems=(problem,)))
    # The recorded figures are the same under any settings.
    any_settings = settings or get_engine(LIVE_DEFAULT).defaults()
    forecast = predictor.forecast(any_settings, Scope(since=health.since), progress)
    bill = predictor.billing.bill(forecast.sessions, Scope(since=health.since - BILL_STEP_SECONDS))
    before, after = conduct_around(predictor.store.sessions, health.since, progress)
    return status._replace(record=Record(forecast.totals, bill, before, after))


def _was_passed_by(health: Health, sessions: Iterable[Session]) -> bool:
    """Whether a session with results began after slimtui last heard from the agent."""
    # Some file systems keep times only to two seconds.
    latest_call = (health.latest_call or 0) + 2
    heard = max(health.since or 0, latest_call, health.latest_error_time or 0)
    later = (session for session in sessions if (session.started or 0) > heard)
    return health.is_for_every_session and any(session.result_count for session in later)


def _rate(per_hundred: float | None) -> str:
    return "–" if per_hundred is None else f"{per_hundred:.1f}"


def _conduct_json(conduct: Conduct) -> dict[str, float | None]:
    return {
        "calls": conduct.calls,
        "repeatedCalls": conduct.repeated_calls,
        "repeatedCallsPerHundred": conduct.repeats_per_hundred,
        "edits": conduct.edits,
        "failedEdits": conduct.failed_edits,
        "failedEditsPerHundred": conduct.failed_edits_per_hundred,
    }
