"""The speed of focus as ratios of CPU time within one run, and its memory.

python -m tests.benchmarks.focus_speed
"""

import json
import random
import re
import time
import tracemalloc

import slimtui
from slimtui.engines import get_engine
from slimtui.engines.context import Origin
from tests.benchmarks.evidence import read_cases
from tests.conftest import SHARED

WORDS = ["cart", "stock", "price", "ledger", "tenant", "refund", "coupon", "region"]


def seconds(work, repeats=5):
    times = []
    for _ in range(repeats):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def service_log(lines):
    pick = random.Random(lines)
    return "".join(
        f"2026-03-04 10:{n // 60 % 60:02}:{n % 60:02} ERROR {pick.choice(WORDS)} is locked\n"
        if n % (lines // 3) == 7
        else f"2026-03-04 10:{n // 60 % 60:02}:{n % 60:02} INFO served"
        f" /{pick.choice(WORDS)}/{n} to worker {pick.randrange(8)} in {pick.randrange(20, 60)}ms\n"
        for n in range(lines)
    )


def cold():
    vectors = read_cases(SHARED / "vectors" / "real.jsonl.xz")
    texts = [v["blocks"][0] for v in vectors if v["engine"] == "token-slimmer" and not v["options"]]
    yardstick = seconds(lambda: [len(re.findall(r"\w+", text)) for text in texts])
    focus = seconds(lambda: [slimtui.slim(text).changed for text in texts])
    print(f"cold, {len(texts)} real texts: {focus / yardstick:.2f} times the yardstick")


def reselect():
    engine = get_engine("focus")
    budgets = [engine.defaults().with_values({"maxResultTokens": b}) for b in range(1500, 2500, 10)]
    costs = {}
    for lines in (400, 100_000):
        analysis = engine.analyse([service_log(lines)], Origin())
        costs[lines] = seconds(lambda a=analysis: [a.select(each) for each in budgets]) / len(
            budgets
        )
    print(f"a new budget at 400 lines (30 KB): {costs[400] * 1000:.2f} ms")
    print(f"a new budget at 100,000 lines: {costs[100_000] / costs[400]:.2f} times that")


def growth():
    shapes = {
        "lines": lambda size: service_log(size // 75),
        "one line": lambda size: "expected an error in " * (size // 21),
        "failures": lambda size: "".join(f"ERROR job {n} failed\n" for n in range(size // 240)),
    }
    for name, make in shapes.items():
        small, large = make(5_000_000), make(50_000_000)
        times = [
            seconds(lambda text=text: slimtui.slim(text), repeats=1) for text in (small, large)
        ]
        print(f"ten times the input, {name}: {times[1] / times[0]:.1f} times the time")


def memory():
    trace = (
        'Traceback (most recent call last):\n  File "shop/api.py", line {0}, in post\n'
        '    pay(order)\n  File "shop/pay.py", line 9, in pay\n    rate = table[zone]\n'
        "KeyError: {0}\n"
    )
    shapes = {
        "a log": service_log(50_000),
        "tracebacks": "".join(map(trace.format, range(20_000))),
        "one line of JSON": json.dumps([{"id": n, "state": "ready"} for n in range(100_000)]),
        "short failures": "".join(f"ERROR job {n} failed\n" for n in range(100_000)),
    }
    for name, text in shapes.items():
        tracemalloc.start()
        slimtui.slim(text)
        print(
            f"memory, {name}: {tracemalloc.get_traced_memory()[1] / len(text):.1f} times the text"
        )
        tracemalloc.stop()


if __name__ == "__main__":
    cold()
    reselect()
    growth()
    memory()
