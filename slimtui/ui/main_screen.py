"""The one full screen: it holds the tabs, and carries out the actions that work on all of them."""

from collections.abc import Iterator
from functools import partialmethod
from importlib import import_module
from typing import TYPE_CHECKING

from textual.app import ComposeResult
from textual.containers import Container

from slimtui.engines import ENGINE_NAMES
from slimtui.engines.base import BudgetOption
from slimtui.i18n import _
from slimtui.ledger.selection import FILTER_HELP, Filter, Selection, largest_first, parse_filter
from slimtui.ui.chrome import TABS, Header, Hints, Strip
from slimtui.ui.inspector.tab import Inspector
from slimtui.ui.keyed import KeyedScreen
from slimtui.ui.themes import theme_files
from slimtui.ui.widgets.panel import Hint, Tab

if TYPE_CHECKING:
    from slimtui.ui.options_panel import OptionsPanel

FOLLOW_INTERVAL = 1.5
_ENGINE_ORDER = ("token-slimmer", "focus", "noise-filter")


class MainScreen(KeyedScreen):
    AUTO_FOCUS = "#comparison"

    def __init__(self, selection: Selection) -> None:
        super().__init__()
        self.bench = self.slimtui.bench
        self.inspector = Inspector(selection)
        self.tab_name = "inspect"
        self._tabs: dict[str, Tab] = {"inspect": self.inspector}
        self._came_from = "inspect"
        self._options: OptionsPanel | None = None
        self._body = Container(self.inspector, id="body")
        self._chrome = (Header("header"), Strip("strip"), Hints(self._hints))

    @property
    def tab(self) -> Tab:
        return self._tabs[self.tab_name]

    def compose(self) -> ComposeResult:
        yield self._chrome[0]
        yield self._body
        yield from self._chrome[1:]

    def begin(self) -> None:
        """The text is on the screen, and the slow work may begin."""
        self.inspector.begin()
        self.bench.start_audit()
        if self.bench.store.reopen:
            self.set_interval(FOLLOW_INTERVAL, self.bench.follow)

    def sync(self) -> None:
        """Bring all that is in view up to date with the bench."""
        self.tab.sync()
        if self._options:
            self._options.sync()
        self.sync_chrome()

    def sync_chrome(self) -> None:
        for panel in self._chrome:
            panel.redraw()

    def on_descendant_focus(self) -> None:
        self.sync_chrome()

    def budgets(self) -> tuple[BudgetOption, BudgetOption]:
        """The dial that acts on what is in view, and the other."""
        first, second = self.bench.engine.budgets
        return (second, first) if self.tab.dial() == second else (first, second)

    def choices(self) -> Iterator[tuple[str, str]]:
        """Palette entries that have no key: a title and an action with its argument."""
        for name in ENGINE_NAMES:
            yield _("Engine: {name}").format(name=name), f"engine:{name}"
        for name in self.bench.config.profiles:
            yield _("Profile: {name}").format(name=name), f"profile:{name}"
        for name in theme_files():
            yield _("Theme: {name}").format(name=name), f"theme:{name}"
        predictions = self.bench.predictions.values()
        terms = {f"tool:{p.result.call.tool}" for p in predictions}
        terms |= {f"type:{p.result.text_stats.content_type}" for p in predictions}
        terms |= {f"outcome:{p.outcome}" for p in predictions}
        for term in (*sorted(terms), "findings>0"):
            yield _("Filter: {term}").format(term=term), f"filter:{term}"

    async def show_tab(self, name: str) -> None:
        if name not in self._tabs:
            self._tabs[name] = import_module(f"slimtui.ui.tabs.{name}").TAB()
            await self._body.mount(self._tabs[name], before=0)
        self._came_from, self.tab_name = self.tab_name if name == "inspect" else name, name
        for each in self._tabs.values():
            each.display = each is self.tab
        self.tab.take_focus()
        self.sync()

    do_tab_inspect = partialmethod(show_tab, "inspect")
    do_tab_ledger = partialmethod(show_tab, "ledger")
    do_tab_findings = partialmethod(show_tab, "findings")
    do_tab_tune = partialmethod(show_tab, "tune")
    do_tab_context = partialmethod(show_tab, "context")

    async def _step_tab(self, way: int) -> None:
        names = list(TABS)
        await self.show_tab(names[(names.index(self.tab_name) + way) % len(names)])

    do_next_tab = partialmethod(_step_tab, 1)
    do_previous_tab = partialmethod(_step_tab, -1)

    async def inspect(self, selection: Selection) -> None:
        if not selection.results:
            self.slimtui.tell(_("No result is behind this figure."))
            return
        await self.show_tab("inspect")
        self.inspector.show_selection(selection._replace(results=largest_first(selection.results)))

    async def do_behind(self, counter: str) -> None:
        from slimtui.report.counters import results_behind

        if self.bench.audit:
            await self.inspect(Selection(counter, results_behind(counter, self.bench.audit)))

    async def do_back(self) -> None:
        """Undo the innermost narrowing: the options, a search, a selection, and then the filter."""
        if self._options:
            await self.do_options()
        elif (
            self.tab is self.inspector
            and self._came_from != "inspect"
            and not self.inspector.is_searching
        ):
            self.inspector.widen()
            await self.show_tab(self._came_from)
        elif not (self.tab is self.inspector and self.inspector.widen()) and self.bench.filter.text:
            self.bench.set_filter(Filter())

    def do_next_pane(self) -> None:
        if self._options and not self._options.has_focus_within:
            self._options.sheet.focus()
        else:
            self.tab.take_focus(other=self.tab.has_focus_within)

    def _turn(self, which: int, way: int) -> None:
        self.bench.turn(self.budgets()[which], way)

    do_budget_up = partialmethod(_turn, 0, 1)
    do_budget_down = partialmethod(_turn, 0, -1)
    do_other_up = partialmethod(_turn, 1, 1)
    do_other_down = partialmethod(_turn, 1, -1)

    def _preset(self, number: int) -> None:
        from slimtui.ledger.tuning import with_pair

        self.bench.set(with_pair(self.bench.settings, self.bench.engine.presets[number - 1]))

    do_preset_1 = partialmethod(_preset, 1)
    do_preset_2 = partialmethod(_preset, 2)
    do_preset_3 = partialmethod(_preset, 3)
    do_preset_4 = partialmethod(_preset, 4)

    async def do_options(self) -> None:
        from slimtui.ui.options_panel import OptionsPanel

        if closing := self._options:
            self._options = None
            self.tab.take_focus()
            await closing.remove()
        else:
            opening = OptionsPanel(classes="framed")
            await self._body.mount(opening)
            self._options = opening
            opening.sheet.focus()
        self.sync()

    def do_engine(self, name: str = "") -> None:
        place = _ENGINE_ORDER.index(self.bench.settings.engine)
        self.bench.switch_engine(name or _ENGINE_ORDER[(place + 1) % len(_ENGINE_ORDER)])

    def do_profile(self, name: str) -> None:
        from slimtui.agents.dsh.cordis import load_config

        self.bench.use_config(load_config(self.bench.config.home, name))

    def do_intent(self) -> None:
        settings = self.bench.settings
        self.bench.set(settings.with_intent_and_type(not settings.intent, settings.content_type))

    def do_undo(self) -> None:
        if not self.bench.undo():
            self.slimtui.tell(_("There is no change to undo."))

    def do_reset(self) -> None:
        self.bench.set(self.bench.configured)

    def do_pin(self) -> None:
        self.bench.pin()
        if self.bench.pinned:
            self.slimtui.tell(_("Pinned as A. Change the settings, and B is compared with it."))

    def do_filter(self, term: str = "") -> object:
        def accept(text: str) -> None:
            self.bench.set_filter(parse_filter(text))

        if term:
            accept(term)
            return None
        return self.slimtui.ask(_("Filter"), accept, self.bench.filter.text, _(FILTER_HELP))

    def do_apply(self) -> object:
        from slimtui.ui.applying import offer_apply

        return offer_apply(self.slimtui)

    def do_undo_apply(self) -> object:
        from slimtui.ui.applying import offer_undo

        return offer_undo(self.slimtui)

    def do_export(self) -> object:
        from slimtui.ui.exporting import offer_export

        return offer_export(
            self.slimtui, self.inspector.subject if self.tab is self.inspector else None
        )

    def do_problems(self) -> object:
        from slimtui.ui.dialogs import Page

        bench = self.bench
        gaps = [f"{s.path}: {gap}" for s in bench.store.sessions for gap in s.gaps]
        problems = [bench.config_problem, *bench.config.warnings, *bench.store.problems, *gaps]
        parts = list(filter(None, problems)) or [_("Everything was read.")]
        return self.app.push_screen(Page(_("What could not be read"), parts))

    def do_help(self) -> object:
        from slimtui.ui.dialogs import Page
        from slimtui.ui.help import help_parts

        return self.app.push_screen(Page(_("Help"), help_parts(self.slimtui.keys)))

    def _hints(self) -> list[Hint]:
        is_editing = self._options and self._options.has_focus_within
        own = self._options.hints() if self._options and is_editing else self.tab.hints()
        return [
            *own,
            ("previous_tab next_tab", _("tabs")),
            ("help", _("help")),
            ("quit", _("quit")),
        ]
