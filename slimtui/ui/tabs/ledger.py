"""The Ledger tab."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from slimtui.i18n import N_, _
from slimtui.ledger.accounts import Group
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
from slimtui.report.subject import Subject, text_subject
from slimtui.stores.model import Progress
from slimtui.ui.actions import AppAction, SettingsAction, Shared
from slimtui.ui.lines import Line, joined, width_of
from slimtui.ui.messages import InspectResults, InspectSubject
from slimtui.ui.tabs.paged import PATIENCE, Builder, PagedTab
from slimtui.ui.widgets.charts import REASONING, REST, RESULTS, share_bar
from slimtui.ui.widgets.hints import Hint
from slimtui.ui.widgets.table_view import ViewPart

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

    def hints(self) -> list[Hint]:
        return [
            Hint(_("page"), Shared.LEFT, Shared.RIGHT),
            Hint(_("open its results"), Shared.OPEN),
            Hint(_("filter"), AppAction.FILTER),
            Hint(_("budget"), SettingsAction.BUDGET_UP, SettingsAction.BUDGET_DOWN),
            Hint(_("engine"), SettingsAction.ENGINE),
            Hint(_("export"), AppAction.EXPORT),
        ]

    def builder(self) -> Builder:
        state, page = self.state, self.PAGES[self.page]
        settings, scope, config = state.settings, state.scope, state.config

        def build(progress: Progress) -> Sequence[ViewPart]:
            auditor = state.auditor()
            if page == "Snapshots":
                rows = verify_snapshots(auditor.store, progress)
                return snapshots_parts(
                    rows, auditor.store, config.settings(PLUGIN)["recovery.maxBytes"]
                )
            audit = auditor.audit(settings, scope, progress)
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

    def open_row(self, row: Any) -> None:
        state = self.state

        def find(progress: Progress) -> Selection | Subject:
            return _behind(row, state.auditor().audit(state.settings, state.scope, progress))

        def inspect(found: Selection | Subject) -> None:
            self.send(
                InspectSubject(found) if isinstance(found, Subject) else InspectResults(found)
            )

        self.jobs.start("behind", find, inspect, PATIENCE)


def _behind(row: Any, audit: Audit) -> Selection | Subject:
    everything = [prediction.result for prediction in audit.predictions]
    match row:
        case Figure():
            return Selection(_("slimmed"), results_behind("resultsBounded", audit))
        case Counter():
            return Selection(row.name, results_behind(row.name, audit))
        case Group():
            return Selection(row.name, row.results)
        case Prediction() | Difference():
            return Selection(call_name(row.result), [row.result])
        case Checked(snapshot=snapshot):
            return text_subject(_("snapshot"), snapshot.id, list(snapshot.load().values()))
        case {"callId": call_id}:
            return Selection(str(call_id), [r for r in everything if r.call.id == call_id])
    return Selection(_("all"), everything)


def _draw_split(split: tuple[int, int, int], width: int) -> list[Line]:
    keys = zip((RESULTS, REASONING, REST), split_legend(split), strict=True)
    items = [[piece, (f" {words}", "")] for piece, words in keys]
    legend = joined(items, ("   ", ""))
    return [
        [(_("All that was sent"), "title")],
        share_bar(split, min(width, 100)),
        *([legend] if width_of(legend) <= width else items),
    ]
