"""`slimtui snapshots`: the saved originals of an agent's store and of the `slim` command."""

import sys
import time
from argparse import ArgumentParser, Namespace
from collections import Counter
from math import inf
from pathlib import Path

from slimtui.agents import get_agent
from slimtui.agents.homes import existing, find_homes
from slimtui.commands.changing import ask_yes_or_no
from slimtui.commands.common import (
    add_full_argument,
    add_store_arguments,
    open_workspace,
    print_json,
    print_tables,
    progress_bar,
    scope_named,
    warn,
)
from slimtui.engines.recovery import DEFAULT_MAX_BYTES
from slimtui.errors import SlimtuiError, describe
from slimtui.i18n import _
from slimtui.ledger.workspace import Workspace
from slimtui.recovery.base import Limits
from slimtui.recovery.index import DAY_SECONDS
from slimtui.recovery.locations import LIVE_FOLDER, command_location
from slimtui.recovery.pruning import can_prune, prune
from slimtui.recovery.snapshots import Snapshot, VerifiedSnapshot, verify_snapshots
from slimtui.report.snapshots import amount, command_snapshots_parts, snapshots_parts
from slimtui.report.table import Section
from slimtui.report.words import plain_lines
from slimtui.stores.model import Home

EXAMPLES = """\
slimtui snapshots
slimtui snapshots 09bda5ab
slimtui snapshots --prune --older-than 7"""


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("id", nargs="?", metavar="ID", help=_("print the one whose id starts so"))
    add("--store", metavar="DIR", help=_("only those that slim --save-original saved there"))
    add("--older-than", type=float, metavar="DAYS", help=_("only those saved before then"))
    add("--prune", action="store_true", help=_("delete those that would be listed, after asking"))
    add("-y", "--yes", action="store_true", help=_("do not ask"))
    add_full_argument(parser)
    add_store_arguments(parser)


def run(args: Namespace) -> int:
    if not (args.older_than is None or args.older_than >= 0):
        raise SlimtuiError(_("--older-than takes a number of days from 0"))
    command_store = Path(command_location(args.store).store)
    if args.store and not command_store.is_dir():
        raise SlimtuiError(_("there is no folder {path}").format(path=command_store))
    homes = [] if args.store else _whole_homes(args)
    roots = [
        root
        for home in homes
        for root in get_agent(home.agent).live_host().snapshot_folders(str(home.folder))
    ]
    with progress_bar(_("Verifying snapshots")) as progress:
        own = verify_snapshots([command_store], progress)
    # With no agent on the machine, the demo would stand in for one.
    only_own = args.store or (own and not (args.homes or homes))
    workspace = None if only_own else open_workspace(args)
    if workspace and not (workspace.store.is_demo and (args.prune or roots)):
        roots += workspace.store.snapshot_roots
    with progress_bar(_("Verifying snapshots")) as progress:
        of_agent = verify_snapshots({root.resolve() for root in roots}, progress)
    of_agent, own = _chosen(of_agent, workspace, args), _chosen(own, workspace, args)
    if args.agent:
        own = []
    if args.id and len(of_agent + own) != 1:
        several = _("{count} snapshots have an id that starts with {id}; give more of it")
        message = several if of_agent or own else _("no snapshot has an id that starts with {id}")
        raise SlimtuiError(message.format(count=len(of_agent + own), id=args.id))
    if args.prune:
        stores = [command_store, *(Path(str(home.folder), LIVE_FOLDER) for home in homes)]
        return _prune([each.snapshot for each in of_agent + own], stores, args)
    if args.id:
        _print_text((of_agent + own)[0], workspace, args)
    elif args.json:
        print_json(_listing(of_agent + own, workspace), workspace)
    else:
        parts: list[Section] = []
        if workspace and (of_agent or not own):
            parts += snapshots_parts(of_agent, workspace.store)
        if own or not workspace:
            parts += command_snapshots_parts(own, command_store)
        if of_agent or own:
            parts.append(_("To print one: slimtui snapshots ID. To delete them: add --prune."))
        print_tables(*parts, most=args.most)
    return 0


def _whole_homes(args: Namespace) -> list[Home]:
    """Not those of which just a log or a project is named. Their originals may have no log."""
    named = set(map(existing, args.homes))
    return [
        home for home in find_homes(args.homes, args.agent) if not named or home.folder in named
    ]


def _chosen(
    found: list[VerifiedSnapshot], workspace: Workspace | None, args: Namespace
) -> list[VerifiedSnapshot]:
    latest = inf if args.older_than is None else time.time() - args.older_than * DAY_SECONDS
    scope = scope_named(args)
    sessions = {session.id for session in workspace.sessions} if workspace else set()

    def is_chosen(snapshot: Snapshot) -> bool:
        return (
            snapshot.id.startswith(args.id or "")
            and (snapshot.created or 0) < latest
            and scope.has_time(snapshot.created)
            and (snapshot.session_id in sessions or not (scope.project or scope.session))
        )

    return [each for each in found if is_chosen(each.snapshot)]


def _prune(snapshots: list[Snapshot], stores: list[Path], args: Namespace) -> int:
    snapshots = list(filter(can_prune, snapshots))
    if snapshots and not args.yes and not _confirm(snapshots):
        snapshots = []
    errors = prune(snapshots, stores)
    for error in errors.values():
        warn(describe(error))
    deleted = [snapshot for snapshot in snapshots if snapshot.folder not in errors]
    size = sum(snapshot.total_bytes for snapshot in deleted)
    if args.json:
        print_json({"deleted": [snapshot.id for snapshot in deleted], "bytes": size})
    else:
        message = _("Deleted {amount}.") if deleted else _("Nothing was deleted.")
        print(message.format(amount=amount(deleted)))
    return 1 if errors else 0


def _confirm(snapshots: list[Snapshot]) -> bool:
    question = _(
        "Delete {amount}? Agents can then no longer get those lines back, and the ledger loses "
        "those originals."
    ).format(amount=amount(snapshots))
    if not (sys.stdin and sys.stdin.isatty()):
        raise SlimtuiError(f"{question} " + _("There is no terminal to ask on; add --yes."))
    return ask_yes_or_no(question, False)


def _print_text(each: VerifiedSnapshot, workspace: Workspace | None, args: Namespace) -> None:
    text = "\n".join(each.snapshot.load().values())
    if args.json:
        print_json(_as_json(each) | {"text": text}, workspace)
    else:
        print(plain_lines(text) if sys.stdout.isatty() else text, end="")


def _listing(found: list[VerifiedSnapshot], workspace: Workspace | None) -> dict[str, object]:
    roots: Counter[str] = Counter()
    for snapshot, _state in found:
        roots[str(snapshot.folder.parent)] += snapshot.total_bytes
    return {
        "quotaBytes": Limits.of(workspace.settings).max_bytes if workspace else DEFAULT_MAX_BYTES,
        "roots": roots,
        "snapshots": list(map(_as_json, found)),
    }


def _as_json(each: VerifiedSnapshot) -> dict[str, object]:
    snapshot = each.snapshot
    return {
        "artifactId": snapshot.id,
        "session": snapshot.session_id,
        "callId": snapshot.call_id,
        "bytes": snapshot.total_bytes,
        "state": each.state,
        "created": snapshot.created,
        "expires": snapshot.expires,
        "unfinished": snapshot.is_unfinished,
        "command": snapshot.command,
    }
