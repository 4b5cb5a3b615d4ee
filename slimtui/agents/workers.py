"""Other processes that fill the cache while this one reads.

They start from the far end of the same list, and this process finds their work in the cache when
it gets there. So nothing waits for a worker, and one that fails or cannot start costs nothing.
They are plain subprocesses because `multiprocessing` imports the main module again and needs a
real `sys.stderr`, which a running Textual app has replaced.
"""

import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from slimtui.errors import SlimtuiError
from slimtui.stores.cache import Cache
from slimtui.stores.files import stamp_of

MAX_WORKERS = 3
BYTES_PER_WORKER = 3 * 2**20
"""About what this process reads while another one starts."""
COMPRESSION = 5


@contextmanager
def workers_reading(sizes: dict[Path, int], cache: Cache) -> Iterator[None]:
    """`sizes` has the logs in the order in which the caller will read them."""
    later = list(sizes)[1:]
    work = sum(sizes[log] * (1 if log.suffix == ".jsonl" else COMPRESSION) for log in later)
    count = min(MAX_WORKERS, (os.cpu_count() or 1) - 1, work // BYTES_PER_WORKER, len(later))
    with ExitStack() as stack:
        for index in range(count if os.access(cache.folder, os.W_OK) else 0):
            with suppress(OSError):
                _start(later[::-1][index::count], cache, stack)
        yield


def _start(logs: list[Path], cache: Cache, stack: ExitStack) -> None:
    import subprocess
    import tempfile

    # A pipe could fill and hold this process up until the worker has started.
    with tempfile.TemporaryFile(dir=cache.folder) as job:
        job.write(b"\0".join(map(os.fsencode, [cache.folder, *logs])))
        job.seek(0)
        worker = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            stdin=job,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            env={**os.environ, "PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
        )
    stack.callback(worker.wait)
    stack.callback(worker.kill)


def _work() -> None:
    folder, *logs = (Path(os.fsdecode(path)) for path in sys.stdin.buffer.read().split(b"\0"))
    cache = Cache(folder)
    for log in logs:
        with suppress(OSError, SlimtuiError):
            before = cache.recall(log)
            if before is None or before.stamp != stamp_of(log.stat()):
                cache.read(log, before)


if __name__ == "__main__":
    _work()
