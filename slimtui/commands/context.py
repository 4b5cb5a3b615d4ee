"""`slimtui context`: one session's context audit, and the what-ifs on its history."""

from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from slimtui.commands.common import (
    Report,
    add_prices_argument,
    add_store_arguments,
    open_workspace,
    print_json,
    print_tables,
    progress_bar,
    warn,
)
from slimtui.errors import SlimtuiError
from slimtui.i18n import _
from slimtui.ledger.auditor import Auditor
from slimtui.ledger.context import Timeline, find_session
from slimtui.ledger.context_options import AUDIT, row_settings
from slimtui.ledger.prices import load_prices
from slimtui.ledger.whatif import STRATEGIES, lever_settings, what_ifs
from slimtui.ledger.workspace import Workspace
from slimtui.report import context, whatif
from slimtui.report.table import Table
from slimtui.report.words import plain
from slimtui.stores.model import Session

EXAMPLES = """\
slimtui context
slimtui context 3f2a --step 12
slimtui context --all --provider-cached
slimtui context --strategy cold --set reasoning.budgetTokens=300
slimtui context --set selective-context.pressureThresholdTokens=50000"""
MAX_ROWS = 12


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("session", nargs="?", metavar="SESSION", help=_("an id or its start (default: the latest)"))
    add_store_arguments(parser)
    add("--step", type=int, metavar="N", help=_("the request to audit, from 1 (default: the last)"))
    add("--all", action="store_true", help=_("list the sessions, with what-ifs over all of them"))
    add("--full", action="store_true", help=_("print every step and every rewrite"))
    add("--strategy", choices=STRATEGIES, help=_("the reasoning strategy to show step by step"))
    add_prices_argument(parser)
    add(
        "--provider-cached",
        action="store_true",
        help=_("assume that the provider has cached the reasoning that it generated"),
    )


def run(args: Namespace) -> int:
    if args.all and (args.session or args.step is not None):
        raise SlimtuiError(_("--all takes neither a session nor --step"))
    workspace = open_workspace(args)
    if args.all:
        sessions = workspace.store.sessions
        parts, value = _overview(sessions)
    else:
        sessions = [find_session(workspace.store, args.session)]
        parts, value = _audit(workspace, sessions[0], args)
    lever_parts, value["whatIfs"] = _what_ifs(workspace, sessions, args)
    if args.json:
        print_json(value, workspace)
    else:
        print_tables(*parts, *lever_parts)
    return 0


def _overview(sessions: Sequence[Session]) -> Report:
    table = context.sessions_table(sessions)
    keys = ("session", "title", "started", "requests", "sentTokens")
    rows = [
        {key: column.value(session) for key, column in zip(keys, table.columns, strict=True)}
        for session in table.rows
    ]
    return [table], {"sessions": rows}


def _audit(workspace: Workspace, session: Session, args: Namespace) -> Report:
    timeline = Timeline(session)
    steps = timeline.steps
    number = len(steps) if args.step is None else args.step
    audit = timeline.audit(number, row_settings(workspace, AUDIT))
    for gap in session.gaps:
        warn(gap)
    with progress_bar(_("Slimming results")) as progress:
        auditor = Auditor(workspace.store)
        predicted = timeline.predicted(auditor, workspace.settings, progress)
    heading = [f"{session.id}  {plain(session.title)[:80]}", context.headline(session, audit)]
    if args.session is None and len(workspace.store.sessions) > 1:
        heading.append(_("This is the latest session; --all lists the others."))
    shown = steps if args.full else context.telling_steps(steps, audit.step)
    tables: list[Table[Any]] = [
        context.series_table(steps, predicted, shown),
        context.makeup_table(session, audit, predicted[number - 1]),
        context.largest_table(audit),
        context.compactions_table(audit),
        context.advice_table(audit),
    ]
    parts: list[Table[Any] | str] = ["\n".join(heading), *(t for t in tables if t.rows)]
    return parts, context.audit_json(session, audit, steps, predicted)


def _what_ifs(workspace: Workspace, sessions: Sequence[Session], args: Namespace) -> Report:
    selective, slimmer = lever_settings(workspace, workspace.settings)
    prices = load_prices(args.prices)
    with progress_bar(_("Replaying history")) as progress:
        levers = what_ifs(sessions, selective, slimmer, prices, args.provider_cached, progress)
    configured = slimmer["reasoning.strategy"]
    detailed = (selective.engine, args.strategy or configured.replace("never", "auto"))
    parts: list[Table[Any] | str] = [whatif.levers_table(levers, prices, args.provider_cached)]
    for lever in levers:
        if lever.name not in detailed:
            continue
        table = whatif.rewrites_table(lever, prices)
        if not table.rows:
            parts.append(whatif.why_idle(lever, selective, slimmer))
        elif args.full or len(table.rows) <= MAX_ROWS:
            parts.append(table)
        else:
            note = _("The first {shown} of {count}; --full prints all.")
            note = note.format(shown=MAX_ROWS, count=len(table.rows))
            parts.append(replace(table, rows=table.rows[:MAX_ROWS], note=note))
    return parts, whatif.what_ifs_json(levers, prices, args.provider_cached)
