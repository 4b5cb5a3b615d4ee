"""The what-ifs on history as tables and JSON."""

from collections.abc import Sequence
from functools import reduce
from typing import Any

from slimtui.bill.prices import Prices, user_prices
from slimtui.i18n import _
from slimtui.levers.rewriting import Cut, Figures, Rewrite, WhatIf
from slimtui.report.context.tables import entry_json, entry_name
from slimtui.report.table import Column, Table
from slimtui.report.words import count, short_id


def what_ifs_table(
    what_ifs: Sequence[WhatIf], prices: Prices, provider_cached: bool
) -> Table[WhatIf]:
    columns: list[Column[WhatIf]] = [
        Column(_("what if"), lambda row: row.title, stretch=True),
        Column(_("cuts"), lambda row: len(row.cuts), count),
        Column(_("tokens cut"), lambda row: row.removed, count),
        Column(_("over all requests"), lambda row: row.sent_saved, count, optional=True),
        Column(_("billed again"), lambda row: row.rebilled, count),
        Column(_("gain"), lambda row: row.gain, prices.money, optional=True),
        Column(_("cache cost"), lambda row: row.cost, prices.money, optional=True),
        _net_column(prices),
    ]
    assumption = (
        _("They assume that the provider has already cached the reasoning that it generated.")
        if provider_cached
        else _("They assume that the provider caches only what it was sent.")
    )
    note = _("These are estimates. Do not add them to each other or to the ledger's saving.")
    rates = (
        _("The price table has no rates for this model; add them in {file}").format(
            file=prices.path or user_prices()
        )
        if any(rewrite.net is None for what_if in what_ifs for rewrite in what_if.rewrites)
        else _("The rates are those of {date}.").format(date=prices.date)
    )
    notes = "\n".join([f"{note} {assumption} {rates}", *(e.note for e in what_ifs if e.note)])
    return Table(_("What if old results or reasoning were removed"), columns, what_ifs, notes)


def summary(what_ifs: Sequence[WhatIf], prices: Prices) -> str:
    """The best of them, in one sentence."""
    best = max(what_ifs, key=lambda what_if: what_if.net or 0)
    if not best.net or best.net < 0:
        return _("Removing old results or reasoning would have saved nothing; --full says why.")
    found = _(
        "Removing old results or reasoning would have saved at most {money} ({name}); "
        "--full compares the ways."
    ).format(name=best.title, money=prices.money(best.net))
    return f"{found} {best.note}".strip()


def rewrites_table(what_if: WhatIf, prices: Prices) -> Table[Rewrite]:
    """Each step at which the what-if acts, and whether it pays back in time."""
    columns: list[Column[Rewrite]] = [
        Column(_("request"), lambda row: row.step, count),
        Column(
            _("cuts"), lambda row: ", ".join(entry_name(c.entry) for c in row.cuts), stretch=True
        ),
        Column(_("removed"), lambda row: row.removed, count),
        Column(_("billed again"), lambda row: row.rebilled, count),
        Column(_("requests to pay back"), lambda row: row.payback, count),
        Column(_("requests left"), lambda row: row.steps_left, count),
        _net_column(prices),
    ]
    if len({rewrite.session for rewrite in what_if.rewrites}) > 1:
        columns.insert(0, Column(_("session"), lambda row: short_id(row.session.id)))
    return Table(_("When {name} would act").format(name=what_if.title), columns, what_if.rewrites)


def cuts_table(what_if: WhatIf) -> Table[Cut]:
    """Each result or block of reasoning that the what-if would cut, once."""
    columns: list[Column[Cut]] = [
        Column(_("request"), lambda row: row.step, count),
        Column(_("item"), lambda row: entry_name(row.entry), stretch=True),
        Column(_("turn"), lambda row: row.entry.turn, count, optional=True),
        Column(_("tokens"), lambda row: row.entry.tokens, count),
        Column(_("left"), lambda row: row.tokens_out, count),
        Column(_("times sent"), lambda row: row.sends, count),
    ]
    return Table(_("What {name} would cut").format(name=what_if.title), columns, what_if.cuts)


def what_ifs_json(
    what_ifs: Sequence[WhatIf], prices: Prices, provider_cached: bool
) -> dict[str, Any]:
    found: dict[str, Any] = {
        "currency": prices.currency,
        "pricesDate": prices.date,
        "providerCached": provider_cached,
    }
    for what_if in what_ifs:
        own = reduce(lambda parent, key: parent.setdefault(key, {}), what_if.json_path, found)
        own |= {"candidates": len(what_if.cuts)} | _figures(what_if)
        own["rewrites"] = list(map(_rewrite_json, what_if.rewrites))
        if what_if.note:
            own["note"] = what_if.note
    return found


def _rewrite_json(rewrite: Rewrite) -> dict[str, Any]:
    return {
        "session": rewrite.session.id,
        "step": rewrite.step,
        **_figures(rewrite),
        "paybackSteps": rewrite.payback,
        "stepsLeft": rewrite.steps_left,
        "cuts": [entry_json(cut.entry) | {"tokensOut": cut.tokens_out} for cut in rewrite.cuts],
    }


def _figures(of: Figures) -> dict[str, Any]:
    return {
        "removedTokens": of.removed,
        "sentTokensSaved": of.sent_saved,
        "rebilledTokens": of.rebilled,
        "gain": of.gain,
        "cacheCost": of.cost,
        "net": of.net,
    }


def _net_column(prices: Prices) -> Column[Any]:
    def show(net: float | None) -> str:
        if net is not None and net < 0:
            return _("loss {money}").format(money=prices.money(-net))
        return prices.money(net)

    def tone(row: Figures) -> str:
        return "" if not row.net else "good" if row.net > 0 else "bad"

    return Column(_("net"), lambda row: row.net, show, tone=tone)
