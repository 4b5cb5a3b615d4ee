"""`slimtui search`: the results that hold a text."""

import re
from argparse import ArgumentParser, Namespace

from slimtui.commands.common import (
    add_full_argument,
    add_scope_arguments,
    open_workspace,
    print_json,
    print_tables,
    progress_bar,
)
from slimtui.commands.starting import can_open_app, open_app
from slimtui.errors import SlimtuiError
from slimtui.i18n import _
from slimtui.ledger.selection import Filter, select
from slimtui.report.charts import Sentence
from slimtui.report.search import first_match, match_json, matches_table
from slimtui.stores.search import results_containing

EXAMPLES = """\
slimtui search ConnectionRefusedError
slimtui search "permission denied" --since 2026-12-01 --full
slimtui search 连接超时 --open
slimtui search TODO --case-sensitive --json"""


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("text", nargs="+", metavar="TEXT", help=_("the word or words to find"))
    add_scope_arguments(parser)
    add_full_argument(parser)
    parser.add_argument("--open", action="store_true", help=_("show the results in the app"))
    parser.add_argument(
        "--case-sensitive", action="store_true", help=_("tell capitals from small letters")
    )


def run(args: Namespace) -> int:
    # Under an ASCII locale, what was typed in UTF-8 arrives as surrogates.
    text = " ".join(args.text).encode(errors="surrogateescape").decode(errors="replace")
    if not text.strip():
        raise SlimtuiError(_("give a text to search for"))
    workspace = open_workspace(args)
    scope = workspace.scope
    if args.open and not args.json and can_open_app():
        chosen = Filter(f'text:"{text}"', scope, phrases=(text,))
        return open_app(workspace, select(workspace.store, None, None), chosen)
    sessions = workspace.sessions
    with progress_bar(_("Searching")) as progress:
        holding = results_containing(sessions, text, not args.case_sensitive, progress)
    found = sorted(filter(scope.has_result, holding), key=lambda result: -(result.time or 0))
    pattern = re.compile(re.escape(text), 0 if args.case_sensitive else re.IGNORECASE)
    matches = [first_match(result, pattern) for result in found[: None if args.json else args.most]]
    if args.json:
        print_json(list(map(match_json, matches)), workspace)
    elif not found:
        print_tables(_("No result holds this text."))
    else:
        opening = Sentence(_("Add --open to see them in the app."), "accent")
        print_tables(matches_table(matches, len(found)), [opening])
    return 0
