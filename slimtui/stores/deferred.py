"""Making very many objects cheaply: only when they are wanted, and with no collector running."""

import gc
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any


class Deferring:
    """Lets a dataclass with slots work out some fields when one of them is first read."""

    def defer(self, names: tuple[str, ...], compute: Callable[[], tuple[Any, ...]]) -> None:
        self._deferred = names, compute, threading.Lock()
        for name in names:
            delattr(self, name)

    def __getattr__(self, name: str) -> Any:
        if name == "_deferred" or name not in self._deferred[0]:
            raise AttributeError(name)
        names, compute, lock = self._deferred
        with lock, collector_paused():
            try:
                return object.__getattribute__(self, name)
            except AttributeError:
                for each, value in zip(names, compute(), strict=True):
                    setattr(self, each, value)
        return getattr(self, name)


@contextmanager
def collector_paused() -> Iterator[None]:
    """Nearly every object made here stays, so looking through them for cycles is wasted."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
