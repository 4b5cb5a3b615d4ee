"""Changing the agent's files from the app: show the plan, ask, write."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

from slimtui.agents.installing import Configuration, Plan
from slimtui.errors import SlimtuiError, describe
from slimtui.i18n import _
from slimtui.report.charts import Sentence
from slimtui.report.words import plain
from slimtui.stores.model import Progress
from slimtui.ui.actions import AgentAction, Handler
from slimtui.ui.controller import Controller
from slimtui.ui.dialogs import Content, Page, Picker
from slimtui.ui.jobs import Jobs
from slimtui.ui.lines import Line, split
from slimtui.ui.messages import Choice
from slimtui.ui.screen import ActionScreen
from slimtui.ui.widgets.panel import Drawing
from slimtui.ui.widgets.table_view import ViewSection
lazy from slimtui.live.preview import saving_preview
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
                return partial(self._offer, _("Undo the last apply"), lambda c: c.plan_undo())
            case AgentAction.ON:
                return partial(self._in_one_profile, self._offer_on)
            case AgentAction.OFF:
                return partial(self._offer, _("Switch slimming off"), lambda c: c.plan_off())
            case AgentAction.STATUS:
                return self._show_status
            case AgentAction.PROFILE:
                return self._choose_profile

    def _apply(self) -> None:
        """Where nothing runs this engine yet, the way to apply it is to switch it on."""
        state = self._controller.state
        can_apply = state.config.can_apply(state.settings.engine) or not state.config.can_run_live
        self._in_one_profile(self._offer_apply if can_apply else self._offer_on)

    def _offer_apply(self) -> None:
        settings = self._controller.state.settings
        title = _("Apply these settings")
        self._offer(title, lambda config: config.plan_apply(settings), AgentAction.UNDO_APPLY)

    def _offer_on(self) -> None:
        state, page = self._controller.state, self._open(_("Switch slimming on"))

        def plan_with(answers: Mapping[str, bool]) -> None:
            def work(progress: Progress) -> Content:
                preview = saving_preview(state.predictor(), state.settings, progress)
                plan = state.config.reload().plan_on(state.settings, answers)
                content = self._content(plan, AgentAction.OFF)
                return content._replace(
                    parts=[*preview, *content.parts],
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
            config = state.config.reload()
            parts = read_status(config, state.predictor(), progress).parts()
            words = _("{key} switches it on.").format(key=state.keys.label(AgentAction.ON))
            return Content([*parts, words * (config.can_run_live and not config.is_on)])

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
        self, title: str, make: Callable[[Configuration], Plan], undo: AgentAction | None = None
    ) -> None:
        config = self._controller.state.config
        self._fill(self._open(title), lambda _progress: self._content(make(config.reload()), undo))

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

    def _content(self, plan: Plan, undo: AgentAction | None) -> Content:
        confirm = Choice(_("write"), partial(self._write, plan, undo))
        return Content(_plan_parts(plan), confirm if plan.can_write else None, plan.snippet)

    def _write(self, plan: Plan, undo: AgentAction | None) -> None:
        plan.write()
        self._controller.use_config(self._controller.state.config.reload())
        words = [plan.outcome]
        if undo:
            words.append(_("{key} takes it back.").format(key=self._screen.keys.label(undo)))
        self._screen.show_notice(" ".join(words))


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
        return [plan.outcome, questions, *plan.notes]
    files = [Sentence(edit.describe(), "accent") for edit in plan.edits]
    return [changes, questions, *plan.notes, files, _code(plan.diff, _DIFF_ROLES)]


def _code(text: str, roles: Mapping[str, str]) -> Drawing:
    def draw(width: int) -> list[Line]:
        rows = text.removesuffix("\n").split("\n")
        return [
            line for row in rows for line in split([(plain(row), roles.get(row[:1], ""))], width)
        ]

    return draw
