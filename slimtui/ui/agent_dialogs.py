"""Changing the agent's files from the app: show the plan, ask, write."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

from slimtui.agents.configuration import Configuration, Plan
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
            case AgentAction.ON:
                return self._switch_on
            case AgentAction.OFF:
                return partial(self._offer, _("Switch slimming off"), lambda c: c.plan_off())
            case AgentAction.STATUS:
                return self._show_status
            case AgentAction.PROFILE:
                return self._choose_profile

    def _apply(self) -> None:
        """Where nothing runs this engine yet, the way to apply it is to switch it on."""
        state = self._controller.state
        if state.config.can_apply(state.settings.engine) or state.store.is_demo:
            self._in_one_profile(self._offer_apply)
        else:
            self._switch_on()

    def _switch_on(self) -> None:
        self._in_one_profile(self._preview_on)

    def _in_one_profile(self, then: Handler) -> None:
        """The options that the user has not touched then follow the chosen profile."""
        state = self._controller.state
        if profiles := state.config.profiles_to_choose(state.settings.engine):
            title = _("Several profiles run this engine. Which one gets these settings?")
            self._pick_profile(title, profiles, then)
        else:
            then()

    def _offer_apply(self) -> None:
        settings = self._controller.state.settings
        self._offer(
            _("Apply these settings"),
            lambda config: config.plan_apply(settings),
            undo=AgentAction.UNDO_APPLY,
        )

    def _preview_on(self) -> None:
        state = self._controller.state

        def work(progress: Progress) -> Sequence[ViewPart]:
            from slimtui.live.preview import saving_preview

            return saving_preview(state.auditor(), state.settings, progress)

        self._jobs.start("plan", work, partial(self._offer_on, {}), PLAN_PATIENCE)

    def _offer_on(self, answers: Mapping[str, bool], preview: Sequence[ViewPart]) -> None:
        settings = self._controller.state.settings
        self._offer(
            _("Switch slimming on"),
            lambda config: config.plan_on(settings, answers),
            undo=AgentAction.OFF,
            preview=preview,
            answer=lambda key, yes: self._offer_on({**answers, key: yes}, preview),
        )

    def _show_status(self) -> None:
        state = self._controller.state

        def work(progress: Progress) -> Sequence[ViewPart]:
            from slimtui.live.status import read_status

            return read_status(state.config.reload(), state.auditor(), progress).parts()

        page = Page(self._screen.keys, _("Status"), [_("Working it out…")])
        self._screen.open_dialog(page)
        self._jobs.start("status", work, page.show)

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
        self,
        title: str,
        make: Callable[[Configuration], Plan],
        undo: AgentAction | None = None,
        preview: Sequence[ViewPart] = (),
        answer: Callable[[str, bool], object] = lambda _key, _yes: None,
    ) -> None:
        config, keys = self._controller.state.config, self._screen.keys

        def show(plan: Plan) -> None:
            confirm = Choice(_("write"), partial(self._write, plan, undo))
            toggles = [partial(answer, each.key, not each.answer) for each in plan.questions]
            parts = [*preview, *_plan_parts(plan)]
            self._screen.open_dialog(
                Page(keys, title, parts, confirm if plan.can_write else None, plan.snippet, toggles)
            )

        self._jobs.start("plan", lambda _progress: make(config.reload()), show, PLAN_PATIENCE)

    def _write(self, plan: Plan, undo: AgentAction | None) -> None:
        plan.write()
        self._controller.use_config(self._controller.state.config.reload())
        way_back = (
            _("{key} takes it back.").format(key=self._screen.keys.label(undo)) if undo else ""
        )
        self._screen.show_notice(f"{plan.outcome} {way_back}".rstrip())


def _plan_parts(plan: Plan) -> list[ViewPart]:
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
