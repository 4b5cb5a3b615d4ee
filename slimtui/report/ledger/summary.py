"""The answer on one screen: what was spent, what the settings save and hide, and what to run."""

from datetime import date, timedelta

from slimtui.i18n import _
from slimtui.ledger.findings import Kind
from slimtui.ledger.forecast import Forecast
from slimtui.report.bill import price_note, spent_table
from slimtui.report.charts import Period, Sentence, TimeChart
from slimtui.report.findings import KIND_NAMES
from slimtui.report.next_step import NextStep
from slimtui.report.table import Section, Table
from slimtui.report.words import count, percent, small_percent

MOST_DAYS_CHARTED = 66
MOST_WEEKS_CHARTED = 520


def summary(forecast: Forecast, step: NextStep, heading: str = "") -> list[Section]:
    opening = [Sentence(heading, "muted")] if heading else []
    closing = [Sentence(_("Next: {command}").format(command=step.command), "strong accent")]
    closing.append(Sentence(step.reason))
    if not (forecast.totals.requests or forecast.totals.results):
        return [[*opening, Sentence(_("There is no request or tool result here yet."))], closing]
    spent = spent_table(forecast.bill)
    chart = spending_chart(forecast)
    return [
        [*opening, *saving_sentences(forecast), *hiding_sentences(forecast)],
        Table(_spent_title(forecast), spent.columns, spent.rows, price_note(forecast.bill)),
        *([chart] if chart else []),
        closing,
    ]


def _spent_title(forecast: Forecast) -> str:
    bill = forecast.bill
    if bill.total is None:
        return _("What the tokens went on; their price is unknown")
    days = list(bill.by_day())
    spent = _("Spent {money}").format(money=bill.money(bill.total))
    period = " – ".join(dict.fromkeys(days[:1] + days[-1:]))
    sessions = _("sessions: {count}").format(count=count(forecast.totals.sessions))
    return " · ".join(filter(None, (spent, period, sessions)))


def saving_sentences(forecast: Forecast) -> list[Sentence]:
    totals, bill, engine = forecast.totals, forecast.bill, forecast.settings.engine
    if totals.bill_share is None:
        words = _("{engine} would save {share} of the tool results' tokens.")
        return [Sentence(words.format(engine=engine, share=percent(totals.sent_saving)), "strong")]
    words = _("{engine} would save {share} of the bill: {money}, or about {monthly} a month.")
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
    if not totals.hiddenTokens:
        return [Sentence(_("It would hide nothing: the model still gets every line."), "good")]
    share = small_percent(totals.hidden_share)
    words = _("It would hide {share} of the tool results' text.").format(share=share)
    found = [
        f"{_(name)} {count(totals.count_of(kind))}"
        for kind, name in KIND_NAMES.items()
        if totals.count_of(kind) and kind is not Kind.FETCHED_AGAIN
    ]
    if found:
        words += " " + _("Findings: {findings}.").format(findings=", ".join(found))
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
