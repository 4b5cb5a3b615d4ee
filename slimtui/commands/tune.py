"""`slimtui tune`: saving against harm for each pair of budgets, and a recommendation."""

import shlex
from argparse import ArgumentParser, Namespace
from dataclasses import replace
from typing import Any

from slimtui.commands.audit import add_audit_arguments, scope_of
from slimtui.commands.common import Report, open_workspace, print_json, print_tables, progress_bar
from slimtui.engines import get_engine
from slimtui.engines.options import spell
from slimtui.i18n import _
from slimtui.ledger import tuning
from slimtui.ledger.auditor import Auditor
from slimtui.ledger.scope import Scope
from slimtui.ledger.tuning import Point, Sweep
from slimtui.ledger.workspace import Workspace, assign, parse_assignments
from slimtui.report import tune
from slimtui.report.findings import result_json
from slimtui.report.heading import heading
from slimtui.report.table import Table
from slimtui.stores.model import Progress

EXAMPLES = """\
slimtui tune
slimtui tune --budgets 4000/12000,2000/5000 --json
slimtui tune --max-blind-edits 2
slimtui tune --target 50 --options --engines
slimtui tune --against payloadLineGuardChars=0"""
DIFFERENCES_SHOWN = 20


def add_arguments(parser: ArgumentParser) -> None:
    add_audit_arguments(parser)
    add = parser.add_argument
    add("--budgets", metavar="A/B,…", help=_("the pairs to try (default: presets, and the curves)"))
    add("--max-blind-edits", default="0", metavar="N", help=_("blind edits to allow (default: 0)"))
    add("--target", metavar="PERCENT", help=_("the saving by sends to reach with the least harm"))
    add("--options", action="store_true", help=_("also try each other option, one at a time"))
    add("--engines", action="store_true", help=_("also compare the engines"))
    add(
        "--against",
        action="append",
        metavar="KEY=VALUE",
        help=_("compare the settings (A) with those that this changes (B); repeatable"),
    )


def run(args: Namespace) -> int:
    target = args.target and tuning.parse_target(args.target)
    goal = tuning.Goal(tuning.parse_limit(args.max_blind_edits), target or None)
    pairs = tuning.parse_pairs(args.budgets) if args.budgets else []
    workspace = open_workspace(args)
    auditor, scope = Auditor(workspace.store), scope_of(args, workspace)
    with progress_bar(_("Trying budgets")) as progress:
        swept = tuning.sweep(
            auditor, workspace.settings, workspace.configured, scope, pairs, progress
        )
        parts, value = _budgets(workspace, swept, pairs, goal)
        current = swept.points[tuning.pair_of(workspace.settings)]
        if args.options:
            trials = list(tuning.trials(auditor, current.settings, scope, progress))
            parts.append(tune.trials_table(trials, current.totals))
            value["options"] = [{"key": k, "value": v, **tune.point_json(p)} for k, v, p in trials]
        if args.engines:
            engines = tuning.compare_engines(
                auditor, current.settings, workspace.config, scope, progress
            )
            parts.append(tune.settings_table(_("The engines on this store"), engines))
            value["engines"] = {point.settings.engine: tune.point_json(point) for point in engines}
        if args.against:
            more, value["against"] = _against(auditor, current, args.against, scope, progress)
            parts += more
    if args.json:
        print_json(value, workspace)
    else:
        print_tables(heading(workspace), *parts)
    return 0


def _budgets(
    workspace: Workspace, swept: Sweep, pairs: list[tuning.Pair], goal: tuning.Goal
) -> Report:
    engine, current = get_engine(workspace.settings.engine), tuning.pair_of(workspace.settings)
    advice = tuning.recommend(swept, goal)
    marks = tune.Marks(advice.point.pair, swept.configured.pair, current)
    points = [swept.points[pair] for pair in pairs or engine.presets]
    curves = {dial.key: swept.curve(index, current) for index, dial in enumerate(engine.budgets)}
    reason, caveats = tune.reason(advice, swept, goal), tune.caveats(swept)
    shown = [swept.points[pair] for pair in dict.fromkeys([*(p.pair for p in points), *marks])]
    parts: list[Table[Any] | str] = [
        *(tune.points_table(key, curve, marks) for key, curve in curves.items() if not pairs),
        tune.points_table(_("Pairs") if pairs else _("Presets"), shown, marks),
        "\n".join([reason, *caveats, *_apply_hint(workspace, advice.point)]),
    ]
    return parts, {
        "engine": engine.name,
        "points": list(map(tune.point_json, points)),
        "recommended": tune.point_json(advice.point)
        | {"meetsGoal": advice.met, "reason": reason, "caveats": caveats},
        "configured": tune.point_json(swept.configured),
        "curves": {key: list(map(tune.point_json, curve)) for key, curve in curves.items()},
    }


def _apply_hint(workspace: Workspace, point: Point) -> list[str]:
    config, engine = workspace.config, point.settings.engine
    changes = point.settings.changes(workspace.configured)
    if (
        not (changes and config.profile and config.plugin(engine).installed)
        or workspace.store.is_demo
    ):
        return []
    words = ["slimtui", "apply", "--home", str(config.home), "--profile", config.profile]
    words += ["--engine", engine] * (engine != "token-slimmer")
    words += [word for key, value in changes.items() for word in ("--set", f"{key}={spell(value)}")]
    return [_("To write it: {command}").format(command=shlex.join(words))]


def _against(
    auditor: Auditor, a: Point, typed: list[str], scope: Scope, progress: Progress
) -> Report:
    b = tuning.measure(auditor, assign(a.settings, parse_assignments(typed)), scope, progress)
    pairs = tuning.differing_results(auditor, a.settings, b.settings, scope, progress)
    table = tune.differences_table(pairs)
    results = [
        result_json(x.result) | {"tokensIn": x.tokens_in, "a": x.tokens_out, "b": y.tokens_out}
        for x, y in pairs
    ]
    return (
        [
            tune.settings_table(_("A against B"), [a, b], "AB"),
            replace(table, rows=table.rows[:DIFFERENCES_SHOWN]),
        ],
        {"a": tune.point_json(a), "b": tune.point_json(b), "results": results},
    )
