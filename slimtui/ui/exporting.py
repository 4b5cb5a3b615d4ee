"""Export in the app: ask for a name, then write in the background."""

from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING

from slimtui.i18n import _
from slimtui.report.export import check_target, export_audit, export_comparisons
from slimtui.report.subject import Subject
from slimtui.stores.model import Progress

if TYPE_CHECKING:
    from slimtui.ui.app import SlimtuiApp


def offer_export(app: "SlimtuiApp", subject: Subject | None) -> object:
    """Of the subject's comparison, or without one of the store's audit."""
    bench = app.bench
    workspace, settings, scope = bench.workspace, bench.settings, bench.scope

    def accept(name: str) -> None:
        path = Path(name).expanduser()
        check_target(path, workspace)

        def work(progress: Progress) -> str:
            if subject:
                export_comparisons(path, workspace, settings, bench.auditor(), [subject], progress)
            else:
                export_audit(path, workspace, settings, bench.auditor(), scope, progress)
            return _("Exported to {path}").format(path=path.absolute())

        app.jobs.start(f"export {path}", work, app.tell)

    stem = "slimtui-comparison" if subject else "slimtui-audit"
    names = (f"{stem}{f'-{number}' * (number > 1)}.html" for number in count(1))
    free = next(name for name in names if not Path(name).exists())
    help = _("The page holds text from your sessions: read it before you share it.")
    return app.ask(_("Export to an HTML file"), accept, free, help)
