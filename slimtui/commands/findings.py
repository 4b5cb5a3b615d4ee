"""`slimtui findings`: what slimming hid that the agent went on to need."""

from argparse import ArgumentParser, Namespace
from dataclasses import replace

from slimtui.commands.audit import add_scope_arguments, run_forecast, scope_of
from slimtui.commands.common import add_full_argument, open_workspace, print_json, print_tables
from slimtui.i18n import _
from slimtui.ledger.findings import Finding, Kind
from slimtui.ledger.forecast import Forecast
from slimtui.ledger.predictor import Predictor
from slimtui.report import findings as report
from slimtui.report.charts import Sentence
from slimtui.report.heading import heading
from slimtui.report.table import Section
from slimtui.report.tune import saving_and_hiding
from slimtui.report.words import count

EXAMPLES = """\
slimtui findings
slimtui findings --kind blind-edit --set readMaxResultTokens=8000 --full
slimtui findings --engine focus --json"""
EXAMPLES_SHOWN = 8


def add_arguments(parser: ArgumentParser) -> None:
    add_scope_arguments(parser)
    kinds = [kind.value for kind in Kind]
    parser.add_argument(
        "--kind", choices=kinds, action="append", help=_("only this kind; repeatable")
    )
    add_full_argument(parser)


def run(args: Namespace) -> int:
    workspace = open_workspace(args)
    predictor = Predictor(workspace.store, keeps_texts=False)
    forecast = run_forecast(predictor, workspace, scope_of(args, workspace))
    findings = [f for f in forecast.findings if not args.kind or f.kind in args.kind]
    if args.json:
        print_json(list(map(report.finding_json, report.ranked(findings))), workspace)
    else:
        print_tables(heading(workspace), *_parts(forecast, findings, is_full=args.most is None))
    return 0


def _parts(forecast: Forecast, findings: list[Finding], is_full: bool) -> list[Section]:
    effect = saving_and_hiding(forecast.totals, forecast.bill)
    opening = f"{forecast.settings.engine} {effect}."
    parts: list[Section] = [[Sentence(opening, "strong")]]
    if forecast.findings:
        parts.append(report.kinds_table(forecast.totals))
    if not findings:
        none = _("None of that kind.") if forecast.findings else _("There are no findings.")
        return [*parts, [Sentence(none, "good")]]
    if is_full:
        return [*parts, report.findings_table(findings)]
    table = report.findings_table(report.examples(findings, EXAMPLES_SHOWN), is_brief=True)
    notes = [_(report.CAVEAT)]
    if more := len(findings) - len(table.rows):
        words = _("{count} more; --full lists all, and --kind one kind.")
        notes.insert(0, words.format(count=count(more)))
    return [*parts, replace(table, note="\n".join(notes))]
