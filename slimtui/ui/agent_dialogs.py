"""Changing the agent's files from the app: show the plan, ask, write."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

from slimtui import levers
from slimtui.agents import get_agent
from slimtui.agents.base import Claim
from slimtui.agents.homes import usual_homes
from slimtui.agents.installing import Configuration, Plan
from slimtui.engines.settings import Settings
from slimtui.errors import SlimtuiError, describe
from slimtui.i18n import _
from slimtui.ledger.workspace import Workspace, configure
from slimtui.live.heading import home_heading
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
                return self._apply
            case AgentAction.UNDO_APPLY:
                return self._offer_undo
            case AgentAction.ON:
                return self._choose_agent
            case AgentAction.OFF:
                return self._offer_off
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
        self._in_one_profile(self._apply_in_profile)

    def _apply_in_profile(self) -> None:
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
        controls = workspace.configs[home].controls
        return {key: v for key, v in workspace.choice(home).values.items() if key in controls}

    def _offer_apply(self, home: Home, settings: Settings | None, values: levers.Values) -> None:
        config = self._controller.state.workspace.configs[home]

        def plans() -> list[Plan]:
            return [config.reload().plan_apply(settings, controls=values)]

        self._offer(_("Apply these settings"), plans, AgentAction.UNDO_APPLY)

    def _offer_undo(self) -> None:
        configs = self._controller.state.workspace.configs.values()

        def plans() -> list[Plan]:
            return [max(configs, key=lambda config: config.latest_apply).reload().plan_undo()]

        self._offer(_("Undo the last apply"), plans)

    def _offer_off(self) -> None:
        workspace = self._controller.state.workspace

        def plans() -> list[Plan]:
            found = [config.plan_off() for config in _configs(workspace).values()]
            return [plan for plan in found if plan.edits or plan.problem] or found[:1]

        self._offer(_("Switch slimtui off"), plans)

    def _choose_agent(self) -> None:
        homes = self._controller.state.workspace.homes
        if len(homes) == 1:
            self._in_one_profile(partial(self._offer_on, homes[0]))
            return
        choices = [Choice(home_heading(home).text, partial(self._offer_on, home)) for home in homes]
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
                    config = state.workspace.configs[home].reload()
                    offers = Offers(home, config, wanted, state.predictor(), state.scope, progress)
                plan = offers.plan(answers)
                content = self._content([plan], AgentAction.OFF)
                return content._replace(
                    parts=[*offers.sections(), *content.parts],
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
            parts: list[ViewSection] = []
            is_off = False
            for home, config in _configs(state.workspace).items():
                status = read_status(home, config, state.predictor(), progress)
                parts += [[home_heading(home), *status.sentences()], *status.sections()]
                is_off |= bool(config.controls) and not status.health.is_on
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
        self, title: str, make: Callable[[], list[Plan]], undo: AgentAction | None = None
    ) -> None:
        self._fill(self._open(title), lambda _progress: self._content(make(), undo))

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


def _configs(workspace: Workspace) -> dict[Home, Configuration]:
    """As they are now. A home that has no session yet is not in the store, but may be on."""
    configs = {home: config.reload() for home, config in workspace.configs.items()}
    for home in () if workspace.is_home_named else usual_homes():
        agent = get_agent(home.agent)
        if home not in configs and home.folder and agent.claim(home.folder) < Claim.BY_LOGS:
            configs[home] = configure(home, workspace.choices._replace(profile=None), lenient=True)[
                0
            ]
    return configs


def _plan_parts(plan: Plan) -> list[ViewSection]:
    changes = "\n".join(f"{key}: {old} → {new}" for key, old, new in plan.changes)
    if plan.refusal:
        return [changes, [Sentence(plan.refusal, "warning")], _code(plan.snippet, {}), *plan.notes]
    questions = [
        Sentence(f"{number} [{'x' if question.answer else ' '}] {question.text}", "strong")
        for number, question in enumerate(plan.questions, 1)
    ]
    if questions:
        questions.append(Sentence(_("Press a number to change its answer."), "muted"))
    if not plan.can_write:
        return [plan.unfinished or plan.outcome, questions, *plan.notes]
    files = [Sentence(line, "accent") for line in plan.describe_files()]
    return [changes, questions, *plan.notes, plan.unfinished, files, _code(plan.diff, _DIFF_ROLES)]


def _code(text: str, roles: Mapping[str, str]) -> Drawing:
    def draw(width: int) -> list[Line]:
        rows = text.removesuffix("\n").split("\n")
        return [
            line for row in rows for line in split([(plain(row), roles.get(row[:1], ""))], width)
        ]

    return draw
