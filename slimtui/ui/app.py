"""The app: its look, its preferences, and the route from a key to whoever handles it."""

import gc
import inspect
import os
import sys
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from rich.color import Color
from rich.segment import Segment
from textual import events
from textual.app import App
from textual.dom import DOMNode
from textual.filter import LineFilter, Monochrome, NoColor
from textual.notifications import SeverityLevel
from textual.theme import Theme

from slimtui.errors import SlimtuiError, describe
from slimtui.i18n import _
from slimtui.ledger.selection import Selection
from slimtui.ledger.workspace import Workspace
from slimtui.report.words import plain_lines
from slimtui.ui.actions import keymap
from slimtui.ui.bench import Bench
from slimtui.ui.glyphs import to_ascii
from slimtui.ui.jobs import Jobs
from slimtui.ui.main_screen import MainScreen
from slimtui.ui.preferences import Preferences, load_remapped_keys
from slimtui.ui.themes import Palette, load_palette, starting_palette, theme_files


class AsciiFilter(LineFilter):
    """Applies to the finished screen, so borders and dialogs are covered too."""

    def apply(self, segments: list[Segment], background: object) -> list[Segment]:
        return [Segment(to_ascii(text), style) for text, style, _control in segments]


_ASCII = AsciiFilter()
_NO_COLOR = NoColor()


def _commands() -> Any:
    from slimtui.ui.help import Commands

    return Commands


class SlimtuiApp(App[None], inherit_bindings=False):
    TITLE = "slimtui"
    CSS_PATH = "app.tcss"
    COMMANDS = {_commands}
    ALLOW_SELECT = False

    def __init__(
        self,
        workspace: Workspace,
        selection: Selection,
        theme: str | None = None,
    ) -> None:
        self.preferences = Preferences.load()
        self._wear(starting_palette(theme, self.preferences))
        super().__init__()
        self.animation_level = "none"
        self.keys = keymap(load_remapped_keys())
        self.jobs = Jobs(self.complain, lambda: self.main.sync_chrome())
        self.bench = Bench(workspace, self.jobs, lambda: self.main.sync())
        self.failure: Exception | None = None
        self._selection = selection

    def get_theme(self, theme_name: str) -> Theme:
        # Setting `theme` would parse every stylesheet a second time before the first frame.
        return self._own_theme

    def get_default_screen(self) -> MainScreen:
        self.main = MainScreen(self._selection)
        return self.main

    def handler(self, action: str, start: DOMNode | None = None) -> Callable[[], object] | None:
        """The nearest `do_<action>` around the focus; `action:argument` passes a string."""
        name, colon, argument = action.partition(":")
        nodes = (start or self.focused or self.screen).ancestors_with_self[:-1]
        if self.main in nodes:
            nodes += [*self.main.tab.stand_in().ancestors_with_self[:-1], self]
        for node in nodes:
            if method := getattr(node, f"do_{name}", None):
                return partial(method, argument) if colon else method
        return None

    async def perform(self, action: str, start: DOMNode | None = None) -> None:
        if handler := self.handler(action, start):
            await self.attempt(handler)

    async def attempt(self, handler: Callable[[], object]) -> None:
        """Report a failure and carry on, so that the user's settings are not lost to it."""
        try:
            if inspect.isawaitable(outcome := handler()):
                await outcome
        except Exception as error:
            self.complain(error)

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.Key) and not event.is_forwarded:
            self.jobs.hold()
            await super().on_event(event)
            self.screen.call_after_refresh(self.jobs.release)
        else:
            await super().on_event(event)

    def on_ready(self) -> None:
        self.main.begin()

    def on_unmount(self) -> None:
        self.jobs.cancel_all()

    def tell(self, message: str, severity: SeverityLevel = "information") -> None:
        self.clear_notifications()
        text = plain_lines(message[:2000])
        self.notify(text, severity=severity, timeout=3 + len(text) / 25, markup=False)

    def ask(
        self, title: str, accept: Callable[[str], object], value: str = "", help: str = ""
    ) -> object:
        from slimtui.ui.dialogs import Prompt

        return self.push_screen(Prompt(title, accept, value, help))

    def complain(self, error: Exception) -> None:
        if os.environ.get("SLIMTUI_DEBUG") and not isinstance(error, SlimtuiError | OSError):
            self._handle_exception(error)
        else:
            self.tell(describe(error), "error")

    def copy(self, text: str) -> None:
        from slimtui.ui.clipboard import copy

        copy(self, text)
        self.tell(_("Copied {count} characters.").format(count=f"{len(text):,}"))

    def prefer(self, **changes: object) -> None:
        for name, value in changes.items():
            setattr(self.preferences, name, value)
        self.preferences.save()

    def do_theme(self, name: str = "") -> None:
        names = list(theme_files())
        if not name:
            place = names.index(self.preferences.theme) if self.preferences.theme in names else -1
            # Remembered first, so that the key moves on past a broken theme.
            name = self.preferences.theme = names[(place + 1) % len(names)]
        self._wear(load_palette(name))
        self.register_theme(self._own_theme)
        self.theme = self._own_theme.name
        self.prefer(theme=name)
        self.tell(_("Theme: {name}").format(name=name))
        self._repaint()

    def do_ascii(self) -> None:
        self.prefer(ascii=not self.preferences.ascii)
        self._repaint()

    async def do_palette(self) -> None:
        from textual.command import CommandPalette

        await self.push_screen(CommandPalette(placeholder=_("Search for a command…")))

    def do_quit(self) -> None:
        self.exit()

    def get_line_filters(self) -> Sequence[LineFilter]:
        # Textual answers NO_COLOR with greys, which are colours too.
        filters = [_NO_COLOR if type(f) is Monochrome else f for f in super().get_line_filters()]
        return [*filters, _ASCII] if self.preferences.ascii else filters

    def _fatal_error(self) -> None:
        # Textual would print a traceback with every local, and so the user's private text.
        self.failure = self._exception
        self.exit(return_code=1)

    def _repaint(self) -> None:
        for widget in self.main.walk_children():
            widget.refresh()

    def _wear(self, palette: Palette) -> None:
        self.palette, self._own_theme = palette, _textual_theme(palette)


def _textual_theme(palette: Palette) -> Theme:
    """The same colours for Textual's own widgets: inputs, notifications and the palette."""

    def css(color: Color) -> str:
        is_own = color.is_system_defined or color.is_default
        return f"ansi_{color.name}" if is_own else color.get_truecolor().hex

    colors = {role: css(color) for role, color in palette.colors.items()}
    ansi = palette.colors["background"].is_default
    variables = {"faint": colors["faint"], "block-cursor-background": colors["primary"]}
    if ansi:
        from textual.theme import BUILTIN_THEMES

        variables = BUILTIN_THEMES["ansi-dark"].variables | {"faint": colors["faint"]}
    return Theme(
        f"slimtui-{palette.name}",
        primary=colors["primary"],
        warning=colors["warning"],
        error=colors["bad"],
        success=colors["good"],
        accent=colors["accent"],
        foreground=colors["foreground"],
        background=colors["background"],
        surface=colors["surface"],
        panel=colors["surface"],
        dark=palette.dark,
        variables=variables,
        ansi=ansi,
    )


def run_app(app: SlimtuiApp) -> int:
    # Background work then yields to a key within a millisecond, not five.
    sys.setswitchinterval(0.001)
    gc.freeze()
    app.run()
    if app.failure:
        raise app.failure
    return app.return_code or 0
