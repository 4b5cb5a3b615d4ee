"""Every option of the engine, changed live beside whatever tab is open."""

from typing import NamedTuple

from textual.app import ComposeResult

from slimtui.engines import ENGINE_NAMES
from slimtui.engines.options import Option, Value, spell
from slimtui.engines.settings import CONTENT_TYPES
from slimtui.i18n import N_, _
from slimtui.report.table import Column, Table
from slimtui.ui.ink import Line, paragraph
from slimtui.ui.widgets.panel import Hint, Note, Part
from slimtui.ui.widgets.sheet import Sheet

_DETECT = "auto"
_ENGINE = Option(
    "engine",
    "token-slimmer",
    N_("token-slimmer and noise-filter predict the dsh plugins; focus is slimtui's own."),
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


class Choice(NamedTuple):
    option: Option
    value: Value
    configured: Value
    unknown: bool = False
    """The config sets it with `!!js`, and it has not been changed here."""


class OptionsPanel(Part):
    def compose(self) -> ComposeResult:
        self._about = Note(self._draw_about)
        self.sheet = Sheet(gap=1, moved=self._about.redraw)
        yield self.sheet
        yield self._about

    def hints(self) -> list[Hint]:
        return [
            ("left right", _("step")),
            ("open", _("edit")),
            ("undo", _("undo")),
            ("reset", _("reset")),
            ("back", _("close")),
        ]

    def sync(self) -> None:
        settings, configured = self.bench.settings, self.bench.configured
        plugin = self.bench.config.plugin(settings.engine)
        choices = [
            Choice(option, settings[key], configured[key], unchanged and plugin.is_unknown(key))
            for key, option in settings.options.items()
            for unchanged in [settings[key] == configured[key]]
        ]
        choices += [
            Choice(_ENGINE, settings.engine, settings.engine),
            Choice(_INTENT, settings.intent, False),
            Choice(_TYPE, settings.content_type or _DETECT, _DETECT),
        ]
        columns: list[Column[Choice]] = [
            Column(_("option"), lambda row: row.option.key),
            Column(
                _("value"),
                lambda row: _("unknown") if row.unknown else spell(row.value),
                stretch=True,
                tone=lambda row: "accent" if row.value == row.configured else "warning",
            ),
        ]
        self.sheet.show([Table("", columns, choices)])
        self._about.redraw()

    def on_sheet_chosen(self, event: Sheet.Chosen) -> None:
        event.stop()
        option, value, *_rest = event.row
        if isinstance(value, bool) or (option.choices and isinstance(value, str)):
            self.do_right()
            return
        help = _("{help} It takes {expected}.").format(
            help=_(option.help), expected=option.expected()
        )
        self.slimtui.ask(
            option.key, lambda text: self._set(option, option.parse(text)), spell(value), help
        )

    def do_left(self) -> None:
        self._step(-1)

    def do_right(self) -> None:
        self._step(1)

    def _step(self, way: int) -> None:
        option, value, *_rest = self.sheet.row
        dial = next((dial for dial in self.bench.engine.budgets if dial.key == option.key), None)
        if dial:
            self.bench.turn(dial, way)
        elif isinstance(value, bool):
            self._set(option, not value)
        elif isinstance(value, str) and option.choices:
            place = option.choices.index(value) + way
            self._set(option, option.choices[place % len(option.choices)])
        elif isinstance(value, float):
            self._set(option, round(min(max(value + way * RATIO_STEP, 0.05), 0.95), 2))
        elif isinstance(value, int):
            # By ones up to 20, and beyond by a tenth of the order of magnitude.
            step = 1 if value + way <= 20 else 10 ** max(len(str(value + min(way, 0))) - 2, 1)
            self._set(option, max(value + way * step, option.minimum))

    def _set(self, option: Option, value: Value) -> None:
        bench, settings = self.bench, self.bench.settings
        if option is _ENGINE:
            bench.switch_engine(str(value))
        elif option is _INTENT:
            bench.set(settings.with_intent_and_type(bool(value), settings.content_type))
        elif option is _TYPE:
            chosen = None if value == _DETECT else str(value)
            bench.set(settings.with_intent_and_type(settings.intent, chosen))
        else:
            bench.set(settings.with_values({option.key: value}))

    def _draw_about(self, width: int) -> list[Line]:
        choice: Choice | None = self.sheet.row
        if choice is None:
            return []
        values = _("default {default} · configured {configured}").format(
            default=spell(choice.option.default)[:40] or '""',
            configured="!!js" if choice.unknown else spell(choice.configured)[:40] or '""',
        )
        about = paragraph(_(choice.option.help), width - 2) + paragraph(values, width - 2, "muted")
        return [[("─" * width, "faint")], *([(" ", ""), *line] for line in about)]
