"""The speed of once, as ratios of CPU time within one run.

python -m tests.benchmarks.once_speed [HOME]
"""

import re
import sys
from pathlib import Path

from slimtui.agents.opening import open_store
from slimtui.engines import get_engine
from slimtui.engines.context import CallDetails, Context, Exchange, Origin
from slimtui.stores.replay import results_in_context
from tests.benchmarks.focus_speed import seconds
from tests.engines.once.sessions import ONCE, grep, program, tabs

READ, BASH = Origin("read"), Origin("bash", "make")
PATH = "/w/src/a.py"
SHAPES = {
    "equal lines": lambda count: ["the same line again"] * count,
    "two lines in turn": lambda count: ["this line", "that other line"] * (count // 2),
    "one block over and over": lambda count: program(50) * (count // 50),
    "empty lines": lambda count: [""] * count,
    "different lines": program,
}


def slim(text, origin, earlier):
    call = CallDetails("new", "new", path=PATH if origin is READ else None)
    return ONCE.analyse([text], origin, Context(call, earlier)).select(ONCE.defaults())


def exchanges(texts, origin):
    path = PATH if origin is READ else None
    return [
        Exchange(origin, CallDetails(str(n), str(n), path=path), [t]) for n, t in enumerate(texts)
    ]


def growth():
    """A context of as many lines again, unslimmed, in ten results."""
    forms = {
        "read": (READ, tabs),
        "output": (BASH, "\n".join),
        "search": (
            Origin("grep"),
            lambda lines: grep(PATH, lines, set(range(1, len(lines), 99)), 40),
        ),
    }
    print("1,000,000 lines against 100,000, where linear is 10:")
    for shape, make in SHAPES.items():
        for form, (origin, write) in forms.items():
            times = []
            for count in (100_000, 1_000_000):
                text, tenth = write(make(count)), write(make(count // 10))
                earlier = exchanges([tenth] * 10, origin)
                times.append(seconds(lambda t=text, e=earlier, o=origin: slim(t, o, e), repeats=1))
            print(f"  {form}, {shape}: {times[1] / times[0]:.1f} times ({times[1]:.2f} s)")


def long_session():
    """The same output over and over, in a session that never compacts."""
    text = "\n".join(program(100) * 2 + program(100, 1))
    short, long = (exchanges([text] * count, BASH) for count in (100, 2000))
    times = [seconds(lambda e=earlier: slim(f"new\n{text}", BASH, e)) for earlier in (short, long)]
    print(f"a call after 2,000 others against one after 100: {times[1] / times[0]:.1f} times")


def first_calls():
    """In Claude Code each call has a process of its own, so nothing is indexed yet."""
    files = [program(400, seed) for seed in range(60)]
    served = [slim(tabs(lines), READ, []).text for lines in files]
    yardstick = seconds(lambda: [len(re.findall(r"\w+", text)) for text in served])
    new = {"read": (tabs(files[0]), READ), "output": ("\n".join(program(400, 99)), BASH)}
    for kind, (text, origin) in new.items():

        def call(text=text, origin=origin):
            calls = (CallDetails(str(n), path=f"/w/{n}.py" if n else PATH) for n in range(60))
            slim(
                text,
                origin,
                [Exchange(READ, *each) for each in zip(calls, zip(served), strict=True)],
            )

        cost = seconds(call)
        print(
            f"{kind}, with 1 MB of new context: {cost / yardstick:.2f} times a search of that"
            f" context for words ({cost * 1000:.1f} ms)"
        )


def whole_store(home):
    sessions = [
        [
            (result, result.text.load(), result.details(), list(standing))
            for result, standing in results
        ]
        for results in map(results_in_context, open_store(home).sessions)
    ]

    def replay(engine):
        settings = engine.defaults()
        for session in sessions:
            served = {}
            for result, blocks, call, standing in session:
                earlier = [served[entry.result] for entry in standing if entry.result in served]
                slimmed = engine.analyse(blocks, result.origin, Context(call, earlier)).select(
                    settings
                )
                served[result] = Exchange(result.origin, call, slimmed.blocks)

    once, focus = (seconds(lambda n=name: replay(get_engine(n)), 2) for name in ("once", "focus"))
    print(f"every result of the store, the engines alone: {once / focus:.2f} times focus")


if __name__ == "__main__":
    first_calls()
    long_session()
    if sys.argv[1:]:
        whole_store(Path(sys.argv[1]))
    growth()
