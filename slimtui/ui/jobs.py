"""Slow work on threads, where only the newest question of each kind is answered."""

import asyncio
import contextvars
import threading
import time
from collections.abc import Callable
from concurrent.futures import CancelledError, Future, wait
from contextlib import suppress
from typing import Any, TypeVar

from slimtui.stores.model import Progress

Answer = TypeVar("Answer")
PROGRESS_INTERVAL = 0.2
LONGEST_HOLD = 0.1


class Jobs:
    """Named lanes of work. Its threads are daemons, unlike Textual's, so quitting never waits."""

    def __init__(self, failed: Callable[[Exception], None], moved: Callable[[], None]) -> None:
        self._failed = failed
        self._moved = moved
        self._newest: dict[str, Future[Any]] = {}
        self._turns: dict[str, threading.Lock] = {}
        self._free = threading.Event()
        self._free.set()
        self._quiet: set[str] = set()
        self._watched: Future[Any] | None = None
        self.progress: dict[str, float] = {}
        """How far each lane is that has proved slow, from 0 to 1."""

    def running(self, lane: str) -> bool:
        return lane in self._newest

    @property
    def awaited(self) -> bool:
        """Whether anything on the screen waits for work."""
        return not self._quiet.issuperset(self._newest)

    def hold(self) -> None:
        """Pause the work, which shares the interpreter, until a key has been answered."""
        self._free.clear()

    def release(self) -> None:
        self._free.set()

    def cancel(self, lane: str) -> None:
        self._newest.pop(lane, None)
        self.progress.pop(lane, None)

    def cancel_all(self) -> None:
        self._newest.clear()

    def start(
        self,
        lane: str,
        work: Callable[[Progress], Answer],
        done: Callable[[Answer], object],
        patience: float = 0,
        is_quiet: bool = False,
    ) -> bool:
        """Run `work`, then `done` on this thread, unless newer work took the lane meanwhile.

        Waits up to `patience` seconds, so that a quick answer shares the key's frame, and returns
        whether it came. Quiet work shows no progress, and gives way to any other.
        """
        loop, context = asyncio.get_running_loop(), contextvars.copy_context()
        future: Future[Answer] = Future()
        self._newest[lane] = future
        if is_quiet:
            self._quiet.add(lane)
        turn = self._turns.setdefault(lane, threading.Lock())
        report_at = time.monotonic() + PROGRESS_INTERVAL

        def on_loop(callback: Callable[..., None], *arguments: object) -> None:
            with suppress(RuntimeError):  # The app has quit.
                loop.call_soon_threadsafe(callback, *arguments, context=context)

        def progress(finished: int, total: int) -> None:
            nonlocal report_at
            if not self._free.is_set() and self._watched is not future:
                self._free.wait(LONGEST_HOLD)
                self._free.set()
            while is_quiet and self.awaited:
                time.sleep(LONGEST_HOLD)
            if self._newest.get(lane) is not future:
                raise CancelledError
            if not is_quiet and time.monotonic() > report_at:
                report_at = time.monotonic() + PROGRESS_INTERVAL
                on_loop(report, finished / max(total, 1))

        def report(share: float) -> None:
            if self._newest.get(lane) is future:
                self.progress[lane] = share
                self._moved()

        def run() -> None:
            with turn:
                try:
                    progress(0, 1)
                    future.set_result(work(progress))
                except Exception as error:
                    future.set_exception(error)
            on_loop(finish)

        def finish() -> None:
            if self._newest.get(lane) is not future:
                return
            del self._newest[lane]
            if self.progress.pop(lane, None) is not None:
                self._moved()
            try:
                done(future.result())
            except Exception as error:
                self._failed(error)

        self._watched = future if patience else None
        threading.Thread(target=run, daemon=True).start()
        answered = bool(patience and wait([future], patience).done)
        self._watched = None
        if answered:
            finish()
        return answered
