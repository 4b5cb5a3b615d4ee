"""`slimtui apply`: show what would change in cordis.patch.yml, ask, and write it."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TextIO

from slimtui.agents.dsh.cordis import Config, load_config
from slimtui.agents.dsh.cordis.plan import Plan, plan_change, plan_undo, write
from slimtui.agents.opening import find_dsh_home
from slimtui.commands.common import add_store_arguments, print_json
from slimtui.engines import get_engine
from slimtui.errors import SlimtuiError
from slimtui.i18n import _
from slimtui.ledger.context_options import DEFAULTS
from slimtui.ledger.workspace import assign, parse_assignments
from slimtui.report.words import plain

EXAMPLES = """\
slimtui apply --set maxResultTokens=3000 --set readMaxResultTokens=8000
slimtui apply --profile web --set recovery.enabled=false --dry-run
slimtui apply --engine noise-filter --set tailLines=30 --yes
slimtui apply --set context-audit.contextLimitTokens=1000000
slimtui apply --unset maxResultTokens
slimtui apply --undo"""
_DIFF_STYLES = {"+": "green", "-": "red", "@": "cyan"}


def add_arguments(parser: ArgumentParser) -> None:
    add_store_arguments(parser)
    add = parser.add_argument
    add(
        "--unset",
        action="append",
        default=[],
        metavar="KEY",
        help=_("remove a key from the config, so that its default holds; repeatable"),
    )
    add("--undo", action="store_true", help=_("take back the latest apply"))
    add("-y", "--yes", action="store_true", help=_("write without asking"))
    add("--dry-run", action="store_true", help=_("print the diff and write nothing"))


def run(args: Namespace) -> int:
    if args.undo == bool(args.set or args.unset):
        raise SlimtuiError(_("give either --set KEY=VALUE or --unset KEY, or else --undo"))
    config = load_config(find_dsh_home(args.home and args.home.expanduser()), args.profile)
    plan = plan_undo(config) if args.undo else _plan(config, args)
    asks = not (args.yes or args.dry_run)
    if not args.json:
        _show(plan, sys.stdout)
    elif asks and plan.can_write:
        _show(plan, sys.stderr)
    written = plan.can_write and not args.dry_run and (args.yes or _confirm())
    backup = write(plan) if written else None
    if args.json:
        print_json(_as_json(plan, written, backup))
    if plan.refusal:
        raise SlimtuiError(plan.refusal)
    if not args.json:
        print(plain(_outcome(plan, written, backup)))
    return int(plan.can_write and asks and not written)


def _plan(config: Config, args: Namespace) -> Plan:
    assignments = parse_assignments(args.set)
    prefixes = {key.partition(".")[0] for key in (*assignments, *args.unset)}
    rows = {prefix if prefix in DEFAULTS else args.engine for prefix in prefixes}
    if len(rows) > 1:
        raise SlimtuiError(
            _("apply changes one plugin at a time, not {names}").format(
                names=" + ".join(sorted(rows))
            )
        )
    row = rows.pop()
    assignments = {key.removeprefix(f"{row}."): text for key, text in assignments.items()}
    defaults = DEFAULTS.get(row) or get_engine(row).defaults()
    settings = assign(config.plugin(row).settings(defaults, lenient=True), assignments)
    unset = [key.removeprefix(f"{row}.") for key in args.unset]
    return plan_change(config, settings, assignments, unset)


def _show(plan: Plan, stream: TextIO) -> None:
    from rich.console import Console

    console = Console(file=stream, markup=False, emoji=False, highlight=False, soft_wrap=True)
    if plan.refusal:
        lines = [(line, "") for line in plan.snippet.split("\n")[:-1]]
    else:
        lines = [(f"{key}: {old} → {new}", "bold") for key, old, new in plan.changes]
        lines += [("", "")] * bool(lines)
        lines += [(line, _DIFF_STYLES.get(line[:1], "")) for line in plan.diff.split("\n")]
    for line, style in lines:
        console.print(plain(line), style=style)
    for note in plan.notes:
        # Beside a snippet, stdout holds nothing else, so that it can be appended to a file.
        print(plain(note), file=sys.stderr if plan.refusal else stream)


def _confirm() -> bool:
    if not (sys.stdin and sys.stdin.isatty()):
        raise SlimtuiError(_("there is no terminal to ask on; add --yes to write, or --dry-run"))
    print(_("Write this change? [y/N]"), end=" ", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes", "ｙ", "是")


def _outcome(plan: Plan, written: bool, backup: Path | None) -> str:
    if not plan.can_write:
        return _("Nothing to change: the config already has these settings.")
    if not written:
        return _("Nothing was written.")
    if backup is None:
        return _("Restored {file}.").format(file=plan.path)
    return _("Written. slimtui apply --undo takes it back; the backup is {backup}").format(
        backup=backup.name
    )


def _as_json(plan: Plan, written: bool, backup: Path | None) -> dict[str, object]:
    return {
        "written": written,
        "profile": plan.config.profile,
        "path": plan.path and str(plan.path),
        "backup": backup and str(backup),
        "changes": [change._asdict() for change in plan.changes],
        "diff": plan.diff,
        "snippet": plan.snippet,
        "notes": plan.notes,
        "refusal": plan.refusal or None,
    }
