"""`slimtui on`: show what each lever would have saved and what will change, ask, and write it."""

from argparse import ArgumentParser, Namespace
from collections.abc import Mapping
from functools import partial
lazy import difflib

from slimtui.agents.installing import Plan
from slimtui.commands import changing
from slimtui.commands.changing import Facts
from slimtui.commands.common import (
    add_prices_argument,
    add_store_arguments,
    print_tables,
    progress_bar,
    scope_named,
    warn,
)
from slimtui.engines import LIVE_DEFAULT, get_engine
from slimtui.engines.settings import Settings
from slimtui.errors import SlimtuiError
from slimtui.i18n import _
from slimtui.ledger.workspace import assign, parse_assignments
from slimtui.levers import Choice, Values, all_levers, parse_values, plugin_defaults
from slimtui.live.targets import Target
lazy from slimtui.agents.installing.draft import DISABLE_PLUGINS
lazy from slimtui.live.offers import Offers

EXAMPLES = """\
slimtui on
slimtui on --agent claude --advised --yes
slimtui on --set compactAt=167000 --without slimming
slimtui on --engine focus --set maxResultTokens=3000 --dry-run"""


def add_arguments(parser: ArgumentParser) -> None:
    add_store_arguments(parser)
    add_prices_argument(parser)
    changing.add_writing_arguments(parser)
    add = parser.add_argument
    add("--advised", action="store_true", help=_("take all that your sessions advise"))
    for flag, key, text in (
        ("--with", "accepted", _("say yes to one of its questions; repeatable")),
        ("--without", "declined", _("say no to one of its questions; repeatable")),
    ):
        add(flag, dest=key, action="append", default=[], metavar="NAME", help=text)


def run(args: Namespace) -> int:
    assignments = parse_assignments(args.set)
    for key in assignments:
        if key.partition(".")[0] in plugin_defaults():
            raise SlimtuiError(_("set {key} afterwards, with slimtui apply").format(key=key))
    values = parse_values(assignments)
    of_engine = {key: text for key, text in assignments.items() if key not in values}
    targets = changing.open_targets(args)
    changing.check_controls(targets, values)
    if args.engine or of_engine:
        targets = changing.those_that(targets, lambda config: config.can_run_live or values)
    plan = partial(_plan, args, values, of_engine, len(targets) == 1)
    return changing.carry_out(targets, plan, args)


def _plan(
    args: Namespace, values: Values, of_engine: Mapping[str, str], is_alone: bool, target: Target
) -> tuple[Plan, Facts]:
    config, names_engine = target.config, bool(args.engine or of_engine)
    if names_engine and is_alone and not config.can_run_live:
        return config.refused(), {}
    settings = _settings(target, args, of_engine) if config.can_run_live else None
    with progress_bar(_("Reading sessions")) as progress:
        predictor = changing.open_predictor(target, args, progress)
        named = Choice(target.own(values), settings)
        offers = Offers(target, named, predictor, scope_named(args), progress)
    if not (offers.offers or config.is_switched_on):
        is_fault = is_alone or not config.controls
        return config.refused() if is_fault else Plan(outcome=config.engine_refusal), {}
    answers = offers.for_engine(True) if names_engine else {}
    answers |= dict.fromkeys(args.accepted, True) | dict.fromkeys(args.declined, False)
    plan = offers.plan(answers, args.advised)
    if not plan.refusal:
        _check_offered(args, plan, target, is_alone)
        if not args.json:
            print_tables(*offers.sections())
            print()
        if changing.will_ask(args):
            plan = _ask_questions(offers, plan, answers, args.advised)
        elif not args.json:
            _tell_answers(plan)
    return plan, offers.as_json(plan)


def _settings(target: Target, args: Namespace, assignments: Mapping[str, str]) -> Settings:
    # The profiles of a home share its live settings.
    whole = target.agent.configuration(target.home.folder)
    config = whole if args.profile and whole.is_on else target.config
    engine = get_engine(args.engine or config.live_engine or LIVE_DEFAULT)
    return assign(config.settings_over(engine.defaults(), lenient=True), assignments)


def _check_offered(args: Namespace, plan: Plan, target: Target, is_alone: bool) -> None:
    """A misspelt `--without` must not pass for a yes."""
    known = [question.key for question in plan.questions]
    known += [lever.name for lever in all_levers() if lever.can_switch_on(target.config)]
    for key in {*args.accepted, *args.declined}.difference(known):
        for close in difflib.get_close_matches(key, known, 1, 0.7):
            problem = _("there is no question {key}; did you mean {close}?")
            raise SlimtuiError(problem.format(key=key, close=close))
        if is_alone:
            note = _("{choice} does not apply to this home of {agent}, and is passed over.")
            warn(note.format(choice=key, agent=target.agent.title))


def _ask_questions(offers: Offers, plan: Plan, answers: dict[str, bool], advised: bool) -> Plan:
    """An answer can bring up a question, or take one away."""
    while not plan.refusal and (left := [q for q in plan.questions if q.key not in answers]):
        key, text, default = left[0]
        answers[key] = changing.ask_yes_or_no(text, default)
        if key == DISABLE_PLUGINS and not answers[key]:
            answers |= offers.for_engine(False)
        if answers[key] != default:
            plan = offers.plan(answers, advised)
    return plan


def _tell_answers(plan: Plan) -> None:
    for key, text, answer in plan.questions:
        said = _("Yes (--without {key} says no)") if answer else _("No (--with {key} says yes)")
        changing.say(f"{text} {said.format(key=key)}")
    print(end="\n" * bool(plan.questions))
