"""The engines' speed and memory: `python -m tests.benchmarks.engines`.

Cold times are ratios to a yardstick, `re.findall(r"\\w+", text)` over the same texts, on which the
token-slimmer plugin under Node takes 3.8. Each time is the least CPU time of several runs.
"""

import gc
import re
import sys
import time
import tracemalloc
from functools import partial
from itertools import cycle
from statistics import median

import slimtui
from slimtui.engines import ENGINE_NAMES, get_engine
from slimtui.engines.context import Origin
from slimtui.engines.text_stats import measure_text
from tests.conftest import SHARED
from tests.engines.texts import hard_inputs, service_log, vectors

ORIGIN = Origin("bash", "npm test")


def seconds(*jobs, runs=5):
    """The jobs take turns, so that a busy moment does not fall on one alone."""
    best = [float("inf")] * len(jobs)
    for _ in range(runs):
        for index, job in enumerate(jobs):
            start = time.process_time()
            job()
            best[index] = min(best[index], time.process_time() - start)
    return best


def over(texts, job):
    return lambda: [job(text) and None for text in texts]


def cold(title, texts, runs=5):
    jobs = {name: partial(slimtui.slim, engine=name, command="npm test") for name in ENGINE_NAMES}
    jobs["text_stats"] = lambda text: measure_text([text])
    yardstick, *times = seconds(
        *(over(texts, job) for job in (re.compile(r"\w+").findall, *jobs.values())), runs=runs
    )
    ratios = "  ".join(f"{n} {t / yardstick:5.2f}" for n, t in zip(jobs, times, strict=True))
    print(f"  {title:<30} yardstick {yardstick * 1000:6.1f} ms  {ratios}")


def reselect(engine, text):
    """Milliseconds for `select`, `spans` and `stats`, over the stops around the default."""
    option = engine.budgets[0]
    middle = option.stops.index(engine.defaults()[option.key] or 2000)
    stops = option.stops[middle - 2 : middle + 1]
    settings = cycle([engine.defaults().with_values({option.key: stop}) for stop in stops])
    analysis = engine.analyse([text], ORIGIN)
    [time_taken] = seconds(lambda: [analysis.select(next(settings)).spans for _ in range(30)])
    return time_taken / 30 * 1000


def kept_bytes(engine, texts):
    """What analyses hold after a selection, for each character of their texts."""
    tracemalloc.start()
    analyses = [engine.analyse([text], ORIGIN) for text in texts]
    for analysis in analyses:
        analysis.select(engine.defaults())
    gc.collect()
    size = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    return size / sum(map(len, texts))


def main():
    if not SHARED.is_dir():
        sys.exit("the reference data is not in ../shared")
    texts = [
        case["blocks"][0]
        for case in vectors(SHARED / "vectors" / "real.jsonl.xz")
        if case["engine"] == "token-slimmer" and not case["options"]
    ]
    typical = [text[:30_000] for text in texts if len(text) > 30_000]
    logs = {lines: service_log(lines) for lines in (300, 100_000)}
    print("Cold, in yardsticks")
    cold(f"{len(texts)} real texts", texts)
    cold("the same, cut to 30 KB", typical)
    cold("the same, cut to 1 KB", [text[:1000] for text in texts])
    cold("a log of 100,000 lines", [logs[100_000]], runs=2)

    print("A new budget, in ms; bytes kept for each character")
    for engine in map(get_engine, ENGINE_NAMES):
        small, large = (reselect(engine, log) for log in logs.values())
        usual = median(reselect(engine, text) for text in typical)
        print(
            f"  {engine.name:<14} 300 lines {small:.3f}  100,000 lines {large:.3f}"
            f"  30 KB {usual:.3f}  bytes {kept_bytes(engine, typical):.2f}"
        )

    print("Hard inputs: seconds for 1 MB, and the growth to 4 MB")
    for (name, small), large in zip(
        hard_inputs(2**20).items(), hard_inputs(2**22).values(), strict=True
    ):
        row = ""
        for engine in ENGINE_NAMES:
            job = partial(slimtui.slim, engine=engine, command="npm test")
            first, second = seconds(partial(job, small), partial(job, large), runs=1)
            row += f"  {engine} {first:5.2f} ×{second / max(first, 1e-3):.1f}"
        print(f"  {name:<24}{row}")


if __name__ == "__main__":
    main()
