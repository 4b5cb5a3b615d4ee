"""The app in a real pty: first frames and keys, as ratios to an empty Textual app.

Run as `python -m tests.benchmarks.app [USUAL_STORE [LARGE_STORE]]`, on Linux or macOS. It needs
../shared for `tools/ptytime.py` and for the texts that the stores are made of.
"""

import json
import os
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.benchmarks.make_store import make_store
from tests.conftest import SHARED

SLIMTUI = shutil.which("slimtui", path=Path(sys.executable).parent)
EMPTY_APP = """
from textual.app import App
from textual.widgets import Static
class Empty(App):
    def compose(self):
        yield Static("ready now")
Empty().run()
"""
WITHOUT = {
    "pausing jobs": "from slimtui.ui.jobs import Jobs; Jobs.pause = lambda self: None",
    "the short switch interval": "sys.setswitchinterval = lambda seconds: None",
    "the collector switched off": "import gc; gc.disable = gc.freeze = lambda: None",
}
"""Code that takes one speed trick out."""
QUIET_MS = 700
TEXT_SHOWN = r"ORIGINAL[\s\S]*?\b\d+ .{2,4}\S{4}"
"""A line's number, its gutter and some of its text."""
FUNCTION_KEYS = {
    "ledger": "\x1bOR",
    "findings": "\x1bOS",
    "tune": "\x1b[15~",
    "context": "\x1b[17~",
}
TAB_SHOWN = {
    "ledger": "went on",
    "findings": "hidden line|hide nothing",
    "tune": "saves the most|saves much more|would save much|★ ",
    "context": "peak tokens",
}


def pty(command, ready, keys=(), runs=7, warmup=1, quiet=80):
    """The medians that ptytime reports."""
    flags = ["--json", "--ready", ready, "--runs", str(runs), "--warmup", str(warmup)]
    flags += ["--timeout", "90", "--quiet", str(quiet), *(f"--key={key}" for key in keys)]
    tool = [sys.executable, str(SHARED / "tools/ptytime.py")]
    output = subprocess.check_output([*tool, *flags, "--", *map(str, command)])
    return {name: row["median"] for name, row in json.loads(output).items()}


def write_log(path, lines):
    chance = random.Random(lines)
    levels = ["INFO"] * 200 + ["WARN"] * 3 + ["ERROR"]
    rows = (
        f"2026-03-09T08:{n // 60 % 60:02}:{n % 60:02}Z {chance.choice(levels)} api "
        f"req={chance.getrandbits(32):08x} GET /cart/{n} latency={chance.randrange(90)}ms\n"
        for n in range(lines)
    )
    path.write_text("".join(rows), encoding="utf-8")
    return path


def report(name, milliseconds, base, base_name):
    print(f"{name:56} {milliseconds:8.1f} ms {milliseconds / base:6.2f} x {base_name}", flush=True)


def files(scratch, empty):
    logs = {size: write_log(scratch / f"{size}.log", size) for size in (300, 100_000)}
    commands = {size: [SLIMTUI, "inspect", "--file", path] for size, path in logs.items()}
    for size, command in commands.items():
        shown = pty(command, "GET /cart/0 ")["first frame ms"]
        report(f"first frame, {size:,} lines", shown, empty, "an empty app")
    keys = ["+:4", "-:4", "z", "down:20", "pagedown:3"]
    small, large = (pty(c, "slimmed 1/1", keys, runs=3) for c in commands.values())
    for key in ("down", "pagedown", "+", "-"):
        for figure in (f"{key}: first byte ms", f"{key}: settled ms"):
            name = f"{figure.removesuffix(' ms')} at 100,000 lines"
            report(name, large[figure], small[figure], "at 300 lines")


def store(home, scratch, empty, times):
    runs = 3 if times == 1 else 1
    command = [SLIMTUI, "--home", home]
    for name, shown in (("the bill", "[Ss]pent "), ("first frame", TEXT_SHOWN)):
        cold = []
        for _ in range(runs):
            os.environ["SLIMTUI_CACHE_DIR"] = tempfile.mkdtemp(dir=scratch)
            cold.append(pty(command, shown, runs=1, warmup=0)["first frame ms"])
        report(f"{home.name}: {name}, first sight", statistics.median(cold), empty, "an empty app")
    warm = pty(command, TEXT_SHOWN, runs=runs)["first frame ms"]
    report(f"{home.name}: first frame, seen before", warm, empty, "an empty app")
    busy = pty(command, TEXT_SHOWN, ["down:10"], runs=runs)["down: first byte ms"]
    totals = r"recoveryBypassed \d"
    # The long quiet time lets the totals arrive, so a key has settled only when they have.
    idle = pty(command, totals, ["down:3", "-:2", "1"], runs=runs, quiet=QUIET_MS * times)
    report(f"{home.name}: first totals", idle["first frame ms"], empty, "an empty app")
    report(f"{home.name}: down while busy", busy, idle["down: first byte ms"], "when idle")
    others = pty(command, totals, [".:5", "?", "escape", "/"], runs=runs)
    for key, name in ((".", "the next result"), ("?", "the help"), ("/", "a prompt")):
        answer = others[f"{key}: first byte ms"]
        report(f"{home.name}: {name}", answer, idle["down: first byte ms"], "down")
    for key, name in (("-", "the next budget"), ("1", "a far preset")):
        answer, settled = idle[f"{key}: first byte ms"], idle[f"{key}: settled ms"]
        report(f"{home.name}: totals under {name}", settled, answer, "the key's first answer")
    keys = [f"{key}={TAB_SHOWN[tab]}" for tab, key in FUNCTION_KEYS.items()]
    tabs = pty(command, totals, [*keys[:3], "left:2", keys[3]], runs=runs)
    for tab, key in FUNCTION_KEYS.items():
        report(f"{home.name}: {tab} tab", tabs[f"{key}: settled ms"], empty, "an empty app")
    moved = tabs["left: first byte ms"]
    report(f"{home.name}: along the curve", moved, idle["-: first byte ms"], "a budget key")
    more = [f"{FUNCTION_KEYS['context']}=peak tokens", "-:3", "D=what the model had|was compacted"]
    more = pty(command, totals, more, runs=runs)
    for key, name in (("-", "a lever on the chart"), ("D", "a compaction")):
        answer = more[f"{key}: settled ms"]
        report(f"{home.name}: {name}", answer, idle["down: first byte ms"], "down")
    print(f"{home.name}: peak memory after every tab {tabs['peak MB']:.0f} MB")


def tricks(home):
    """Each trick stays only while the app is slower without it."""

    def command(code):
        main = "from slimtui.commands.main import main; main()"
        return [sys.executable, "-c", f"import sys; {code}; {main}", "--home", home]

    def page_while_busy(code):
        # A budget that no run has cached keeps the app busy.
        budgets = (f"--set=maxResultTokens={n}" for n in random.sample(range(500, 1500), 5))
        runs = [pty([*command(code), b], "working", ["pagedown:10"], 1, 0, 30) for b in budgets]
        return statistics.median(run["pagedown: first byte ms"] for run in runs)

    def first_frame(code):
        return pty(command(code), TEXT_SHOWN)["first frame ms"]

    for name, code in WITHOUT.items():
        measure = first_frame if "gc" in code else page_while_busy
        figure = measure.__name__.replace("_", " ")
        report(f"{figure}, without {name}", measure(code), measure("pass"), "with it")


def main(homes):
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        for name in ("HOME", "SLIMTUI_CACHE_DIR", "SLIMTUI_CONFIG_DIR"):
            os.environ[name] = folder
        homes = homes or [make_store(scratch / "usual"), make_store(scratch / "ten times", 10)]
        empty = pty([sys.executable, "-c", EMPTY_APP], "ready now")["first frame ms"]
        report("an empty Textual app", empty, empty, "an empty app")
        files(scratch, empty)
        for home, times in zip(homes, (1, 10), strict=False):
            store(home, scratch, empty, times)
        tricks(homes[0])


if __name__ == "__main__":
    main(list(map(Path, sys.argv[1:])))
