"""`slimtui on`: show what an engine would have saved and what will change, ask, and install it."""

import sys
from argparse import ArgumentParser, Namespace

from slimtui.agents.installing import Configuration, Plan
from slimtui.commands import changing
from slimtui.commands.common import (
    add_prices_argument,
    add_store_arguments,
    print_tables,
    progress_bar,
)
from slimtui.engines import LIVE_DEFAULT, get_engine
from slimtui.engines.settings import Settings
from slimtui.errors import SlimtuiError
from slimtui.i18n import _
from slimtui.ledger.workspace import assign, parse_assignments
from slimtui.levers import plugin_defaults
from slimtui.report.words import plain
lazy from slimtui.live.preview import saving_preview

EXAMPLES = """\
slimtui on
slimtui on --agent claude --yes
slimtui on --engine focus --set maxResultTokens=3000 --dry-run
slimtui on --agent dsh --with token-audit --with selective-context"""
CHOICES = ("disable-plugins", "failure-endings", "token-audit", "selective-context")


def add_arguments(parser: ArgumentParser) -> None:
    add_store_arguments(parser)
    add_prices_argument(parser)
    changing.add_writing_arguments(parser)
    for flag, key, text in (
        ("--with", "accepted", _("say yes to one of its questions; repeatable")),
        ("--without", "declined", _("say no to one of its questions; repeatable")),
    ):
        parser.add_argument(flag, dest=key, action="append", default=[], choices=CHOICES, help=text)


def run(args: Namespace) -> int:
    agent, config = changing.open_configuration(args)
    # The profiles of a home share its live settings.
    whole_home = agent.configuration(config.home) if args.profile else config
    settings = _settings(whole_home if whole_home.is_on else config, args)
    answers = dict.fromkeys(args.accepted, True) | dict.fromkeys(args.declined, False)
    plan = config.plan_on(settings, answers)
    facts = changing.facts_of(agent, config) | {"engine": settings.engine, "preview": None}
    if not plan.refusal:
        _check_offered(args.accepted, plan, agent.title)
        if not args.json:
            print(changing.heading(agent, config, args), end="\n\n")
        facts["preview"] = _preview(config, settings, args)
        if changing.will_ask(args):
            plan = _ask_questions(config, settings, plan, answers)
        elif not args.json:
            _tell_answers(plan)
    return changing.carry_out(plan, args, facts)


def _settings(config: Configuration, args: Namespace) -> Settings:
    assignments = parse_assignments(args.set)
    for key in assignments:
        if key.partition(".")[0] in plugin_defaults():
            raise SlimtuiError(_("set {key} afterwards, with slimtui apply").format(key=key))
    engine = get_engine(args.engine or config.live_engine or LIVE_DEFAULT)
    return assign(config.settings_over(engine.defaults(), lenient=True), assignments)


def _check_offered(accepted: list[str], plan: Plan, agent_title: str) -> None:
    offered = {question.key for question in plan.questions}
    for key in set(accepted).difference(offered):
        note = _("{choice} does not apply to this home of {agent}, and is passed over.")
        print(note.format(choice=key, agent=agent_title), file=sys.stderr)


def _preview(config: Configuration, settings: Settings, args: Namespace) -> object:
    """Print what it would have saved, or return it for `--json`."""
    with progress_bar(_("Reading sessions")) as progress:
        predictor = changing.open_predictor(config, args, progress)
        if args.json:
            return predictor and predictor.forecast(settings, progress=progress).totals.as_json()
        parts = saving_preview(predictor, settings, progress)
    print_tables(*parts)
    print()
    return None


def _ask_questions(
    config: Configuration, settings: Settings, plan: Plan, answers: dict[str, bool]
) -> Plan:
    for key, text, default in plan.questions:
        if key not in answers:
            answers[key] = changing.ask_yes_or_no(text, default)
            if answers[key] != default and (plan := config.plan_on(settings, answers)).refusal:
                break
    return plan


def _tell_answers(plan: Plan) -> None:
    for key, text, answer in plan.questions:
        said = _("Yes (--without {key} says no)") if answer else _("No (--with {key} says yes)")
        print(plain(f"{text} {said.format(key=key)}"))
    print(end="\n" * bool(plan.questions))
