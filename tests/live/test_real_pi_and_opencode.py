"""What the model receives from the real pi and both OpenCodes. They start slowly, so run twice."""

import json
import shutil
import sys

import pytest

from tests.live.agents import INSTALLED, RUNNERS, RealAgent, assert_predicted, is_whole, source

pytestmark = pytest.mark.skipif(not INSTALLED, reason="needs the real agents: see docs/code.md")
COMPACT_AT = 150_000


class Pi(RealAgent):
    home_name = ".pi/agent"
    path_key = "path"

    @property
    def launch_file(self):
        return next(self.user.glob(".*/**/slimtui/launch.json"))

    def prepare(self):
        models = {"mock": {"models": [{"id": "mock-1", "contextWindow": 1_000_000}]}}
        (self.home / "models.json").write_text(json.dumps({"providers": models}))
        (self.home / "settings.json").write_text('{"compaction": {"keepRecentTokens": 300}}')
        return self.home / "settings.json"

    def runner(self, script):
        programs = shutil.which("node"), self.package / "node_modules" / ".bin" / "pi"
        return [sys.executable, RUNNERS / "run_pi.py", *programs, self.user, self.project, script]

    def call(self, tool, path, **arguments):
        return {"name": tool, "input": {self.path_key: path, **arguments}}

    def read(self, path, **more):
        return self.call("read", path, **more)


class OpenCode1(Pi):
    home_name = ".local/share/opencode"
    path_key = "filePath"
    program = "opencode-linux-x64"

    def prepare(self):
        limit = {"context": 1_000_000, "output": 32_000}
        settings = {
            "$schema": "https://opencode.ai/config.json",
            "compaction": {"preserve_recent_tokens": 700},
            "provider": {"mock": {"models": {"mock-1": {"limit": limit}}}},
        }
        path = self.user / ".config" / "opencode" / "opencode.json"
        path.parent.mkdir(parents=True)
        path.write_text(json.dumps(settings))
        return path

    def runner(self, script):
        program = self.package / "node_modules" / self.program / "bin" / "opencode"
        runner = RUNNERS / "run_opencode.py"
        return [sys.executable, runner, program, self.user, self.project, script]


class OpenCode2(OpenCode1):
    path_key = "path"
    program = "@opencode/cli-linux-x64"


AGENTS = {"pi": Pi, "opencode1": OpenCode1, "opencode2": OpenCode2}


def requests_with_first_result(run):
    own = [request for request in run.requests if request["agent"] == "main"]
    return sum(run.results[0] in request["results"] for request in own)


@pytest.mark.parametrize("name", AGENTS)
def test_from_on_to_off(name, tmp_path):
    agent = AGENTS[name](tmp_path, name)
    settings = agent.prepare()
    before = settings.read_bytes()
    cart, till = (agent.file(f"{each}.py", source(each)) for each in ("cart", "till"))
    note = agent.file("note.txt", "a note\n")
    agent.on(
        "--engine", "once", "--set", "readMaxResultTokens=2000", "--set", f"compactAt={COMPACT_AT}"
    )
    read = agent.read
    run = agent.run(
        read(cart),
        read(cart, limit=119),
        agent.call("write", note, content="{{«.*»}}"),
        read(agent.file("long.py", source("long", 500))),
        read("{{full text: (.*?block-0.txt)}}"),
        [read(till), read(note, limit=1)],
        read(agent.file("bank.py", source("bank"))),
        "turn",
        read(till, limit=110) | {"tokens": COMPACT_AT - 3000},
        read(note) | {"tokens": COMPACT_AT + 3000},
        read(cart, limit=117),
    )
    first, second, write, cut, original, *_rest, after_compaction = run.texts
    assert (is_whole(first), is_whole(second), is_whole(after_compaction)) == (True, False, True)
    assert "slimtui" in write
    assert (agent.project / "note.txt").read_text() == "a note\n"
    assert "long number 150" in original
    assert "long number 150" not in cut
    assert run.report["prompts"] == []
    assert requests_with_first_result(run) == 9, "it compacts after the step that is over"
    assert_predicted(agent, run)
    latest = json.dumps(run.requests[-1])
    assert "match an earlier read" not in latest
    assert "lines 2-109 omitted" in latest if name == "opencode2" else is_whole(latest, "till")
    status = agent.json("status")
    assert (status["working"], status["latestError"]) == (True, None)
    assert status["recorded"]["tokensSaved"] > len(first) / 5

    agent.json("off", "--yes")
    assert settings.read_bytes() == before
    assert {path.name for path in agent.user.glob(".*/**/slimtui*")} == {"slimtui-results"}
    run = agent.run(read(cart) | {"tokens": COMPACT_AT + 3000}, read(cart, limit=119))
    assert all(map(is_whole, run.texts))
    assert requests_with_first_result(run) == 2
