"""Numbers and other people's text, as they are shown."""

import re
from datetime import datetime

from slimtui.i18n import _
lazy from slimtui.stores.model import bare_id

_ESCAPE = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)|[()][0-9A-Z])")
# Controls, line separators, direction overrides and lone surrogates.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
# Terminals disagree on the width of joined and modified emoji, and agree on their parts.
_JOINERS = re.compile("[\xad\u200b-\u200f\u2060\u20e3\ufe00-\ufe0f\ufeff\U0001f3fb-\U0001f3ff]")


def plain(text: str) -> str:
    """`text` as one line that is safe to write to a terminal."""
    if text.isascii() and text.isprintable():
        return text
    text = _ESCAPE.sub("", text.rstrip("\r\n")).expandtabs(4).replace("\n", " ")
    return _UNPRINTABLE.sub(_picture, _JOINERS.sub("", text))


def plain_lines(text: str) -> str:
    return "\n".join(map(plain, text.split("\n")))


def _picture(match: re.Match[str]) -> str:
    code = ord(match[0])
    return chr(0x2400 + code) if code < 0x20 else "\ufffd"


def count(number: float | None) -> str:
    return _("unknown") if number is None else f"{round(number):,}"


def short_count(number: float) -> str:
    """At most five characters, for narrow columns and chart axes."""
    for size, suffix in ((1e9, "G"), (1e6, "M"), (1e3, "k")):
        if abs(number) >= size * 0.9995:
            scaled = number / size
            return f"{scaled:.{0 if abs(scaled) >= 99.95 else 1}f}{suffix}"
    return str(round(number))


def percent(share: float | None) -> str:
    return _("unknown") if share is None else f"{share:.1%}"


def small_percent(share: float) -> str:
    """Tells a little from nothing."""
    return "<0.1%" if 0 < share < 0.0005 else percent(share)


def signed(number: float) -> str:
    return f"{round(number):+,}" if number else "0"


def moment(time: float | None) -> str:
    """Local date and time, to the minute."""
    try:
        return "" if time is None else f"{datetime.fromtimestamp(time):%Y-%m-%d %H:%M}"
    except ValueError, OverflowError, OSError:
        return ""


def short_id(session_id: str) -> str:
    return bare_id(session_id)[:8]
