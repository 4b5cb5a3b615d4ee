"""The lines that the plugin takes for errors. It misses many that a reader would not."""

import re
from collections.abc import Iterator

from slimtui.engines.text.words import Words

_WORDS = (
    b"error err fatal critical panic emergency exception traceback stacktrace fail failed failure"
    b" failing denied forbidden unauthorised unauthorized timeout refused unreachable unavailable"
    b" abort aborted deprecated incompatible"
).split()
_OPENERS = (b"stack", b"not", b"timed", b"deadline", b"breaking", b"warn", b"warning")
_PHRASE = (
    rb"(?i)(?:stack\s++trace|not\s++permitted|timed\s++out|deadline\s++exceeded"
    rb"|breaking\s++change)\b"
).replace(rb"\s", rb"[^\S\n]")


def error_lines(view: bytes) -> list[int]:
    """The error lines of an `ascii_view`, in order."""
    words = Words(view)
    return words.lines([*words.starts(*_WORDS), *_phrases(words), *_expectations(words)])


def _phrases(words: Words) -> Iterator[int]:
    """Two words of trouble, or a line that opens with a warning in capitals."""
    text, is_phrase = words.text, re.compile(_PHRASE).match
    line_end = 0
    for at in words.starts(*_OPENERS):
        if is_phrase(text, at):
            yield at
        elif at > line_end and text[at : at + 4].lower() == b"warn":
            line_end = text.index(b"\n", at)
            if re.compile(rb"\s*+WARN(?:ING)?\b").match(text, text.rindex(b"\n", 0, at) + 1):
                yield at


def _expectations(words: Words) -> Iterator[int]:
    """`expected`, and later `but` with no CR between."""
    end = 0
    for at in words.starts(b"expected"):
        if at > end:
            line_end = re.compile(rb"[\r\n]").search(words.text, at)
            assert line_end
            end = line_end.start()
            if words.find(b" but ", at, end + 1) >= 0:
                yield at
