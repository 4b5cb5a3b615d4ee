"""The texts that are in memory, with all that has been worked out from each."""

import threading
from collections.abc import Callable, Hashable
from functools import cached_property
from typing import Any

from cachetools import LRUCache

from slimtui.engines.base import Analysis
from slimtui.engines.context import CallDetails, Exchange
from slimtui.engines.settings import Settings
from slimtui.ledger.findings.dropped import FailuresAndHunks
from slimtui.ledger.replay.changes import Change
from slimtui.ledger.replay.lines import Lines
from slimtui.stores.model import Entry, Result

KEPT_TOKENS = 16_000_000


class LoadedResult(Lines):
    def __init__(self, result: Result) -> None:
        self.result = result
        self.blocks = result.text.load()
        super().__init__("\n".join(self.blocks))
        self.analyses: dict[str, Analysis] = {}
        """By engine, for those that need no context."""
        self.changes: dict[Settings, Change] = {}

    @cached_property
    def failures_and_hunks(self) -> FailuresAndHunks:
        return FailuresAndHunks(self.text, self.result.call.path or "")

    @cached_property
    def details(self) -> CallDetails:
        return self.result.details()

    @cached_property
    def unchanged(self) -> Exchange:
        """The same object under all the settings that leave it whole."""
        return Exchange(self.result.origin, self.details, self.blocks)

    @cached_property
    def call_lines(self) -> Lines:
        """What the model wrote in the call."""
        changes = self.details.changes
        texts = (text for change in changes for text in (change.old_text, change.new_text))
        return Lines("\n".join([self.result.origin.command, *texts]), is_output=False)


class Loaded:
    """The most recently used, up to a bound on their size. Safe to share between threads."""

    def __init__(self, most_tokens: int = KEPT_TOKENS) -> None:
        self._held: LRUCache[Hashable, tuple[Any, int]] = LRUCache(
            most_tokens, getsizeof=lambda held: min(held[1] + 100, most_tokens)
        )
        self._lock = threading.Lock()

    def get[T](self, key: Hashable, tokens: int, make: Callable[[], T]) -> T:
        with self._lock:
            held = self._held.get(key)
        if held is None:
            made = make(), tokens
            with self._lock:
                held = self._held.setdefault(key, made)
        value: T = held[0]
        return value

    def clear(self) -> None:
        with self._lock:
            self._held.clear()

    def result(self, result: Result) -> LoadedResult:
        return self.get(result, result.text_stats.tokens, lambda: LoadedResult(result))

    def entry(self, entry: Entry) -> Lines:
        """A result's original, or any other entry's text."""
        if entry.result:
            return self.result(entry.result)
        return self.get(
            entry, entry.tokens, lambda: Lines("\n".join(entry.text.load() if entry.text else ()))
        )
