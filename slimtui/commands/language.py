"""Which language a command speaks."""

import os
import sys
lazy import ctypes
lazy import locale

from slimtui.errors import SlimtuiError


def choose_language(asked: str | None = None) -> str:
    """`en` or `zh_CN`: the one asked for, else the locale's."""
    name = (asked or _locale_name()).lower()
    if name.startswith("zh"):
        return "zh_CN"
    if asked and not name.startswith("en"):
        raise SlimtuiError(f"--lang takes en or zh, not {asked}")
    return "en"


def _locale_name() -> str:
    for variable in ("SLIMTUI_LANG", "LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"):
        if name := os.environ.get(variable):
            return name
    if sys.platform == "win32":
        return locale.windows_locale.get(ctypes.windll.kernel32.GetUserDefaultUILanguage(), "")
    return ""
