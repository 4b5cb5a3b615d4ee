"""The two things that can be written as an HTML page: comparisons, and a store's audit."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from slimtui.agents.survey import holds_logs
from slimtui.errors import SlimtuiError
from slimtui.export.comparison import comparison_html
from slimtui.export.ledger import ledger_html
from slimtui.export.page import write_page
from slimtui.i18n import _
from slimtui.ledger.advice import forecast_and_rank
from slimtui.ledger.predictor import Predictor
from slimtui.ledger.workspace import Workspace
from slimtui.report.comparison.subject import Subject
from slimtui.report.heading import heading
from slimtui.stores.model import Progress


def check_target(path: Path, workspace: Workspace, overwrite: bool = False) -> None:
    store, target = workspace.store, path.resolve()
    own = [*store.snapshot_roots, *(session.path for session in store.sessions)]
    if holds_logs(store, path) or any(target.is_relative_to(folder.resolve()) for folder in own):
        raise SlimtuiError(_("{path} is in the store, which is never written").format(path=path))
    if path.exists() and not overwrite:
        raise SlimtuiError(_("{path} exists already; choose another name").format(path=path))


def export_comparisons(
    path: Path,
    workspace: Workspace,
    predictor: Predictor,
    subjects: Sequence[Subject],
    progress: Progress,
) -> None:
    settings = workspace.settings

    def sections() -> Iterator[str]:
        for done, subject in enumerate(subjects):
            progress(done, len(subjects))
            findings = predictor.findings(subject.result, settings) if subject.result else []
            yield from comparison_html(subject, subject.slim(settings), findings)

    write_page(path, _("slimtui: original and slimmed"), heading(workspace), sections())


def export_ledger(
    path: Path,
    workspace: Workspace,
    predictor: Predictor,
    progress: Progress,
    with_text: bool = False,
) -> None:
    """Only `with_text` adds prompts, commands, lines of results and folders outside a project."""
    forecast, rankings = forecast_and_rank(predictor, workspace, progress)
    title = heading(workspace, is_for_others=not with_text, is_advice=True)
    write_page(
        path, _("slimtui: audit"), title, ledger_html(forecast, rankings, workspace, with_text)
    )
