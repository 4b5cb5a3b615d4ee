"""`slimtui status`: whether it is on and really working, and what it has saved since."""

from argparse import ArgumentParser, Namespace

from slimtui.commands import changing
from slimtui.commands.common import (
    add_home_arguments,
    add_prices_argument,
    print_json,
    print_tables,
    progress_bar,
)
from slimtui.i18n import _
from slimtui.live.status import read_status

EXAMPLES = """\
slimtui status
slimtui status --agent claude --json"""


def add_arguments(parser: ArgumentParser) -> None:
    add_home_arguments(parser)
    add_prices_argument(parser)


def run(args: Namespace) -> int:
    agent, config = changing.open_configuration(args, prefers_on=True)
    with progress_bar(_("Reading sessions")) as progress:
        predictor = changing.open_predictor(config, args, progress) if config.is_on else None
        status = read_status(config, predictor, progress)
    if args.json:
        print_json(changing.facts_of(agent, config) | status.as_json())
    else:
        print_tables(changing.heading(agent, config, args), *status.parts())
    return 0
