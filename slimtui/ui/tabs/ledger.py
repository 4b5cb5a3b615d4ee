"""The Ledger tab."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from slimtui.i18n import N_, _
from slimtui.ledger.accounts import Group, Sent
from slimtui.ledger.auditor import Audit
from slimtui.ledger.figures import Prediction
from slimtui.ledger.plugin_check import Difference
from slimtui.ledger.prices import load_prices
from slimtui.ledger.selection import Selection
from slimtui.ledger.serving import PLUGIN
from slimtui.report.counters import results_behind
from slimtui.report.findings import call_name
from slimtui.report.ledger import BREAKDOWNS, Counter, Figure, Ledger, split_legend
from slimtui.report.plugin import Checked, PluginReport, snapshots_parts, verify_snapshots
from slimtui.report.subject import text_subject
from slimtui.report.words import short_id
from slimtui.stores.model import Progress
from slimtui.ui.ink import Line, joined, width_of
from slimtui.ui.tabs.paged import Builder, PagedTab
from slimtui.ui.widgets.charts import REASONING, REST, RESULTS, share_bar
from slimtui.ui.widgets.panel import Hint
from slimtui.ui.widgets.sheet import SheetPart

COSTLIEST_SHOWN = 200


class LedgerTab(PagedTab):
    PAGES = (
        N_("Summary"),
        N_("Breakdowns"),
        N_("Costliest"),
        N_("Bill"),
        N_("Plugin"),
        N_("Snapshots"),
    )
    _audit: Audit

    def hints(self) -> list[Hint]:
        return [
            ("left right", _("page")),
            ("open", _("open its results")),
            ("filter", _("filter")),
            ("budget_up budget_down", _("budget")),
            ("engine", _("engine")),
            ("export", _("export")),
        ]

    def builder(self) -> Builder:
        bench, page = self.bench, self.PAGES[self.page]
        settings, scope, config = bench.settings, bench.scope, bench.config

        def build(progress: Progress) -> Sequence[SheetPart]:
            auditor = bench.auditor()
            if page == "Snapshots":
                rows = verify_snapshots(auditor.store, progress)
                return snapshots_parts(
                    rows, auditor.store, config.settings(PLUGIN)["recovery.maxBytes"]
                )
            self._audit = audit = auditor.audit(settings, scope, progress)
            if page == "Plugin":
                return PluginReport(auditor, audit, config, progress).parts()
            ledger = Ledger(audit, scope, load_prices())
            if page == "Breakdowns":
                return [ledger.breakdown_table(name) for name in BREAKDOWNS]
            if page == "Costliest":
                return [ledger.costliest_table(COSTLIEST_SHOWN)]
            if page == "Bill":
                return [ledger.bill_table(), ledger.sent_table()]
            chart = partial(_draw_split, ledger.split)
            return [
                ledger.figures_table(),
                chart,
                ledger.counters_table(),
                "\n".join(ledger.gaps()),
            ]

        return build

    async def open_row(self, row: Any) -> None:
        main = self.slimtui.main
        match row:
            case Figure():
                await main.inspect(
                    Selection(_("slimmed"), results_behind("resultsBounded", self._audit))
                )
            case Counter():
                await main.inspect(Selection(row.name, results_behind(row.name, self._audit)))
            case Group():
                await main.inspect(Selection(row.name, row.results))
            case Sent(session=session) if session:
                own = [result for result in session.results if not result.inherited]
                await main.inspect(Selection(short_id(session.id), own))
            case Prediction() | Difference():
                await main.inspect(Selection(call_name(row.result), [row.result]))
            case Checked(snapshot=snapshot):
                blocks = list(snapshot.load().values())
                await main.show_tab("inspect")
                main.inspector.show_subject(text_subject(_("snapshot"), snapshot.id, blocks))
            case {"callId": call_id}:
                named = [result for result in self.bench.store.results if result.call.id == call_id]
                await main.inspect(Selection(str(call_id), named))
            case _:
                await main.inspect(Selection(_("all"), [case.result for case in self._audit.cases]))


def _draw_split(split: tuple[int, int, int], width: int) -> list[Line]:
    keys = zip((RESULTS, REASONING, REST), split_legend(split), strict=True)
    items = [[piece, (f" {words}", "")] for piece, words in keys]
    legend = joined(items, ("   ", ""))
    return [
        [(_("All that was sent"), "title")],
        share_bar(split, min(width, 100)),
        *([legend] if width_of(legend) <= width else items),
    ]


TAB = LedgerTab
