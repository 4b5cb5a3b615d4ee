"""What a store's audit holds. It is made to be passed on, so by default it is figures alone."""

from dataclasses import replace

from slimtui.export.page import report_html
from slimtui.i18n import _
from slimtui.ledger.advice import Ranking
from slimtui.ledger.findings import Finding
from slimtui.ledger.forecast import Forecast
from slimtui.ledger.workspace import Workspace
from slimtui.report.findings import KIND_NAMES, findings_table, ranked, tally
from slimtui.report.ledger.advice import costs_tables
from slimtui.report.ledger.summary import answer, spending, spent_sentences
from slimtui.report.ledger.tables import Ledger
from slimtui.report.paths import project_file
from slimtui.report.table import Column, Section, Table
from slimtui.report.words import short_id


def ledger_html(
    forecast: Forecast, rankings: list[Ranking], workspace: Workspace, with_text: bool
) -> list[str]:
    ledger, findings = Ledger(forecast, with_text), forecast.findings
    listed = findings_table(findings) if with_text else _table_without_text(findings)
    details = [*ledger.details(), *(costs_tables(rankings) if with_text else ())]
    if findings:
        details.append(replace(listed, title=tally(findings)))
    gaps = [*workspace.store.problems, *workspace.store.gaps, *ledger.gaps()]
    if gaps and not with_text:
        # They can name files and quote rows.
        note = _("Notes on figures that are incomplete: {count}.")
        gaps = [note.format(count=len(gaps))]
    first: list[Section] = [spent_sentences(forecast)]
    first += (section for each in rankings for section in answer(each, not with_text))
    return [
        *('<section class="answer">', *report_html(first), "</section>"),
        *('<section class="spending">', *report_html(spending(forecast)), "</section>"),
        *report_html([*details, "\n".join(gaps)]),
    ]


def _table_without_text(findings: list[Finding]) -> Table[Finding]:
    columns: list[Column[Finding]] = [
        Column(_("kind"), lambda f: _(KIND_NAMES[f.kind]), tone=lambda _f: "warning"),
        Column(_("session"), lambda f: short_id(f.result.session_id)),
        Column(_("step"), lambda f: f.result.request + 1, str),
        Column(_("tool"), lambda f: f.result.call.tool),
        Column(_("file"), lambda f: project_file(f.result, f.result.project)),
        Column(_("lines"), lambda f: len(f.lines), str),
    ]
    return Table("", columns, ranked(findings))
