"""`slimtui apply`: show what would change in the agent's settings, ask, and write it."""

from argparse import ArgumentParser, Namespace
from collections.abc import Mapping

from slimtui.agents.installing import Configuration, Plan
from slimtui.commands import changing
from slimtui.commands.common import add_store_arguments
from slimtui.engines import get_engine
from slimtui.errors import SlimtuiError
from slimtui.i18n import _
from slimtui.ledger.workspace import assign, parse_assignments
from slimtui.levers import plugin_defaults

EXAMPLES = """\
slimtui apply --set maxResultTokens=3000 --set readMaxResultTokens=8000
slimtui apply --profile web --set recovery.enabled=false --dry-run
slimtui apply --engine noise-filter --set tailLines=30 --yes
slimtui apply --set context-audit.contextLimitTokens=1000000
slimtui apply --unset maxResultTokens
slimtui apply --undo"""


def add_arguments(parser: ArgumentParser) -> None:
    add_store_arguments(parser)
    parser.add_argument(
        "--unset",
        action="append",
        default=[],
        metavar="KEY",
        help=_("remove a key from the config, so that its default holds; repeatable"),
    )
    parser.add_argument("--undo", action="store_true", help=_("take back the latest apply"))
    changing.add_writing_arguments(parser)


def run(args: Namespace) -> int:
    if args.undo == bool(args.set or args.unset or (args.engine and not args.undo)):
        raise SlimtuiError(_("give either --set KEY=VALUE or --unset KEY, or else --undo"))
    agent, config = changing.open_configuration(args, prefers_on=True)
    if args.undo:
        plan = config.plan_undo()
    else:
        assignments = parse_assignments(args.set)
        engine = args.engine or config.live_engine or agent.default_engine
        row = _row_of([*assignments, *args.unset], engine)
        if (profiles := config.profiles_to_choose(row)) and changing.will_ask(args):
            question = _("Several profiles run {plugin}. Which one?").format(plugin=row)
            config = config.with_profile(changing.ask_which(question, profiles))
        plan = _plan(config, row, assignments, args.unset)
    return changing.carry_out(plan, args, changing.facts_of(agent, config))


def _row_of(keys: list[str], engine: str) -> str:
    """The engine, or the other plugin whose name the keys start with."""
    prefixes = {key.partition(".")[0] for key in keys}
    rows = {prefix if prefix in plugin_defaults() else engine for prefix in prefixes} or {engine}
    if len(rows) > 1:
        raise SlimtuiError(
            _("apply changes one plugin at a time, not {names}").format(
                names=" + ".join(sorted(rows))
            )
        )
    return rows.pop()


def _plan(config: Configuration, row: str, typed: Mapping[str, str], unset: list[str]) -> Plan:
    assignments = {key.removeprefix(f"{row}."): text for key, text in typed.items()}
    defaults = plugin_defaults().get(row) or get_engine(row).defaults()
    settings = assign(config.settings_over(defaults, lenient=True), assignments)
    return config.plan_apply(settings, assignments, [key.removeprefix(f"{row}.") for key in unset])
