"""The totals that are always in view."""

from typing import NamedTuple

from slimtui.i18n import N_, _
from slimtui.report.words import count, percent, short_count
lazy from slimtui.bill.money import Bill
lazy from slimtui.ledger.figures import Totals

PENDING = "…"
PLUGIN_COUNTERS = {
    "recoveryBypassed": N_("read back"),
    "recoveryUnverified": N_("not intact"),
    "payloadLinesPreserved": N_("dense lines"),
}


class Figure(NamedTuple):
    label: str
    value: str
    tone: str
    counter: str
    """The field of the totals whose results lie behind it."""
    note: str = ""
    """Shown where there is room."""


class StripFigures(NamedTuple):
    """The most important come first, in each group too."""

    saving: list[Figure]
    harms: list[Figure]
    sizes: list[Figure]
    counters: list[Figure]


def strip_figures(totals: Totals | None, bill: Bill | None = None) -> StripFigures:
    """Without totals, the same labels with their values still to come."""

    def counted(label: str, counter: str, tone: str = "strong", note: str = "") -> Figure:
        value = getattr(totals, counter) if totals else None
        shown = PENDING if value is None else count(value)
        return Figure(label, shown, tone if value else "", counter, note)

    slimmed = f"{totals.resultsBounded:,}/{totals.results:,}" if totals else PENDING
    tokens = f"{totals.tokensIn:,} → {totals.tokensOut:,}" if totals else PENDING
    hidden = counted(_("hidden tokens"), "hiddenTokens", "strong warning")
    return StripFigures(
        [_saving(totals, bill)],
        [
            counted(_("blind edits"), "blindEdits", "strong bad"),
            hidden._replace(value=short_count(totals.hiddenTokens)) if totals else hidden,
            counted(_("other findings"), "otherFindings", "strong warning"),
        ],
        [
            Figure(_("slimmed"), slimmed, "strong", "resultsBounded"),
            Figure(_("tokens"), tokens, "", "results"),
        ],
        [counted(name, name, note=_(note)) for name, note in PLUGIN_COUNTERS.items()],
    )


def _saving(totals: Totals | None, bill: Bill | None) -> Figure:
    value, money = PENDING, ""
    if totals and totals.bill_share is None:
        value = _("{share} of these tokens").format(share=percent(totals.saving))
    elif totals:
        value = _("{share} of the bill").format(share=percent(totals.bill_share))
        money = bill.money(totals.money_saved) if bill else ""
    return Figure(_("saves"), value, "strong good", "resultsBounded", money)
