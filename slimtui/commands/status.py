"""`slimtui status`: whether it is on and really working in each agent, and whether it has paid."""

from argparse import ArgumentParser, Namespace

from slimtui.commands import changing
from slimtui.commands.common import (
    add_home_arguments,
    add_prices_argument,
    add_scope_flags,
    print_tables,
    progress_bar,
    scope_named,
)
from slimtui.i18n import _
from slimtui.live.status import read_status

EXAMPLES = """\
slimtui status
slimtui status --agent claude --json"""


def add_arguments(parser: ArgumentParser) -> None:
    add_home_arguments(parser)
    add_scope_flags(parser)
    add_prices_argument(parser)


def run(args: Namespace) -> int:
    found, scope = [], scope_named(args)
    for index, target in enumerate(changing.open_targets(args)):
        with progress_bar(_("Reading sessions")) as progress:
            is_on = target.config.is_switched_on
            predictor = changing.open_predictor(target, args, progress) if is_on else None
            status = read_status(target, predictor, scope, progress)
        found.append(status.as_json())
        if not args.json:
            print(end="\n" * bool(index))
            print_tables(*status.sections())
    if args.json:
        changing.print_for_each(found, "on")
    return 0
