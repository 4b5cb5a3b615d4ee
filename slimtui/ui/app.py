"""The app: it starts the main screen, takes input in order, and leaves the terminal as it was."""

import asyncio
import gc
import signal
import sys
import time
from collections.abc import Sequence
from dataclasses import replace

from rich.segment import Segment
from textual import constants, events
from textual.app import App
from textual.filter import LineFilter, NoColor
from textual.theme import Theme
from textual.widget import Widget

from slimtui.ledger.selection import Filter, Selection
from slimtui.ledger.workspace import Workspace
from slimtui.ui.keymap import load_keymap
from slimtui.ui.main_screen import MainScreen
from slimtui.ui.preferences import Preferences
from slimtui.ui.state import AppState, LazyPredictor
from slimtui.ui.themes import starting_palette
from slimtui.ui.themes.glyphs import to_ascii
from slimtui.ui.themes.textual_theme import PaletteTheme

LONGEST_CATCH_UP = 1.0
_ENDING_SIGNALS = ("SIGTERM", "SIGHUP", "SIGINT", "SIGQUIT", "SIGBREAK")


class AsciiFilter(LineFilter):
    """Applies to the finished screen, so borders and dialogs are covered too."""

    def apply(self, segments: list[Segment], background: object) -> list[Segment]:
        return [Segment(to_ascii(text), style) for text, style, _control in segments]


_ASCII = AsciiFilter()
_NO_COLOR = NoColor()


class SlimtuiApp(App[None], inherit_bindings=False):
    TITLE = "slimtui"
    CSS_PATH = "app.tcss"
    ALLOW_SELECT = False
    ENABLE_COMMAND_PALETTE = False

    def __init__(
        self,
        workspace: Workspace,
        selection: Selection,
        theme: str | None = None,
        is_ascii: bool = False,
        filter: Filter | None = None,
        spent: str = "",
    ) -> None:
        """`theme` and `is_ascii` hold for this run, and are not saved. `spent` is the bill's
        total, if that is known already."""
        saved = Preferences.load()
        palette = starting_palette(theme, saved)
        self._starting_theme = PaletteTheme(palette)
        super().__init__()
        self.animation_level = "none"
        self.failure: BaseException | None = None
        self._selection, self._filter = selection, filter
        self._first_state = AppState(
            workspace,
            LazyPredictor(workspace.store),
            replace(saved, theme=palette.name, ascii=saved.ascii or is_ascii),
            load_keymap(),
            scope=workspace.scope,
            spent=spent,
        )

    def get_theme(self, theme_name: str) -> Theme | None:
        # Setting `theme` would parse every stylesheet a second time before the first frame.
        if theme_name == constants.DEFAULT_THEME:
            return self._starting_theme
        return super().get_theme(theme_name)

    def get_default_screen(self) -> MainScreen:
        self.main = MainScreen(self._first_state, self._selection)
        return self.main

    def get_line_filters(self) -> Sequence[LineFilter]:
        # Textual answers NO_COLOR with greys, which are colours too, and would replace the
        # terminal's own colours where a theme names them.
        filters: list[LineFilter] = [_NO_COLOR] if self.no_color else []
        return [*filters, _ASCII] if self.main.state.preferences.ascii else filters

    def on_ready(self) -> None:
        if not gc.isenabled():
            # Start-up ran without the collector, whose first pass would now hold up a key.
            gc.freeze()
            gc.enable()
        self.main.start_work(self._filter)

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.InputEvent | events.Paste) and not event.is_forwarded:
            await self.catch_up()
            if isinstance(event, events.Key) and self._answer(event):
                return
            if isinstance(event, events.MouseEvent) and self._is_beside_dialog(event):
                return
        await super().on_event(event)

    async def catch_up(self) -> None:
        """Wait until earlier input has had all its effects.

        Over SSH, events come in bursts. Textual would hand the next one to a dialog that is not yet
        composed, or already closed.
        """
        deadline = time.monotonic() + LONGEST_CATCH_UP
        while time.monotonic() < deadline and any(
            widget.message_queue_size or not widget.is_mounted
            for widget in self.main.walk_children(Widget, with_self=True)
        ):
            await asyncio.sleep(0)

    def _answer(self, event: events.Key) -> bool:
        main = self.main
        if handler := main.key_handler(_key_name(event)):
            self.app_focus = True
            main.jobs.pause()
            main.attempt(handler)
            main.call_after_refresh(main.jobs.resume)
        return handler is not None

    def _is_beside_dialog(self, event: events.MouseEvent) -> bool:
        """Nothing beneath a dialog takes the mouse, and a click there closes it."""
        dialog = self.main.dialog
        if dialog is None or dialog.region.contains_point(event.screen_offset):
            return False
        if isinstance(event, events.MouseUp):
            dialog.close()
        return True

    def _fatal_error(self) -> None:
        # Textual has no public hook here, and would print every local: the user's private text.
        self.failure = sys.exception()
        self.exit(return_code=1)


def _key_name(event: events.Key) -> str:
    is_character = event.is_printable and not event.key.startswith(("ctrl+", "alt+", "space"))
    return str(event.character) if is_character else event.key


def run_app(app: SlimtuiApp) -> int:
    loop = asyncio.new_event_loop()

    def leave(number: int, _frame: object) -> None:
        # A second signal ends the app even if it hangs.
        signal.signal(number, signal.SIG_DFL)
        loop.call_soon_threadsafe(app.exit, None, 128 + number)

    for name in _ENDING_SIGNALS:
        if hasattr(signal, name) and signal.getsignal(getattr(signal, name)) != signal.SIG_IGN:
            signal.signal(getattr(signal, name), leave)
    # Background work then yields to a key within a millisecond, not five.
    sys.setswitchinterval(0.001)
    app.run(loop=loop)
    if app.failure:
        raise app.failure
    return app.return_code or 0
