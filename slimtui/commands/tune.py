"""`slimtui tune`: saving against harm for each lever and each pair of budgets."""

from argparse import ArgumentParser, Namespace
from dataclasses import replace
from typing import Any

from slimtui.bill.prices import load_prices
from slimtui.commands.common import (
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
from slimtui.report.tune import point_json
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
    predictor = Predictor(workspace.store, prices=prices)
    used = {session.home for session in workspace.sessions}
    homes = [home for home in workspace.homes if home in used] or [workspace.home]
    against = parse_assignments(args.against or ())
    homes = [h for h in homes if own_assignments(workspace.settings_by_home[h], against)] or homes
    # Someone who asks about an engine's settings gets only those.
    is_about_engine = pairs or against or args.options or args.engines or goal != tuning.Goal()
    reports = []
    with progress_bar(_("Trying settings")) as progress:
        for home in homes:
            reports.append(report := _HomeReport(predictor, workspace.led_by(home), args, progress))
            if args.json or is_about_engine or may_slim(workspace, home):
                report.add_engine(goal, pairs)
            if not is_about_engine:
                report.add_levers()
    if args.json:
        first, *others = (report.json for report in reports)
        print_json(first | ({"others": others} if others else {}), workspace)
    else:
        title = heading(workspace, is_advice=not is_about_engine)
        print_tables(title, *(each for report in reports for each in report.sections))
    return 0


class _HomeReport:
    """Of the workspace's leading home, both as it is printed and as JSON."""

    def __init__(
        self, predictor: Predictor, workspace: Workspace, args: Namespace, progress: Progress
    ) -> None:
        self._predictor, self._args, self._progress = predictor, args, progress
        self._scope = scope = workspace.scope._replace(home=workspace.home)
        self._workspace = replace(workspace, scope=scope)
        sessions = filter(scope.has_session, workspace.store.sessions)
        self._bill = predictor.billing.bill(sessions, scope)
        title = Sentence(workspace.agent.title, "strong accent")
        self.sections: list[Section] = [[title]] if len(workspace.homes) > 1 else []
        self.json: dict[str, Any] = {"agent": workspace.agent.name}

    def add_levers(self) -> None:
        home = HomeAdvice(self._predictor, self._workspace, self._workspace.home, self._progress)
        found = curves(home) if self._bill.total else []
        self.json["levers"] = {curve.lever.name: curve_json(curve) for curve in found}
        tables = (curve_table(curve, self._bill, self._args.most is None) for curve in found)
        self.sections += (table for table in tables if table.rows)
        self.sections.append(
            self._next(together(e.choice for e in home.advised if e.choice.values))
        )

    def add_engine(self, goal: tuning.Goal, pairs: list[Pair]) -> None:
        predictor, workspace, args = self._predictor, self._workspace, self._args
        settings, scope, progress = workspace.settings, self._scope, self._progress
        swept = tuning.sweep(predictor, settings, workspace.configured, scope, pairs, progress)
        current, engines = swept.points[tuning.pair_of(settings)], []
        if args.engines or not pairs:
            engines = tuning.compare_engines(predictor, settings, workspace.config, scope, progress)
        advice = tuning.recommend(swept, goal, engines)
        self._add_recommendation(swept, advice, goal)
        self._add_budgets(swept, advice, current, pairs)
        if engines:
            title = _("The engines compared")
            self.sections.append(tune.settings_table(title, engines, bill=self._bill))
            self.json["engines"] = {each.settings.engine: point_json(each) for each in engines}
        if args.options:
            trials = tuning.trials(predictor, settings, scope, progress)
            self.sections.append(tune.trials_table(trials, current.totals))
            self.json["options"] = [{"key": k, "value": v, **point_json(p)} for k, v, p in trials]
        if args.against:
            self._add_against(current)
        best = Choice(engine=(advice.better_engine or advice.point).settings)
        step = [] if workspace.store.is_demo else self._next(best)
        self.sections.append([Sentence(_(tune.LEGEND), "muted"), *step])

    def _add_recommendation(self, swept: Sweep, advice: Recommendation, goal: tuning.Goal) -> None:
        first, *reasons = tune.reason_sentences(advice, swept, goal, self._bill)
        caveats, better = tune.caveats(swept), advice.better_engine
        words = [Sentence(first, "strong good"), Sentence(" ".join(reasons))]
        self.sections.append([*words, *(Sentence(caveat, "warning") for caveat in caveats)])
        self.json["recommended"] = point_json(advice.point) | {
            "meetsGoal": advice.met,
            "reason": tune.reason(advice, swept, goal, self._bill),
            "caveats": caveats,
            "betterEngine": better and better.settings.engine,
        }

    def _add_budgets(
        self, swept: Sweep, advice: Recommendation, current: Point, pairs: list[Pair]
    ) -> None:
        engine = get_engine(current.settings.engine)
        marks = tune.Marks(advice.point.pair, swept.configured.pair, current.pair)
        listed = pairs or engine.presets
        points = [swept.points[pair] for pair in dict.fromkeys([*listed, *marks])]
        if not pairs:
            points.sort(key=lambda point: point.totals.sentTokensSaved)
        by_budget = {
            each.key: swept.curve(n, current.pair) for n, each in enumerate(engine.budgets)
        }
        tables = {"": points} | (by_budget if self._args.most is None and not pairs else {})
        self.sections += (tune.points_table(*each, marks, self._bill) for each in tables.items())
        self.json |= {
            "engine": engine.name,
            "points": [point_json(swept.points[pair]) for pair in listed],
            "configured": point_json(swept.configured),
            "curves": {key: list(map(point_json, curve)) for key, curve in by_budget.items()},
        }

    def _add_against(self, a: Point) -> None:
        predictor, scope, progress = self._predictor, self._scope, self._progress
        other = assign(a.settings, parse_assignments(self._args.against))
        b = tuning.measure(predictor, other, scope, progress)
        differences = tuning.differing_results(predictor, a.settings, other, scope, progress)
        self.sections.append(tune.settings_table(_("A against B"), [a, b], "AB", self._bill))
        self.sections.append(tune.differences_table(differences).top(self._args.most))
        results = [
            result_json(x.result) | {"tokensIn": x.tokens_in, "a": x.tokens_out, "b": y.tokens_out}
            for x, y in differences
        ]
        self.json["against"] = {"a": point_json(a), "b": point_json(b), "results": results}

    def _next(self, choice: Choice) -> list[Sentence]:
        step = way_to_use(choice, self._workspace)
        return next_sentences(step._replace(reason="")) if step else []
