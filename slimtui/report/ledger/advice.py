"""The ranked list of what is worth doing, with its two totals."""

from collections.abc import Callable, Iterable
from heapq import nlargest
from itertools import chain
from operator import attrgetter
from typing import Any

from slimtui.bill.money import Bill
from slimtui.i18n import _
from slimtui.ledger.advice import Advised, HomeAdvice, Ranking
from slimtui.levers import Estimate
from slimtui.levers.base import Cost
from slimtui.report.charts import Sentence
from slimtui.report.next_step import way_to_use
from slimtui.report.table import Column, Table
from slimtui.report.words import count, percent

_COSTS_SHOWN = 20
FEWEST_DAYS = 7
"""Less work than this says little about a month."""
_WITHOUT_CENTS = 20
"""From here on, cents in a range or a monthly figure would only be noise."""


def money_range(estimate: Estimate, bill: Bill) -> str:
    ends = estimate.least_saved, estimate.saved
    is_rough = ends[0] != ends[1] and min(ends) >= _WITHOUT_CENTS
    return _range(_rough(end, bill) if is_rough else bill.money(end) for end in ends)


def _rough(amount: float, bill: Bill) -> str:
    return f"{bill.currency}{amount:,.0f}" if amount >= _WITHOUT_CENTS else bill.money(amount)


def share_range(estimate: Estimate) -> str:
    return _range(map(percent, (estimate.least_share, estimate.share)))


def _range(ends: Iterable[str]) -> str:
    low, high = ends
    return high if low == high else _("{low} to {high}").format(low=low, high=high)


def command_for(advised: Advised, is_for_others: bool = False) -> str:
    way = way_to_use(advised.choice, advised.where.workspace, is_for_others)
    return way.command if way else ""


def saving_columns[Row](estimate_of: Callable[[Row], Estimate], bill: Bill) -> list[Column[Row]]:
    """In money and as a share, each with its range."""

    def saved(row: Row) -> float:
        return estimate_of(row).saved

    return [
        Column(_("net saving"), saved, str, text=lambda row: money_range(estimate_of(row), bill)),
        Column(
            _("of the bill"),
            saved,
            str,
            text=lambda row: share_range(estimate_of(row)),
            tone=lambda row: "good" if saved(row) > 0 else "warning",
        ),
    ]


def ranked_table(ranking: Ranking, is_for_others: bool = False) -> Table[Advised]:
    bill = ranking.forecast.bill

    def action(row: Advised) -> str:
        words = in_agent(row.lever.action(row.choice), row.where)
        return f"{ranking.advised.index(row) + 1}. {words}"

    columns: list[Column[Advised]] = [
        Column(_("Worth doing"), action, tone=lambda _row: "strong"),
        *saving_columns(attrgetter("estimate"), bill),
        Column(
            _("what it hides"),
            lambda row: row.lever.harm(row.estimate),
            stretch=True,
            tone=lambda row: "warning" * row.hides,
            may_go_below=True,
        ),
        Column(
            _("command"),
            lambda row: command_for(row, is_for_others),
            tone=lambda _row: "accent",
            may_go_below=True,
        ),
    ]
    return Table("", columns, ranking.advised)


def best_sentence(ranking: Ranking) -> Sentence:
    """The top of a list for which there is no room."""
    best = ranking.advised[0]
    words = _("{action} would save {money}, {share}.").format(
        action=in_agent(best.lever.action(best.choice), best.where),
        money=money_range(best.estimate, ranking.forecast.bill),
        share=share_range(best.estimate),
    )
    return Sentence(words)


def total_sentences(ranking: Ranking) -> list[Sentence]:
    """With nothing hidden, and with the rest too."""
    bill, found = ranking.forecast.bill, []
    hiding = [each for each in ranking.advised if each.hides]
    if len(hiding) < len(ranking.advised):
        words = _("With nothing hidden: {saving}")
        found.append(Sentence(words.format(saving=saving(ranking.hiding_nothing, bill)), "good"))
    if hiding:
        words = _("With {levers} too: {saving}") if found else _("With {levers}: {saving}")
        levers = ", ".join(dict.fromkeys(_(e.lever.hiding_name or e.lever.title) for e in hiding))
        found.append(Sentence(words.format(levers=levers, saving=saving(ranking.everything, bill))))
    return found


def saving(estimate: Estimate, bill: Bill) -> str:
    words = _("{money}, {share} of the bill, about {monthly} a month.")
    if estimate.least_saved != estimate.saved:
        words = _("{money}, {share}, up to {monthly} a month.")
    if bill.days < FEWEST_DAYS:
        words = _("{money}, {share} of the bill.")
    money, monthly = money_range(estimate, bill), _rough(bill.per_month(estimate.saved) or 0, bill)
    return words.format(money=money, share=share_range(estimate), monthly=monthly)


def caveat_sentences(ranking: Ranking) -> list[Sentence]:
    """What a reader of the list should know."""
    usage = _("On a subscription, that is {share} of your usage.")
    lines = [usage.format(share=share_range(ranking.everything))] if ranking.advised else []
    for number, each in enumerate(ranking.advised, 1):
        if each.over_default:
            words = _("Compared with {agent}'s default today, item {number} saves {share}.")
            if each.lever.in_force(each.where.workspace.config):
                words = _("Compared with {agent} as it is set now, item {number} saves {share}.")
            share = share_range(each.over_default)
            lines.append(words.format(agent=each.where.agent.title, number=number, share=share))
    lines += (_(e.lever.caveat) for e in ranking.advised if e.hides and e.lever.caveat)
    return [Sentence(line, "muted") for line in dict.fromkeys(lines)]


def notes(ranking: Ranking) -> list[str]:
    """What else the levers found."""
    return [in_agent(note, home) for home in ranking.homes for note in home.notes]


def current_sentences(ranking: Ranking) -> list[Sentence]:
    """What the levers that are set, or asked for, would do. An engine alone has its own words."""
    lines: list[Sentence] = []
    bill, caveats = ranking.forecast.bill, []
    for home in ranking.homes:
        for lever, estimate in home.set_levers.items():
            words = _("{action} would save {share} of the bill.").format(
                action=in_agent(lever.action(home.current), home), share=share_range(estimate)
            )
            harm = Sentence(f"   {lever.harm(estimate)}", "warning" * lever.hides(estimate))
            lines += Sentence(words), harm
            caveats += [Sentence(_(lever.caveat), "muted")] if lever.caveat else []
        known = {option.key for lever in home.levers for option in lever.options}
        words = _("{key} does not apply to {agent}.")
        others = (key for key in home.current.values if key not in known)
        lines += (Sentence(words.format(key=key, agent=home.agent.title)) for key in others)
    if not (lines and bill.total):
        return []
    words = _("All together: {saving}")
    total = words.format(saving=saving(ranking.current, bill))
    said = caveat_sentences(ranking)
    return [
        *lines,
        Sentence(total, "strong"),
        *(c for c in dict.fromkeys(caveats) if c not in said),
    ]


def in_agent(words: str, home: HomeAdvice) -> str:
    return f"{home.agent.title}: {words}" if len(home.workspace.homes) > 1 else words


def costs_tables(rankings: Iterable[Ranking], most: int = _COSTS_SHOWN) -> list[Table[Cost]]:
    tables = (
        _costs_table(home, each.forecast.bill, most) for each in rankings for home in each.homes
    )
    return [table for table in tables if table.rows]


def _costs_table(home: HomeAdvice, bill: Bill, most: int) -> Table[Cost]:
    columns: list[Column[Cost]] = [
        Column("", lambda cost: cost.name, stretch=True),
        Column(_("tokens"), lambda cost: cost.tokens, count),
        Column(_("cost"), lambda cost: cost.money, bill.money),
        Column(_("calls"), lambda cost: cost.calls, lambda n: "" if n is None else count(n)),
        Column(_("to remove it"), lambda cost: cost.remedy, may_go_below=True),
    ]
    title = in_agent(_("What every request carries, and could do without"), home)
    note = " ".join(
        _(lever.caveat) for lever, costs in home.costs.items() if costs and lever.caveat
    )
    costs = nlargest(most, chain.from_iterable(home.costs.values()), key=lambda cost: cost.money)
    return Table(title, columns, costs, note)


def estimate_json(estimate: Estimate) -> dict[str, Any]:
    return {
        "netSavedPercentOfBill": round(100 * estimate.share, 2),
        "netMoneySaved": round(estimate.saved, 6),
        "leastNetSavedPercentOfBill": round(100 * estimate.least_share, 2),
        "leastNetMoneySaved": round(estimate.least_saved, 6),
        "harm": {key: round(amount, 2) for key, amount in estimate.harm.items()},
    }


def advised_json(advised: Advised, currency: str) -> dict[str, Any]:
    where, lever, choice, estimate, over_default = advised
    return {
        "name": lever.name,
        "settings": dict(lever.changes(choice)),
        "engine": choice.engine and choice.engine.engine,
        "hides": advised.hides,
        **estimate_json(estimate),
        "againstDefault": over_default and estimate_json(over_default),
        "currency": currency,
        "agent": where.agent.name,
        "command": command_for(advised),
        "text": f"{lever.action(choice)}; {lever.harm(estimate)}",
    }


def ranking_json(ranking: Ranking) -> dict[str, Any]:
    return {
        "advised": {
            "nothingHidden": estimate_json(ranking.hiding_nothing),
            "all": estimate_json(ranking.everything),
        },
        "notes": notes(ranking),
        "fixedCosts": [
            cost._asdict() | {"money": round(cost.money, 6), "agent": home.agent.name}
            for home in ranking.homes
            for cost in chain.from_iterable(home.costs.values())
        ],
    }
