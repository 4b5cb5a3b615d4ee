"""The bill as tables, notes and JSON."""

from collections.abc import Callable
from typing import Any, NamedTuple

from slimtui.bill.money import Bill, ToolUse
from slimtui.bill.price_list import price_list
from slimtui.bill.prices import show_money, user_prices
from slimtui.i18n import N_, _
from slimtui.report.charts import share_bar
from slimtui.report.table import Column, Table
from slimtui.report.words import count, percent, plain

PART_NAMES = {
    "fixed": N_("system prompt, tools, instructions"),
    "results": N_("tool results"),
    "reasoning": N_("reasoning, sent again"),
    "rest": N_("prompts and replies, sent again"),
    "unexplained": N_("input that the logs do not explain"),
}
"""By the fields of a `Split`."""
_RATE_NAMES = {
    "hit": N_("input read from the cache"),
    "write_5m": N_("input written to the cache"),
    "write_1h": N_("input written to the one-hour cache"),
    "plain": N_("other input"),
    "output": N_("output"),
}
_MOST_NAMED = 5


class Saving(NamedTuple):
    """In the bill's currency."""

    gross: float
    net: float
    recorded: float


class Spending(NamedTuple):
    name: str
    tokens: float
    money: float
    part: str
    """A field of `Split` or `Volume`, or `side`."""


def spent_line(bill: Bill) -> str:
    """All of it is known from reported usage alone. Empty if no request has a price."""
    days = list(bill.by_day())
    spent = _("Spent {money}").format(money=bill.shown_total)
    period = " – ".join(dict.fromkeys(days[:1] + days[-1:]))
    return " · ".join(filter(None, (spent, period))) if bill.requests and bill.totals else ""


def spent_table(bill: Bill) -> Table[Spending]:
    """What the money went on. The rows add up to the bill."""
    tokens, money, side = bill.billed._asdict(), bill.billed_cost._asdict(), bill.side
    tokens["rest"] -= side.tokens.input
    money["rest"] = max(money["rest"] - side.cost.input, 0)
    rows = [Spending(_(name), tokens[part], money[part], part) for part, name in PART_NAMES.items()]
    beside = Spending(
        _("subagents, advisors, compacting"), side.tokens.input, side.cost.input, "side"
    )
    rows.insert(-1, beside)
    rows.append(Spending(_("output"), bill.tokens.output, bill.cost.output, "output"))
    return _spending_table(_("What it was spent on"), rows, bill)


def charges_table(bill: Bill) -> Table[Spending]:
    """The bill as an invoice has it: by the rate that applies."""
    rows = [
        Spending(_(name), getattr(bill.tokens, part), getattr(bill.cost, part), part)
        for part, name in _RATE_NAMES.items()
    ]
    return _spending_table(_("The bill by rate"), rows, bill)


def _spending_table(title: str, rows: list[Spending], bill: Bill) -> Table[Spending]:
    def share(row: Spending) -> float:
        if bill.total:
            return row.money / bill.total
        return row.tokens / (bill.tokens.input + bill.tokens.output)

    columns: list[Column[Spending]] = [
        Column("", lambda row: row.name, stretch=True),
        Column(_("tokens"), lambda row: round(row.tokens), count, optional=bool(bill.total)),
        Column(_("cost"), lambda row: row.money, bill.money),
        Column(_("share"), share, percent),
        Column("", lambda row: share_bar(share(row)), optional=True, tone=lambda _row: "accent"),
    ]
    return Table(title, columns, [row for row in rows if row.tokens])


def model_table(bill: Bill) -> Table[str]:
    """Each model's cost, and how well the estimated tokens fit what it reported."""
    bills, fits = bill.by_model(), bill.calibrations

    def or_dash(error: float | None) -> str:
        return "–" if error is None else percent(error)

    columns: list[Column[str]] = [
        Column(_("model"), lambda model: model or "?", stretch=True),
        Column(_("requests"), lambda model: bills[model].requests, count),
        Column(_("input"), lambda model: bills[model].tokens.input, count, optional=True),
        Column(_("output"), lambda model: bills[model].tokens.output, count, optional=True),
        cost_column(bills.__getitem__),
        Column(
            _("count scaled by"), lambda model: fits[model].scale, "{:.2f}".format, optional=True
        ),
        Column(_("error left"), lambda model: fits[model].error, or_dash, optional=True),
    ]
    return Table(_("By model"), columns, list(bills))


def cost_column[Row](bill_of: Callable[[Row], Bill]) -> Column[Row]:
    """Each row's total, in another currency if that is all it has."""
    return Column(
        _("cost"),
        lambda row: bill_of(row).in_own_currency[1] or 0,
        str,
        text=lambda row: bill_of(row).shown_total,
    )


def tools_table(bill: Bill) -> Table[ToolUse]:
    """It has no rows where the logs hold no tool definitions."""
    columns: list[Column[ToolUse]] = [
        Column(_("tool"), lambda use: use.name, stretch=True),
        Column(_("tokens"), lambda use: use.tokens, count),
        Column(_("over all requests"), lambda use: round(use.sent), count, optional=True),
        Column(_("cost"), lambda use: use.money, bill.money),
        Column(
            _("calls"),
            lambda use: use.calls or "",
            lambda calls: count(calls) if calls else _("never"),
            tone=lambda use: "" if use.calls else "warning",
        ),
    ]
    return Table(
        _("Tool definitions, sent with every request"), columns, bill.tools, unused_tools_note(bill)
    )


def unused_tools_note(bill: Bill) -> str:
    unused = [use for use in bill.tools if not use.calls]
    if not unused:
        return ""
    cost = sum(use.money for use in unused)
    note = _(
        "{count} of {all} tools were never called, and cost {money} ({share} of the bill): {names}"
    )
    return note.format(
        count=len(unused),
        all=len(bill.tools),
        money=bill.money(cost),
        share=percent(bill.share(cost)),
        names=_some([use.name for use in unused]),
    )


def bill_warnings(bill: Bill) -> list[str]:
    """What the total leaves out, or gets roughly."""
    found, prices = [], bill.prices
    if bill.unpriced:
        note = _(
            "Requests without a price are left out: {count}, of {models}. Give rates in {path}"
        )
        models = _some([f"{model or '?'} ({number:,})" for model, number in bill.unpriced.items()])
        total = count(sum(bill.unpriced.values()))
        found.append(note.format(count=total, models=models, path=prices.path or user_prices()))
    if bill.without_usage:
        note = _(
            "Requests whose usage is missing from the log, in whole or in part, so that the bill "
            "may be too low: {count}."
        )
        found.append(note.format(count=count(bill.without_usage)))
    if logged := _at_logged_cost(bill):
        note = _("Requests without a list price cost what their log says: {count}, of {models}.")
        models = _some([f"{model or '?'} ({part.shown_total})" for model, part in logged.items()])
        total = count(sum(part.requests for part in logged.values()))
        found.append(note.format(count=total, models=models))
    for currency, amount in bill.other_currencies.items():
        note = _("Another {money} was spent in a different currency, and is in no total or share.")
        found.append(note.format(money=show_money(amount, currency)))
    if prices.own and (models := _some(_written_at_miss_rate(bill))):
        note = _("{path} gives no write_5m or write_1h for {models}, so cache writes cost `miss`.")
        found.append(note.format(path=prices.path, models=models))
    return found


def _at_logged_cost(bill: Bill) -> dict[str, Bill]:
    return bill.by(lambda item: item.model if item.is_logged else None)


def _written_at_miss_rate(bill: Bill) -> list[str]:
    return [
        model
        for model, part in bill.by_model().items()
        if (own := bill.prices.own_rates(model))
        and own.miss is not None
        and (
            (part.tokens.write_5m and own.write_5m is None)
            or (part.tokens.write_1h and own.write_1h is None)
        )
    ]


def price_note(bill: Bill) -> str:
    """It goes into the HTML audit, which must not name a home folder."""
    prices = bill.prices
    source = (
        _("Prices of {date} from {path}, else list prices.").format(
            date=plain(prices.date), path=plain(prices.path.name)
        )
        if prices.own and prices.path
        else _("API list prices as of {date}.").format(date=price_list().date)
    )
    return f"{source} {_('A subscription is not billed this way.')}"


def error_note(bill: Bill) -> str:
    """How far the estimated tokens, on which the split and the saving rest, are off."""
    error = token_error(bill)
    if error is None:
        return _(
            "Tokens are estimated; these logs report too little usable usage to check them by."
        )
    note = _(
        "Tokens are estimated, and scaled to your reported usage; the median error is {error}."
    )
    return note.format(error=percent(error))


def token_error(bill: Bill) -> float | None:
    """The models' median errors, weighted by the steps that each was measured on."""
    fits = [(fit.error, fit.steps) for fit in bill.calibrations.values() if fit.error is not None]
    steps = sum(steps for _error, steps in fits)
    return sum(error * steps for error, steps in fits) / steps if steps else None


def _some(names: list[str]) -> str:
    return plain(", ".join(name[:80] for name in names[:_MOST_NAMED])) + ", …" * (
        len(names) > _MOST_NAMED
    )


def bill_json(bill: Bill, saving: Saving) -> dict[str, Any]:
    """The ledger's `billed`, `sent`, `money` and `toolDefinitions`."""

    def money(amount: float | None) -> float | str:
        return _known(amount if bill.is_known else None)

    def share(amount: float) -> float | str:
        part = bill.share(amount, saving.recorded)
        return _known(None if part is None else round(100 * part, 2))

    error = token_error(bill)
    return {
        "billed": {part: round(tokens) for part, tokens in bill.billed._asdict().items()},
        "sent": bill.plugin_estimate._asdict()
        | {"reported": bill.tokens.input - bill.side.tokens.input},
        "money": {
            "currency": bill.currency,
            "pricesDate": bill.prices.date,
            "pricesSource": str(bill.prices.path or price_list().source),
            "note": price_note(bill),
            **_totals_json(bill),
            "byPart": {part: money(cost) for part, cost in bill.billed_cost._asdict().items()},
            "cacheWrites": {
                "fiveMinutes": {"tokens": bill.tokens.write_5m, "cost": money(bill.cost.write_5m)},
                "oneHour": {"tokens": bill.tokens.write_1h, "cost": money(bill.cost.write_1h)},
            },
            "sideRequests": _totals_json(bill.side),
            "byModel": {
                model: _totals_json(part)
                | {
                    "tokenScale": fit.scale,
                    "tokenError": _known(fit.error),
                    "measuredSteps": fit.steps,
                }
                for model, part in bill.by_model().items()
                for fit in [bill.calibrations[model]]
            },
            "byDay": {day: _known(part.total) for day, part in bill.by_day().items()},
            "unpricedRequests": sum(bill.unpriced.values()),
            "unpricedModels": bill.unpriced,
            "loggedCostModels": {m: part.requests for m, part in _at_logged_cost(bill).items()},
            "requestsWithoutUsage": bill.without_usage,
            "otherCurrencies": {sign: _known(sum_) for sign, sum_ in bill.other_currencies.items()},
            "tokenErrorPercent": _known(None if error is None else round(100 * error, 2)),
            "estimatedRecordedSaving": money(saving.recorded),
            "estimatedPredictedSaving": money(saving.gross),
            "estimatedNetSaving": money(saving.net),
            "savedPerMonth": money(bill.per_month(saving.gross)),
            "savedPercentOfBill": share(saving.gross),
            "netSavedPercentOfBill": share(saving.net),
        },
        "toolDefinitions": tools_json(bill),
    }


def tools_json(bill: Bill) -> list[dict[str, Any]]:
    return [
        {
            "tool": use.name,
            "tokens": use.tokens,
            "sentTokens": round(use.sent),
            "cost": _known(use.money if bill.is_known else None),
            "calls": use.calls,
        }
        for use in bill.tools
    ]


def _totals_json(bill: Bill) -> dict[str, Any]:
    fields = ("hit", "miss", "output")
    has_usage = any(bill.tokens) or not bill.without_usage
    return {
        "requests": bill.requests,
        "usage": {
            name: _known(getattr(bill.tokens, name) if has_usage else None) for name in fields
        },
        "bill": {
            name: _known(getattr(bill.cost, name) if bill.is_known else None)
            for name in (*fields, "input")
        }
        | {"total": _known(bill.total)},
    }


def _known(amount: float | None) -> float | str:
    return "unknown" if amount is None else round(amount, 6)
