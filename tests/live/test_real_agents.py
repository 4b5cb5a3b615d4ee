"""What the model receives from the real programs, once slimtui is on.

Starting an agent is slow, so each run proves several things. test_shims.py has what needs none.
"""

import json
import re
import sys
from concurrent.futures import ThreadPoolExecutor

from tests.live.agents import Claude, assert_predicted, is_whole, only, predictions, source

NOISY = "seq -f 'step %g of the build is done in 5 ms' 600"
BROKEN = {
    "no answer": "import time; time.sleep(600)",
    "out of luck": "input(); exit('out of luck')",
    "form": "input(); print('hello')",
}
"""Programs in Python's place, by a word of what `status` then says."""
REPLACES_PYTHON = """
import json, pathlib, subprocess, sys
launch, changes, status = json.loads(sys.argv[1])
with open(f'{launch}.said', 'a') as said:
    subprocess.run(status, stdout=said)
pathlib.Path(launch).write_text(json.dumps(json.loads(pathlib.Path(launch).read_bytes()) | changes))
"""
KILLS_IT = """
import os, pathlib, signal, sys
noted = pathlib.Path(sys.argv[1])
child = int(noted.read_text())
noted.with_suffix('.environment').write_bytes(pathlib.Path(f'/proc/{child}/environ').read_bytes())
os.kill(child, signal.SIGKILL)
"""


def test_from_on_to_off(agent):
    if isinstance(agent, Claude):
        config = agent.home / "settings.json"
        allowed = ["Edit", "Bash(echo *)"]
        rules = {"permissions": {"allow": allowed, "deny": ["Bash(touch *)"]}}
        config.write_bytes(json.dumps(rules, indent="\t").replace("\n", "\r\n").encode())
    else:
        config = agent.home / "cordis.patch.yml"
        config.write_bytes("# 我的\r\n[]\r\n".encode())
    before = config.read_bytes()
    cart, till, bill = (agent.file(f"{name}.py", source(name)) for name in ("cart", "till", "bill"))
    agent.on()

    run = agent.run(
        agent.read(cart),
        agent.edit(cart, "value * 7 + ", "value * 7000 + "),
        agent.read(cart),
        agent.call("write", file_path=cart, content="import os\n{{«[^»]*»}}\n"),
        agent.denied_shell("touch forbidden"),
        agent.shell("echo fine"),
        [agent.read(till), agent.read(bill), agent.read(till, limit=100)],
        *agent.compaction,
        agent.read(cart, limit=100),
    )
    first, _edit, second, written, denied, fine, *parallel, after_compaction = run.texts
    assert is_whole(first)
    assert "value * 7000" in second
    assert len(second) < len(first) / 4
    assert "is a marker" in written
    assert is_whole((agent.project / "cart.py").read_text())
    assert not (agent.project / "forbidden").exists()
    assert re.search("denied|approval", denied)
    assert fine.strip() == "fine"
    # Claude Code takes parallel results in the order in which they finish.
    whole = [sum(is_whole(text, name) for text in parallel) for name in ("till", "bill")]
    assert (len(parallel), whole) == (3, [1, 1])
    assert run.results[0]["id"] not in [result["id"] for result in run.requests[-1]["results"]]
    assert is_whole(after_compaction)

    assert is_whole(assert_predicted(agent, run)[run.results[2]["id"]]["original"])
    status = agent.json("status")
    assert (status["working"], status["latestError"]) == (True, None)
    assert status["recorded"]["tokensSaved"] > len(first) / 5
    assert status["recorded"]["moneySaved"] > 0 < status["recorded"]["savedPercentOfBill"]

    agent.json("off", "--yes")
    assert config.read_bytes() == before
    assert {path.name for path in agent.home.glob("*slimtui*")} == {"slimtui-results"}
    assert not [*agent.home.glob("*.bak"), *agent.home.glob("skills/*")]
    assert agent.read_twice() == [True, True]


@only("claude", "dsh")
def test_apply_and_off_reach_a_running_agent_and_every_engine_runs_as_predicted(agent):
    agent.on()
    agent.file("Makefile", f"%:\n\t@{NOISY}\n")
    cart = agent.file("cart.py", source("cart", 400))

    def applying(engine, *more):
        return {"before": agent.command_line("apply", "--yes", "--engine", engine, *more)}

    engines = "token-slimmer", "noise-filter", "focus"
    run = agent.run(
        *(agent.shell(f"make {engine}") | applying(engine) for engine in engines),
        agent.read(cart) | applying("focus", "--set", "readMaxResultTokens=300"),
        agent.read("{{full text: (.*?block-0.txt)}}"),
        agent.shell("echo") | {"before": agent.command_line("status", "--json", into="status")},
        agent.shell("make last") | {"before": agent.command_line("off", "--yes")},
        flags=agent.approving,
    )
    for engine, result in zip(engines, run.results, strict=False):
        predicted = predictions(agent, "--engine", engine)[result["id"]]
        assert 100 < len(result["text"]) < 12_000
        assert predicted["slimmed"] == result["text"]
        assert "step 345 of" in predicted["original"]
    *_made, read, original, _echo, after_off = run.texts
    assert len(read) < 2000
    assert all(line in original for line in source("cart", 400).splitlines())
    assert "Read" not in [prompt["tool_name"] for prompt in run.report.get("prompts", ())]
    assert json.loads((agent.user / "status").read_bytes())["recorded"]["linesFetchedAgain"] >= 400
    assert "step 345 of" in after_off
    assert not (agent.home / "slimtui").exists()


@only("claude", "dsh")
def test_two_agents_at_once_and_their_subagents_each_have_a_context(agent):
    agent.on()
    agent.prepare()
    cart = agent.file("cart.py", source("cart"))
    helper = agent.subagent(agent.read(cart), agent.read(cart, limit=100))
    steps = agent.read(cart), *helper, agent.read(cart, limit=110)
    with ThreadPoolExecutor() as pool:
        runs = list(pool.map(lambda _: agent.run(*steps), range(2)))
    for run in runs:
        reads = [text for text in run.texts if "cart_0" in text]
        assert [is_whole(text) for text in reads] == [True, True, False, False]
    assert_predicted(agent, *runs)
    assert agent.json("status")["latestError"] is None
    assert agent.json("ledger")["totals"]["missingOriginals"] == 0


@only("claude", "dsh")
def test_whatever_becomes_of_python_the_agent_carries_on_and_status_tells_why(agent):
    agent.on()
    launch, noted = json.loads(agent.launch_file.read_bytes()), agent.user / "child"
    agent.launch_file.write_text(json.dumps(launch | {"command": [str(agent.user / "gone")]}))
    cart = agent.file("cart.py", source("cart"))

    def read_with(command, limit, **more):
        status = agent.command_line("status", "--json")
        given = json.dumps([str(agent.launch_file), {"command": command, **more}, status])
        before = [sys.executable, "-c", REPLACES_PYTHON, given]
        return agent.read(cart, limit=limit) | {"before": before}

    # `status` tries the command too, and must not wait for the one that hangs.
    broken = [
        [sys.executable, "-c", f"import os\nif os.getcwd() == {str(agent.home)!r}: {program}"]
        for program in BROKEN.values()
    ]
    real = ["/bin/sh", "-c", 'echo $$ >"$0"; exec "$@"', str(noted), *launch["command"]]
    run = agent.run(
        agent.read(cart),
        *(read_with(command, 119 - n, timeoutMs=1500) for n, command in enumerate(broken)),
        read_with(real, 110, timeoutMs=20_000),
        agent.read(cart, limit=121) | {"before": [sys.executable, "-c", KILLS_IT, str(noted)]},
    )
    assert [is_whole(text) for text in run.texts] == [True] * 4 + [False] * 2
    said = agent.launch_file.with_name("launch.json.said").read_text()
    errors = re.findall(r'(?m)^  "latestError": \{[^}]*', said)
    for cause, error in zip(["did not start", *BROKEN], errors, strict=True):
        assert cause in error
    assert '"working": true' not in said
    assert b"dummy" not in noted.with_suffix(".environment").read_bytes()
    assert agent.json("status")["working"]
