"""Makes up the demo's long session. Renew it with `python -m tests.demo_session`.

The recorded sessions are too short to gain from earlier compaction, and none of them fetches
anything again after one.
"""

import json
import random
import shutil
from compression import zstd
from itertools import cycle

from slimtui.agents.homes import DEMO
from slimtui.tokens import count_tokens
from tests.stores.dsh_log import DshLog, as_lines, envelope, frame

PATH = DEMO / "sessions/shop/demo-big/session.v4.jsonl.zstd"
MODEL = "deepseek-v4-flash"
PROJECT = "/srv/demo/shop"
SYSTEM_TOKENS = 6000
CARRIERS = """albatross badger condor dingo egret ferret gazelle heron ibis jackal kestrel lynx
marten newt otter puffin quail raven stoat tapir urchin vole"""
STEPS = "rates labels tracking customs"
MODULES = [f"{carrier}_{step}" for carrier in CARRIERS.split() for step in STEPS.split()]
DONE_BEFORE_THE_SUMMARY = 4
SUMMARY = """\
## Primary Request and Intent
- Move every carrier module from float amounts to integer cents.

## Files and Code
- shipping/albatross_rates.py: done.
- shipping/albatross_labels.py: done.

## Next Step
- Go on with the badger modules."""
THOUGHTS = [
    "Zone {zone} of {module} multiplies a float by the weight, so the cents could be off by one.",
    "If I round before adding the surcharge for zone {zone}, the invoice and the label agree.",
    "The callers of {module} expect an integer, and none of them divides it again.",
    "A parcel of no weight in zone {zone} must still pay the base rate, as it does today.",
]


class LongSession(DshLog):
    """Its reported usage follows its text, with all but the newest part cached."""

    def __init__(self):
        super().__init__("demo-big", cwd=PROJECT, createdAt=1_798_912_000_000)
        self.cached, self.fresh = 0, SYSTEM_TOKENS
        self.event("request/context", {"model": MODEL, "contextWindow": 1_000_000})
        self.event("session/title", {"title": "Made up: move the carriers to integer cents"})

    def ask(self, text, **placing):
        self.fresh += count_tokens(text, MODEL)
        return self.prompt(text, **placing)

    def use(self, tool, output, module, thoughts, failed=False, **arguments):
        thought = " ".join(
            words.format(zone=zone, module=module)
            for zone, words in zip(range(1, thoughts + 1), cycle(THOUGHTS))
        )
        written = count_tokens(thought + json.dumps(arguments), MODEL)
        call = self.call(tool, arguments, thought=thought, usage=(self.cached, self.fresh, written))
        self.cached, self.fresh = self.cached + self.fresh + written, count_tokens(output, MODEL)
        return self.result(call, output, failed)

    def read(self, module):
        path = f"{PROJECT}/shipping/{module}.py"
        return self.use("read", envelope(path, source_of(module)), module, 10, file_path=path)

    def convert(self, module, fails=False):
        self.read(module)
        for old in source_of(module)[1:15:4]:
            edit = {
                "old_string": old,
                "new_string": old.replace("return ", "return to_cents(") + ")",
            }
            self.use("edit", "Updated.", module, 55, file_path=f"shipping/{module}.py", **edit)
        failure = f"FAILED tests/test_{module}.py::test_duty - AssertionError: assert 1249 == 1250"
        output = f"{failure}\n1 failed, 11 passed\n[exit code: 1]" if fails else "12 passed"
        return self.use("bash", output, module, 10, command=f"pytest -q tests/test_{module}.py")

    def compact(self, first, last):
        usage = {"cacheReadTokens": self.cached, "inputTokens": self.fresh, "outputTokens": 2000}
        self.event("compaction/start", {"sourceCommandId": "compact"})
        self.event("compaction/summary", {"model": MODEL, "usage": usage})
        self.cached, self.fresh = SYSTEM_TOKENS, 0
        self.ask(SUMMARY, kind="compact-checkpoint", surface=self.replacing(first, last))
        self.event("compaction/end", {})


def source_of(module):
    chance = random.Random(module)
    return [
        line
        for zone in range(1, 31)
        for line in (
            f"def {module}_zone_{zone}(parcel):",
            f"    return parcel.weight * 0.{chance.randrange(11, 99)} + BASE['{module}', {zone}]",
            "",
            "",
        )
    ]


def long_session():
    log = LongSession()
    first = log.ask("Move every carrier module from float amounts to integer cents.")
    early, late = MODULES[:DONE_BEFORE_THE_SUMMARY], MODULES[DONE_BEFORE_THE_SUMMARY:]
    for module in early:
        last = log.convert(module, fails=module == early[-1])
        if module == early[0]:
            log.ask("Always round half up, never to even: the auditors insist.")
    log.compact(first, last)
    log.ask("Carry on, in the same way as before.")
    for module in early[1:3]:
        log.read(module)
    for module in late:
        log.convert(module)
    log.reply("Every carrier uses integer cents now.", (log.cached, log.fresh, 10))
    return log


def copy_recorded_demo(home):
    """The demo without this session, for tests that rest on what the agent really did."""
    return shutil.copytree(DEMO, home, ignore=shutil.ignore_patterns("demo-big"))


if __name__ == "__main__":
    header, *events = long_session().rows
    PATH.parent.mkdir(exist_ok=True)
    PATH.write_bytes(frame(as_lines([header])) + zstd.compress(as_lines(events), 19))
