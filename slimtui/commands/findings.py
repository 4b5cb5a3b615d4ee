"""`slimtui findings`: what slimming hid that the agent went on to need."""

from argparse import ArgumentParser, Namespace
from dataclasses import replace

from slimtui.agents import get_agent
from slimtui.commands.common import (
    add_full_argument,
    add_scope_arguments,
    open_workspace,
    print_json,
    print_tables,
    progress_bar,
)
from slimtui.i18n import _
from slimtui.ledger.advice import may_slim, usable_forecast
from slimtui.ledger.findings import Finding, Kind
from slimtui.ledger.forecast import Forecast
from slimtui.ledger.predictor import Predictor
from slimtui.ledger.workspace import Workspace
from slimtui.report import findings as report
from slimtui.report.charts import Sentence
from slimtui.report.heading import heading
from slimtui.report.table import Section
from slimtui.report.tune import saving_and_hiding
from slimtui.report.words import count
from slimtui.stores.model import Home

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
    with progress_bar(_("Slimming results")) as progress:
        forecast = usable_forecast(predictor, workspace, progress)
    findings = [f for f in forecast.findings if not args.kind or f.kind in args.kind]
    if args.json:
        print_json(list(map(report.finding_json, report.ranked(findings))), workspace)
    else:
        openings = [_opening(forecast, workspace, home) for home in workspace.homes]
        sections = _sections(forecast, findings, args.most is None)
        print_tables(heading(workspace, is_advice=True), openings, *sections)
    return 0


def _opening(forecast: Forecast, workspace: Workspace, home: Home) -> Sentence:
    own, agent = forecast.of([home]), get_agent(home.agent).title
    if not may_slim(workspace, home):
        words = _("No engine can run in {agent}; name one with --engine to try it on the logs.")
        return Sentence(words.format(agent=agent), "strong")
    effect = saving_and_hiding(own.totals, own.bill)
    words = _("{engine} {effect}.").format(engine=own.settings.engine, effect=effect)
    return Sentence(f"{agent}: {words}" if len(workspace.homes) > 1 else words, "strong")


def _sections(forecast: Forecast, findings: list[Finding], is_full: bool) -> list[Section]:
    sections: list[Section] = []
    if forecast.findings:
        sections.append(report.kinds_table(forecast.totals))
    if not findings:
        none = _("None of that kind.") if forecast.findings else _("There are no findings.")
        return [*sections, [Sentence(none, "good")]]
    if is_full:
        return [*sections, report.findings_table(findings)]
    table = report.findings_table(report.examples(findings, EXAMPLES_SHOWN), is_brief=True)
    notes = [_(report.CAVEAT)]
    if more := len(findings) - len(table.rows):
        words = _("{count} more; --full lists all, and --kind one kind.")
        notes.insert(0, words.format(count=count(more)))
    return [*sections, replace(table, note="\n".join(notes))]
