"""`slimtui off`: take slimtui out of an agent, and restore what `on` disabled."""

from argparse import ArgumentParser, Namespace

from slimtui.commands import changing

EXAMPLES = """\
slimtui off
slimtui off --agent claude --yes"""


def add_arguments(parser: ArgumentParser) -> None:
    changing.add_agent_arguments(parser)
    changing.add_writing_arguments(parser)


def run(args: Namespace) -> int:
    agent, config = changing.open_configuration(args, prefers_on=True)
    return changing.carry_out(config.plan_off(), args, changing.facts_of(agent, config))
