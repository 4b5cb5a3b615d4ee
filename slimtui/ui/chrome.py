"""The lines around every tab: the header and the strip of settings and totals."""

from collections.abc import Sequence

from slimtui.engines.base import BudgetOption
from slimtui.i18n import N_, _
from slimtui.report.ledger.strip import Figure, StripFigures, strip_figures
from slimtui.report.words import count, plain
from slimtui.ui.actions import AgentAction, AppAction, SettingsAction
from slimtui.ui.budgets import budget_text, short_text
from slimtui.ui.lines import DOT, Line, indented, joined, most_that_fit, spread, tint, width_of
from slimtui.ui.messages import InspectCounter
from slimtui.ui.state import AppState
from slimtui.ui.widgets.panel import Panel
lazy from slimtui.levers import Estimate, all_levers
lazy from slimtui.report.ledger.advice import money_range, share_range

TAB_TITLES = {
    AppAction.TAB_INSPECT: N_("Inspect"),
    AppAction.TAB_LEDGER: N_("Ledger"),
    AppAction.TAB_FINDINGS: N_("Findings"),
    AppAction.TAB_TUNE: N_("Tune"),
    AppAction.TAB_CONTEXT: N_("Context"),
}
ROOMY_WIDTH = 100
LONGEST_VALUE = 12


class Header(Panel):
    BASE_ROLE = "bar"

    def __init__(self, state: AppState) -> None:
        super().__init__("header")
        self._state, self._tab = state, AppAction.TAB_INSPECT

    def show(self, state: AppState, tab: AppAction) -> None:
        self._state, self._tab = state, tab
        self.redraw()

    def draw(self, width: int, height: int) -> list[Line]:
        state = self._state
        left: Line = [(" slimtui ", "key")] if width >= ROOMY_WIDTH else []
        totals = state.forecast and state.forecast.totals
        findings = totals.blindEdits + totals.otherFindings if totals else 0
        for tab, title in TAB_TITLES.items():
            number = f"{count(findings)} " if findings and tab is AppAction.TAB_FINDINGS else ""
            roles = "selected" if tab is self._tab else "muted"
            left.append((f" {_(title)} {number}", f"{roles} {tab.link}"))
        problems = len(state.problems)
        badges: list[Line] = [
            [(f" {_('demo data')} ", "badge")] * state.store.is_demo,
            [(f" {_('problems')} {problems} ", f"badge {AppAction.PROBLEMS.link}")]
            * bool(problems),
        ]
        source: Line = [
            (plain(state.config.source(state.settings.engine)), f"muted {AgentAction.PROFILE.link}")
        ]
        if state.config.can_run_live and not state.store.is_demo:
            live = state.config.live_engine
            word = _("slimtui is on: {engine}").format(engine=live) if live else _("slimtui is off")
            badges.append([(word, f"{'good' if live else 'muted'} {AgentAction.STATUS.link}")])
        if state.spent:
            spent = _("spent {money}").format(money=state.spent)
            badges.insert(0, [(spent, f"strong {AppAction.TAB_LEDGER.link}")])
        room = width - width_of(left) - 2
        agents = [home.agent for home in state.store.homes]
        label = " + ".join(agents) if len(agents) > 1 else plain(state.store.label)
        label = "" if state.store.is_demo else label
        spare = room - width_of(joined([*badges, source])) - len(DOT[0])
        where: Line = [(label if len(label) <= spare else f"…{label[1 - spare :]}", "")]
        right = joined([*badges, where if label and spare > 8 else [], source])
        if width_of(right) > room:
            right = most_that_fit([*badges, source], room)
        return [spread(left, [*right, (" ", "")], width)]


class TotalsStrip(Panel):
    """The settings, and the whole store's totals under them."""

    BASE_ROLE = "bar"

    def __init__(self, state: AppState) -> None:
        super().__init__("strip")
        self._state, self._is_stale = state, False
        self._active: BudgetOption | None = None

    def show(self, state: AppState, active: BudgetOption, is_stale: bool) -> None:
        self._state, self._active, self._is_stale = state, active, is_stale
        self.redraw()

    def link_clicked(self, link: str) -> None:
        self.send(InspectCounter(link))

    def draw(self, width: int, height: int) -> list[Line]:
        figures, width = self._figures(), width - 2
        settings, draw = self._draw_settings(width >= ROOMY_WIDTH), self._draw_figures
        first = draw(figures.saving + figures.harms, width - width_of(settings) - 2)
        least = width_of(draw(figures.counters, 0, keep=3))
        sizes = draw(figures.sizes, width - least - 2, keep=0)
        counters = draw(figures.counters, width - width_of(sizes) - 3, keep=3)
        lines = [spread(settings, first, width), spread(counters, sizes, width)]
        return indented(lines)

    def _figures(self) -> StripFigures:
        """Of the leading home, whose settings they follow."""
        state, home = self._state, self._state.workspace.home
        if not (state.forecast and home in state.forecast.settings_by_home):
            return strip_figures(None)
        own, estimate = state.forecast.of([home]), state.estimate
        figures = strip_figures(own.totals, own.bill)
        [saving] = figures.saving
        if estimate and estimate.bill:
            share = _("{share} of the bill").format(share=share_range(estimate))
            saving = saving._replace(value=share, note=money_range(estimate, own.bill))
        elif not state.can_slim:
            words = _("cannot run in {agent}").format(agent=state.workspace.agent.title)
            saving = saving._replace(label="", value=words, tone="muted", note="")
        harms = [*(_lever_harms(estimate) if estimate else ()), *figures.harms]
        return figures._replace(saving=[saving], harms=harms)

    def _draw_figures(self, figures: Sequence[Figure], width: int, keep: int = 1) -> Line:
        """The first `keep`, and as many more as fit; with their notes if all of those fit too."""

        def draw(figure: Figure, with_note: bool) -> Line:
            pieces = [
                (f"{figure.label} ", "muted"),
                (figure.value, "muted" if self._is_stale else figure.tone),
                (f" ({figure.note})" if with_note and figure.note else "", "muted"),
            ]
            return tint(pieces, f"@{figure.counter}")

        if width_of(noted := joined(draw(figure, True) for figure in figures)) <= width:
            return noted
        return most_that_fit([draw(figure, False) for figure in figures], width, DOT, keep)

    def _draw_settings(self, is_roomy: bool) -> Line:
        state, settings = self._state, self._state.settings
        gap = " " * is_roomy
        agent = [(f"{state.workspace.home.agent}:", f"strong {AppAction.AGENT.link}")]
        groups: list[Line] = [agent * (len(state.store.homes) > 1)]
        groups.append([(settings.engine, f"key {SettingsAction.ENGINE.link}")])
        for budget in state.engine.budgets if is_roomy or not state.lever_values else ():
            is_active = budget == self._active
            down = SettingsAction.BUDGET_DOWN if is_active else SettingsAction.OTHER_DOWN
            up = SettingsAction.BUDGET_UP if is_active else SettingsAction.OTHER_UP
            is_changed = settings[budget.key] != state.configured[budget.key]
            groups.append(
                [
                    (f"{_(budget.label)}{gap}", "title" if is_active else "muted"),
                    (f"◂{gap}", f"muted {down.link}"),
                    (budget_text(settings[budget.key]), "strong" + " warning" * is_changed),
                    (f"{gap}▸", f"muted {up.link}"),
                ]
            )
        groups += [
            [(f"{key} ", "muted"), (plain(short_text(value))[:LONGEST_VALUE], "strong warning")]
            for key, value in state.lever_values.items()
        ]
        budget_keys = {budget.key for budget in state.engine.budgets}
        others = len(settings.changes(state.configured).keys() - budget_keys)
        others += settings.content_type is not None
        more = _("+{count} options").format(count=others)
        groups += [
            [(_("A pinned"), f"accent {SettingsAction.PIN.link}")] * bool(state.pinned),
            [(more, f"warning {SettingsAction.OPTIONS.link}")] * bool(others),
            [(_("intent on"), f"warning {SettingsAction.INTENT.link}")] * settings.intent,
        ]
        return joined(groups, (f" {gap}", ""))


def _lever_harms(estimate: Estimate) -> list[Figure]:
    """The first harm of each lever that hides something. The engine's counts leave those out."""
    return [
        Figure(_(title), count(estimate.harm.get(key, 0)), "strong warning", AppAction.TAB_TUNE.id)
        for lever in all_levers()
        if lever.hiding_name and lever.hides(estimate)
        for key, title in list(lever.harms.items())[:1]
    ]
