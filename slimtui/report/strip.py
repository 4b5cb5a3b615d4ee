"""The totals that are always in view."""

from typing import TYPE_CHECKING, NamedTuple

from slimtui.i18n import _
from slimtui.report.words import count, percent

if TYPE_CHECKING:
    from slimtui.ledger.figures import Totals

PLUGIN_COUNTERS = ("recoveryBypassed", "recoveryUnverified", "payloadLinesPreserved")


class Figure(NamedTuple):
    label: str
    value: str
    tone: str
    counter: str
    """The field of the totals whose results lie behind it."""


class StripFigures(NamedTuple):
    sizes: list[Figure]
    counters: list[Figure]
    harms: list[Figure]


def strip_figures(totals: "Totals | None") -> StripFigures:
    """Without totals, the same labels with their values still to come."""

    def counted(label: str, counter: str, tone: str = "strong") -> Figure:
        value = getattr(totals, counter) if totals else None
        return Figure(label, "…" if value is None else count(value), tone if value else "", counter)

    slimmed = f"{totals.resultsBounded:,}/{totals.results:,}" if totals else "…"
    tokens = f"{totals.tokensIn:,} → {totals.tokensOut:,}" if totals else "…"
    saved = percent(totals.saving) if totals else "…"
    return StripFigures(
        [
            Figure(_("slimmed"), slimmed, "strong", "resultsBounded"),
            Figure(_("tokens"), tokens, "", "results"),
            Figure(_("saved"), saved, "strong good", "resultsBounded"),
        ],
        [counted(name, name) for name in PLUGIN_COUNTERS],
        [
            counted(_("whole by guard"), "payloadGuardResults"),
            counted(_("blind edits"), "blindEdits", "strong bad"),
            counted(_("other findings"), "otherFindings", "strong warning"),
        ],
    )
