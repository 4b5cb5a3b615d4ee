"""Export in the app: ask for a name, then write in the background."""

from collections.abc import Callable
from dataclasses import replace
from itertools import count
from pathlib import Path

from slimtui.export import check_target, export_comparisons, export_ledger
from slimtui.i18n import _
from slimtui.report.comparison.subject import Subject
from slimtui.stores.model import Progress
from slimtui.ui.jobs import Jobs
from slimtui.ui.messages import Ask
from slimtui.ui.state import AppState


def export_question(
    state: AppState, subject: Subject | None, jobs: Jobs, report: Callable[[str], None]
) -> Ask:
    """For the subject's comparison, or without one for the store's audit."""
    workspace = replace(state.workspace, scope=state.scope)

    def accept(name: str) -> None:
        path = Path(name).expanduser()
        check_target(path, workspace)

        def work(progress: Progress) -> str:
            if subject:
                export_comparisons(path, workspace, state.predictor(), [subject], progress)
            else:
                export_ledger(path, workspace, state.predictor(), progress)
            return _("Exported to {path}").format(path=path.absolute())

        jobs.start(f"export {path}", work, report)

    stem = "slimtui-comparison" if subject else "slimtui-audit"
    names = (f"{stem}{f'-{number}' * (number > 1)}.html" for number in count(1))
    free = next(name for name in names if not Path(name).exists())
    help = (
        _("The page holds this result's text: read it before you share it.")
        if subject
        else _("The page holds figures, and no prompt, command or result.")
    )
    return Ask(_("Export to an HTML file"), accept, free, help)
