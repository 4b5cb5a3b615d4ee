"""The interface language: English in the code, translated by a gettext catalogue."""

import os
from collections.abc import Callable
lazy import gettext

_translate: Callable[[str], str] = str
_language = "en"


def _(message: str) -> str:
    """Translate `message`. Fill in values afterwards, by name: `_("{n} lines").format(n=3)`."""
    return _translate(message)


def N_(message: str) -> str:
    """Mark a constant for the catalogue; pass it through `_` where it is shown."""
    return message


def language_in_use() -> str:
    return _language


def use_language(language: str) -> None:
    global _translate, _language
    _language = language
    if language == "en":
        _translate = str
        return
    folder = os.path.join(os.path.dirname(__file__), "locale")
    _translate = gettext.translation("slimtui", folder, [language]).gettext
