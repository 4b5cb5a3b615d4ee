"""Copying text out of the app."""

import os
import threading
from contextlib import suppress
from typing import Any

from textual.app import App
lazy import pyperclip


def copy(app: App[Any], text: str) -> None:
    """Ask the terminal, which works over SSH; locally use the system's clipboard as well."""
    text = text.encode("utf-8", "replace").decode()
    app.copy_to_clipboard(text)
    if "SSH_CONNECTION" not in os.environ and not app.is_headless:
        threading.Thread(target=_copy_natively, args=(text,), daemon=True).start()


def _copy_natively(text: str) -> None:
    with suppress(pyperclip.PyperclipException, OSError):
        pyperclip.copy(text)
