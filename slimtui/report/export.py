"""The two things that can be exported: comparisons, and a store's audit."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from slimtui.agents.homes import LOG_FOLDERS
from slimtui.engines.settings import Settings
from slimtui.errors import SlimtuiError
from slimtui.i18n import _
from slimtui.ledger.auditor import Auditor
from slimtui.ledger.prices import load_prices
from slimtui.ledger.scope import Scope
from slimtui.ledger.workspace import Workspace
from slimtui.report.findings import findings_table, tally
from slimtui.report.heading import heading
from slimtui.report.ledger import BREAKDOWNS, Ledger, split_chart
from slimtui.report.page import comparison_html, report_html, write_page
from slimtui.report.subject import Subject
from slimtui.report.table import Table
from slimtui.stores.model import Progress


def check_target(path: Path, workspace: Workspace, overwrite: bool = False) -> None:
    store, target = workspace.store, path.resolve()
    own = [store.home / name for name in LOG_FOLDERS] if store.home else []
    own += [*store.snapshot_roots, *(session.path for session in store.sessions)]
    if any(target.is_relative_to(place.resolve()) for place in own):
        raise SlimtuiError(_("{path} is in the store, which is never written").format(path=path))
    if path.exists() and not overwrite:
        raise SlimtuiError(_("{path} exists already; choose another name").format(path=path))


def export_comparisons(
    path: Path,
    workspace: Workspace,
    settings: Settings,
    auditor: Auditor,
    subjects: Sequence[Subject],
    progress: Progress,
) -> None:
    def sections() -> Iterator[str]:
        for done, subject in enumerate(subjects):
            progress(done, len(subjects))
            findings = auditor.findings(subject.result, settings) if subject.result else []
            yield from comparison_html(subject, subject.slim(settings), findings)

    write_page(path, _("slimtui: original and slimmed"), heading(workspace, settings), sections())


def export_audit(
    path: Path,
    workspace: Workspace,
    settings: Settings,
    auditor: Auditor,
    scope: Scope,
    progress: Progress,
) -> None:
    audit = auditor.audit(settings, scope, progress)
    ledger = Ledger(audit, scope, load_prices())
    parts: list[Table[Any] | str] = [
        ledger.figures_table(),
        ledger.counters_table(),
        split_chart(ledger.split),
        ledger.bill_table(),
        *map(ledger.breakdown_table, BREAKDOWNS),
        ledger.costliest_table(),
        ledger.sent_table(),
        replace(findings_table(audit.findings), title=tally(audit.findings)),
        "\n".join(ledger.gaps()),
    ]
    write_page(path, _("slimtui: audit"), heading(workspace, settings), report_html(parts))
