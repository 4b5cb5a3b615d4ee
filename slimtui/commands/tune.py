"""`slimtui tune`: saving against harm for each lever and each pair of budgets."""

from argparse import ArgumentParser, Namespace
from dataclasses import replace
from typing import Any

from slimtui.bill.money import Bill
from slimtui.bill.prices import load_prices
from slimtui.commands.common import (
    Report,
    add_full_argument,
    add_prices_argument,
    add_scope_arguments,
    open_workspace,
    print_json,
    print_tables,
    progress_bar,
)
from slimtui.engines import get_engine
from slimtui.i18n import _
from slimtui.ledger import tuning
from slimtui.ledger.advice import HomeAdvice, may_slim, together
from slimtui.ledger.predictor import Predictor
from slimtui.ledger.scope import Scope
from slimtui.ledger.tuning import Pair, Point, Recommendation, Sweep
from slimtui.ledger.workspace import Workspace, assign, own_assignments, parse_assignments
from slimtui.levers import Choice
from slimtui.report import tune
from slimtui.report.charts import Sentence
from slimtui.report.findings import result_json
from slimtui.report.heading import heading
from slimtui.report.ledger.curves import curve_json, curve_table, curves
from slimtui.report.ledger.summary import next_sentences
from slimtui.report.next_step import way_to_use
from slimtui.report.table import Section
from slimtui.stores.model import Progress

EXAMPLES = """\
slimtui tune
slimtui tune --budgets 4000/12000,2000/5000 --json
slimtui tune --max-blind-edits 2
slimtui tune --target 50 --options --engines
slimtui tune --against payloadLineGuardChars=0"""


def add_arguments(parser: ArgumentParser) -> None:
    add_scope_arguments(parser)
    add = parser.add_argument
    add("--budgets", metavar="A/B,…", help=_("the pairs to try (default: presets, and the curves)"))
    add("--max-blind-edits", default="0", metavar="N", help=_("blind edits to allow (default: 0)"))
    add("--target", metavar="PERCENT", help=_("the share of sent tokens to save with least harm"))
    add("--options", action="store_true", help=_("also try each other option, one at a time"))
    add("--engines", action="store_true", help=_("compare the engines, even with --budgets"))
    add(
        "--against",
        action="append",
        metavar="KEY=VALUE",
        help=_("compare the settings (A) with those that this changes (B); repeatable"),
    )
    add_prices_argument(parser)
    add_full_argument(parser)


def run(args: Namespace) -> int:
    target = args.target and tuning.parse_target(args.target)
    goal = tuning.Goal(tuning.parse_limit(args.max_blind_edits), target or None)
    pairs = tuning.parse_pairs(args.budgets) if args.budgets else []
    prices = load_prices(args.prices)
    workspace = open_workspace(args)
    predictor, used = (
        Predictor(workspace.store, prices=prices),
        {s.home for s in workspace.sessions},
    )
    homes = [home for home in workspace.homes if home in used] or [workspace.home]
    against = parse_assignments(args.against or ())
    homes = [h for h in homes if own_assignments(workspace.settings_by_home[h], against)] or homes
    reports = []
    with progress_bar(_("Trying settings")) as progress:
        for home in homes:
            own = replace(workspace.led_by(home), scope=workspace.scope._replace(home=home))
            reports.append(_home_report(predictor, own, args, goal, pairs, progress))
    if args.json:
        values = [value for _sections, value in reports]
        print_json(values[0] | ({"others": values[1:]} if values[1:] else {}), workspace)
    else:
        print_tables(
            heading(workspace), *(each for sections, _value in reports for each in sections)
        )
    return 0


def _home_report(
    predictor: Predictor,
    workspace: Workspace,
    args: Namespace,
    goal: tuning.Goal,
    pairs: list[Pair],
    progress: Progress,
) -> Report:
    """Of the leading home. Someone who asks about an engine's settings gets only those."""
    scope, title = workspace.scope, workspace.agent.title
    bill = predictor.billing.bill(filter(scope.has_session, workspace.store.sessions), scope)
    asks = pairs or args.against or args.options or args.engines or goal != tuning.Goal()
    sections: list[Section] = [[Sentence(title, "strong accent")] * (len(workspace.homes) > 1)]
    value: dict[str, Any] = {"agent": workspace.agent.name}
    if args.json or asks or may_slim(workspace, workspace.home):
        more, of_engine = _engine_report(predictor, workspace, args, goal, pairs, bill, progress)
        sections += more
        value |= of_engine
    if not asks:
        home = HomeAdvice(predictor, workspace, workspace.home, progress)
        found = curves(home) if bill.total else []
        value["levers"] = {curve.lever.name: curve_json(curve) for curve in found}
        tables = (curve_table(curve, bill, args.most is None) for curve in found)
        sections += (table for table in tables if table.rows)
        advised = (each.choice for each in home.advised if each.choice.values)
        if step := way_to_use(together(advised), workspace):
            sections.append(next_sentences(step._replace(reason="")))
    return sections, value


def _engine_report(
    predictor: Predictor,
    workspace: Workspace,
    args: Namespace,
    goal: tuning.Goal,
    pairs: list[Pair],
    bill: Bill,
    progress: Progress,
) -> Report:
    settings, config, scope = workspace.settings, workspace.config, workspace.scope
    swept = tuning.sweep(predictor, settings, workspace.configured, scope, pairs, progress)
    current, engines = swept.points[tuning.pair_of(settings)], []
    if args.engines or not pairs:
        engines = tuning.compare_engines(predictor, settings, config, scope, progress)
    advice = tuning.recommend(swept, goal, engines)
    first, *reasons = tune.reason_sentences(advice, swept, goal, bill)
    sections: list[Section] = [
        [
            Sentence(first, "strong good"),
            Sentence(" ".join(reasons)),
            *(Sentence(caveat, "warning") for caveat in tune.caveats(swept)),
        ],
        *_budget_tables(swept, advice, current, pairs, bill, is_full=args.most is None),
    ]
    value = _budgets_json(swept, advice, current, pairs, tune.reason(advice, swept, goal, bill))
    if engines:
        sections.append(tune.settings_table(_("The engines compared"), engines, bill=bill))
        value["engines"] = {point.settings.engine: tune.point_json(point) for point in engines}
    if args.options:
        trials = tuning.trials(predictor, settings, scope, progress)
        sections.append(tune.trials_table(trials, current.totals))
        value["options"] = [{"key": k, "value": v, **tune.point_json(p)} for k, v, p in trials]
    if args.against:
        more, value["against"] = _against(predictor, current, args, bill, scope, progress)
        sections += more
    closing = [Sentence(_(tune.LEGEND), "muted")]
    step = way_to_use(Choice(engine=(advice.better_engine or advice.point).settings), workspace)
    if step and not workspace.store.is_demo:
        closing += next_sentences(step._replace(reason=""))
    return [*sections, closing], value


def _curves(swept: Sweep, current: Point) -> dict[str, list[Point]]:
    budgets = get_engine(current.settings.engine).budgets
    return {budget.key: swept.curve(index, current.pair) for index, budget in enumerate(budgets)}


def _budget_tables(
    swept: Sweep,
    advice: Recommendation,
    current: Point,
    pairs: list[Pair],
    bill: Bill,
    is_full: bool,
) -> list[Section]:
    marks = tune.Marks(advice.point.pair, swept.configured.pair, current.pair)
    listed = pairs or get_engine(current.settings.engine).presets
    points = [swept.points[pair] for pair in dict.fromkeys([*listed, *marks])]
    if not pairs:
        points.sort(key=lambda point: point.totals.sentTokensSaved)
    curves = _curves(swept, current) if is_full and not pairs else {}
    tables = {"": points, **curves}
    return [tune.points_table(title, rows, marks, bill) for title, rows in tables.items()]


def _budgets_json(
    swept: Sweep, advice: Recommendation, current: Point, pairs: list[Pair], reason: str
) -> dict[str, Any]:
    engine, better = get_engine(current.settings.engine), advice.better_engine
    curves = _curves(swept, current)
    return {
        "engine": engine.name,
        "points": [tune.point_json(swept.points[pair]) for pair in pairs or engine.presets],
        "recommended": tune.point_json(advice.point)
        | {"meetsGoal": advice.met, "reason": reason, "caveats": tune.caveats(swept)}
        | {"betterEngine": better and better.settings.engine},
        "configured": tune.point_json(swept.configured),
        "curves": {key: list(map(tune.point_json, curve)) for key, curve in curves.items()},
    }


def _against(
    predictor: Predictor, a: Point, args: Namespace, bill: Bill, scope: Scope, progress: Progress
) -> Report:
    b = tuning.measure(
        predictor, assign(a.settings, parse_assignments(args.against)), scope, progress
    )
    pairs = tuning.differing_results(predictor, a.settings, b.settings, scope, progress)
    results = [
        result_json(x.result) | {"tokensIn": x.tokens_in, "a": x.tokens_out, "b": y.tokens_out}
        for x, y in pairs
    ]
    return (
        [
            tune.settings_table(_("A against B"), [a, b], "AB", bill),
            tune.differences_table(pairs).top(args.most),
        ],
        {"a": tune.point_json(a), "b": tune.point_json(b), "results": results},
    )
