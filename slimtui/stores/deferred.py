"""Making very many objects cheaply: only when they are wanted, and with no collector running."""

import gc
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any


class Deferring:
    """Lets a dataclass with slots work out a field when it is first read."""

    def defer(self, name: str, compute: Callable[[], Any]) -> None:
        vars(self).setdefault("_deferred", {})[name] = compute, threading.Lock()
        delattr(self, name)

    def __getattr__(self, name: str) -> Any:
        if name not in vars(self).get("_deferred", ()):
            raise AttributeError(name)
        compute, lock = self._deferred[name]
        with lock, collector_paused():
            try:
                return object.__getattribute__(self, name)
            except AttributeError:
                setattr(self, name, value := compute())
                return value


@contextmanager
def collector_paused() -> Iterator[None]:
    """Nearly every object made here stays, so looking for cycles only adds a tenth to the time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
