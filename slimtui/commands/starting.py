"""Starting the app from a command."""

import gc
import os
import sys

from slimtui.ledger.selection import Filter, Selection
from slimtui.ledger.workspace import Workspace
lazy from slimtui.ui.app import SlimtuiApp, run_app


def can_open_app() -> bool:
    return sys.stdout.isatty() and (os.isatty(0) or _reopen_keyboard())


def open_app(
    workspace: Workspace,
    selection: Selection,
    chosen: Filter | None,
    theme: str | None = None,
    is_ascii: bool = False,
    spent: str = "",
) -> int:
    # Until its first frame the app only makes objects; it starts the collector again itself.
    gc.disable()
    # The kitty keyboard protocol garbles what an input method commits.
    os.environ.setdefault("TEXTUAL_DISABLE_KITTY_KEY", "1")
    return run_app(SlimtuiApp(workspace, selection, theme, is_ascii, chosen, spent))


def _reopen_keyboard() -> bool:
    """Put the terminal back on descriptor 0, where a pipe was. False if there is none."""
    try:
        terminal = os.open(_terminal_name(), os.O_RDWR)
    except OSError:
        return False
    os.dup2(terminal, 0)
    os.close(terminal)
    return True


def _terminal_name() -> str:
    if sys.platform == "win32":
        return "CONIN$"
    # macOS cannot poll /dev/tty, only the device behind it.
    return os.ttyname(sys.stdout.fileno())
