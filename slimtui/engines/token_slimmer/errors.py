"""The lines that the plugin takes for errors. It misses many that a reader would not."""

import re
from collections.abc import Iterator

from slimtui.engines.text.words import Words

_WORDS = (
    b"error err fatal critical panic emergency exception traceback stacktrace fail failed failure"
    b" failing denied forbidden unauthorised unauthorized timeout refused unreachable unavailable"
    b" abort aborted deprecated incompatible"
).split()
_PHRASES = (
    b"stack trace",
    b"not permitted",
    b"timed out",
    b"deadline exceeded",
    b"breaking change",
)


def error_lines(view: bytes) -> list[int]:
    """The error lines of an `ascii_view`, in order."""
    words = Words(view)
    return words.lines(
        [*words.first_starts(_WORDS), *_phrases(words), *_expectations(words), *_warnings(words)]
    )


def _phrases(words: Words) -> Iterator[int]:
    for first, second in map(bytes.split, _PHRASES):
        if any(words.starts(second)):
            for at in words.starts(first):
                if re.compile(rb"(?i)[^\S\n]++%b\b" % second).match(words.text, at + len(first)):
                    yield at


def _expectations(words: Words) -> Iterator[int]:
    """`expected`, and later `but` with no CR between."""
    end = 0
    while at := words.find(b" expected ", end) + 1:
        line_end = re.compile(rb"[\r\n]").search(words.text, at)
        assert line_end
        end = line_end.start()
        if words.find(b" but ", at, end + 1) >= 0:
            yield at


def _warnings(words: Words) -> Iterator[int]:
    for word in (b"WARN", b"WARNING"):
        for at in words.first_starts([word.lower()]):
            if words.text[words.text.rindex(b"\n", 0, at) : at + len(word)].lstrip() == word:
                yield at
