"""The ledger's commands beside ccusage, which only adds up usage, and at two sizes of store.

    python -m tests.benchmarks.ledger ccusage CLAUDE_HOME PATH_OF_CCUSAGE
    python -m tests.benchmarks.ledger long
    python -m tests.benchmarks.ledger pairs [STORE]
    python -m tests.benchmarks.ledger sizes [USUAL_STORE LARGE_STORE]

For Linux or macOS. Each figure is the best of a few new processes. ccusage (npm) runs offline.
"""

import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path
from statistics import median
from timeit import timeit
from typing import NamedTuple

from slimtui.agents.opening import open_store, refresh
from slimtui.ledger.predictor import Predictor
from tests.benchmarks.make_store import make_store
from tests.conftest import SHARED
from tests.ledger.predictors import settings
from tests.ledger.random_sessions import RandomSession

ROUNDS = 3
SLIMTUI = [sys.executable, "-m", "slimtui"]
READ_AND_SLIM = """
import sys, slimtui
from pathlib import Path
from slimtui.agents.opening import open_store
for result in open_store(Path(sys.argv[-1])).results:
    slimtui.slim(result.text.load(), "token-slimmer", result.origin.tool, note="snapshot").text
"""
PAIRS = ",".join(f"{a}/{b}" for a in (4000, 3000, 2000, 1500) for b in (12000, 8000, 5000, 4000))
LEDGER = [*SLIMTUI, "ledger", "--json"]
SIXTEEN_PAIRS = [*SLIMTUI, "tune", "--json", "--budgets", PAIRS]
BESIDE_CCUSAGE = {
    "ledger": [*SLIMTUI, "ledger"],
    "ledger --json": LEDGER,
    "ledger, focus": [*SLIMTUI, "ledger", "--engine", "focus"],
    "ledger, the plugin": [*SLIMTUI, "ledger", "--engine", "token-slimmer"],
    "findings, the plugin": [*SLIMTUI, "findings", "--engine", "token-slimmer"],
    "search": [*SLIMTUI, "search", "deadline"],
    "tune": [*SLIMTUI, "tune"],
    "tune, the plugin": [*SLIMTUI, "tune", "--engine", "token-slimmer"],
}
AT_TWO_SIZES = {
    "read and slim": [sys.executable, "-c", READ_AND_SLIM],
    "ledger": LEDGER,
    "tune, 16 pairs": SIXTEEN_PAIRS,
    "tune, every stop": [*SLIMTUI, "tune", "--json"],
    "findings": [*SLIMTUI, "findings", "--json"],
    "context": [*SLIMTUI, "context", "--json"],
    "inspect pwsh 1": [*SLIMTUI, "inspect", "pwsh", "1", "--json"],
}


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float


def run(command, **variables):
    started = time.perf_counter()
    child = subprocess.Popen(
        command,
        env={**os.environ, **variables},
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    _pid, status, usage = os.wait4(child.pid, 0)
    assert status == 0, command
    return cost_of(time.perf_counter() - started, usage)


def cost_of(seconds, usage):
    megabytes = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    return Cost(seconds, usage.ru_utime + usage.ru_stime, megabytes)


def until_the_bill(home, scratch):
    """A cold ledger, stopped at its first line."""
    started = time.perf_counter()
    with subprocess.Popen(
        [*SLIMTUI, "ledger", "--home", home],
        env={**os.environ, "SLIMTUI_CACHE_DIR": tempfile.mkdtemp(dir=scratch), "LC_ALL": "C.UTF-8"},
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
    ) as child:
        assert child.stdout.readline().startswith(b"Spent ")
        seconds = time.perf_counter() - started
        child.kill()
        return cost_of(seconds, os.wait4(child.pid, 0)[2])


def cold_and_warm(command, home, scratch, rounds=ROUNDS):
    """On first sight, and on a store seen before."""
    caches = [tempfile.mkdtemp(dir=scratch) for _ in range(rounds)]
    each = partial(run, [*command, "--home", home])
    cold = min(each(SLIMTUI_CACHE_DIR=cache) for cache in caches)
    return cold, min(each(SLIMTUI_CACHE_DIR=caches[0]) for _ in range(ROUNDS))


def after_new_rows(home, scratch):
    """The ledger of a copy of the store, after its largest log has gained its last twenty rows."""
    copy, cache = shutil.copytree(home, scratch / "growing"), tempfile.mkdtemp(dir=scratch)
    log = max(copy.rglob("*.jsonl"), key=lambda path: path.stat().st_size)
    rows = log.read_bytes().splitlines(keepends=True)
    log.write_bytes(b"".join(rows[:-20]))
    ledger = partial(run, [*SLIMTUI, "ledger", "--home", copy], SLIMTUI_CACHE_DIR=cache)
    ledger()
    with log.open("ab") as file:
        file.writelines(rows[-20:])
    return ledger()


def beside_ccusage(scratch, home, program):
    daily = [program, "daily", "--offline", "--json"]
    base = min(run(daily, CLAUDE_CONFIG_DIR=str(home)) for _ in range(2 * ROUNDS))
    print("command               cache   seconds  x ccusage  CPU s  peak MB")

    def show(name, state, cost):
        ratio = cost.seconds / base.seconds
        figures = f"{cost.seconds:7.2f} {ratio:10.2f} {cost.cpu_seconds:6.2f} {cost.megabytes:8.0f}"
        print(f"{name:21} {state:7} {figures}", flush=True)

    show("ccusage", "", base)
    show("ledger, to the bill", "cold", min(until_the_bill(home, scratch) for _ in range(ROUNDS)))
    for name, command in BESIDE_CCUSAGE.items():
        cold, warm = cold_and_warm(command, home, scratch, 1 if "tune" in name else ROUNDS)
        show(name, "cold", cold)
        show(name, "warm", warm)
    show("ledger", "grown", after_new_rows(home, scratch))


def sixteen_pairs(scratch, home=SHARED / "data/dsh/v3"):
    both = (cold_and_warm(command, home, scratch, 5) for command in (LEDGER, SIXTEEN_PAIRS))
    for state, ledger, pairs in zip(("cold", "warm"), *both, strict=True):
        ratio = pairs.seconds / ledger.seconds
        print(f"{state}: ledger {ledger.seconds:.2f} s, 16 pairs {ratio:.2f} ledgers")


def long_session(scratch):
    """One session that never compacts: cold, and in an app that follows it as it gains a step."""
    session = RandomSession(chance := random.Random(0))
    print("steps  result tokens  once, cold CPU s  one more step, in colds")
    for count in (250, 500, 1000):
        home, cache = (Path(tempfile.mkdtemp(dir=scratch)) for _ in range(2))
        while len(session.whole_results) < count:
            chance.choice([session.read, session.run])()
            if chance.random() < 0.3:
                session.edit()
        session.log.save(home, compressed=False)
        cold = run([*LEDGER, "--engine", "once", "--home", home], SLIMTUI_CACHE_DIR=cache)
        predictor = Predictor(open_store(home))
        tokens = predictor.forecast(settings("once")).totals.tokensIn
        session.read()
        session.log.save(home, compressed=False)
        started = time.process_time()
        Predictor(refresh(predictor.store), predictor).forecast(settings("once"))
        ratio = (time.process_time() - started) / cold.cpu_seconds
        print(f"{count:5} {tokens:14,} {cold.cpu_seconds:17.2f} {ratio:24.2f}", flush=True)


def new_budgets(home):
    """Seconds for the totals under budgets that the app had no time to look ahead to."""
    predictor = Predictor(open_store(home))
    predictor.forecast(settings())
    return median(
        timeit(partial(predictor.forecast, settings(maxResultTokens=budget)), number=1)
        for budget in (2500, 3000, 1500)
    )


def two_sizes(scratch, *homes):
    usual, large = homes or (make_store(scratch / "usual"), make_store(scratch / "large", 10))
    print("command            cache  usual s  x first row  ten times s  x usual  peak MB")
    base = None
    for name, command in AT_TWO_SIZES.items():
        small = cold_and_warm(command, usual, scratch)
        base = base or small
        big = cold_and_warm(command, large, scratch, 1)
        for state, one, first, ten in zip(("cold", "warm"), small, base, big, strict=True):
            print(
                f"{name:18} {state:5} {one.seconds:8.2f} {one.seconds / first.seconds:12.2f}"
                f" {ten.seconds:12.2f} {ten.seconds / one.seconds:8.1f} {ten.megabytes:8.0f}",
                flush=True,
            )
    one, ten = map(new_budgets, (usual, large))
    print(f"totals under a new budget {one:.2f} s; ten times {ten:.2f} s, {ten / one:.1f} x")


def main(name="sizes", *paths):
    with tempfile.TemporaryDirectory() as folder:
        os.environ["SLIMTUI_CACHE_DIR"] = tempfile.mkdtemp(dir=folder)
        benchmarks = {"ccusage": beside_ccusage, "pairs": sixteen_pairs, "sizes": two_sizes}
        benchmarks["long"] = long_session
        benchmarks[name](Path(folder), *map(Path, paths))


if __name__ == "__main__":
    main(*sys.argv[1:])
