"""The time that `slimtui on` adds to a call, in the real agents.

    SLIMTUI_TEST_AGENTS=FOLDER python -m tests.benchmarks.live [--rounds N] [AGENT...]

A call's time runs from the end of the mock model's reply to the arrival of the next request. The
same script is played with slimtui off and on, in turns. The context first grows to 1 MB.
"""

import argparse
import random
import tempfile
from itertools import pairwise
from pathlib import Path
from statistics import median

from tests.live.agents import AGENTS

CALLS = 15
CONTEXT_FILES, CONTEXT_FILE_LINES = 42, 400
KINDS = ("tiny result", "first read, 8 KB", "read after a change, 8 KB")


def code(rng, lines):
    def name():
        return f"{rng.choice(['load', 'total', 'cart', 'order'])}_{rng.randrange(10**6)}"

    return "".join(f"    {name()} = {name()}({name()}, {name()})\n" for _ in range(lines))


def script(agent):
    """The steps, each with the kind of call that it times, if any."""
    rng = random.Random(0)
    for n in range(CONTEXT_FILES):
        yield None, agent.read(agent.file(f"context{n}.py", code(rng, CONTEXT_FILE_LINES)))
    for n in range(CALLS):
        text = code(rng, 140)
        path = agent.file(f"file{n}.py", text)
        change = ["sed", "-i", "70s/$/ # changed/", path]
        steps = agent.read(agent.file(f"tiny{n}.py", "pass\n")), agent.read(path)
        yield from zip(KINDS, (*steps, agent.read(path) | {"before": change}), strict=True)


def time_calls(name, is_on, times):
    with tempfile.TemporaryDirectory() as folder:
        agent = AGENTS[name](Path(folder), name)
        if is_on:
            agent.on()
        kinds, steps = zip(*script(agent), strict=True)
        # The prompt is reported small, or the agent would compact it.
        run = agent.run(*(step | {"tokens": 1000} for step in steps))
        if is_on:
            assert agent.json("status")["recorded"]["resultsBounded"] >= 2 * CALLS
    assert sum(map(len, run.texts)) > 1_000_000
    requests = [request for request in run.requests if request.get("agent") != "side"]
    for kind, (before, after) in zip(kinds, pairwise(requests), strict=True):
        times.setdefault(kind, []).append(1000 * (after["time"] - before["answered"]))


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("agents", nargs="*", default=["dsh", "claude"])
    parser.add_argument("--rounds", type=int, default=3)
    args = parser.parse_args()
    print(f"{'median ms':34}{'off':>8}{'on':>8}{'added':>8}{'ratio':>8}")
    for name in args.agents:
        off, on = {}, {}
        for _round in range(args.rounds):
            time_calls(name, False, off)
            time_calls(name, True, on)
        for times in (off, on):
            times["all"] = [time for kind in KINDS for time in times[kind]]
        for kind in (*KINDS, "all"):
            a, b = median(off[kind]), median(on[kind])
            print(f"{name:8}{kind:26}{a:8.1f}{b:8.1f}{b - a:8.1f}{b / a:8.2f}")


if __name__ == "__main__":
    main()
