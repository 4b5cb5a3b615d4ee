"""The answer on one screen: what was spent, what is worth doing, and what to run."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date, timedelta

from slimtui.agents import get_agent
from slimtui.i18n import _
from slimtui.ledger.advice import Ranking
from slimtui.ledger.forecast import Forecast
from slimtui.levers import Choice
from slimtui.report.bill import Spending, price_note, spent_line, spent_table
from slimtui.report.charts import Period, Sentence, TimeChart
from slimtui.report.findings import predicted_counts
from slimtui.report.ledger.advice import (
    FEWEST_DAYS,
    best_sentence,
    caveat_sentences,
    current_sentences,
    in_agent,
    notes,
    ranked_table,
    total_sentences,
)
from slimtui.report.next_step import NextStep, is_asking
from slimtui.report.table import Section, Table, more_note
from slimtui.report.words import count, percent, small_percent

MOST_DAYS_CHARTED = 66
MOST_WEEKS_CHARTED = 520


def spent_sentences(forecast: Forecast) -> list[Sentence]:
    return [Sentence(spent_line(forecast.bill), "strong"), *agents_sentences(forecast)]


def agents_sentences(forecast: Forecast) -> list[Sentence]:
    """What each agent spent, if there are several."""
    bills = forecast.bills_by_agent()
    each = [f"{get_agent(name).title} {bill.shown_total}" for name, bill in bills.items()]
    return [Sentence(" · ".join(each))] if len(each) > 1 else []


def answer(ranking: Ranking, is_for_others: bool = False) -> list[Section]:
    """What is worth doing, and what the current settings do; those first for someone who asks."""
    forecast = ranking.forecast
    if not (forecast.totals.requests or forecast.totals.results):
        return [_("There is no request or tool result here yet.")]
    remarks = [
        *total_sentences(ranking),
        *caveat_sentences(ranking),
        *map(Sentence, notes(ranking)),
    ]
    listed: list[Section] = [remarks]
    if ranking.advised:
        listed.insert(0, ranked_table(ranking, is_for_others))
    elif forecast.bill.total and all(home.workspace.home.folder for home in ranking.homes):
        remarks.insert(0, Sentence(_("No further change would save much.")))
    current = _current_settings(ranking)
    return [current, *listed] if _is_asked_about(ranking) else [*listed, current]


def short_answer(rankings: Sequence[Ranking], most: int) -> list[Section]:
    """For a small screen: the best `most` of the first list, and the best one of each other."""
    if not (lists := [each for each in rankings if each.advised]):
        return [section for each in rankings for section in answer(each)]
    first, *others = lists
    left_out = sum(len(each.advised) for each in lists) - len(first.advised[:most]) - len(others)
    rest = [*map(best_sentence, others), Sentence(more_note(left_out), "muted")]
    return [
        *map(_current_settings, filter(_is_asked_about, rankings)),
        replace(ranked_table(first), rows=first.advised[:most]),
        [*total_sentences(first), *caveat_sentences(first), *rest],
    ]


def _is_asked_about(ranking: Ranking) -> bool:
    return any(is_asking(home.workspace) for home in ranking.homes)


def _current_settings(ranking: Ranking) -> list[Sentence]:
    """An engine that the list has already is left out, unless the user is trying settings."""
    sentences = []
    for home in ranking.homes:
        engine = home.current.engine
        is_listed = any(each.choice == Choice(engine=engine) for each in home.advised)
        if engine and (is_asking(home.workspace) or not is_listed):
            own = ranking.forecast.of([home.home])
            first, *rest = [*saving_sentences(own), *hiding_sentences(own)]
            sentences += [first._replace(text=in_agent(first.text, home)), *rest]
    return [*sentences, *current_sentences(ranking)]


def next_sentences(step: NextStep) -> list[Sentence]:
    return [
        Sentence(_("Next: {command}").format(command=step.command), "strong accent"),
        Sentence(step.reason),
    ]


def spending(forecast: Forecast) -> Iterator[Section]:
    """For each currency, what the money went on and when."""
    for part in forecast.by_currency.values():
        if part.bill.requests:
            yield spending_table(part)
        if chart := spending_chart(part):
            yield chart


def spending_table(forecast: Forecast) -> Table[Spending]:
    """Of a forecast in one currency."""
    bill = forecast.bill
    title = _("What the tokens went on; their price is unknown")
    if bill.total is not None:
        title = _("What the {money} went on").format(money=bill.money(bill.total))
    sessions = _("sessions: {count}").format(count=count(forecast.totals.sessions))
    return replace(spent_table(bill), title=f"{title} · {sessions}", note=price_note(bill))


def saving_sentences(forecast: Forecast) -> list[Sentence]:
    totals, bill, engine = forecast.totals, forecast.bill, forecast.settings.engine
    if totals.bill_share is None:
        words = _("{engine} would save {share} of the tool results' tokens.")
        return [Sentence(words.format(engine=engine, share=percent(totals.sent_saving)), "strong")]
    words = _("{engine} would save {share} of the bill: {money}, or about {monthly} a month.")
    if bill.days < FEWEST_DAYS:
        words = _("{engine} would save {share} of the bill: {money}.")
    saving = words.format(
        engine=engine,
        share=percent(totals.bill_share),
        money=bill.money(totals.money_saved),
        monthly=bill.money(bill.per_month(totals.money_saved)),
    )
    sentences = [Sentence(saving, "strong good")]
    if totals.money_saved_net != totals.money_saved:
        words = _("That is {share} if the agent needs one more request for each thing it missed.")
        sentences.append(Sentence(words.format(share=percent(totals.bill_share_net))))
    if totals.money_recorded:
        words = _("The slimming that really ran in these sessions saved {money}.")
        sentences.append(Sentence(words.format(money=bill.money(totals.money_recorded))))
    return sentences


def hiding_sentences(forecast: Forecast) -> list[Sentence]:
    totals = forecast.totals
    if not (totals.hiddenTokens or totals.staleReferences):
        return [Sentence(_("It would hide nothing: the model still gets every line."), "good")]
    share = small_percent(totals.hidden_share)
    words = _("It would hide {share} of the tool results' text.").format(share=share)
    if not totals.hiddenTokens:
        words = _("It would cut no line, but the model would lose some that references point to.")
    if found := predicted_counts(totals):
        words += " " + _("Findings: {findings}.").format(findings=found)
    return [Sentence(words, "warning")]


def spending_chart(forecast: Forecast) -> TimeChart | None:
    """By day, or by week if the days are many. None for a single day, or without prices."""
    bill = forecast.bill
    spent = {date.fromisoformat(day): part.total or 0 for day, part in bill.by_day().items()}
    if len(spent) < 2 or not any(spent.values()):
        return None
    first, last = min(spent), max(spent)
    length = 1 if (last - first).days < MOST_DAYS_CHARTED else 7
    last -= timedelta(last.weekday() % length)
    periods = []
    for back in range(min(((last - first).days + length - 1) // length + 1, MOST_WEEKS_CHARTED)):
        days = [last + timedelta(day - back * length) for day in range(length)]
        amount = sum(spent.get(day, 0) for day in days)
        periods.append(Period(str(days[0]), amount, f"{days[0]}: {bill.money(amount)}"))
    return TimeChart(
        _("Spent by day") if length == 1 else _("Spent by week"),
        periods[::-1],
        bill.money(max(period.amount for period in periods)),
    )
