"""What `apply`, `on` and `off` share: finding the agent, showing a plan, asking and writing."""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TextIO

lazy from rich.console import Console

from slimtui.agents import agent_names, all_agents, get_agent
from slimtui.agents.base import Agent
from slimtui.agents.homes import find_homes, is_home
from slimtui.agents.installing import Configuration, Plan
from slimtui.agents.live_files import FOLDER
from slimtui.commands.common import print_json
from slimtui.errors import SlimtuiError
from slimtui.i18n import _
from slimtui.report.words import plain
from slimtui.stores.model import Progress
lazy from slimtui.agents.opening import open_store
lazy from slimtui.bill.prices import load_prices
lazy from slimtui.ledger.predictor import Predictor

_DIFF_STYLES = {"+": "green", "-": "red", "@": "cyan"}
_YES = ("y", "yes", "ｙ", "是")


def add_writing_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("-y", "--yes", action="store_true", help=_("write without asking"))
    parser.add_argument(
        "--dry-run", action="store_true", help=_("print the diff and write nothing")
    )


def open_configuration(args: Namespace, prefers_on: bool = False) -> tuple[Agent, Configuration]:
    """Of the agent that the flags name. `prefers_on`: without any, of one that slimtui is on in."""
    home = next(iter(args.homes), None)
    if found := find_homes(args.homes, args.agent):
        running = (h for h in found if prefers_on and h.folder and (h.folder / FOLDER).is_dir())
        chosen = next(running, found[0])
        agent = get_agent(chosen.agent)
        return agent, agent.configuration(chosen.folder, args.profile)
    problem = (
        _("{path} is not the home of an agent. If it is to be one, say whose: --agent {names}")
        if home
        else _("no agent's home was found. Name one with --home DIR, or with --agent {names}")
    )
    raise SlimtuiError(problem.format(path=home, names="|".join(agent_names())))


def open_predictor(config: Configuration, args: Namespace, progress: Progress) -> Predictor | None:
    """Of the sessions in its home; None for a home that is still empty."""
    if config.home is None or not is_home(config.home):
        return None
    return Predictor(open_store(config.home, progress), prices=load_prices(args.prices))


def heading(agent: Agent, config: Configuration, args: Namespace) -> str:
    """Which agent is meant, and how to mean another if the user has one and did not say."""
    others = [one.name for one in all_agents() if one is not agent and one.usual_home().is_dir()]
    parts = [agent.title, str(config.home)]
    if others and not (args.homes or args.agent):
        parts.append(_("for another, add --agent {names}").format(names="|".join(others)))
    return plain(" · ".join(parts))


def facts_of(agent: Agent, config: Configuration) -> dict[str, object]:
    return {"agent": agent.name, "home": str(config.home), "profile": config.profile}


def will_ask(args: Namespace) -> bool:
    return not (args.yes or args.dry_run) and bool(sys.stdin and sys.stdin.isatty())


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


def carry_out(plan: Plan, args: Namespace, facts: Mapping[str, object]) -> int:
    """Show it, ask, write and tell. `facts` are for `--json`. Returns the exit status."""
    asks = not (args.yes or args.dry_run)
    if not args.json:
        _show(plan, sys.stdout)
    elif asks and plan.can_write:
        _show(plan, sys.stderr)
    written = plan.can_write and not args.dry_run and (args.yes or _confirm(args))
    backups = plan.write() if written else []
    if args.json:
        print_json({"written": written, **facts, **_as_json(plan, backups)})
    if plan.refusal:
        raise SlimtuiError(plan.refusal)
    if not args.json:
        print(plain(plan.outcome) if written or not plan.can_write else _("Nothing was written."))
        if written and any(edit.backup == "apply" for edit in plan.edits):
            hint = _("slimtui apply --undo takes it back; the backup is {backup}")
            print(plain(hint.format(backup=backups[0].name)))
    return int(plan.can_write and asks and not written)


def _show(plan: Plan, stream: TextIO) -> None:
    console = Console(file=stream, markup=False, emoji=False, highlight=False, soft_wrap=True)
    if plan.refusal:
        groups = [[(line, "") for line in plan.snippet.split("\n")[:-1]]]
    else:
        groups = [
            [(f"{key}: {old} → {new}", "bold") for key, old, new in plan.changes],
            [(edit.describe(), "") for edit in plan.edits if len(plan.edits) > 1],
            [(line, _DIFF_STYLES.get(line[:1], "")) for line in plan.diff.split("\n")[:-1]],
        ]
    for group in filter(None, groups):
        for line, style in group:
            console.print(plain(line), style=style)
        if not plan.refusal:
            console.print()
    for note in plan.notes:
        # Beside a snippet, stdout holds nothing else, so that it can be appended to a file.
        print(plain(note), file=sys.stderr if plan.refusal else stream)


def _ask(question: str) -> str | None:
    """None once the input has ended."""
    sys.stdout.flush()
    print(plain(question), end=" ", file=sys.stderr, flush=True)
    line = sys.stdin.readline()
    return line.strip() if line else None


def _confirm(args: Namespace) -> bool:
    if not will_ask(args):
        raise SlimtuiError(_("there is no terminal to ask on; add --yes to write, or --dry-run"))
    return ask_yes_or_no(_("Write this change?"), False)


def _as_json(plan: Plan, backups: Sequence[Path]) -> dict[str, object]:
    shown = [str(edit.path) for edit in plan.edits if edit.is_shown]
    return {
        "path": shown[-1] if shown else None,
        "backup": str(backups[-1]) if backups else None,
        "files": [{"path": str(edit.path), "action": edit.action} for edit in plan.edits],
        "changes": [change._asdict() for change in plan.changes],
        "questions": [question._asdict() for question in plan.questions],
        "diff": plan.diff,
        "snippet": plan.snippet,
        "notes": plan.notes,
        "refusal": plan.refusal or None,
    }
