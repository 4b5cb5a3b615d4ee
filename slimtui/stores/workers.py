"""Other processes that work ahead of this one.

They start from the far end of the same list of tasks, and this process finds their answers, in the
cache or sent back, when it gets there. So nothing waits for a worker, and one that fails or cannot
start costs nothing. They are plain subprocesses because `multiprocessing` imports the main module
again and needs a real `sys.stderr`, which a running Textual app has replaced.
"""

import gc
import io
import os
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from typing import Any
lazy import pickle
lazy import subprocess

from slimtui.errors import SlimtuiError
from slimtui.stores.deferred import collector_paused

MAX_WORKERS = 3


@contextmanager
def workers_running[Task, Answer](
    function: Callable[[Task], Answer], tasks: Sequence[Task], most: int = MAX_WORKERS
) -> Iterator[dict[Task, Answer]]:
    """Call `function` on the `tasks` in up to `most` processes, last task first, until the exit.

    The caller does the same tasks from the first. Both arguments must be fit for `pickle`. The
    dictionary fills with their answers, other than None.
    """
    later = tasks[:0:-1]
    count = min(most, MAX_WORKERS, (os.process_cpu_count() or 1) - 1, len(later))
    answers: dict[Task, Answer] = {}
    with ExitStack() as stack:
        for number in range(count):
            with suppress(OSError, pickle.PicklingError):
                _start(function, later[number::count], answers, stack)
        yield answers


def _start[Task](
    function: Callable[[Task], object],
    tasks: Sequence[Task],
    answers: dict[Task, Any],
    stack: ExitStack,
) -> None:
    message = pickle.dumps((function, tasks, gc.get_threshold()))
    worker = subprocess.Popen(
        [sys.executable, "-P", "-m", __name__],
        bufsize=0,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env={**os.environ, "PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
    )
    stack.enter_context(worker)
    # The pipe may fill before the worker has started.
    talker = threading.Thread(target=_talk, args=(worker, message, answers), daemon=True)
    talker.start()
    stack.callback(talker.join)
    stack.callback(worker.kill)


def _talk(worker: Any, message: bytes, answers: dict[Any, Any]) -> None:
    rest = memoryview(message)
    with suppress(OSError, EOFError, pickle.UnpicklingError):
        while rest:
            rest = rest[worker.stdin.write(rest) :]
        with io.BufferedReader(worker.stdout) as replies:
            while True:
                answers.update([pickle.load(replies)])


def _work() -> None:
    with collector_paused():
        function, tasks, thresholds = pickle.load(sys.stdin.buffer)
        gc.set_threshold(*thresholds)
    # On Windows, loading an extension would wait for a read of the standard input to end.
    pipe = os.dup(0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    threading.Thread(target=_exit_with_parent, args=(pipe,), daemon=True).start()
    for task in tasks:
        with suppress(OSError, SlimtuiError):
            if (answer := function(task)) is not None:
                pickle.dump((task, answer), sys.stdout.buffer)
                sys.stdout.buffer.flush()
    os._exit(0)


def _exit_with_parent(pipe: int) -> None:
    """The pipe closes however the parent ends."""
    os.read(pipe, 1)
    os._exit(0)


if __name__ == "__main__":
    _work()
