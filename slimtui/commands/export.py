"""`slimtui export`: comparisons, or without a choice of results the store's audit, as HTML."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from slimtui.bill.prices import load_prices
from slimtui.commands.choosing import add_choice_arguments, open_choice
from slimtui.commands.common import (
    add_prices_argument,
    add_scope_arguments,
    print_json,
    progress_bar,
)
from slimtui.export import check_target, export_comparisons, export_ledger
from slimtui.i18n import _
from slimtui.ledger.predictor import Predictor
from slimtui.ledger.selection import within
from slimtui.report.comparison.subject import result_subject
from slimtui.report.words import plain

EXAMPLES = """\
slimtui export -o audit.html
slimtui export --with-text -o private-audit.html
slimtui export pwsh 1 -o comparison.html
slimtui export --file build.log --engine focus -o build.html"""


def add_arguments(parser: ArgumentParser) -> None:
    add_choice_arguments(parser)
    add_scope_arguments(parser)
    add_prices_argument(parser)
    add = parser.add_argument
    add(
        "-o",
        "--output",
        type=Path,
        default=Path("slimtui.html"),
        metavar="FILE",
        help=_("the file to write"),
    )
    add(
        "--with-text",
        action="store_true",
        help=_("add prompts, commands, hidden lines and full paths to the audit"),
    )
    add("--force", action="store_true", help=_("replace the file if it exists"))


def run(args: Namespace) -> int:
    workspace, selection = open_choice(args)
    check_target(args.output, workspace, args.force)
    predictor = Predictor(workspace.store, prices=load_prices(args.prices))
    with progress_bar(_("Slimming results")) as progress:
        if args.tool or args.file:
            results = within(workspace.scope, selection.results, workspace.store)
            subjects = [result_subject(result, lambda: predictor) for result in results]
            export_comparisons(args.output, workspace, predictor, subjects, progress)
        else:
            export_ledger(args.output, workspace, predictor, progress, args.with_text)
    if args.json:
        print_json({"path": str(args.output)}, workspace)
    else:
        print(plain(_("Exported to {path}").format(path=args.output)))
    return 0
