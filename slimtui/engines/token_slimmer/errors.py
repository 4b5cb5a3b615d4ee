"""The lines that the plugin takes for errors. It misses many that a reader would not."""

import re

from slimtui.engines.text.words import Words

_WORDS = (
    b"error err fatal critical panic emergency exception traceback stacktrace fail failed failure"
    b" failing denied forbidden unauthorised unauthorized timeout refused unreachable unavailable"
    b" abort aborted deprecated incompatible"
).split()
_WARNINGS = (b"warn", b"warning")
_OPENERS = (b"stack", b"not", b"timed", b"deadline", b"breaking")
_SOUGHT = (*_WORDS, *_WARNINGS, *_OPENERS, b"expected")
_PHRASE = (
    rb"(?i)(?:stack\s++trace|not\s++permitted|timed\s++out|deadline\s++exceeded"
    rb"|breaking\s++change)\b"
).replace(rb"\s", rb"[^\S\n]")


def error_lines(view: bytes) -> list[int]:
    """The error lines of an `ascii_view`, in order: those with a word or a phrase of trouble,
    with `expected` and later `but`, or that open with a warning in capitals."""
    words = Words(view)
    text, places = words.text, []
    # Each line, or each part of it between CRs, is searched only once.
    warned_until = expected_until = 0
    for at, word in words.found(_SOUGHT):
        if word in _OPENERS:
            is_error = bool(re.compile(_PHRASE).match(text, at))
        elif word in _WARNINGS:
            if is_error := at > warned_until:
                warned_until, start = text.index(b"\n", at), text.rindex(b"\n", 0, at) + 1
                is_error = bool(re.compile(rb"\s*+WARN(?:ING)?\b").match(text, start))
        elif word == b"expected":
            if is_error := at > expected_until:
                expected_until = next(re.compile(rb"[\r\n]").finditer(text, at)).start()
                is_error = words.find(b" but ", at, expected_until + 1) >= 0
        else:
            is_error = True
        if is_error:
            places.append(at)
    return words.lines(places)
