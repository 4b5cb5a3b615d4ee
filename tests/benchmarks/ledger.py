"""The ledger and the sweep against reading and slimming, and the commands at two sizes.

Run as `python -m tests.benchmarks.ledger [USUAL_STORE LARGE_STORE]`, on Linux or macOS. Each figure
is the best of a few new processes.
"""

import os
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path
from statistics import median
from timeit import timeit

from slimtui.agents.opening import open_store
from slimtui.ledger.auditor import Auditor
from tests.benchmarks.make_store import make_store
from tests.ledger.audits import settings

ROUNDS = 3
READ_AND_SLIM = """
import sys, slimtui
from pathlib import Path
from slimtui.agents.opening import open_store
for result in open_store(Path(sys.argv[-1])).results:
    slimtui.slim(result.text.load(), "token-slimmer", result.origin.tool, note="snapshot").text
"""
PAIRS = ",".join(f"{a}/{b}" for a in (4000, 3000, 2000, 1500) for b in (12000, 8000, 5000, 4000))
COMMANDS = {
    "read and slim": ["-c", READ_AND_SLIM],
    "ledger": ["-m", "slimtui", "ledger", "--json"],
    "tune, 16 pairs": ["-m", "slimtui", "tune", "--json", "--budgets", PAIRS],
    "tune, every stop": ["-m", "slimtui", "tune", "--json"],
    "findings": ["-m", "slimtui", "findings", "--json"],
    "context": ["-m", "slimtui", "context", "--json"],
    "inspect pwsh 1": ["-m", "slimtui", "inspect", "pwsh", "1", "--json"],
}


def run(arguments, home, cache):
    """Seconds and peak megabytes."""
    started = time.perf_counter()
    child = subprocess.Popen(
        [sys.executable, *arguments, "--home", home],
        env={**os.environ, "SLIMTUI_CACHE_DIR": cache},
        stdout=subprocess.DEVNULL,
    )
    _pid, status, usage = os.wait4(child.pid, 0)
    assert status == 0, arguments
    return time.perf_counter() - started, usage.ru_maxrss / (
        1e6 if sys.platform == "darwin" else 1e3
    )


def measure(arguments, home, scratch, rounds):
    """On first sight, and on a store seen before."""
    caches = [tempfile.mkdtemp(dir=scratch) for _ in range(rounds)]
    return [min(run(arguments, home, cache) for cache in caches) for _state in range(2)]


def new_budgets(home):
    """Seconds for the totals under budgets that the app had no time to look ahead to."""
    auditor = Auditor(open_store(home))
    auditor.audit(settings())
    return median(
        timeit(partial(auditor.audit, settings(maxResultTokens=budget)), number=1)
        for budget in (2500, 3000, 1500)
    )


def main(homes):
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        os.environ["SLIMTUI_CACHE_DIR"] = folder
        usual, large = homes or (make_store(scratch / "usual"), make_store(scratch / "large", 10))
        print("command            cache  usual s  x first row  ten times s  x usual  peak MB")
        base = None
        for name, arguments in COMMANDS.items():
            small = measure(arguments, usual, scratch, ROUNDS)
            base = base or small
            big = measure(arguments, large, scratch, 1)
            for state, one, first, ten in zip(("cold", "warm"), small, base, big, strict=True):
                print(
                    f"{name:18} {state:5} {one[0]:8.2f} {one[0] / first[0]:12.2f}"
                    f" {ten[0]:12.2f} {ten[0] / one[0]:8.1f} {ten[1]:8.0f}",
                    flush=True,
                )
        one, ten = map(new_budgets, (usual, large))
        print(f"totals under a new budget {one:.2f} s; ten times {ten:.2f} s, {ten / one:.1f} x")


if __name__ == "__main__":
    main(list(map(Path, sys.argv[1:])))
