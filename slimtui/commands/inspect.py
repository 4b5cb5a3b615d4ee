"""`slimtui inspect`: the app, or the same comparison printed or as JSON."""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from typing import Any

from slimtui.commands import common
from slimtui.commands.choosing import add_choice_arguments, open_choice
from slimtui.commands.starting import can_open_app, open_app
from slimtui.i18n import _
from slimtui.ledger.selection import FILTER_HELP, Filter, Selection, parse_filter, within
from slimtui.ledger.workspace import Workspace
from slimtui.stores.model import Result, Session
lazy from slimtui.bill.billing import usage_bill
lazy from slimtui.bill.prices import load_prices
lazy from slimtui.ledger.predictor import Predictor
lazy from slimtui.report.bill import spent_line
lazy from slimtui.report.comparison.subject import result_subject
lazy from slimtui.report.findings import result_json
lazy from slimtui.report.heading import heading
lazy from slimtui.report.ledger.strip import strip_figures
lazy from slimtui.ui.preferences import Preferences
lazy from slimtui.ui.printing import print_comparison
lazy from slimtui.ui.themes import load_palette

EXAMPLES = """\
slimtui inspect pwsh 1
slimtui inspect list --home ~/.claude
slimtui inspect --filter "text:timeout tool:bash"
slimtui inspect read 5 --set readMaxResultTokens=8000
slimtui inspect --file app.py --kind read --print
pytest | slimtui inspect --file -"""


def add_arguments(parser: ArgumentParser) -> None:
    add_choice_arguments(parser)
    common.add_store_arguments(parser)
    common.add_reading_arguments(parser)
    add = parser.add_argument
    add(
        "--print",
        action="store_true",
        help=_("print the comparison (the default without a terminal)"),
    )
    add("--filter", default="", metavar="TERMS", help=_(FILTER_HELP))
    add("--theme", metavar="NAME", help=_("dark, light, terminal, colorblind, or one of your own"))
    add("--ascii", action="store_true", help=_("draw with ASCII only"))


def run(args: Namespace) -> int:
    chosen = parse_filter(args.filter) if args.filter else None
    spent = ""

    def show_bill(sessions: list[Session]) -> None:
        """The logs are being read for the first time, so the app is some seconds away."""
        nonlocal spent
        bill = usage_bill(sessions, load_prices(None), common.scope_named(args))
        if bill.total:
            spent = bill.shown_total
            print(spent_line(bill), flush=True)

    is_for_app = sys.stdout.isatty() and not (args.json or args.print)
    workspace, selection = open_choice(args, show_bill if is_for_app else None)
    if args.json:
        common.print_json(_as_json(workspace, selection, chosen), workspace)
        return 0
    if args.print or not can_open_app():
        _print(workspace, selection, chosen, args)
        return 0
    return open_app(workspace, selection, chosen, args.theme, args.ascii, spent)


def _passing(
    selection: Selection, chosen: Filter | None, predictor: Predictor, workspace: Workspace
) -> Sequence[Result]:
    if chosen is None:
        return selection.results
    with common.progress_bar(_("Searching")) as progress:
        scope = chosen.scope_in(
            predictor.forecast(workspace.settings_by_home, progress=progress), progress
        )
    return within(scope, selection.results, workspace.store)


def _as_json(
    workspace: Workspace, selection: Selection, chosen: Filter | None
) -> list[dict[str, Any]]:
    predictor = Predictor(workspace.store)
    results = _passing(selection, chosen, predictor, workspace)
    with common.progress_bar(_("Slimming results")) as progress:
        rows = {
            result: result_json(result)
            | {"original": "\n".join(result.text.load()), "slimmed": slimmed.text}
            | slimmed.stats
            | {"changed": slimmed.changed, "type": slimmed.verdict.content_type}
            | {"source": result.original, "approximate": result.approximate}
            | {"agent": result.home.agent or None}
            for home, settings in workspace.settings_by_home.items()
            for result, slimmed in predictor.slim_each(
                [each for each in results if each.home == home], settings, progress
            )
        }
    return [rows[result] for result in results]


def _print(
    workspace: Workspace, selection: Selection, chosen: Filter | None, args: Namespace
) -> None:
    predictor, console = Predictor(workspace.store), common.console()
    palette = load_palette(args.theme or "terminal")
    is_ascii = args.ascii or Preferences.load().ascii
    common.print_tables(heading(workspace))
    for result in _passing(selection, chosen, predictor, workspace):
        settings = workspace.settings_for(result)
        slimmed, findings = predictor.slim(result, settings), predictor.findings(result, settings)
        print_comparison(
            console, palette, is_ascii, result_subject(result, lambda: predictor), slimmed, findings
        )
    with common.progress_bar(_("Slimming results")) as progress:
        forecast = predictor.forecast(workspace.settings_by_home, workspace.scope, progress)
    for group in strip_figures(forecast.totals, forecast.bill):
        print(" · ".join(f"{f.label} {f.value}{f' ({f.note})' * bool(f.note)}" for f in group))
