"""The replay of logs that the real agents have just written, against what their model received."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from slimtui.agents.opening import open_store
from slimtui.stores.logs.values import text_blocks
from tests.live.agents import AGENTS, INSTALLED, source

pytestmark = pytest.mark.skipif(not INSTALLED, reason="needs the real agents: see docs/live.md")


def replayed(home):
    """The tool results that each request carried."""
    store = open_store(home)
    assert not (store.problems or store.gaps or any(s.skipped_rows for s in store.sessions))
    return sorted(
        [
            "".join(entry.text.load())
            for entry in session.entries
            if (entry.result or entry.remains_of) and entry.first <= request < entry.stop
        ]
        for session in store.sessions
        for request in range(len(session.requests))
    )


def received(*runs):
    return sorted(
        [result["text"] for result in request["results"]]
        for run in runs
        for request in run.requests
        if request.get("agent") != "side" and request.get("purpose", "step") == "step"
    )


@pytest.mark.parametrize("name", ["dsh", "dsh01"])
def test_dsh_through_pruning_a_subagent_and_a_compaction(tmp_path, name):
    dsh = AGENTS[name](tmp_path, name)
    long = dsh.read(dsh.file("a.py", source("a", 600)))
    helping = dsh.subagent(dsh.shell("echo helper"))
    run = dsh.run(long, "prune", *helping, "turn", long, dsh.shell("echo one"), "compact", long)
    assert replayed(dsh.home) == received(run)


def test_claude_through_compactions_a_rewind_and_forks(tmp_path):
    claude = AGENTS["claude"](tmp_path, "claude")
    one, two, three, four = (claude.shell(f"echo {word}") for word in ("1", "2", "3", "4"))
    runs = [claude.run([one, two], "More.", *claude.subagent(three), four)]
    [log] = claude.home.glob("projects/*/*.jsonl")
    rows = map(json.loads, log.read_bytes().splitlines())
    turn_end = next(row for row in rows if row.get("message", {}).get("stop_reason") == "end_turn")
    resume = ["--", "--resume", log.stem]
    fork = claude.call("agent", description="Help", prompt="", subagent_type="fork")
    for steps, flags in (
        ([three], [*resume, "--resume-session-at", turn_end["uuid"]]),
        ([four], [*resume, "--fork-session"]),
        ([fork, claude.shell("sleep 1"), claude.shell("sleep 1")], resume),
        ([one, two | {"tokens": 990_000}, three, *claude.compaction, four], resume),
    ):
        runs.append(claude.run(*steps, flags=flags))
    # A fork's first result has a text beside it, which the host joins to it.
    assert [[t[:20] for t in each] for each in replayed(claude.home)] == [
        [t[:20] for t in each] for each in received(*runs)
    ]


def test_codex_in_code_mode_through_a_compaction_and_a_fork(tmp_path, shared):
    program = next(Path(INSTALLED).glob("codex/node_modules/@openai/*/vendor/*/bin/codex"), None)
    if program is None:
        pytest.skip("needs npm's @openai/codex in the folder codex, beside the other agents")
    (tmp_path / "a.py").write_text("one = 1\ntwo = 2\n")
    sent = []

    def run(steps, *flags):
        (tmp_path / "steps.json").write_text(json.dumps(steps))
        runner = [sys.executable, shared / "tools/run_codex.py", program, tmp_path / "user"]
        command = [*runner, tmp_path, tmp_path / "steps.json", "--", *flags]
        for request in json.loads(subprocess.check_output(command))["requests"]:
            if request["agent"] != "side":
                sent.append(["".join(text_blocks(each["output"])) for each in request["results"]])

    patch = "*** Begin Patch\n*** Update File: a.py\n@@\n-two = 2\n+two = 0\n*** End Patch"
    read = {"name": "exec", "input": "text(await tools.exec_command({cmd: 'cat a.py'}))"}
    edit = {"name": "exec", "input": f"text(await tools.apply_patch({json.dumps(patch)}))"}
    run([read, edit, "More.", read | {"tokens": 900_000}, read], "-s", "danger-full-access")
    home = tmp_path / "user/.codex"
    [session] = open_store(home).sessions
    run([read], "fork", session.id)
    assert replayed(home) == sorted(sent)
    first, [change] = session.results[0].call, session.results[1].call.changes()
    assert first.path == change.path == str(tmp_path / "a.py") and "two = 2" in change.old_text
