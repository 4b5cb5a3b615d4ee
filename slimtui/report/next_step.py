"""The one command to run after looking at the ledger."""

import os
import re
from collections.abc import Sequence
from typing import NamedTuple

from slimtui.engines import LIVE_DEFAULT
from slimtui.engines.settings import Settings
from slimtui.i18n import _
from slimtui.ledger.advice import HomeAdvice, Ranking
from slimtui.ledger.workspace import Workspace
from slimtui.levers import Choice, all_levers
from slimtui.report.heading import assignments


class NextStep(NamedTuple):
    command: str
    reason: str


def next_step(rankings: Sequence[Ranking], workspace: Workspace) -> NextStep:
    homes = [(home, each.forecast) for each in rankings for home in each.homes]
    for home, _forecast in homes:
        if is_asking(home.workspace) and (way := way_to_use(_asked(home), home.workspace)):
            return way
    advised = [each for ranking in rankings for each in ranking.advised]
    # Nothing can be switched on in the demo.
    if advised and not workspace.store.is_demo:
        reason = _("It offers each of these in {agent}, and asks first.")
        where = advised[0].where
        command = command_line(["on"], where.workspace)
        return NextStep(command, reason.format(agent=where.agent.title))
    for home, forecast in homes:
        totals, own = forecast.of([home.home]).totals, home.workspace
        if totals.hiddenTokens and totals.findings:
            command = command_line(["tune", *_engine_flag(own.settings, own)], own)
            return NextStep(command, _("It finds the settings that save most and harm least."))
    for each, config in workspace.configs.items():
        if config.live_engine:
            command = command_line(["status"], workspace.led_by(each))
            return NextStep(command, _("slimtui is on; this shows what it has really saved."))
    is_unpriced = not any(ranking.forecast.bill.total for ranking in rankings)
    if is_unpriced and (way := way_to_use(Choice(engine=workspace.settings), workspace)):
        return way
    reason = _("It shows which sessions grew largest, and what filled them.")
    return NextStep(command_line(["context"], workspace), reason)


def is_asking(workspace: Workspace) -> bool:
    """Whether the user is trying settings of their own."""
    return bool(workspace.assignments or workspace.choices.engine) or (
        workspace.settings != workspace.configured
    )


def _asked(home: HomeAdvice) -> Choice:
    workspace = home.workspace
    asked, config = workspace.choice(home.home), workspace.config
    usable = (e for e in home.levers if e.part_of(asked) and e.can_switch_on(config))
    values = {key: value for e in usable for key, value in e.changes(asked).items()}
    names_engine = workspace.choices.engine or workspace.settings != workspace.configured
    return Choice(values, asked.engine if names_engine else None)


def way_to_use(
    choice: Choice, workspace: Workspace, is_for_others: bool = False
) -> NextStep | None:
    """How to have the leading home's agent run with `choice`. None if it does already, or cannot.

    For others, the command names no folder and no text of an engine's options.
    """
    config, settings = workspace.config, choice.engine
    if settings and not (config.can_apply(settings.engine) or config.can_run_live):
        settings = None
    typed = [each for e in all_levers() if e.part_of(choice) for each in e.assignments(choice)]
    words, reason = ["apply"], _("It shows the change, and asks first.")
    if settings:
        engine = settings.engine
        typed += assignments(settings, settings.changes(config.settings(engine)), is_for_others)
        if config.can_apply(engine) and config.live_engine in (None, "", engine):
            words += _engine_flag(settings, workspace)
        else:
            words = ["on", *([] if engine == LIVE_DEFAULT else ["--engine", engine])]
            reason = _("It switches this on in {agent}, after showing the change and asking.")
    if words[0] == "apply" and not typed:
        return None
    words += (word for each in typed for word in ("--set", each))
    command = command_line(words, workspace, is_for_others)
    return NextStep(command, reason.format(agent=workspace.agent.title))


def command_line(words: Sequence[str], workspace: Workspace, is_for_others: bool = False) -> str:
    """A command for the leading home, ready to be pasted."""
    home, config, where = workspace.home, workspace.config, []
    if workspace.store.is_demo:
        where = ["--demo"]
    elif home.folder and workspace.is_home_named and not is_for_others:
        where = ["--home", str(home.folder)]
    elif workspace.choices.agent or len(workspace.homes) > 1:
        where = ["--agent", home.agent]
    if config.profile and len(config.profiles) > 1 and not is_for_others:
        where += ["--profile", config.profile]
    return " ".join(map(_quoted, ["slimtui", *words, *where]))


def _engine_flag(settings: Settings, workspace: Workspace) -> list[str]:
    usual = workspace.config.live_engine or workspace.agent.default_engine
    return [] if settings.engine == usual else ["--engine", settings.engine]


def _quoted(word: str) -> str:
    """Single quotes keep a word as it is in a POSIX shell and in PowerShell alike."""
    if re.fullmatch(r"[\w./:=+-]+", word):
        return word
    return "'{}'".format(word.replace("'", "''" if os.name == "nt" else "'\\''"))
