"""The one full screen. It hands the state down to its parts, and takes their messages."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from textual.app import ComposeResult
from textual.widget import Widget

from slimtui.agents import get_agent
from slimtui.engines import ENGINE_NAMES
from slimtui.engines.base import BudgetOption
from slimtui.i18n import _
from slimtui.ledger.selection import FILTER_HELP, Filter, Selection, largest_first, parse_filter
from slimtui.stores.model import Home, Progress
from slimtui.ui import messages
from slimtui.ui.actions import (
    ACTIONS,
    AgentAction,
    AppAction,
    Handlers,
    SettingsAction,
)
from slimtui.ui.budgets import step_budget
from slimtui.ui.chrome import TAB_TITLES, Header, TotalsStrip
from slimtui.ui.controller import Controller
from slimtui.ui.inspector.tab import InspectTab
from slimtui.ui.jobs import Jobs
from slimtui.ui.messages import Choice
from slimtui.ui.screen import ActionScreen
from slimtui.ui.state import AppState
from slimtui.ui.themes import load_palette, theme_files
from slimtui.ui.themes.textual_theme import PaletteTheme
from slimtui.ui.widgets.hints import Hint, Hints
from slimtui.ui.widgets.tab import Tab
lazy from slimtui.ledger.tuning import with_pair
lazy from slimtui.ui.agent_dialogs import AgentDialogs
lazy from slimtui.ui.dialogs import Content, Page, Picker, Prompt
lazy from slimtui.ui.dialogs.exporting import export_question
lazy from slimtui.ui.dialogs.help import help_page
lazy from slimtui.ui.options_panel import OptionsPanel
lazy from slimtui.ui.tabs.context import ContextTab
lazy from slimtui.ui.tabs.findings import FindingsTab
lazy from slimtui.ui.tabs.ledger import LedgerTab
lazy from slimtui.ui.tabs.tune import TuneTab

FOLLOW_INTERVAL = 1.5


class Body(Widget):
    """The tab in view, with the options beside it."""

    BLANK = True


class MainScreen(ActionScreen):
    BLANK = True
    AUTO_FOCUS = "#comparison"

    def __init__(self, state: AppState, selection: Selection) -> None:
        super().__init__(state.keys)
        self.jobs = Jobs(self.show_error, self._show_progress)
        self.controller = Controller(state, self.jobs, self._show_state)
        self.inspector = InspectTab(state, self.jobs, selection)
        self.tab_id = self._came_from = AppAction.TAB_INSPECT
        self._tabs: dict[AppAction, Tab] = {self.tab_id: self.inspector}
        self._options: OptionsPanel | None = None
        self._home_in_view: Home | None = None
        self._theme_name = state.preferences.theme
        self._body = Body(self.inspector, id="body")
        self._header, self._strip, self._hints = (
            Header(state),
            TotalsStrip(state),
            Hints(state.keys),
        )

    @property
    def state(self) -> AppState:
        return self.controller.state

    @property
    def tab(self) -> Tab:
        return self._tabs[self.tab_id]

    def compose(self) -> ComposeResult:
        yield from (self._header, self._body, self._strip, self._hints)

    def on_mount(self) -> None:
        self._show_chrome()

    def on_unmount(self) -> None:
        self.jobs.cancel_all()

    def start_work(self, filter: Filter | None) -> None:
        """Call once the text is on the screen."""
        self._show_state()
        self.inspector.fill_list()
        self.controller.start_forecast()
        if filter:
            self.controller.change_filter(filter)
        if self.keys.problems:
            self.show_notice("\n".join(self.keys.problems), "warning")
        if self.state.store.reopen:
            self.set_interval(FOLLOW_INTERVAL, self.controller.reload)

    def own_handlers(self) -> Handlers:
        options = self._focused_options()
        return {
            SettingsAction.BUDGET_UP: partial(self._step_budget, 0, 1),
            SettingsAction.BUDGET_DOWN: partial(self._step_budget, 0, -1),
            SettingsAction.OTHER_UP: partial(self._step_budget, 1, 1),
            SettingsAction.OTHER_DOWN: partial(self._step_budget, 1, -1),
            SettingsAction.PRESET_1: partial(self._take_preset, 0),
            SettingsAction.PRESET_2: partial(self._take_preset, 1),
            SettingsAction.PRESET_3: partial(self._take_preset, 2),
            SettingsAction.PRESET_4: partial(self._take_preset, -1),
            SettingsAction.OPTIONS: self._toggle_options,
            SettingsAction.ENGINE: self._next_engine,
            SettingsAction.INTENT: self._toggle_intent,
            SettingsAction.UNDO: self._undo,
            SettingsAction.RESET: self.controller.reset,
            SettingsAction.PIN: self._toggle_pin,
            AppAction.COMPACTION: self._show_compaction,
            AppAction.NEXT_TAB: partial(self._step_tab, 1),
            AppAction.PREVIOUS_TAB: partial(self._step_tab, -1),
            AppAction.BACK: self._go_back,
            AppAction.NEXT_PANE: self._next_pane,
            AppAction.FILTER: self._ask_filter,
            AppAction.EXPORT: self._ask_export,
            AppAction.AGENT: self._choose_home,
            AppAction.PROBLEMS: self._show_problems,
            AppAction.THEME: self._next_theme,
            AppAction.ASCII: self._toggle_ascii,
            AppAction.PALETTE: self._show_palette,
            AppAction.HELP: self._show_help,
            AppAction.QUIT: self.app.exit,
            **{tab: partial(self._show_tab, tab) for tab in TAB_TITLES},
            **{action: partial(self._start_agent_action, action) for action in AgentAction},
            # A tab may give a budget's or a preset's key to what it has in view.
            **self.tab.handlers(),
            **(options.handlers() if options else {}),
        }

    def on_ask(self, message: messages.Ask) -> None:
        self.open_dialog(Prompt(message))

    def on_choose(self, message: messages.Choose) -> None:
        self.open_dialog(Picker(message.title, message.choices))

    def on_change_settings(self, message: messages.ChangeSettings) -> None:
        self.attempt(partial(self.controller.change_settings, message.settings))

    def on_change_lever(self, message: messages.ChangeLever) -> None:
        self.attempt(partial(self.controller.change_lever, message.key, message.value))

    def on_take_advice(self, message: messages.TakeAdvice) -> None:
        dialogs, advised = AgentDialogs(self, self.controller, self.jobs), message.advised
        self.attempt(partial(dialogs.offer_levers, advised.where.home, advised.choice))

    def on_switch_engine(self, message: messages.SwitchEngine) -> None:
        self.attempt(partial(self.controller.switch_engine, message.name))

    def on_change_preferences(self, message: messages.ChangePreferences) -> None:
        self.controller.change_preferences(message.preferences)

    def on_inspect_results(self, message: messages.InspectResults) -> None:
        self.attempt(partial(self._inspect, message.selection))

    def on_inspect_subject(self, message: messages.InspectSubject) -> None:
        self._show_tab(AppAction.TAB_INSPECT, can_return=True)
        self.attempt(partial(self.inspector.show_subject, message.subject, message.lines))

    def on_inspect_counter(self, message: messages.InspectCounter) -> None:
        def find(progress: Progress) -> Selection:
            forecast = state.predictor().forecast(state.settings, scope, progress)
            return Selection(message.counter, forecast.results_behind(message.counter))

        state = self.state
        scope = state.workspace.scope._replace(home=state.workspace.home)
        self.jobs.start("behind", find, self._inspect)

    def on_view_changed(self) -> None:
        self._follow_view()
        self._show_chrome()

    def _follow_view(self) -> None:
        home = self.tab.home_in_view() or self.controller.chosen_home
        if home != self._home_in_view:
            self._home_in_view = home
            self.controller.lead(home)

    def on_descendant_focus(self) -> None:
        self._show_chrome()

    def _show_state(self) -> None:
        self.tab.show(self.state)
        if self._options:
            self._options.show(self.state)
        self._show_chrome()

    def _show_progress(self) -> None:
        # While the app closes, a job can report after its tab has gone.
        if self.tab.is_attached:
            self._show_chrome()

    def _show_chrome(self) -> None:
        progress = self.jobs.progress
        self._header.show(self.state, self.tab_id)
        self._strip.show(self.state, self._budgets()[0], is_stale="forecast" in progress)
        is_choice = len(self.state.store.homes) > 1 and self.tab_id is AppAction.TAB_TUNE
        hints = [
            *[Hint(_("agent"), AppAction.AGENT)] * is_choice,
            *(self._focused_options() or self.tab).hints(),
            Hint(_("tabs"), AppAction.PREVIOUS_TAB, AppAction.NEXT_TAB),
            Hint(_("help"), AppAction.HELP),
            Hint(_("quit"), AppAction.QUIT),
        ]
        self._hints.show([] if self.dialog else hints, min(progress.values(), default=None))

    def _show_tab(self, tab_id: AppAction, can_return: bool = False) -> None:
        if tab_id not in self._tabs:
            self._tabs[tab_id] = _tab_class(tab_id)(self.state, self.jobs)
            self._body.mount(self._tabs[tab_id], before=0)
        self._came_from, self.tab_id = self.tab_id if can_return else tab_id, tab_id
        for each in self._tabs.values():
            each.display = each is self.tab
        if self.tab.is_mounted:
            self.tab.take_focus()
        self._follow_view()
        self._show_state()

    def _show_compaction(self) -> None:
        was_in_view = self.tab_id is AppAction.TAB_CONTEXT
        self._show_tab(AppAction.TAB_CONTEXT)
        assert isinstance(self.tab, ContextTab)
        self.tab.show_compaction(of_its_session=was_in_view)

    def _step_tab(self, way: int) -> None:
        ids = list(TAB_TITLES)
        self._show_tab(ids[(ids.index(self.tab_id) + way) % len(ids)])

    def _inspect(self, selection: Selection) -> None:
        if selection.results:
            self._show_tab(AppAction.TAB_INSPECT, can_return=True)
            self.inspector.show_selection(
                Selection(selection.title, largest_first(selection.results))
            )
        else:
            self.show_notice(_("No result is behind this figure."))

    def _go_back(self) -> None:
        """Undo the innermost step: the options, a search, a selection, and then the filter."""
        is_inspecting = self.tab is self.inspector
        if self._options:
            self._toggle_options()
        elif self.tab.go_back():
            return
        elif self._came_from is not self.tab_id:
            self.inspector.list_all()
            self._show_tab(self._came_from)
        elif not (is_inspecting and self.inspector.list_all()) and self.state.filter.text:
            self.controller.change_filter(Filter())

    def _next_pane(self) -> None:
        if self._options and not self._focused_options():
            self._options.take_focus()
        else:
            self.tab.take_focus(other=not self._options)

    def _focused_options(self) -> OptionsPanel | None:
        options = self._options
        return options if options and self.focused is options.table else None

    def _toggle_options(self) -> None:
        if closing := self._options:
            self._options = None
            self.tab.take_focus()
            closing.remove()
        else:
            self._options = OptionsPanel(self.state)
            self._body.mount(self._options)
        self._show_state()

    def _budgets(self) -> tuple[BudgetOption, BudgetOption]:
        """The one that acts on what is in view, and the other."""
        first, second = self.state.engine.budgets
        return (second, first) if self.tab.active_budget() == second else (first, second)

    def _step_budget(self, which: int, way: int) -> None:
        settings, budget = self.state.settings, self._budgets()[which]
        if way > 0 and not settings[budget.key]:
            self.show_notice(_("This budget has no limit already."))
        self.controller.change_settings(step_budget(settings, budget, way))

    def _take_preset(self, position: int) -> None:
        pair = self.state.engine.presets[position]
        self.controller.change_settings(with_pair(self.state.settings, pair))

    def _next_engine(self) -> None:
        position = ENGINE_NAMES.index(self.state.settings.engine)
        self.controller.switch_engine(ENGINE_NAMES[(position + 1) % len(ENGINE_NAMES)])

    def _toggle_intent(self) -> None:
        now = self.state.settings
        self.controller.change_settings(now.with_intent_and_type(not now.intent, now.content_type))

    def _undo(self) -> None:
        if not self.controller.undo():
            self.show_notice(_("There is no change to undo."))

    def _toggle_pin(self) -> None:
        self.controller.toggle_pin()
        if self.state.pinned:
            self.show_notice(_("Pinned as A. Change the settings, and B is compared with it."))

    def _next_theme(self) -> None:
        names = list(theme_files())
        position = names.index(self._theme_name) if self._theme_name in names else -1
        self._use_theme(names[(position + 1) % len(names)])

    def _use_theme(self, name: str) -> None:
        # Noted first, so that the key moves on past a broken theme.
        self._theme_name = name
        theme = PaletteTheme(load_palette(name))
        self.app.register_theme(theme)
        self.app.theme = theme.name
        self.controller.change_preferences(replace(self.state.preferences, theme=name))
        self.show_notice(_("Theme: {name}").format(name=name))
        self._repaint()

    def _toggle_ascii(self) -> None:
        preferences = self.state.preferences
        self.controller.change_preferences(replace(preferences, ascii=not preferences.ascii))
        self._repaint()

    def _repaint(self) -> None:
        for widget in self.walk_children():
            widget.refresh()

    def _filter(self, text: str) -> None:
        self.controller.change_filter(parse_filter(text))

    def _ask_filter(self) -> None:
        self.on_ask(messages.Ask(_("Filter"), self._filter, self.state.filter.text, _(FILTER_HELP)))

    def _ask_export(self) -> None:
        subject = self.inspector.viewer.subject if self.tab is self.inspector else None
        self.on_ask(export_question(self.state, subject, self.jobs, self.show_notice))

    def _start_agent_action(self, action: AgentAction) -> None:
        AgentDialogs(self, self.controller, self.jobs).handler(action)()

    def _choose_home(self) -> None:
        workspace = self.state.workspace
        choices = [
            Choice(
                f"{get_agent(home.agent).title}  {home.folder or ''}",
                partial(self.controller.choose_home, home),
                _("shown now") * (home == workspace.home),
            )
            for home in self.state.store.homes
        ]
        self.open_dialog(Picker(_("Whose settings do you want to see and change?"), choices))

    def _show_problems(self) -> None:
        parts = [*self.state.problems, *self.state.store.gaps] or [_("Everything was read.")]
        self.open_dialog(Page(self.keys, _("What could not be read"), Content(parts)))

    def _show_help(self) -> None:
        self.open_dialog(Page(self.keys, _("Help"), Content(help_page(self.keys))))

    def _show_palette(self) -> None:
        self.open_dialog(Picker(_("Search for a command…"), list(self._commands())))

    def _commands(self) -> Iterator[Choice]:
        """Every action that applies here, and then the choices that have no key of their own."""
        handlers = self.handlers()
        for action in ACTIONS.values():
            if action is not AppAction.PALETTE and (handler := handlers.get(action)):
                yield Choice(_(action.title), handler, "  ".join(self.keys.labels(action)))
        for name in ENGINE_NAMES:
            switch = partial(self.controller.switch_engine, name)
            yield Choice(_("Engine: {name}").format(name=name), switch)
        for name in theme_files():
            yield Choice(_("Theme: {name}").format(name=name), partial(self._use_theme, name))
        predictions = self.state.predictions.values()
        terms = {f"tool:{p.result.call.tool}" for p in predictions}
        terms |= {f"type:{p.result.text_stats.content_type}" for p in predictions}
        terms |= {f"outcome:{p.outcome}" for p in predictions}
        for term in (*sorted(terms), "findings>0"):
            yield Choice(_("Filter: {term}").format(term=term), partial(self._filter, term))


def _tab_class(action: AppAction) -> type[Tab]:
    """Each is imported when it is first shown, which keeps the first frame early."""
    if action is AppAction.TAB_LEDGER:
        return LedgerTab
    if action is AppAction.TAB_FINDINGS:
        return FindingsTab
    return TuneTab if action is AppAction.TAB_TUNE else ContextTab
