"""The time that `slimtui on` adds to a call, in the real agents.

    SLIMTUI_TEST_AGENTS=FOLDER python -m tests.benchmarks.live [--rounds N] [--small] [AGENT...]

A call's time runs from the end of the mock model's reply to the arrival of the next request. Once
the context has grown to 1 MB, each timed call is made twice in the same session, in random order:
through slimtui, and with the installed shim's handler returning at once. So both meet the same
load. With --small the context is not grown first.
"""

import argparse
import random
import tempfile
from itertools import pairwise
from pathlib import Path
from statistics import median

from tests.live import agents, test_real_pi_and_opencode

AGENTS = agents.AGENTS | test_real_pi_and_opencode.AGENTS
CALLS = 12
CONTEXT_FILES, CONTEXT_FILE_LINES = 44, 400
KINDS = ("tiny result", "first read, 8 KB", "read after a change, 8 KB")
BYPASS = "not_for_slimtui"
HANDLERS = {
    "shim.mjs": (
        "async function slim(exec, result, decision) {",
        "result.content[0].text",
        "decision",
    ),
    "register.js": ("async function slim($, row) {", "row.message.content[0].content", "row"),
    # pi's and OpenCode's shims do all their work through it.
    "link.mjs": (
        "async slim(host, { content, ...result }, session) {",
        "textsOf(content).join()",
        "content",
    ),
}
"""For each shim: where its work starts, the result's text there, and the answer for no change."""


def code(rng, lines):
    def name():
        return f"{rng.choice(['load', 'total', 'cart', 'order'])}_{rng.randrange(10**6)}"

    return "".join(f"    {name()} = {name()}({name()}, {name()})\n" for _ in range(lines))


def add_bypass(agent):
    for name, (start, text, unchanged) in HANDLERS.items():
        if (shim := agent.launch_file.with_name(name)).exists():
            before, after = shim.read_text(encoding="utf-8").split(start)
            bypass = f"if ({text}.includes('{BYPASS}')) return {unchanged};"
            shim.write_text(before + start + bypass + after, encoding="utf-8")
            return


def script(agent, rng, files):
    """The steps, each with the kind of call that it times, if any, and whether it is slimmed."""
    for n in range(files):
        yield None, agent.read(agent.file(f"context{n}.py", code(rng, CONTEXT_FILE_LINES)))
    for n in range(CALLS):
        for is_on in rng.sample([False, True], 2):
            heading = f"# {'through_slimtui' if is_on else BYPASS}\n"
            tiny = agent.file(f"tiny{n}{is_on}.py", heading)
            path = agent.file(f"file{n}{is_on}.py", heading + code(rng, 140))
            change = {"before": ["sed", "-i", "70s/$/ # changed/", path]}
            steps = agent.read(tiny), agent.read(path), agent.read(path) | change
            yield from zip([(kind, is_on) for kind in KINDS], steps, strict=True)


def time_calls(name, rng, files, times):
    with tempfile.TemporaryDirectory() as folder:
        agent = AGENTS[name](Path(folder), name)
        agent.on()
        add_bypass(agent)
        kinds, steps = zip(*script(agent, rng, files), strict=True)
        # The prompt is reported small, or the agent would compact it.
        run = agent.run(*(step | {"tokens": 1000} for step in steps))
        assert agent.json("status")["recorded"]["resultsBounded"] >= CALLS
    assert sum(map(len, run.texts[:files])) > 1_000_000 or not files
    requests = [request for request in run.requests if request.get("agent") != "side"]
    for kind, (before, after) in zip(kinds, pairwise(requests), strict=True):
        times.setdefault(kind, []).append(1000 * (after["time"] - before["answered"]))


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("agents", nargs="*", default=[name for name in AGENTS if name != "dsh01"])
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--small", action="store_true")
    args = parser.parse_args()
    print(f"{'median ms':37}{'off':>8}{'on':>8}{'added':>8}{'ratio':>8}")
    for name in args.agents:
        times = {}
        for seed in range(args.rounds):
            time_calls(name, random.Random(seed), 0 if args.small else CONTEXT_FILES, times)
        for is_on in (False, True):
            times["all", is_on] = [time for kind in KINDS for time in times[kind, is_on]]
        for kind in (*KINDS, "all"):
            a, b = median(times[kind, False]), median(times[kind, True])
            print(f"{name:11}{kind:26}{a:8.1f}{b:8.1f}{b - a:8.1f}{b / a:8.2f}")


if __name__ == "__main__":
    main()
