"""Opening stores: cold and warm, with the peak memory.

Run as `python -m tests.benchmarks.stores [HOME...]`, on Linux or macOS. Without a home it makes a
usual store, one ten times as large, and a Codex log of 1 GB. Each figure is from a new process
that has loaded Textual, as the app has, and is also given as a multiple of that import. The
workers and the pausing of the collector are each switched off once, to show what they bring.
"""

import gc
import json
import os
import random
import resource
import subprocess
import sys
import tempfile
import time
from importlib import import_module
from pathlib import Path

ROUNDS = 3


def timed(work):
    start = time.perf_counter()
    value = work()
    return value, time.perf_counter() - start


def measure(home, without):
    _, textual = timed(lambda: import_module("textual.app"))
    if without == "workers":
        import_module("slimtui.stores.workers").MAX_WORKERS = 0
    elif without == "pausing":
        gc.disable = lambda: None
    store, opening = timed(lambda: import_module("slimtui.agents.opening").open_store(home))
    _, replay = timed(lambda: [session.entries for session in store.sessions])
    search = import_module("slimtui.stores.search").results_containing
    _, searching = timed(lambda: search(store.sessions, "no such text"))
    _, walk = timed(lambda: import_module("slimtui.agents.opening").refresh(store))
    follower = import_module("slimtui.agents.following").StoreFollower()
    follower.refresh(store)
    start = time.process_time()
    follower.refresh(store)
    look = time.process_time() - start
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    megabytes = peak / (1e6 if sys.platform == "darwin" else 1e3)
    times = [1e3 * each for each in (opening, replay, searching, walk, look)]
    print(json.dumps([*times, opening / textual, megabytes, len(store.results)]))


def run(home, cache, without=""):
    command = [sys.executable, "-m", __spec__.name, "--measure", str(home), without]
    environment = {**os.environ, "SLIMTUI_CACHE_DIR": str(cache)}
    return json.loads(subprocess.run(command, env=environment, capture_output=True).stdout)


def make_codex_log(path, size):
    """Outputs of about 6 KB, each echoed for display as Codex does."""
    chance = random.Random(1)
    lines = [f"INFO GET /cart/{chance.randrange(10**9)} {n % 90}ms" for n in range(50_000)]
    with path.open("w", encoding="utf-8") as file:

        def write(kind, **payload):
            row = {"timestamp": "2026-01-01T00:00:00Z", "type": kind, "payload": payload}
            file.write(json.dumps(row) + "\n")

        write("session_meta", id="large", cwd="/srv/shop")
        step = 0
        while file.tell() < size:
            step += 1
            text, call = "\n".join(chance.choices(lines, k=200)), f"call_{step}"
            arguments = json.dumps({"cmd": f"make {step}"})
            write("response_item", type="reasoning", summary=[{"text": f"Step {step}."}])
            write(
                "response_item",
                type="function_call",
                name="shell",
                call_id=call,
                arguments=arguments,
            )
            write(
                "event_msg", type="token_count", info={"total_token_usage": {"input_tokens": step}}
            )
            write("event_msg", type="exec_command_end", aggregated_output=text)
            write("response_item", type="function_call_output", call_id=call, output=text)
    return path


def report(home, scratch, rounds):
    for without in ("", "workers", "pausing") if rounds > 1 else ("",):
        caches = [Path(tempfile.mkdtemp(dir=scratch)) for _ in range(rounds)]
        for name in ("cold", "warm"):
            best = min(run(home, cache, without) for cache in caches)
            opening, replay, search, walk, look, ratio, megabytes, results = best
            print(
                f"{home.name:11} {name} {without and 'no ' + without:10} {results:7,} results"
                f"  open {opening:6.0f} ms ({ratio:5.2f} x Textual's import)"
                f"  replay {replay:4.0f} ms  search {search:4.0f} ms  walk {walk:5.1f} ms"
                f"  idle look {look:4.1f} ms  peak {megabytes:4.0f} MB"
            )


def main(homes):
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        os.environ["SLIMTUI_CACHE_DIR"] = str(scratch / "cache")
        if not homes:
            from tests.benchmarks.make_store import make_store

            homes = [make_store(scratch / "usual"), make_store(scratch / "ten times", 10)]
            homes.append(make_codex_log(scratch / "codex.jsonl", 10**9))
        for home in homes:
            report(home, scratch, 1 if home.is_file() else ROUNDS)


if __name__ == "__main__":
    if sys.argv[1:2] == ["--measure"]:
        measure(Path(sys.argv[2]), sys.argv[3])
    else:
        main(list(map(Path, sys.argv[1:])))
