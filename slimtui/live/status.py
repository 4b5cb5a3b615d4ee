"""Whether slimtui is on and really working in an agent, and what the logs have recorded since."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from slimtui.agents.installing import Configuration
from slimtui.agents.installing.health import Health, read_health
from slimtui.bill.money import Bill
from slimtui.engines.options import Value, spell
from slimtui.engines.settings import Settings
from slimtui.errors import SlimtuiError
from slimtui.i18n import _
from slimtui.ledger.before_after import Conduct, conduct_around
from slimtui.ledger.figures import Totals
from slimtui.ledger.predictor import Predictor
from slimtui.ledger.scope import Scope
from slimtui.levers import Choice, all_levers
from slimtui.live.comparison import Comparison
from slimtui.live.targets import Target
from slimtui.report.charts import Sentence
from slimtui.report.table import Section
from slimtui.report.words import count, moment, percent
from slimtui.stores.model import Progress, Session

BILL_STEP_SECONDS = 900
"""A bill has one time for each quarter hour, and the one in which `on` ran must count."""


class Saving(NamedTuple):
    """What the logs show of the slimming since slimtui was switched on."""

    totals: Totals
    bill: Bill
    after: Conduct

    @property
    def money(self) -> float | None:
        return self.totals.money_recorded if self.bill.total is not None else None

    @property
    def share_of_bill(self) -> float | None:
        return self.bill.share(self.money or 0, already_saved=self.money or 0)

    def sentences(self) -> list[Sentence]:
        totals, bill = self.totals, self.bill
        if not totals.results:
            return [Sentence(_("The logs hold no tool result since then."))]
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
            tokens=count(recorded.tokensSaved),
            share=percent(recorded.saving),
            sent=count(recorded.sentTokensSaved),
        )
        fetched = _("Lines that the agent fetched again: {lines}. Calls for that: {calls}.").format(
            lines=count(self.after.fetched_lines), calls=count(self.after.fetches)
        )
        return [*sentences, Sentence(slimmed), Sentence(fetched)]

    def as_json(self) -> dict[str, Any]:
        recorded, share = self.totals.recorded, self.share_of_bill
        return {
            "results": self.totals.results,
            **self.totals.recorded_json(),
            "tokensSaved": recorded.tokensSaved,
            "sentTokensSaved": recorded.sentTokensSaved,
            "moneySaved": self.money,
            "currency": self.bill.prices.currency,
            "savedPercentOfBill": None if share is None else round(100 * share, 2),
            "fetchedAgain": self.after.fetches,
            "linesFetchedAgain": self.after.fetched_lines,
        }


class Status(NamedTuple):
    target: Target
    health: Health
    settings: Settings | None
    """None while no engine runs, or if they cannot be read."""
    saving: Saving | None = None
    comparison: Comparison | None = None

    @property
    def is_working(self) -> bool:
        return self.health.is_on and not self.health.problems

    def _sentences(self) -> list[Sentence]:
        health, fault = self.health, self.health.latest_fault
        sentences = [self.target.heading, self._headline()]
        if self.settings:
            engine = " ".join([self.settings.engine, *_spelled(self.settings.changes())])
            sentences.append(Sentence(_("Engine: {engine}").format(engine=engine)))
        if values := " ".join(_spelled(health.values)):
            sentences.append(Sentence(_("Settings: {values}").format(values=values)))
        if health.since:
            since = _("On since {time}.").format(time=moment(health.since))
            sentences.append(Sentence(since))
        if any(health.recent.values()):
            recent = _(
                "The latest results: {slimmed} slimmed, {whole} left whole, {failed} failed."
            )
            sentences.append(Sentence(recent.format(**health.recent)))
        sentences += [Sentence(problem, "bad") for problem in health.problems]
        if fault and not any(fault.describe() in problem for problem in health.problems):
            error = _("The latest error, at {time}: {cause}")
            error = error.format(time=moment(fault.time), cause=fault.describe())
            sentences.append(Sentence(error, "warning"))
        return [*sentences, *map(Sentence, health.notes)]

    def sections(self) -> list[Section]:
        saving = [self.saving.sentences()] if self.saving else []
        comparison = self.comparison.sections() if self.comparison else []
        return [self._sentences(), *saving, *comparison]

    def as_json(self) -> dict[str, Any]:
        health, fault = self.health, self.health.latest_fault
        return {
            **self.target.as_json(),
            "on": health.is_on,
            "working": self.is_working,
            "engine": self.settings and self.settings.engine,
            "options": self.settings and self.settings.changes(),
            "settings": health.values,
            "recent": health.recent,
            "since": health.since,
            "latestCall": health.latest_call,
            "problems": health.problems,
            "latestError": fault and {"time": fault.time, "message": fault.describe()},
            "notes": health.notes,
            "recorded": self.saving and self.saving.as_json(),
            **(self.comparison.as_json() if self.comparison else dict.fromkeys(_COMPARISON_KEYS)),
        }

    def _headline(self) -> Sentence:
        if not self.health.is_on:
            return Sentence(_("slimtui is off. slimtui on shows what it would save."), "strong")
        if not self.is_working:
            return Sentence(_("slimtui is on, but not working."), "strong bad")
        if not self.settings:
            return Sentence(
                _("slimtui is on. It slims no results, and has only changed settings."), "strong"
            )
        if self.health.latest_call:
            return Sentence(_("slimtui is on and working."), "strong good")
        ready = _("slimtui is on, and no result has come yet. Restart the agent if it is running.")
        return Sentence(ready, "strong")


_COMPARISON_KEYS = ("before", "after", "worse", "hasPaid")


def read_status(
    target: Target, predictor: Predictor | None, scope: Scope, progress: Progress
) -> Status:
    """`scope` narrows what the logs are asked, and not the health."""
    home, config = target
    health, settings = read_health(config), None
    with suppress(SlimtuiError):
        settings = config.settings(config.live_engine) if config.live_engine else None
    if predictor is None or health.since is None:
        return Status(target, health, settings)
    since, scope = health.since, scope._replace(home=home)
    sessions = list(filter(scope.covers, predictor.store.sessions))
    if not health.problems:
        health = health._replace(problems=tuple(_problems_in_logs(config, health, sessions)))
    changed = max([since, *(config.record.changed.get(key, since) for key in health.values)])
    start = max(since, scope.since or 0)
    bill = predictor.billing.bill(sessions, scope._replace(since=start - BILL_STEP_SECONDS))
    before, after = conduct_around(sessions, changed, progress)
    simulator = predictor.simulator()
    # The cost of a period, to the request.
    cost_before, cost_after = (
        simulator.within(sessions, *period).estimate(Choice()).bill or None
        for period in ((None, changed), (changed, None))
    )
    simulator.save()
    comparison = Comparison(
        changed, before._replace(cost=cost_before), after._replace(cost=cost_after), bill.money
    )
    if settings is None:
        return Status(target, health, settings, None, comparison)
    totals = predictor.forecast(settings, scope._replace(since=start), progress).totals
    saving = Saving(totals, bill, conduct_around(sessions, start, progress)[1])
    return Status(target, health, settings, saving, comparison)


def _problems_in_logs(
    config: Configuration, health: Health, sessions: Sequence[Session]
) -> Iterator[str]:
    since, fault = health.since or 0, health.latest_fault
    # Some file systems keep times only to two seconds.
    heard = max(since, (health.latest_call or 0) + 2, fault.time if fault else 0)
    hears_every_result = config.is_for_every_session and config.live_engine
    if hears_every_result and any(one.result_count for one in _begun(sessions, heard)):
        yield _(
            "The agent has run since, and has not called slimtui. "
            "It may be too old, or its plugins may be switched off."
        )
    for key, value in health.values.items():
        time = config.record.changed.get(key, since)
        for lever in all_levers():
            if choice := lever.part_of(Choice({key: value})):
                yield from lever.signs_of_being_ignored(choice, _begun(sessions, time))


def _begun(sessions: Sequence[Session], time: float) -> list[Session]:
    """Those begun after `time`: an agent reads its settings as it starts."""
    return [session for session in sessions if (session.started or 0) > time]


def _spelled(values: Mapping[str, Value]) -> list[str]:
    return [f"{key}={spell(value)}" for key, value in values.items()]
