"""Slow work on threads, where only the newest job of each name is answered.

Work gets its inputs as values and returns a value; `done` takes that on the app's own thread.
"""

import asyncio
import contextvars
import threading
import time
from collections.abc import Callable
from concurrent.futures import CancelledError, Future, wait
from contextlib import suppress
from typing import Any

from slimtui.stores.model import Progress

PROGRESS_INTERVAL = 0.2
LONGEST_PAUSE = 0.1


class Jobs:
    """Its threads are daemons, unlike those of Textual's workers, so quitting never waits."""

    def __init__(self, failed: Callable[[Exception], None], progressed: Callable[[], None]) -> None:
        self._failed = failed
        self._progressed = progressed
        self._newest: dict[str, Future[Any]] = {}
        self._inputs: dict[str, object] = {}
        self._locks: dict[str, threading.Lock] = {}
        self._unpaused = threading.Event()
        self._unpaused.set()
        self._idle_names: set[str] = set()
        self._waited_for: Future[Any] | None = None
        self.progress: dict[str, float] = {}
        """How far each job is that has proved slow, from 0 to 1."""

    def is_running(self, name: str) -> bool:
        return name in self._newest

    @property
    def is_busy(self) -> bool:
        """Whether anything on the screen waits for work."""
        return not self._idle_names.issuperset(self._newest.copy())

    def pause(self) -> None:
        """Stop the work, which shares the interpreter, until a key has been answered."""
        self._unpaused.clear()

    def resume(self) -> None:
        self._unpaused.set()

    def cancel(self, name: str) -> None:
        self._newest.pop(name, None)
        self._inputs.pop(name, None)
        self.progress.pop(name, None)

    def cancel_all(self) -> None:
        self._newest.clear()

    def start_idle(self, name: str, work: Callable[[Progress], object]) -> None:
        """For work that nothing waits for: it shows no progress, and gives way to any other."""
        self._idle_names.add(name)
        self.start(name, work, lambda _answer: None)

    def update[Answer](
        self,
        name: str,
        inputs: object,
        work: Callable[[Progress], Answer],
        done: Callable[[Answer], object],
        patience: float = 0,
    ) -> None:
        """Start the job, unless it was last started with equal `inputs`."""
        if name not in self._inputs or self._inputs[name] != inputs:
            self._inputs[name] = inputs
            self.start(name, work, done, patience)

    def start[Answer](
        self,
        name: str,
        work: Callable[[Progress], Answer],
        done: Callable[[Answer], object],
        patience: float = 0,
    ) -> bool:
        """Run `work`, then `done` on this thread, unless a newer job has taken the name.

        Waits up to `patience` seconds, so that a quick answer shares the key's frame, and returns
        whether it came.
        """
        loop, context = asyncio.get_running_loop(), contextvars.copy_context()
        future: Future[Answer] = Future()
        self._newest[name] = future
        is_idle = name in self._idle_names
        one_at_a_time = self._locks.setdefault(name, threading.Lock())
        report_at = time.monotonic() + PROGRESS_INTERVAL

        def on_loop(callback: Callable[..., None], *arguments: object) -> None:
            with suppress(RuntimeError):  # The app has quit.
                loop.call_soon_threadsafe(callback, *arguments, context=context)

        def progress(finished: int, total: int) -> None:
            nonlocal report_at
            if not self._unpaused.is_set() and self._waited_for is not future:
                self._unpaused.wait(LONGEST_PAUSE)
                self._unpaused.set()
            while is_idle and self.is_busy:
                time.sleep(LONGEST_PAUSE)
            if self._newest.get(name) is not future:
                raise CancelledError
            if not is_idle and time.monotonic() > report_at:
                report_at = time.monotonic() + PROGRESS_INTERVAL
                on_loop(report, finished / max(total, 1))

        def report(share: float) -> None:
            if self._newest.get(name) is future:
                self.progress[name] = share
                self._progressed()

        def run() -> None:
            with one_at_a_time:
                try:
                    progress(0, 1)
                    future.set_result(work(progress))
                except Exception as error:
                    future.set_exception(error)
            on_loop(finish)

        def finish() -> None:
            if self._newest.get(name) is not future:
                return
            del self._newest[name]
            if self.progress.pop(name, None) is not None:
                self._progressed()
            try:
                done(future.result())
            except Exception as error:
                self._failed(error)

        self._waited_for = future if patience else None
        threading.Thread(target=run, daemon=True).start()
        is_answered = bool(patience and wait([future], patience).done)
        self._waited_for = None
        if is_answered:
            finish()
        return is_answered
