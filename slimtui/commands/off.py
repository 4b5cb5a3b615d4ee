"""`slimtui off`: take slimtui out of every agent, and restore what `on` and `apply` changed."""

from argparse import ArgumentParser, Namespace

from slimtui.commands import changing
from slimtui.commands.common import add_home_arguments

EXAMPLES = """\
slimtui off
slimtui off --agent claude --yes"""


def add_arguments(parser: ArgumentParser) -> None:
    add_home_arguments(parser)
    changing.add_writing_arguments(parser)


def run(args: Namespace) -> int:
    targets = changing.open_targets(args)
    return changing.carry_out(targets, lambda target: (target.config.plan_off(), {}), args)
