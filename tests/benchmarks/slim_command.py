"""The `slim` command: start-up against `node -e 0`, a save in a full store, and large inputs.

Run as `python -m tests.benchmarks.slim_command [MEGABYTES...]`, on Linux or macOS.
"""

import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from tests.recovery.saves import save

SLIM = str(Path(sys.executable).with_name("slim"))
ROUNDS = 21


def write_log(path, size):
    chance = random.Random(1)
    words = ["cart", "order", "cache", "token", "region", "batch", "refund", "index", "queue"]
    with path.open("w", encoding="utf-8") as file:
        while size > 0:
            number = chance.randrange(10**6)
            line = f"INFO GET /{'/'.join(chance.sample(words, 3))}/{number} {number % 90}ms\n"
            size -= file.write(line if number % 200 else f"ERROR pool {number} exhausted\n")


def measure(command, log):
    """CPU seconds and peak megabytes of one run, with `log` as its standard input."""
    with log.open("rb") as source:
        quiet = subprocess.DEVNULL
        process = subprocess.Popen(command, stdin=source, stdout=quiet, stderr=quiet)
        _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    assert process.returncode in (0, 3), command
    peak = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    return usage.ru_utime + usage.ru_stime, peak


def start_up(log):
    write_log(log, 20_000)
    yardstick = ["node", "-e", "0"] if shutil.which("node") else [sys.executable, "-c", "0"]
    commands = {
        " ".join(yardstick): yardstick,
        "slim < FILE": [SLIM],
        "slim FILE": [SLIM, log],
        "slim --engine token-slimmer": [SLIM, "--engine", "token-slimmer"],
        "slim -- cat": [SLIM, "--", "cat"],
    }
    rounds = [[measure(command, log)[0] for command in commands.values()] for _ in range(ROUNDS)]
    times = [median(column) for column in zip(*rounds, strict=True)]
    for name, seconds in zip(commands, times, strict=True):
        print(f"{name:30}{seconds * 1000:6.1f} ms {seconds / times[0]:5.2f}x")


def saving(folder):
    """One save into a store that already holds few snapshots, and into one with many."""
    times = {}
    for count in (20, 20_000):
        store = Path(folder, str(count))
        for _ in range(count):
            save(store, quota=2**40, kept=False)
        started = time.process_time()
        for _ in range(200):
            save(store, bytes(20_000), quota=2**40, kept=False)
        times[count] = (time.process_time() - started) / 200
        ratio = times[count] / times[20]
        print(f"a save among {count:6,}{times[count] * 1000:17.2f} ms {ratio:5.2f}x")


def growth(log, megabytes):
    write_log(log, megabytes * 10**6)
    seconds, peak = measure([SLIM], log)
    print(
        f"{megabytes:4} MB {seconds:6.2f} s {seconds / megabytes * 1000:5.0f} ms/MB"
        f" {peak:6.0f} MB peak {peak / megabytes:5.1f}x the input"
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.environ["SLIMTUI_DATA_DIR"] = folder
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        start_up(Path(folder, "input.log"))
        saving(folder)
        for size in map(int, sys.argv[1:] or (2, 20, 200)):
            growth(Path(folder, "input.log"), size)
