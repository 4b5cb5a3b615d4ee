"""Changing the agent's files from the app: show the plan, ask, write."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

from slimtui import levers
from slimtui.agents import get_agent
from slimtui.agents.base import Claim
from slimtui.agents.homes import usual_homes
from slimtui.agents.installing import Plan
from slimtui.engines.settings import Settings
from slimtui.errors import SlimtuiError, describe
from slimtui.i18n import _
from slimtui.ledger.scope import WHOLE_STORE
from slimtui.ledger.workspace import Workspace
from slimtui.live.targets import Target, latest_applied
from slimtui.report.charts import Sentence
from slimtui.report.words import plain
from slimtui.stores.model import Home, Progress
from slimtui.ui.actions import AgentAction, Handler
from slimtui.ui.controller import Controller
from slimtui.ui.dialogs import Content, Page, Picker
from slimtui.ui.jobs import Jobs
from slimtui.ui.lines import Line, split
from slimtui.ui.messages import Choice
from slimtui.ui.screen import ActionScreen
from slimtui.ui.widgets.panel import Drawing
from slimtui.ui.widgets.table_view import ViewSection
lazy from slimtui.live.offers import Offers
lazy from slimtui.live.status import read_status

PATIENCE = 0.02
_DIFF_ROLES = {"+": "good", "-": "bad", "@": "accent"}


class AgentDialogs:
    def __init__(self, screen: ActionScreen, controller: Controller, jobs: Jobs) -> None:
        self._screen, self._controller, self._jobs = screen, controller, jobs

    def handler(self, action: AgentAction) -> Handler:
        match action:
            case AgentAction.APPLY:
                return partial(self._in_one_profile, self._apply)
            case AgentAction.UNDO_APPLY:
                return partial(self._offer, _("Undo the last apply"), _plans_to_undo)
            case AgentAction.ON:
                return self._choose_agent
            case AgentAction.OFF:
                return partial(self._offer, _("Switch slimtui off"), _plans_to_switch_off)
            case AgentAction.STATUS:
                return self._show_status
            case AgentAction.PROFILE:
                return self._choose_profile

    def offer_levers(self, home: Home, choice: levers.Choice) -> None:
        """Just these settings, such as one piece of advice."""
        if choice.engine:
            self._offer_on(home, choice)
        else:
            self._offer_apply(home, None, choice.values)

    def _apply(self) -> None:
        """Where nothing runs this engine yet, the way to apply it is to switch it on."""
        state = self._controller.state
        home, config, settings = state.workspace.home, state.config, state.settings
        values = self._lever_values(home)
        if values and (settings == state.configured or not config.can_run_live):
            self._offer_apply(home, None, values)
        elif config.can_apply(settings.engine) or not config.controls:
            self._offer_apply(home, settings, values)
        else:
            self._offer_on(home)

    def _lever_values(self, home: Home) -> levers.Values:
        workspace = self._controller.state.workspace
        return Target(home, workspace.configs[home]).own(workspace.choice(home).values)

    def _offer_apply(self, home: Home, settings: Settings | None, values: levers.Values) -> None:
        def plans(workspace: Workspace) -> list[Plan]:
            return [_reopen(workspace, home).config.plan_apply(settings, controls=values)]

        self._offer(_("Apply these settings"), plans, AgentAction.UNDO_APPLY)

    def _choose_agent(self) -> None:
        workspace = self._controller.state.workspace
        if len(workspace.homes) == 1:
            self._in_one_profile(partial(self._offer_on, workspace.home))
            return
        targets = (Target(home, config) for home, config in workspace.configs.items())
        choices = [Choice(one.heading.text, partial(self._offer_on, one.home)) for one in targets]
        self._screen.open_dialog(Picker(_("Switch slimtui on in which agent?"), choices))

    def _offer_on(self, home: Home, named: levers.Choice | None = None) -> None:
        state, page = self._controller.state, self._open(_("Switch slimtui on"))
        is_shown = home == state.workspace.home
        engine = state.settings if is_shown else state.workspace.settings_by_home[home]
        wanted = named or levers.Choice(self._lever_values(home), engine)
        offers: Offers | None = None

        def plan_with(answers: Mapping[str, bool]) -> None:
            def work(progress: Progress) -> Content:
                nonlocal offers
                if offers is None:
                    target = _reopen(state.workspace, home)
                    offers = Offers(target, wanted, state.predictor(), state.scope, progress)
                plan = offers.plan(answers)
                content = self._content([plan], AgentAction.OFF)
                return content._replace(
                    parts=[_questions(plan), *offers.sections(), *content.parts],
                    numbered=[
                        partial(plan_with, {**answers, question.key: not question.answer})
                        for question in plan.questions
                    ],
                )

            self._fill(page, work)

        plan_with({})

    def _show_status(self) -> None:
        state = self._controller.state

        def work(progress: Progress) -> Content:
            targets = _all_targets(state.workspace)
            found = [read_status(one, state.predictor(), WHOLE_STORE, progress) for one in targets]
            parts = [part for status in found for part in status.sections()]
            is_off = any(one.target.config.controls and not one.health.is_on for one in found)
            words = _("{key} switches it on.").format(key=state.keys.label(AgentAction.ON))
            return Content([*parts, words * is_off])

        self._fill(self._open(_("Status")), work)

    def _in_one_profile(self, then: Handler) -> None:
        """The options that the user has not touched then follow the chosen profile."""
        state = self._controller.state
        if profiles := state.config.profiles_to_choose(state.settings.engine):
            title = _("Several profiles run this engine. Which one gets these settings?")
            self._pick_profile(title, profiles, then)
        else:
            then()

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
        self._screen.open_dialog(Picker(title, choices))

    def _offer(
        self, title: str, make: Callable[[Workspace], list[Plan]], undo: AgentAction | None = None
    ) -> None:
        workspace = self._controller.state.workspace
        self._fill(self._open(title), lambda _progress: self._content(make(workspace), undo))

    def _open(self, title: str) -> Page:
        page = Page(self._screen.keys, title)
        self._screen.open_dialog(page)
        return page

    def _fill(self, page: Page, work: Callable[[Progress], Content]) -> None:
        """The old content goes first, so that Enter never confirms a plan that is outdated."""

        def work_or_explain(progress: Progress) -> Content:
            try:
                return work(progress)
            except (SlimtuiError, OSError) as error:
                return Content([[Sentence(describe(error), "bad")]])

        page.show(None)
        self._jobs.start("page", work_or_explain, page.show, PATIENCE)

    def _content(self, plans: Sequence[Plan], undo: AgentAction | None) -> Content:
        to_write = [plan for plan in plans if plan.can_write]
        confirm = Choice(_("write"), partial(self._write, to_write, undo))
        parts = [part for plan in plans for part in _plan_parts(plan)]
        return Content(parts, confirm if to_write else None, plans[0].snippet)

    def _write(self, plans: Sequence[Plan], undo: AgentAction | None) -> None:
        for plan in plans:
            plan.write()
        self._controller.use_config(self._controller.state.config.reload())
        words = [*dict.fromkeys(plan.unfinished or plan.outcome for plan in plans)]
        if undo:
            words.append(_("{key} takes it back.").format(key=self._screen.keys.label(undo)))
        self._screen.show_notice(" ".join(words))


def _reopen(workspace: Workspace, home: Home) -> Target:
    """As it is now, with the profile that the user has chosen."""
    config = workspace.configs.get(home)
    return Target.open(home, config.chosen_profile if config else None)


def _all_targets(workspace: Workspace) -> list[Target]:
    """A home that has no session yet is not in the store, but may be on."""
    usual = [] if workspace.is_home_named else usual_homes()
    empty = (h for h in usual if h.folder and get_agent(h.agent).claim(h.folder) < Claim.BY_LOGS)
    return [_reopen(workspace, home) for home in dict.fromkeys([*workspace.homes, *empty])]


def _plans_to_undo(workspace: Workspace) -> list[Plan]:
    return [target.config.plan_undo() for target in latest_applied(_all_targets(workspace))]


def _plans_to_switch_off(workspace: Workspace) -> list[Plan]:
    plans = [target.config.plan_off() for target in _all_targets(workspace)]
    return [plan for plan in plans if plan.edits or plan.problem] or plans[:1]


def _questions(plan: Plan) -> list[Sentence]:
    """They stand first, where a small screen shows them."""
    lines = [
        Sentence(f"{number} [{'x' if question.answer else ' '}] {question.text}", "strong")
        for number, question in enumerate(plan.questions, 1)
    ]
    return lines and [*lines, Sentence(_("Press a number to change its answer."), "muted")]


def _plan_parts(plan: Plan) -> list[ViewSection]:
    changes = "\n".join(map(str, plan.changes))
    if plan.refusal:
        return [changes, [Sentence(plan.refusal, "warning")], _code(plan.snippet, {}), *plan.notes]
    if not plan.can_write:
        return [plan.unfinished or plan.outcome, *plan.notes]
    files = [Sentence(line, "accent") for line in plan.describe_files()]
    return [changes, *plan.notes, plan.unfinished, files, _code(plan.diff, _DIFF_ROLES)]


def _code(text: str, roles: Mapping[str, str]) -> Drawing:
    def draw(width: int) -> list[Line]:
        rows = text.removesuffix("\n").split("\n")
        return [
            line for row in rows for line in split([(plain(row), roles.get(row[:1], ""))], width)
        ]

    return draw
