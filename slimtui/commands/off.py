"""`slimtui off`: take slimtui out of an agent, and restore what `on` disabled."""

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
    agent, config = changing.open_configuration(args, prefers_on=True)
    return changing.carry_out(config.plan_off(), args, changing.facts_of(agent, config))
