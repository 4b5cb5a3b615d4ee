"""Whatever goes wrong, the real programs get the original and carry on, and status tells why."""

import json
import shutil
import sys

import pytest

from tests.live.agents import only, source
from tests.live.test_real_agents import is_whole

HANGS = "import time; time.sleep(600)"
CRASHES = "import sys; sys.stdin.readline(); sys.exit('out of luck')"
BABBLES = "import sys\nfor line in sys.stdin: print('hello', flush=True)"
WRONG_SHAPE = """import sys\nfor line in sys.stdin: print('{"texts": [null]}', flush=True)"""
KILLS_IT = """
import os, pathlib, signal, sys
noted = pathlib.Path(sys.argv[1])
child = int(noted.read_text())
noted.with_suffix('.environment').write_bytes(pathlib.Path(f'/proc/{child}/environ').read_bytes())
os.kill(child, signal.SIGKILL)
"""


def change_launch(agent, **changes):
    launch = json.loads(agent.launch_file.read_bytes())
    agent.launch_file.write_text(json.dumps(launch | changes))


def read_twice(agent, between=None):
    cart = agent.file("cart.py", source("cart"))
    second = agent.read(cart, limit=100) | ({"before": between} if between else {})
    return [is_whole(text) for text in agent.run(agent.read(cart), second).texts]


def assert_originals_and_cause(agent, cause):
    assert read_twice(agent) == [True, True]
    status = agent.json("status")
    assert (status["on"], status["working"]) == (True, False)
    assert cause in status["latestError"]["message"]
    return status


def test_a_vanished_python(agent):
    agent.on()
    gone = str(agent.user / "venv" / "python")
    change_launch(agent, command=[gone], python=gone)
    status = assert_originals_and_cause(agent, "did not start")
    assert "is gone" in status["problems"][0]
    agent.on()
    assert read_twice(agent) == [True, False]
    assert agent.json("status")["working"]


@only("claude", "dsh")
@pytest.mark.parametrize(
    ("program", "cause"),
    [(HANGS, "no answer"), (CRASHES, "out of luck"), (BABBLES, "form"), (WRONG_SHAPE, "form")],
    ids=["hangs", "crashes", "babbles", "wrong shape"],
)
def test_a_broken_python(agent, program, cause):
    agent.on()
    change_launch(agent, command=[sys.executable, "-c", program], timeoutMs=1500)
    assert_originals_and_cause(agent, cause)


@only("claude", "dsh")
def test_bad_settings(agent):
    agent.on()
    (agent.home / "slimtui" / "settings.json").write_text("{oops")
    assert_originals_and_cause(agent, "invalid JSON")


@only("claude", "dsh")
def test_nowhere_to_save(agent):
    agent.on()
    (agent.home / "slimtui-results").write_text("in the way")
    assert_originals_and_cause(agent, "could not be saved")


@only("claude", "dsh")
def test_a_result_over_the_limit(agent):
    agent.on()
    change_launch(agent, maxCharacters=1000)
    assert read_twice(agent) == [True, True]
    assert "too large" in agent.json("status")["latestError"]["message"]


@only("dsh")
def test_a_result_of_100_megabytes(agent):
    agent.on()
    agent.add_plugin(
        "huge",
        """ctx.tools.register({
          name: 'huge', description: 'x', parameters: {type: 'object', properties: {}},
          execute: async () => 'x',
          output: {
            schema: {type: 'string'},
            render: () => [{type: 'text', text: 'a line of ten\\n'.repeat(7.5e6)}],
          },
        })""",
    )
    huge, after = agent.run(agent.call("huge"), agent.shell("echo on")).texts
    assert ("stored at" in huge, after.strip()) == (True, "on")
    assert "105000000" in agent.json("status")["latestError"]["message"]


@only("dsh", "dsh01")
def test_dsh_starts_without_the_shim(agent):
    agent.on()
    shutil.rmtree(agent.home / "slimtui")
    assert read_twice(agent) == [True, True]
    assert not agent.json("status")["working"]
    agent.json("off", "--yes")
    assert not (agent.home / "cordis.patch.yml").exists()


@only("claude", "dsh")
def test_a_killed_python_costs_no_result_and_had_no_key(agent):
    agent.on()
    noted = agent.user / "child"
    command = json.loads(agent.launch_file.read_bytes())["command"]
    change_launch(
        agent, command=["/bin/sh", "-c", 'echo $$ >"$0"; exec "$@"', str(noted), *command]
    )
    assert read_twice(agent, [sys.executable, "-c", KILLS_IT, str(noted)]) == [True, False]
    assert b"dummy" not in noted.with_suffix(".environment").read_bytes()


@only("claude", "dsh")
def test_the_projects_code_is_never_imported(agent):
    agent.on()
    for name in ("json", "slimtui", "sitecustomize"):
        for folder in (agent.project, agent.home):
            (folder / f"{name}.py").write_text("raise SystemExit('imported')")
    assert read_twice(agent) == [True, False]


@only("claude")
def test_status_notices_that_claude_code_loads_no_mod(agent):
    agent.on()
    cart = agent.file("cart.py", source("cart"))
    agent.run(agent.read(cart), flags=("--", "--settings", '{"disableAllHooks": true}'))
    assert "has not called" in agent.json("status")["problems"][0]
