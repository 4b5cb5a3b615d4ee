"""The one command to run after looking at the ledger."""

import os
import re
from collections.abc import Sequence
from typing import NamedTuple

from slimtui.agents import agent_of
from slimtui.engines import LIVE_DEFAULT
from slimtui.engines.settings import Settings
from slimtui.i18n import _
from slimtui.ledger.forecast import Forecast
from slimtui.ledger.workspace import Workspace
from slimtui.report.heading import assignments


class NextStep(NamedTuple):
    command: str
    reason: str


def next_step(forecast: Forecast, workspace: Workspace, is_for_others: bool = False) -> NextStep:
    """For others, the command names no folder and no option's text."""
    settings, config = forecast.settings, workspace.config
    is_changed = bool(settings.changes(config.settings(settings.engine)))
    if forecast.totals.hiddenTokens and forecast.totals.findings and not is_changed:
        words = ["tune", *_engine_flag(settings, workspace)]
        reason = _("It finds the settings that save most and harm least.")
    elif way := way_to_use(settings, workspace, is_for_others):
        return way
    elif config.live_engine:
        words, reason = ["status"], _("slimtui is on; this shows what it has really saved.")
    else:
        words, reason = (
            ["context"],
            _("It shows which sessions grew largest, and what filled them."),
        )
    return NextStep(command_line(words, workspace, is_for_others), reason)


def way_to_use(
    settings: Settings, workspace: Workspace, is_for_others: bool = False
) -> NextStep | None:
    """How to have the agent run with `settings`. None if it does already, or cannot."""
    config, engine = workspace.config, settings.engine
    changes = settings.changes(config.settings(engine))
    flags = [
        word for each in assignments(settings, changes, is_for_others) for word in ("--set", each)
    ]
    if config.can_apply(engine):
        if not changes:
            return None
        words = ["apply", *_engine_flag(settings, workspace), *flags]
        reason = _("It shows the change, and asks first.")
    elif config.can_run_live:
        words = ["on", *([] if engine == LIVE_DEFAULT else ["--engine", engine]), *flags]
        reason = _("It switches this on in {agent}, after showing the change and asking.")
    else:
        return None
    agent = agent_of(workspace.store).title
    return NextStep(command_line(words, workspace, is_for_others), reason.format(agent=agent))


def command_line(words: Sequence[str], workspace: Workspace, is_for_others: bool = False) -> str:
    """A command for the same store, ready to be pasted."""
    store, config, place = workspace.store, workspace.config, []
    if store.is_demo:
        place = ["--demo"]
    elif store.home and not is_for_others:
        if workspace.is_home_named:
            place = ["--home", str(store.home)]
        if config.profile and len(config.profiles) > 1:
            place += ["--profile", config.profile]
    return " ".join(map(_quoted, ["slimtui", *words, *place]))


def _engine_flag(settings: Settings, workspace: Workspace) -> list[str]:
    usual = workspace.config.live_engine or agent_of(workspace.store).default_engine
    return [] if settings.engine == usual else ["--engine", settings.engine]


def _quoted(word: str) -> str:
    """Single quotes keep a word as it is in a POSIX shell and in PowerShell alike."""
    if re.fullmatch(r"[\w./:=+-]+", word):
        return word
    return "'{}'".format(word.replace("'", "''" if os.name == "nt" else "'\\''"))
