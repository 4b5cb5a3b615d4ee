"""`slimtui context`: which session blew up and why, and the what-ifs on its history."""

from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from slimtui.bill.billing import Billing
from slimtui.bill.prices import load_prices
from slimtui.commands.common import (
    Report,
    add_full_argument,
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
from slimtui.ledger.context.compaction import (
    latest_compactions,
    review_compaction,
    summary_compactions,
)
from slimtui.ledger.context.timeline import Timeline, find_session
from slimtui.ledger.predictor import Predictor
from slimtui.ledger.workspace import Workspace, assign, parse_assignments
from slimtui.levers import all_what_ifs
from slimtui.levers.context_audit import AUDIT
from slimtui.levers.reasoning import STRATEGIES, reasoning_settings
from slimtui.levers.rewriting import WhatIf, try_out
from slimtui.levers.selective_context import SELECTIVE
from slimtui.report import whatif
from slimtui.report.bill import bill_warnings, tools_json, tools_table
from slimtui.report.charts import Sentence
from slimtui.report.context import advice, compaction, sessions
from slimtui.report.context import tables as context
from slimtui.report.table import Section, Table
from slimtui.report.words import moment, plain, short_id
from slimtui.stores.model import Session

EXAMPLES = """\
slimtui context --all
slimtui context --sort cost
slimtui context 3f2a
slimtui context 3f2a --step 12 --full
slimtui context --compaction
slimtui context --strategy cold --set reasoning.budgetTokens=300
slimtui context --set selective-context.pressureThresholdTokens=50000"""
_CHART_ROWS = 12
_LONGEST_TITLE = 50
_HELD_ROWS = 12


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("session", nargs="?", metavar="SESSION", help=_("an id or its start (default: the latest)"))
    add_store_arguments(parser)
    add(
        "--step",
        type=int,
        metavar="N",
        help=_("the request to look into, from 1 (default: the largest)"),
    )
    add(
        "--compaction",
        action="store_true",
        help=_("show what a compaction dropped: the latest, or the last before --step"),
    )
    add("--all", action="store_true", help=_("list the sessions, largest first"))
    add("--sort", choices=sessions.ORDERS, help=_("list the sessions by this figure"))
    add_full_argument(parser)
    add("--strategy", choices=STRATEGIES, help=_("the reasoning strategy to show step by step"))
    add_prices_argument(parser)
    add(
        "--provider-cached",
        action="store_true",
        help=_("assume that the provider has cached the reasoning that it generated"),
    )


def run(args: Namespace) -> int:
    lists_all = args.all or args.sort
    if lists_all and (args.session or args.step is not None or args.compaction):
        raise SlimtuiError(_("--all takes no session, --step or --compaction"))
    # These options are the what-ifs' own, whichever engine slims the results.
    reasoning = [item for item in args.set if item.lstrip().startswith("reasoning.")]
    args.set = [item for item in args.set if item not in reasoning]
    workspace = open_workspace(args)
    slimmer = reasoning_settings(workspace.settings, workspace.plugin_settings)
    what_ifs = all_what_ifs(
        assign(slimmer, parse_assignments(reasoning)), workspace.plugin_settings
    )
    is_tuned = reasoning or workspace.assignments_for(SELECTIVE.engine)
    in_detail = bool(args.most is None or args.strategy or args.provider_cached or is_tuned)
    predictor = Predictor(workspace.store, prices=load_prices(args.prices))
    billing = predictor.billing
    if args.compaction:
        parts, value = _compaction(workspace, billing, args)
    elif lists_all:
        shown = workspace.sessions
        parts, value = _overview(workspace, billing, args)
    else:
        shown = [find_session(workspace.store, args.session, workspace.scope)]
        parts, value = _one_session(workspace, predictor, shown[0], args)
    if not args.compaction and (args.json or not lists_all or in_detail):
        what_if_parts, value["whatIfs"] = _what_ifs(what_ifs, billing, shown, in_detail, args)
        parts = [*parts, *what_if_parts]
    if args.json:
        print_json(value, workspace)
    elif lists_all or in_detail or args.step is not None:
        print_tables(*parts)
    else:
        print_tables(parts[0], if_room=parts[1:])
    return 0


def _compaction(workspace: Workspace, billing: Billing, args: Namespace) -> Report:
    named = [find_session(workspace.store, args.session)] if args.session else workspace.sessions
    found = latest_compactions(named)
    early = (each for each in found if args.step is None or each[1].request < args.step)
    if (chosen := next(early, None)) is None:
        raise SlimtuiError(_("no compaction is logged here; add --demo to see one"))
    session, bill = chosen[0], billing.bill(chosen[:1])
    review = review_compaction(Timeline(session, billing), chosen[1], billing)
    heading = [_title(session), Sentence(compaction.sizes(review), "strong")]
    heading += compaction.verdict(review, bill)
    if (others := len(found) - 1) > 0:
        note = _("Other compactions: {count}. Name a session and --step, or press D in the app.")
        heading.append(Sentence(note.format(count=others), "muted"))
    held = compaction.held_table(review, with_mentions=True)
    refetches = compaction.refetch_table(review, bill).top(args.most)
    return [
        heading,
        held if args.most is None else compaction.gravest_first(held).top(_HELD_ROWS),
        *[refetches] * bool(review.refetches),
        *["\n".join(review.summary)] * (args.most is None),
    ], compaction.review_json(review)


def _title(session: Session) -> Sentence:
    title = plain(sessions.session_title(session))[:_LONGEST_TITLE]
    return Sentence(f"{plain(short_id(session.id))}  {moment(session.started)}  {title}", "accent")


def _overview(workspace: Workspace, billing: Billing, args: Namespace) -> Report:
    every = workspace.sessions
    rows = sessions.session_rows(every, billing, args.sort or "peak")
    value: dict[str, Any] = {"sessions": list(map(sessions.session_json, rows))}
    if not rows:
        return [
            _("{store} has no session with a request").format(store=workspace.store.label)
        ], value
    next_step = _("To see what filled one: slimtui context {id}")
    if any(row.compactions for row in rows):
        next_step += "\n" + _("To see what a compaction dropped: slimtui context --compaction")
    name = _shortest_name(rows[0].session, workspace.store.sessions)
    return [
        sessions.overview(rows),
        sessions.sessions_table(rows).top(args.most),
        [Sentence(text, "warning") for text in bill_warnings(billing.bill(every))],
        [Sentence(next_step.format(id=name), "accent")],
    ], value


def _shortest_name(session: Session, every: Sequence[Session]) -> str:
    name = short_id(session.id)
    is_unique = sum(short_id(other.id).startswith(name) for other in every) == 1
    return plain(name if is_unique else session.id)


def _one_session(
    workspace: Workspace, predictor: Predictor, session: Session, args: Namespace
) -> Report:
    if not session.requests:
        raise SlimtuiError(_("session {id} has no request").format(id=session.id))
    billing, workspace = predictor.billing, workspace.led_by(session.home)
    timeline, options = Timeline(session, billing), workspace.plugin_settings(AUDIT)
    contents = timeline.contents(timeline.peak.number if args.step is None else args.step, options)
    (row,) = sessions.session_rows([session], billing)
    for gap in session.gaps:
        warn(gap)
    with progress_bar(_("Slimming results")) as progress:
        predicted = timeline.would_be(predictor, workspace.choice(session.home), progress).sizes
    heading = [
        _title(session),
        *advice.verdict(timeline, options, row.bill),
        *advice.advice(timeline, options, row.bill, predicted),
        *(Sentence(text, "warning") for text in bill_warnings(row.bill)),
    ]
    if row.compactions:
        note = _("To see what a compaction dropped: slimtui context {id} --compaction")
        name = _shortest_name(session, workspace.store.sessions)
        heading.append(Sentence(note.format(id=name), "accent"))
    if args.session is None and len(workspace.store.sessions) > 1:
        note = _("This is the latest session. To find the largest: slimtui context --all")
        heading.append(Sentence(note, "muted"))
    is_full = args.most is None
    shown = (
        timeline.steps if is_full else context.steps_to_show(timeline, contents.step, _CHART_ROWS)
    )
    makeup = context.makeup_table(session, contents, predicted[contents.step.number - 1])
    tables: list[Table[Any]] = [
        advice.peak_table(timeline) if args.step is None else makeup,
        context.largest_table(contents),
        context.series_table(timeline.steps, predicted, shown),
        context.compaction_table(timeline, contents),
        replace(tools_table(row.bill), note="").top(args.most),
    ]
    value = sessions.session_json(row) | context.contents_json(timeline, contents, predicted)
    value |= {
        "compactionCount": row.compactions,
        "filledBy": advice.peak_json(timeline),
        "advice": advice.advice_json(timeline, options, row.bill),
        "toolDefinitions": tools_json(row.bill),
    }
    if args.json:
        reviews = (review_compaction(timeline, c, billing) for c in summary_compactions(session))
        value["compactionReviews"] = list(map(compaction.review_json, reviews))
    return [heading, *(table for table in tables if table.rows)], value


def _what_ifs(
    found: Sequence[WhatIf],
    billing: Billing,
    shown: Sequence[Session],
    in_detail: bool,
    args: Namespace,
) -> Report:
    prices = billing.prices
    with progress_bar(_("Replaying history")) as progress:
        try_out(found, shown, billing, args.provider_cached, progress)
    value = whatif.what_ifs_json(found, prices, args.provider_cached)
    if not in_detail:
        return [[Sentence(whatif.summary(found, prices), "muted")]], value
    table = whatif.what_ifs_table(found, prices, args.provider_cached)
    parts: list[Section] = [replace(table, rows=[each for each in found if each.rewrites])]
    for each in found:
        is_overruled = args.strategy and each.name in STRATEGIES
        if each.name == args.strategy if is_overruled else each.is_chosen:
            steps = whatif.rewrites_table(each, prices).top(args.most)
            parts.append(steps if each.rewrites else each.why_idle)
    return parts, value
