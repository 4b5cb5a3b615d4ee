"""Paths, identifiers and values that a later call could only have taken from one result."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import islice

from slimtui.engines.lazy import lazy
from slimtui.ledger.findings import Need
from slimtui.stores.model import Entry, Result, Session

MOST_PER_RESULT = 50
_WORD_BYTES = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-."
_ONLY_WORDS = bytes(byte if byte in _WORD_BYTES else 32 for byte in range(256))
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
_GENERATED = ("reply", "reasoning")


class Mentions:
    """One session's calls, indexed by the distinctive words that they use."""

    def __init__(self, session: Session) -> None:
        self._session = session

    @lazy
    def _first_use(self) -> dict[bytes, dict[str, Result]]:
        """By a word that a text must hold: what was used, and the first call to use it."""
        used: dict[bytes, dict[str, Result]] = {}
        seen: set[bytes] = set()
        for result in self._session.results:
            arguments = " ".join(_argument_texts(result))
            fresh = _words(arguments) - seen
            seen |= fresh
            for word in fresh:
                if 6 <= len(word) <= 100 and _is_distinctive(word):
                    used.setdefault(word, {})[word.decode()] = result
            for folder, name in _PATH_END.findall(arguments):
                # The call may spell the rest of the path, and its slashes, another way.
                for slash in "/\\":
                    used.setdefault(name.encode(), {}).setdefault(folder + slash + name, result)
        return used

    def needs(self, source: Result, lines: Sequence[str]) -> Iterator[tuple[Result, Need]]:
        """What later calls used that, until then, stood in `source` and nowhere else."""
        used, whole = self._first_use, "\n".join(lines)
        candidates = (
            (text, later)
            for word in sorted(_words(whole).intersection(used) if used else ())
            for text, later in used[word].items()
            if _may_draw_on(later, source) and text in whole
        )
        for text, later in islice(candidates, MOST_PER_RESULT):
            if self._stood_only_in(source, text, later.request):
                homes = tuple(index for index, line in enumerate(lines) if text in line)
                yield later, Need(text, homes, homes[0])

    def _stood_only_in(self, source: Result, text: str, request: int) -> bool:
        entries = self._session.entries
        own = next((entry for entry in entries if entry.result is source), None)
        if own is None or not own.first <= request < own.stop:
            return False
        for entry in entries:
            # What the model wrote after seeing the result may come from it, so that proves nothing.
            is_echo = entry.label in _GENERATED and entry.first > own.first
            if (
                entry is not own
                and entry.first <= request
                and not is_echo
                and text in self._text(entry)
            ):
                return False
        return True

    def _text(self, entry: Entry) -> str:
        texts = _loaded_texts(self._session)
        if entry not in texts:
            stored = entry.result.text if entry.result else entry.text
            texts[entry] = "\n".join(stored.load()) if stored else ""
        return texts[entry]


@lru_cache(maxsize=3)
def _loaded_texts(session: Session) -> dict[Entry, str]:
    """Kept for a few sessions only: an audit goes through them in order."""
    return {}


def _may_draw_on(later: Result, source: Result) -> bool:
    # An edit that rests on a read is the other finding's matter.
    rests_on_read = later.call.edits is not None and source.origin.tool == "read"
    return not later.inherited and later.request > source.request and not rests_on_read


def _is_distinctive(word: bytes) -> bool:
    return bool(_FILE_NAME.fullmatch(word) if b"." in word else _DISTINCTIVE.match(word))


def _words(text: str) -> set[bytes]:
    """Runs of word characters, with their dots and without."""
    runs = set(text.encode("ascii", "replace").translate(_ONLY_WORDS).split())
    dotted = [run for run in runs if b"." in run]
    runs.update(b" ".join(dotted).replace(b".", b" ").split(), (run.strip(b".") for run in dotted))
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
