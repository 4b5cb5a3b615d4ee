"""`slimtui apply`: show what would change in the agents' settings, ask, and write it."""

from argparse import ArgumentParser, Namespace
from collections.abc import Mapping
from functools import partial

from slimtui.agents.installing import ControlValues, Plan
from slimtui.commands import changing
from slimtui.commands.changing import Facts
from slimtui.commands.common import add_store_arguments, warn
from slimtui.engines import get_engine
from slimtui.engines.settings import Settings
from slimtui.errors import SlimtuiError
from slimtui.i18n import _
from slimtui.ledger.workspace import assign, parse_assignments
from slimtui.levers import lever_options, parse_values, plugin_defaults
from slimtui.live.targets import Target, latest_applied

EXAMPLES = """\
slimtui apply --set compactAt=167000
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
    targets = changing.open_targets(args)
    if args.undo:
        undo = latest_applied(targets)
        return changing.carry_out(undo, lambda target: (target.config.plan_undo(), {}), args)
    typed = parse_assignments(args.set)
    values = {**parse_values(typed), **dict.fromkeys(args.unset)}
    controls = {key: value for key, value in values.items() if _is_control(key)}
    changing.check_controls(targets, controls)
    keys = [key for key in (*typed, *args.unset) if key not in controls]
    recipients = _recipients(targets, keys, args) if keys or args.engine else {}
    targets = [one for one in targets if one in recipients or one.own(controls)]
    return changing.carry_out(targets, partial(_plan, args, typed, controls, recipients), args)


def _is_control(key: str) -> bool:
    return key in lever_options() and key.partition(".")[0] not in plugin_defaults()


def _recipients(targets: list[Target], keys: list[str], args: Namespace) -> dict[Target, str]:
    """The engine or plugin that `keys` go to, in each home that runs the same as the first."""
    recipients = {}
    for target in targets:
        engine = args.engine or target.config.live_engine or target.agent.default_engine
        prefixes = {key.partition(".")[0] for key in keys}
        names = {prefix if prefix in plugin_defaults() else engine for prefix in prefixes}
        if len(names) > 1:
            problem = _("apply changes one plugin at a time, not {names}")
            raise SlimtuiError(problem.format(names=" + ".join(sorted(names))))
        recipients[target] = names.pop() if names else engine

    def can_take(target: Target) -> bool:
        name = recipients[target]
        known = {key.partition(".")[0] for key in _defaults(name).options}
        has_keys = all(key.removeprefix(f"{name}.").partition(".")[0] in known for key in keys)
        return has_keys and target.config.can_apply(name)

    able = list(filter(can_take, targets)) or targets[:1]
    first = recipients[able[0]]
    for other in (target for target in able if recipients[target] != first):
        note = _("{agent} runs {engine}, and is left as it is. To change it, add --agent {name}")
        warn(note.format(agent=other.agent.title, engine=recipients[other], name=other.agent.name))
    return {target: first for target in able if recipients[target] == first}


def _plan(
    args: Namespace,
    typed: Mapping[str, str],
    controls: ControlValues,
    recipients: Mapping[Target, str],
    target: Target,
) -> tuple[Plan, Facts]:
    config, own = target.config, target.own(controls)
    if (name := recipients.get(target)) is None:
        return config.plan_apply(None, controls=own), {}
    if (profiles := config.profiles_to_choose(name)) and changing.will_ask(args):
        question = _("Several profiles run {plugin}. Which one?").format(plugin=name)
        config = config.with_profile(changing.ask_which(question, profiles))
    assigned = {k.removeprefix(f"{name}."): text for k, text in typed.items() if k not in controls}
    unset = [key.removeprefix(f"{name}.") for key in args.unset if key not in controls]
    settings = assign(config.settings_over(_defaults(name), lenient=True), assigned)
    return config.plan_apply(settings, assigned, unset, own), {"profile": config.profile}


def _defaults(name: str) -> Settings:
    return plugin_defaults().get(name) or get_engine(name).defaults()
