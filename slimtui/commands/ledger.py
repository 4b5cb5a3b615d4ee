"""`slimtui ledger`: what slimming saves."""

from argparse import ArgumentParser, Namespace
from operator import itemgetter
from typing import Any

from slimtui.commands.audit import add_audit_arguments, run_audit, scope_of
from slimtui.commands.common import (
    add_prices_argument,
    open_workspace,
    print_csv,
    print_json,
    print_tables,
    progress_bar,
)
from slimtui.i18n import _
from slimtui.ledger.accounts import Group
from slimtui.ledger.auditor import Auditor
from slimtui.ledger.prices import load_prices
from slimtui.report.heading import heading
from slimtui.report.ledger import BREAKDOWNS, Ledger, split_chart
from slimtui.report.plugin import PluginReport
from slimtui.report.table import Column, Table

EXAMPLES = """\
slimtui ledger
slimtui ledger --set maxResultTokens=3000 --since 2026-12-01
slimtui ledger --csv --project shop > ledger.csv
slimtui ledger --json --prices my-prices.toml"""
EVENTS_SHOWN = 5


def add_arguments(parser: ArgumentParser) -> None:
    add_audit_arguments(parser)
    parser.add_argument(
        "--csv", action="store_true", help=_("print the totals and breakdowns as CSV")
    )
    add_prices_argument(parser)


def run(args: Namespace) -> int:
    prices = load_prices(args.prices)
    workspace = open_workspace(args)
    auditor, scope = Auditor(workspace.store), scope_of(args, workspace)
    ledger = Ledger(run_audit(auditor, workspace, scope), scope, prices)
    if args.csv and not args.json:
        print_csv(_flat_table(ledger, workspace.store.is_demo))
        return 0
    with progress_bar(_("Checking the plugin")) as progress:
        plugin = PluginReport(auditor, ledger.audit, workspace.config, progress)
    if args.json:
        settings = {"engine": workspace.settings.engine, "settings": workspace.settings.values}
        print_json(ledger.as_json() | settings | {"plugin": plugin.as_json()}, workspace)
        return 0
    print_tables(
        heading(workspace),
        ledger.figures_table(),
        ledger.counters_table(),
        split_chart(ledger.split),
        ledger.bill_table(),
        *map(ledger.breakdown_table, BREAKDOWNS),
        ledger.costliest_table(10),
        ledger.sent_table(),
        *plugin.parts(EVENTS_SHOWN),
        "\n".join(ledger.gaps()),
    )
    return 0


def _flat_table(ledger: Ledger, is_demo: bool) -> Table[dict[str, Any]]:
    """One row for the totals and one for each group, under the names of the JSON."""
    groups = [("totals", Group("all", [], ledger.audit.totals, ledger.recorded))]
    groups += [(breakdown, group) for breakdown in BREAKDOWNS for group in ledger.groups(breakdown)]
    rows = [
        {"group": breakdown, "name": group.name}
        | {k: v for k, v in group.totals.as_json().items() if k not in ("sessions", "requests")}
        | {f"recorded.{key}": value for key, value in group.recorded._asdict().items()}
        | ({"demo": "true"} if is_demo else {})
        for breakdown, group in groups
    ]
    return Table("", [Column(key, itemgetter(key)) for key in rows[0]], rows)
