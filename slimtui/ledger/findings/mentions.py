"""Paths, identifiers and values that a later call could only have taken from one result."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from slimtui.stores.model import Result, Session

_WORD_BYTES = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-."
_ONLY_WORDS = bytes(byte if byte in _WORD_BYTES else 32 for byte in range(256))
_DOT = ord(".")
"""`in` finds a number among bytes several times as fast as it finds bytes."""
_FILE_NAME = re.compile(
    rb"[\w-]{3,}(?:\.[\w-]+)*\.(?:py|[jt]sx?|[cm]js|json|ya?ml|toml|md|txt|log|csv|rs|go|java|kt|rb"
    rb"|php|cs|cpp|hpp|[ch]|sh|ps1|sql|html|css|xml|ini|exs?|swift|vue)"
)
_PATH_END = re.compile(
    r"(?<![\w-])([\w-]{2,60})[/\\]([\w-]{1,60}(?:\.[\w-]{1,30}){0,3}\.[a-z]\w{0,5})(?![\w/\\-])",
    re.ASCII,
)
# A name of several parts, an id with both letters and digits, or a long number that is not round.
_DISTINCTIVE = re.compile(
    rb"(?=.{8})(?:.*[A-Za-z]_[A-Za-z0-9]|.*[a-z]{2}[A-Z][a-z])|(?=.*[A-Za-z]).*\d.*\d.*\d|\d{5,}$(?<!00)"
)
# What the model writes freely, in words that it knows without having read them.
_COMPOSED = (
    "description",
    "content",
    "new_string",
    "new_str",
    "file_text",
    "todos",
    "prompt",
    "plan",
)


class Mention(NamedTuple):
    """A distinctive text in a call's arguments."""

    later: int
    """The index of the first call to use it."""
    text: str
    """A word, or a folder and a file name with a slash between."""

    @property
    def word(self) -> str:
        return self.text.rpartition("/")[2]

    def is_in(self, line: str) -> bool:
        """A file name without a folder stands for the path too: a listing shows it so."""
        line = line.replace("\\", "/")
        return self.text in line or (self.word in line and f"/{self.word}" not in line)


class Mentions:
    """One session's calls, indexed by the distinctive words that they use."""

    def __init__(self, session: Session) -> None:
        self._results = session.results
        self._by_word: dict[bytes, dict[str, int]] = {}
        seen: set[bytes] = set()
        seen_pieces: set[str] = set()
        for index, result in enumerate(session.results):
            # Most of what stands between a call's spaces was in an earlier call too.
            pieces = set(" ".join(_argument_texts(result)).split()) - seen_pieces
            seen_pieces |= pieces
            arguments = " ".join(pieces)
            fresh = _words(arguments) - seen
            seen |= fresh
            for word in fresh:
                if 6 <= len(word) <= 100 and _is_distinctive(word):
                    self._by_word.setdefault(word, {})[word.decode()] = index
            for folder, name in _PATH_END.findall(arguments):
                # The call may spell the rest of the path another way.
                self._by_word.setdefault(name.encode(), {}).setdefault(f"{folder}/{name}", index)
        self._found: dict[Result, list[Mention]] = {}

    def drawing_on(self, source: Result, text: str) -> list[Mention]:
        """What later calls used of the words in `text`, which is that of `source`."""
        if source not in self._found:
            self._found[source] = sorted(self._find(source, text))
        return self._found[source]

    def _find(self, source: Result, text: str) -> Iterator[Mention]:
        for word in self._by_word.keys() & _words(text) if self._by_word else ():
            for used, index in self._by_word[word].items():
                if _may_draw_on(self._results[index], source) and (
                    used in text or used.replace("/", "\\") in text
                ):
                    yield Mention(index, used)


def _may_draw_on(later: Result, source: Result) -> bool:
    # An edit that rests on a read is the other finding's matter.
    rests_on_read = later.call.changes is not None and bool(source.call.reads)
    return not later.inherited and later.request > source.request and not rests_on_read


def _is_distinctive(word: bytes) -> bool:
    return bool(_FILE_NAME.fullmatch(word) if _DOT in word else _DISTINCTIVE.match(word))


def _words(text: str) -> set[bytes]:
    """Runs of word characters, with their dots and without."""
    runs = set(text.encode("ascii", "replace").translate(_ONLY_WORDS).split())
    dotted = [run for run in runs if _DOT in run]
    runs.update(b" ".join(dotted).replace(b".", b" ").split(), [run.strip(b".") for run in dotted])
    return runs


def _argument_texts(result: Result) -> list[str]:
    text = "".join(result.call.arguments.load())
    with suppress(ValueError, RecursionError):
        arguments = json.loads(text)
        if isinstance(arguments, dict):
            values = [value for key, value in arguments.items() if key not in _COMPOSED]
            items = (i for value in values for i in (value if isinstance(value, list) else [value]))
            return [item for item in items if isinstance(item, str)]
    return [text]
