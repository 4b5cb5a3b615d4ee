"""Every option of the engine and the levers, changed live beside whatever tab is open."""

from functools import partial
from typing import NamedTuple

from textual.app import ComposeResult

from slimtui.engines import ENGINE_NAMES
from slimtui.engines.options import Option, Value, spell
from slimtui.engines.settings import CONTENT_TYPES
from slimtui.i18n import N_, _
from slimtui.report.table import Column, Table
from slimtui.ui.actions import AppAction, Handlers, SettingsAction, Shared
from slimtui.ui.budgets import lever_text, step_budget, step_lever
from slimtui.ui.lines import Line, indented, paragraph
from slimtui.ui.messages import Ask, ChangeLever, ChangeSettings, SwitchEngine
from slimtui.ui.state import AppState
from slimtui.ui.widgets.hints import Hint
from slimtui.ui.widgets.panel import Component, Note
from slimtui.ui.widgets.table_view import TableView

_DETECT = "auto"
_ENGINE = Option(
    "engine",
    ENGINE_NAMES[0],
    N_("The way to slim. Each engine has its own options."),
    choices=ENGINE_NAMES,
)
_INTENT = Option(
    "intent",
    False,
    N_("Analysis intent doubles the budgets. Inside dsh the plugin never detects it."),
)
_TYPE = Option(
    "type",
    _DETECT,
    N_("Treat every result as this content type, to see what the detected one costs."),
    choices=(_DETECT, *CONTENT_TYPES),
)
RATIO_STEP = 0.05


class OptionRow(NamedTuple):
    option: Option
    value: Value | None
    """None for a lever that is left to the agent."""
    configured: Value | None
    is_unknown: bool = False
    """Only the agent can work out the configured value, and it has not been changed here."""


class OptionTable(TableView):
    IS_SORTABLE = False


class OptionsPanel(Component):
    DEFAULT_CLASSES = "framed"

    def __init__(self, state: AppState) -> None:
        super().__init__()
        self._state = state
        self._about = Note(self._draw_about)
        self.table = OptionTable(gap=1)

    def compose(self) -> ComposeResult:
        yield from (self.table, self._about)

    def on_mount(self) -> None:
        self.take_focus()

    def take_focus(self) -> None:
        self.screen.set_focus(self.table)

    def hints(self) -> list[Hint]:
        return [
            Hint(_("adjust"), Shared.LEFT, Shared.RIGHT),
            Hint(_("edit"), Shared.OPEN),
            Hint(_("undo"), SettingsAction.UNDO),
            Hint(_("reset"), SettingsAction.RESET),
            Hint(_("close"), AppAction.BACK),
        ]

    def show(self, state: AppState) -> None:
        self._state, settings, configured = state, state.settings, state.configured
        rows = [
            OptionRow(
                option,
                settings[key],
                configured[key],
                settings[key] == configured[key] and state.config.is_unknown(settings.engine, key),
            )
            for key, option in settings.options.items()
        ]
        rows += [
            OptionRow(option, state.lever_value(option.key), state.value_in_force(option.key))
            for option in state.lever_options
        ]
        rows += [
            OptionRow(_ENGINE, settings.engine, settings.engine),
            OptionRow(_INTENT, settings.intent, False),
            OptionRow(_TYPE, settings.content_type or _DETECT, _DETECT),
        ]
        columns: list[Column[OptionRow]] = [
            Column(_("option"), lambda row: row.option.key),
            Column(
                _("value"),
                lambda row: _("unknown") if row.is_unknown else lever_text(row.value),
                stretch=True,
                tone=lambda row: "accent" if row.value == row.configured else "warning",
            ),
        ]
        self.table.show([Table("", columns, rows)])
        self._about.redraw()

    def handlers(self) -> Handlers:
        return {
            **self.table.handlers(),
            Shared.LEFT: partial(self._step, -1),
            Shared.RIGHT: partial(self._step, 1),
        }

    def on_table_view_moved(self) -> None:
        self._about.redraw()

    def on_table_view_chosen(self, message: TableView.Chosen) -> None:
        option, value, *_rest = message.row
        if isinstance(value, bool) or (option.choices and isinstance(option.default, str)):
            self._step(1)
            return
        help = _("{help} It takes {expected}.").format(
            help=_(option.help), expected=option.expected()
        )

        def accept(text: str) -> None:
            is_lever = option in self._state.lever_options
            self._set(option, None if is_lever and not text else option.parse(text))

        self.send(Ask(option.key, accept, "" if value is None else spell(value), help))

    def _step(self, way: int) -> None:
        option, value, *_rest = self.table.row
        budgets = {budget.key: budget for budget in self._state.engine.budgets}
        if option.key in budgets:
            self.send(ChangeSettings(step_budget(self._state.settings, budgets[option.key], way)))
        elif option in self._state.lever_options:
            self._set(option, step_lever(option, value, way))
        elif isinstance(value, bool):
            self._set(option, not value)
        elif isinstance(value, str) and option.choices:
            position = option.choices.index(value) + way
            self._set(option, option.choices[position % len(option.choices)])
        elif isinstance(value, float):
            self._set(option, round(min(max(value + way * RATIO_STEP, 0.05), 0.95), 2))
        elif isinstance(value, int):
            # By ones up to 20, and beyond by a tenth of the order of magnitude.
            step = 1 if value + way <= 20 else 10 ** max(len(str(value + min(way, 0))) - 2, 1)
            self._set(option, max(value + way * step, option.minimum))

    def _set(self, option: Option, value: Value | None) -> None:
        settings = self._state.settings
        if option in self._state.lever_options:
            self.send(ChangeLever(option.key, value))
        elif option is _ENGINE:
            self.send(SwitchEngine(str(value)))
        elif option is _INTENT:
            self.send(
                ChangeSettings(settings.with_intent_and_type(bool(value), settings.content_type))
            )
        elif option is _TYPE:
            chosen = None if value == _DETECT else str(value)
            self.send(ChangeSettings(settings.with_intent_and_type(settings.intent, chosen)))
        else:
            self.send(ChangeSettings(settings.with_values({option.key: value})))

    def _draw_about(self, width: int) -> list[Line]:
        row: OptionRow | None = self.table.row
        if row is None:
            return []
        is_lever = row.option in self._state.lever_options
        values = _("default {default} · configured {configured}").format(
            default=lever_text(None if is_lever else row.option.default)[:40] or '""',
            configured=_("unknown") if row.is_unknown else lever_text(row.configured)[:40] or '""',
        )
        about = paragraph(_(row.option.help), width - 2) + paragraph(values, width - 2, "muted")
        return [[("─" * width, "faint")], *indented(about)]
