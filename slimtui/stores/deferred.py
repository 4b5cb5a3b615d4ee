"""Dataclass fields that are worked out when they are first read."""

import threading
from collections.abc import Callable
from typing import Any


class Deferring:
    """Mixed into a dataclass with slots, where reading a slot that is unset ends up here."""

    def defer(self, names: tuple[str, ...], compute: Callable[[], tuple[Any, ...]]) -> None:
        self._deferred = names, compute, threading.Lock()
        for name in names:
            delattr(self, name)

    def __getattr__(self, name: str) -> Any:
        if name == "_deferred" or name not in self._deferred[0]:
            raise AttributeError(name)
        names, compute, lock = self._deferred
        with lock:
            try:
                return object.__getattribute__(self, name)
            except AttributeError:
                for each, value in zip(names, compute(), strict=True):
                    setattr(self, each, value)
        return getattr(self, name)
