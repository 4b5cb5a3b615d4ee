"""The what-ifs on history as tables and JSON."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from slimtui.bill.prices import Prices, user_prices
from slimtui.engines.settings import Settings
from slimtui.i18n import _
from slimtui.levers.reasoning import STRATEGIES
from slimtui.levers.reasoning.cutting import MARKER_COST
from slimtui.levers.rewriting import Cut, Rewrite, WhatIf
from slimtui.levers.selective_context import SELECTIVE
from slimtui.report.context.tables import entry_json, entry_name
from slimtui.report.table import Column, Table
from slimtui.report.words import count, short_id


class CutRow(NamedTuple):
    rewrite: Rewrite
    cut: Cut
    """Its `entry` has the result to open, or the reasoning's text."""


def what_if_name(what_if: WhatIf) -> str:
    if what_if.name in STRATEGIES:
        return _("reasoning: {strategy}").format(strategy=what_if.name)
    return what_if.name


def what_ifs_table(
    what_ifs: Sequence[WhatIf], prices: Prices, provider_cached: bool
) -> Table[WhatIf]:
    columns: list[Column[WhatIf]] = [
        Column(_("what if"), what_if_name, stretch=True),
        Column(_("cuts"), lambda row: row.candidates, count),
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
    notes = f"{note} {assumption} {rates}\n{published_plugin_note()}"
    return Table(_("What if old results or reasoning were removed"), columns, what_ifs, notes)


def summary(what_ifs: Sequence[WhatIf], prices: Prices) -> str:
    """The best of them, in one sentence."""
    best = max(what_ifs, key=lambda what_if: what_if.net or 0)
    if not best.net or best.net < 0:
        return _("Removing old results or reasoning would have saved nothing; --full says why.")
    found = _(
        "Removing old results or reasoning would have saved at most {money} ({name}); "
        "--full compares the ways."
    ).format(name=what_if_name(best), money=prices.money(best.net))
    return found if best.name in STRATEGIES else f"{found} {published_plugin_note()}"


def published_plugin_note() -> str:
    return _(
        "The published selective-context plugin never replaces old results. In dsh, "
        "`slimtui on --with selective-context` does."
    )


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
    return Table(
        _("When {name} would act").format(name=what_if_name(what_if)), columns, what_if.rewrites
    )


def cuts_table(what_if: WhatIf) -> Table[CutRow]:
    """Each result or block of reasoning that the what-if would cut, once."""
    columns: list[Column[CutRow]] = [
        Column(_("request"), lambda row: row.rewrite.step, count),
        Column(_("item"), lambda row: entry_name(row.cut.entry), stretch=True),
        Column(_("turn"), lambda row: row.cut.entry.turn, count, optional=True),
        Column(_("tokens"), lambda row: row.cut.entry.tokens, count),
        Column(_("left"), lambda row: row.cut.tokens_out, count),
        Column(_("times sent"), lambda row: row.cut.sends, count),
    ]
    rows = [CutRow(rewrite, cut) for rewrite in what_if.rewrites for cut in rewrite.cuts]
    return Table(_("What {name} would cut").format(name=what_if_name(what_if)), columns, rows)


def why_idle(what_if: WhatIf, selective: Settings, slimmer: Settings) -> str:
    """What would have had to happen for a what-if without rewrites to act."""
    if what_if.name == "never":
        return _("This strategy leaves all reasoning as it is.")
    if what_if.name not in STRATEGIES:
        return _(
            "selective-context drops nothing: it needs a context of {surface} tokens, and a result "
            "of {size} tokens that is {age} turns old, {share:.0%} noise and free of errors."
        ).format(
            surface=count(selective["pressureThresholdTokens"]),
            size=count(selective["minTokens"]),
            age=selective["minAgeTurns"],
            share=selective["noiseRatioThreshold"],
        )
    if slimmer["reasoning.budgetTokens"] <= MARKER_COST:
        return _("reasoning.budgetTokens leaves no room beside the marker, so nothing is cut.")
    reason = (
        _("No readable reasoning over {budget} tokens was sent after a pause of {seconds} seconds.")
        if what_if.name == "cold"
        else _("No readable reasoning over {budget} tokens was sent again.")
    )
    return reason.format(
        budget=count(slimmer["reasoning.budgetTokens"]),
        seconds=count(slimmer["reasoning.coldAfterMs"] / 1000),
    )


def what_ifs_json(
    what_ifs: Sequence[WhatIf], prices: Prices, provider_cached: bool
) -> dict[str, Any]:
    by_name = {
        what_if.name: {"candidates": what_if.candidates}
        | _figures(what_if)
        | {"rewrites": [_rewrite_json(rewrite) for rewrite in what_if.rewrites]}
        for what_if in what_ifs
    }
    return {
        "currency": prices.currency,
        "pricesDate": prices.date,
        "providerCached": provider_cached,
        "selectiveContext": by_name.pop(SELECTIVE.engine) | {"note": published_plugin_note()},
        "reasoning": by_name,
    }


def _rewrite_json(rewrite: Rewrite) -> dict[str, Any]:
    return {
        "session": rewrite.session.id,
        "step": rewrite.step,
        **_figures(rewrite),
        "paybackSteps": rewrite.payback,
        "stepsLeft": rewrite.steps_left,
        "cuts": [entry_json(cut.entry) | {"tokensOut": cut.tokens_out} for cut in rewrite.cuts],
    }


def _figures(of: WhatIf | Rewrite) -> dict[str, Any]:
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

    def tone(row: WhatIf | Rewrite) -> str:
        return "" if not row.net else "good" if row.net > 0 else "bad"

    return Column(_("net"), lambda row: row.net, show, tone=tone)
