"""What the commands that audit a store share: the flags that narrow it, and running the audit."""

from argparse import ArgumentParser, Namespace

from slimtui.commands.common import add_reading_arguments, add_store_arguments, progress_bar, warn
from slimtui.errors import SlimtuiError
from slimtui.i18n import _
from slimtui.ledger.forecast import Forecast
from slimtui.ledger.predictor import Predictor
from slimtui.ledger.scope import WHOLE_STORE, Scope
from slimtui.ledger.selection import narrow
from slimtui.ledger.workspace import Workspace


def add_scope_arguments(parser: ArgumentParser) -> None:
    add_store_arguments(parser)
    add_reading_arguments(parser)
    add = parser.add_argument
    add("--project", metavar="TEXT", help=_("only sessions whose folder has this in its path"))
    add("--session", metavar="ID", help=_("only the session whose id starts so"))
    add("--since", metavar="DATE", help=_("only from this day, written YYYY-MM-DD"))
    add("--until", metavar="DATE", help=_("only up to and including this day"))


def scope_of(args: Namespace, workspace: Workspace) -> Scope:
    """The part of the store that the flags name, with a warning for what is missing from it."""
    scope = WHOLE_STORE
    for field in ("project", "session", "since", "until"):
        if text := getattr(args, field):
            scope = narrow(scope, field, text)
    if (scope.project or scope.session) and not any(
        map(scope.has_session, workspace.store.sessions)
    ):
        raise SlimtuiError(_("no session fits; slimtui context --all lists them"))
    for gap in workspace.store.gaps:
        warn(gap)
    return scope


def run_forecast(predictor: Predictor, workspace: Workspace, scope: Scope) -> Forecast:
    with progress_bar(_("Slimming results")) as progress:
        return predictor.forecast(workspace.settings, scope, progress)
