"""The interface language: English in the code, translated by a gettext catalogue."""

import os
import sys
from collections.abc import Callable

from slimtui.errors import SlimtuiError

_translate: Callable[[str], str] = str


def _(message: str) -> str:
    """Translate `message`. Fill in values afterwards, by name: `_("{n} lines").format(n=3)`."""
    return _translate(message)


def N_(message: str) -> str:
    """Mark a constant for the catalogue; pass it through `_` where it is shown."""
    return message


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
        import ctypes
        import locale

        return locale.windows_locale.get(ctypes.windll.kernel32.GetUserDefaultUILanguage(), "")
    return ""


def use_language(language: str) -> None:
    global _translate
    if language == "en":
        _translate = str
        return
    import gettext

    folder = os.path.join(os.path.dirname(__file__), "locale")
    _translate = gettext.translation("slimtui", folder, [language]).gettext
