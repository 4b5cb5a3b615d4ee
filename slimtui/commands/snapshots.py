"""`slimtui snapshots`: the originals that the plugin saved."""

import sys
from argparse import ArgumentParser, Namespace

from slimtui.commands.common import (
    add_store_arguments,
    open_workspace,
    print_json,
    print_tables,
    progress_bar,
)
from slimtui.errors import SlimtuiError
from slimtui.i18n import _
from slimtui.ledger.serving import PLUGIN
from slimtui.report.plugin import Checked, root_sizes, snapshots_parts, verify_snapshots
from slimtui.report.words import plain_lines

EXAMPLES = """\
slimtui snapshots
slimtui snapshots 09bda5ab"""


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("id", nargs="?", metavar="ID", help=_("print the one whose id starts so"))
    add_store_arguments(parser)


def run(args: Namespace) -> int:
    workspace = open_workspace(args)
    quota = workspace.config.settings(PLUGIN)["recovery.maxBytes"]
    with progress_bar(_("Verifying snapshots")) as progress:
        rows = verify_snapshots(workspace.store, progress)
    if args.id:
        found = [row for row in rows if row.snapshot.id.startswith(args.id)]
        if len(found) != 1:
            message = _("{count} snapshots have an id that starts with {id}")
            raise SlimtuiError(message.format(count=len(found), id=args.id))
        text = "\n".join(found[0].snapshot.load().values())
        if args.json:
            print_json(_as_json(found[0]) | {"text": text}, workspace)
        else:
            print(plain_lines(text) if sys.stdout.isatty() else text, end="")
    elif args.json:
        roots = {str(root): size for root, size in root_sizes(rows).items()}
        listing = {"quotaBytes": quota, "roots": roots, "snapshots": list(map(_as_json, rows))}
        print_json(listing, workspace)
    else:
        print_tables(*snapshots_parts(rows, workspace.store, quota))
    return 0


def _as_json(row: Checked) -> dict[str, object]:
    snapshot = row.snapshot
    return {
        "artifactId": snapshot.id,
        "session": snapshot.session_id,
        "callId": snapshot.call_id,
        "bytes": snapshot.total_bytes,
        "state": row.state,
    }
