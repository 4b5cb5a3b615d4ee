"""What the commands that audit a store share: the flags that narrow it, and running the audit."""

from argparse import ArgumentParser, Namespace

from slimtui.commands.common import add_reading_arguments, add_store_arguments, progress_bar, warn
from slimtui.i18n import _
from slimtui.ledger.scope import Scope
from slimtui.ledger.workspace import Workspace
lazy from slimtui.ledger.forecast import Forecast
lazy from slimtui.ledger.predictor import Predictor


def add_scope_arguments(parser: ArgumentParser) -> None:
    add_store_arguments(parser)
    add_reading_arguments(parser)
    parser.add_argument(
        "--session",
        dest="only_session",
        metavar="ID",
        help=_("only the session whose id starts so"),
    )


def scope_of(args: Namespace, workspace: Workspace) -> Scope:
    for gap in workspace.store.gaps:
        warn(gap)
    return workspace.scope


def run_forecast(predictor: Predictor, workspace: Workspace, scope: Scope) -> Forecast:
    with progress_bar(_("Slimming results")) as progress:
        return predictor.forecast(workspace.settings, scope, progress)
