"""`slimtui inspect`: the app, or the same comparison printed or as JSON."""

import os
import sys
from argparse import ArgumentParser, Namespace
from typing import Any

from slimtui.commands import common
from slimtui.commands.choosing import add_choice_arguments, open_choice, reopen_keyboard
from slimtui.i18n import _
from slimtui.ledger.selection import Selection
from slimtui.ledger.workspace import Workspace

EXAMPLES = """\
slimtui inspect pwsh 1
slimtui inspect list --home ~/.claude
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
    add("--theme", metavar="NAME", help=_("dark, light, terminal, colorblind, or one of your own"))
    add("--ascii", action="store_true", help=_("draw with ASCII only"))


def run(args: Namespace) -> int:
    workspace, selection = open_choice(args)
    if args.json:
        common.print_json(_as_json(workspace, selection), workspace)
        return 0
    if args.print or not sys.stdout.isatty() or not (os.isatty(0) or reopen_keyboard()):
        _print(workspace, selection, args)
        return 0
    # The kitty keyboard protocol garbles what an input method commits.
    os.environ.setdefault("TEXTUAL_DISABLE_KITTY_KEY", "1")
    from slimtui.ui.app import SlimtuiApp, run_app

    return run_app(SlimtuiApp(workspace, selection, args.theme, args.ascii))


def _as_json(workspace: Workspace, selection: Selection) -> list[dict[str, Any]]:
    from slimtui.ledger.auditor import Auditor
    from slimtui.report.findings import result_json

    auditor = Auditor(workspace.store)
    with common.progress_bar(_("Slimming results")) as progress:
        rows = {
            result: result_json(result)
            | {"original": "\n".join(result.text.load()), "slimmed": slimmed.text}
            | slimmed.stats
            | {"changed": slimmed.changed, "type": slimmed.verdict.content_type}
            | {"source": result.original, "approximate": result.approximate}
            for result, slimmed in auditor.slim_each(
                selection.results, workspace.settings, progress
            )
        }
    return [rows[result] for result in selection.results]


def _print(workspace: Workspace, selection: Selection, args: Namespace) -> None:
    from slimtui.commands.audit import run_audit
    from slimtui.ledger.auditor import Auditor
    from slimtui.ledger.scope import WHOLE_STORE
    from slimtui.report.heading import heading
    from slimtui.report.strip import strip_figures
    from slimtui.report.subject import result_subject
    from slimtui.ui.preferences import Preferences
    from slimtui.ui.printing import print_comparison
    from slimtui.ui.themes import load_palette

    auditor, settings, console = Auditor(workspace.store), workspace.settings, common.console()
    palette = load_palette(args.theme or "terminal")
    is_ascii = args.ascii or Preferences.load().ascii
    common.print_tables(heading(workspace))
    for result in selection.results:
        slimmed, findings = auditor.slim(result, settings), auditor.findings(result, settings)
        print_comparison(
            console, palette, is_ascii, result_subject(result, lambda: auditor), slimmed, findings
        )
    for group in strip_figures(run_audit(auditor, workspace, WHOLE_STORE).totals):
        print(" · ".join(f"{figure.label} {figure.value}" for figure in group))
