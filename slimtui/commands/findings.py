"""`slimtui findings`: what slimming hid that the agent went on to need."""

from argparse import ArgumentParser, Namespace

from slimtui.commands.audit import add_audit_arguments, run_audit, scope_of
from slimtui.commands.common import open_workspace, print_json, print_tables
from slimtui.i18n import _
from slimtui.ledger.auditor import Auditor
from slimtui.ledger.findings import Kind
from slimtui.report.findings import finding_json, findings_table, ranked, tally
from slimtui.report.heading import heading

EXAMPLES = """\
slimtui findings
slimtui findings --kind blind-edit --set readMaxResultTokens=8000
slimtui findings --engine focus --json"""


def add_arguments(parser: ArgumentParser) -> None:
    add_audit_arguments(parser)
    kinds = [kind.value for kind in Kind]
    parser.add_argument(
        "--kind", choices=kinds, action="append", help=_("only this kind; repeatable")
    )


def run(args: Namespace) -> int:
    workspace = open_workspace(args)
    audit = run_audit(Auditor(workspace.store), workspace, scope_of(args, workspace))
    findings = [f for f in audit.findings if not args.kind or f.kind in args.kind]
    if args.json:
        print_json([finding_json(finding) for finding in ranked(findings)], workspace)
    else:
        print_tables(heading(workspace), tally(audit.findings), findings_table(findings))
    return 0
