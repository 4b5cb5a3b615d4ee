"""Changing the agent's files from the app: show the plan, ask, write."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

from slimtui.agents.configuration import Configuration, Plan
from slimtui.engines.settings import Settings
from slimtui.i18n import _
from slimtui.report.charts import Sentence
from slimtui.report.words import plain
from slimtui.stores.model import Progress
from slimtui.ui.actions import AgentAction, Handler
from slimtui.ui.controller import Controller
from slimtui.ui.dialogs import Choice, Page, Picker
from slimtui.ui.jobs import Jobs
from slimtui.ui.lines import Line, split
from slimtui.ui.screen import ActionScreen
from slimtui.ui.widgets.panel import Drawing
from slimtui.ui.widgets.table_view import ViewPart

PLAN_PATIENCE = 1.0
"""Long, so that an Enter typed ahead meets the plan and not the tab beneath."""
_DIFF_ROLES = {"+": "good", "-": "bad", "@": "accent"}


class AgentDialogs:
    def __init__(self, screen: ActionScreen, controller: Controller, jobs: Jobs) -> None:
        self._screen, self._controller, self._jobs = screen, controller, jobs

    def handler(self, action: AgentAction) -> Handler:
        match action:
            case AgentAction.APPLY:
                return self._apply
            case AgentAction.UNDO_APPLY:
                return partial(self._offer, _("Undo the last apply"), lambda c: c.plan_undo())
            case AgentAction.PROFILE:
                return self._choose_profile

    def _apply(self) -> None:
        state = self._controller.state
        if profiles := state.config.profiles_to_choose(state.settings.engine):
            title = _("Several profiles run this engine. Which one gets these settings?")
            self._pick_profile(title, profiles, then=partial(self._offer_apply, state.settings))
        else:
            self._offer_apply(state.settings)

    def _offer_apply(self, settings: Settings) -> None:
        # Another profile would otherwise bring its own values for the untouched options.
        self._controller.change_settings(settings)
        undo = _("{key} takes it back.").format(key=self._screen.keys.label(AgentAction.UNDO_APPLY))
        self._offer(_("Apply these settings"), lambda config: config.plan_apply(settings), undo)

    def _choose_profile(self) -> None:
        if profiles := self._controller.state.config.profiles:
            self._pick_profile(_("Choose the profile"), profiles)
        else:
            self._screen.show_notice(_("This agent has no profiles."))

    def _pick_profile(self, title: str, names: Sequence[str], then: Handler | None = None) -> None:
        config = self._controller.state.config

        def choose(name: str) -> None:
            self._controller.use_config(config.with_profile(name))
            if then:
                then()

        choices = [
            Choice(name, partial(choose, name), _("shown now") * (name == config.profile))
            for name in names
        ]
        self._screen.open_dialog(Picker(self._screen.keys, title, choices))

    def _offer(self, title: str, make: Callable[[Configuration], Plan], after: str = "") -> None:
        config = self._controller.state.config

        def work(progress: Progress) -> Plan:
            return make(config.reload())

        def show(plan: Plan) -> None:
            write = Choice(_("write"), partial(self._write, plan, after))
            confirm = write if plan.can_write else None
            page = Page(self._screen.keys, title, _plan_parts(plan), confirm, plan.snippet)
            self._screen.open_dialog(page)

        self._jobs.start("plan", work, show, PLAN_PATIENCE)

    def _write(self, plan: Plan, after: str) -> None:
        plan.write()
        self._controller.use_config(self._controller.state.config.reload())
        self._screen.show_notice(f"{plan.outcome} {after}".rstrip())


def _plan_parts(plan: Plan) -> list[ViewPart]:
    changes = "\n".join(f"{key}: {old} → {new}" for key, old, new in plan.changes)
    if plan.refusal:
        return [changes, [Sentence(plan.refusal, "warning")], _code(plan.snippet, {}), *plan.notes]
    if not plan.can_write:
        return [plan.outcome, *plan.notes]
    files = [Sentence(edit.describe(), "accent") for edit in plan.edits]
    return [changes, *plan.notes, files, _code(plan.diff, _DIFF_ROLES)]


def _code(text: str, roles: Mapping[str, str]) -> Drawing:
    def draw(width: int) -> list[Line]:
        rows = text.removesuffix("\n").split("\n")
        return [
            line for row in rows for line in split([(plain(row), roles.get(row[:1], ""))], width)
        ]

    return draw
