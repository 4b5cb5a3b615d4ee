"""What `apply`, `on` and `off` share: finding the agents, showing a plan, asking and writing."""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Collection, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import TextIO

lazy from rich.console import Console

from slimtui.agents import agent_names
from slimtui.agents.homes import find_homes, is_home
from slimtui.agents.installing import Configuration, Plan
from slimtui.commands.common import print_json, warn
from slimtui.errors import SlimtuiError, describe
from slimtui.i18n import _
from slimtui.live.targets import Target
from slimtui.report.words import plain
from slimtui.stores.model import Progress
lazy from slimtui.agents.opening import open_store
lazy from slimtui.bill.prices import load_prices
lazy from slimtui.ledger.predictor import Predictor

_DIFF_STYLES = {"+": "green", "-": "red", "@": "cyan"}
_YES = ("y", "yes", "ｙ", "是")

Facts = dict[str, object]
"""For `--json`."""


def add_writing_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("-y", "--yes", action="store_true", help=_("write without asking"))
    parser.add_argument(
        "--dry-run", action="store_true", help=_("print the diff and write nothing")
    )


def open_targets(args: Namespace) -> list[Target]:
    """Every home that the flags name; with none, all the user's."""
    homes = find_homes(args.homes, args.agent)
    if not homes:
        problem = (
            _("{path} is not the home of an agent. If it is to be one, say whose: --agent {names}")
            if args.homes
            else _("no agent's home was found. Name one with --home DIR, or with --agent {names}")
        )
        path = args.homes[0] if args.homes else ""
        raise SlimtuiError(problem.format(path=path, names="|".join(agent_names())))
    targets = [Target.open(one, args.profile, len(homes) > 1 and not args.profile) for one in homes]
    return those_that(targets, lambda config: config.profile) if args.profile else targets


def those_that(targets: list[Target], fits: Callable[[Configuration], object]) -> list[Target]:
    """If none fits, the first, whose plan will say why."""
    return [target for target in targets if fits(target.config)] or targets[:1]


def check_controls(targets: Sequence[Target], keys: Collection[str]) -> None:
    for key in keys:
        if not any(key in target.config.controls for target in targets):
            agents = ", ".join(dict.fromkeys(target.agent.title for target in targets))
            problem = _("{agents} has no setting for {key}")
            raise SlimtuiError(problem.format(agents=agents, key=key))


def open_predictor(target: Target, args: Namespace, progress: Progress) -> Predictor | None:
    """Of the sessions in its home; None for a home that is still empty."""
    if target.home.folder is None or not is_home(target.home.folder):
        return None
    return Predictor(open_store(target.home.folder, progress), prices=load_prices(args.prices))


def print_for_each(found: Sequence[Facts], leading: str) -> None:
    """The first for which `leading` is true stands at the top too."""
    print_json(next((one for one in found if one.get(leading)), found[0]) | {"agents": found})


def will_ask(args: Namespace) -> bool:
    return not (args.yes or args.dry_run) and bool(sys.stdin and sys.stdin.isatty())


def say(text: str, stream: TextIO | None = None, end: str = "\n") -> None:
    """On a terminal, lines break between words."""
    stream = stream or sys.stdout
    _console(stream).print(plain(text), end=end, soft_wrap=not stream.isatty())


def ask_yes_or_no(question: str, default: bool) -> bool:
    answer = _ask(f"{question} {'[Y/n]' if default else '[y/N]'}")
    return answer.lower() in _YES if answer else default and answer is not None


def ask_which(question: str, choices: Sequence[str]) -> str:
    numbered = {str(number): choice for number, choice in enumerate(choices, 1)}
    listed = "  ".join(f"{number}) {choice}" for number, choice in numbered.items())
    answer = _ask(f"{question} {listed}:") or ""
    if answer not in (*choices, *numbered):
        raise SlimtuiError(_("Nothing was written."))
    return answer if answer in choices else numbered[answer]


def carry_out(
    targets: Sequence[Target], make: Callable[[Target], tuple[Plan, Facts]], args: Namespace
) -> int:
    """For each home: plan, show, ask, write and tell. A fault in one does not stop the others.

    Returns the exit status.
    """
    # The backups of one command share a time, by which `--undo` takes them back together.
    started = datetime.now(UTC)
    found, has_failed, was_declined = [], False, False
    for index, target in enumerate(targets):
        if not args.json and (len(targets) > 1 or not args.homes):
            print("\n" * bool(index) + plain(target.heading.text), end="\n\n", flush=True)
        try:
            plan, facts = make(target)
            backups = _write_if_wanted(plan, args, started)
        except (SlimtuiError, OSError) as error:
            if len(targets) == 1:
                raise
            plan, facts, backups = Plan(refusal=describe(error)), {}, None
        found.append(target.as_json() | facts | _as_json(plan, backups))
        was_declined |= plan.can_write and backups is None and not args.dry_run
        if plan.problem:
            has_failed = True
            sys.stdout.flush()
            warn(plan.problem)
    if args.json:
        print_for_each(found, "written")
    return int(has_failed or (was_declined and not any(one["written"] for one in found)))


def _write_if_wanted(plan: Plan, args: Namespace, started: datetime) -> list[Path] | None:
    """Its backups, if it was written."""
    if not args.json:
        _show(plan, sys.stdout)
    elif plan.can_write and not (args.yes or args.dry_run):
        _show(plan, sys.stderr)
    backups = None
    if plan.can_write and not args.dry_run and (args.yes or _confirm(args)):
        backups = plan.write(started)
    elif not (plan.edits or plan.refusal or args.dry_run):
        plan.tidy()
    if not (args.json or plan.refusal):
        is_done = backups is not None or not plan.can_write
        say(plan.outcome if is_done else _("Nothing was written."))
        if backups and "undo" in args and any(edit.backup == "apply" for edit in plan.edits):
            hint = _("slimtui apply --undo takes it back; the backup is {backup}")
            say(hint.format(backup=backups[-1].name))
    return backups


def _console(stream: TextIO) -> Console:
    return Console(file=stream, markup=False, emoji=False, highlight=False, soft_wrap=True)


def _show(plan: Plan, stream: TextIO) -> None:
    console = _console(stream)
    if plan.refusal:
        groups = [[(line, "") for line in plan.snippet.split("\n")[:-1]]]
    else:
        groups = [
            [(str(change), "bold") for change in plan.changes],
            [(line, "") for line in plan.describe_files() if len(plan.edits) > 1],
            [(line, _DIFF_STYLES.get(line[:1], "")) for line in plan.diff.split("\n")[:-1]],
        ]
    for group in filter(None, groups):
        for line, style in group:
            console.print(plain(line), style=style)
        if not plan.refusal:
            console.print()
    for note in plan.notes:
        # Beside a snippet, stdout holds nothing else, so that it can be appended to a file.
        say(note, sys.stderr if plan.refusal else stream)


def _ask(question: str) -> str | None:
    """None once the input has ended."""
    sys.stdout.flush()
    say(question, sys.stderr, end=" ")
    line = sys.stdin.readline()
    return line.strip() if line else None


def _confirm(args: Namespace) -> bool:
    if not will_ask(args):
        raise SlimtuiError(_("there is no terminal to ask on; add --yes to write, or --dry-run"))
    return ask_yes_or_no(_("Write this change?"), False)


def _as_json(plan: Plan, backups: Sequence[Path] | None) -> Facts:
    shown = [str(edit.path) for edit in plan.edits if edit.is_shown]
    return {
        "written": backups is not None,
        "path": shown[-1] if shown else None,
        "backup": str(backups[-1]) if backups else None,
        "files": [{"path": str(edit.path), "action": edit.action} for edit in plan.edits],
        "changes": [change._asdict() for change in plan.changes],
        "questions": [question._asdict() for question in plan.questions],
        "diff": plan.diff,
        "snippet": plan.snippet,
        "notes": plan.notes,
        "refusal": plan.problem or None,
    }
