"""The real agents, each with a home and a project of its own, behind one set of calls.

SLIMTUI_TEST_AGENTS names the folder that `.ci/install-agents` has filled. Without it, tests skip.
"""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

RUNNERS = Path(__file__).parent
INSTALLED = os.environ.get("SLIMTUI_TEST_AGENTS", "")
AWKWARD = "我的 home #1 100%"


def source(name, lines=120):
    body = f"def {name}_{{n}}(value):\n    return value * {{n}} + len('{name} number {{n}}')\n"
    return "".join(body.format(n=n) for n in range(lines // 2))


def is_whole(text, name="cart"):
    return f"return value * 30 + len('{name} number 30')" in text


def predictions(agent, *arguments):
    return {row["callId"]: row for row in agent.json("inspect", *arguments)}


def assert_predicted(agent, *runs):
    predicted = predictions(agent)
    for result in (result for run in runs for result in run.results):
        assert predicted[result["id"]]["slimmed"] == result["text"], result["id"]
    return predicted


class Run:
    def __init__(self, report):
        self.report = report
        self.requests = report["requests"]
        first_seen = {}
        for request in self.requests:
            for result in request["results"]:
                first_seen.setdefault(result["id"], result)
        self.results = list(first_seen.values())
        """Each as the model first received it."""
        self.texts = [result["text"] for result in self.results]


class RealAgent:
    def __init__(self, folder, package):
        self.package = Path(INSTALLED, package)
        self.user = folder / AWKWARD
        self.home = self.user / self.home_name
        self.project = folder / "项目 shop"
        self.home.mkdir(parents=True)
        self.project.mkdir(exist_ok=True)

    def command_line(self, name, *arguments, into=None):
        """With -P the checkout is not on the path, so an installed wheel is what runs."""
        line = [sys.executable, "-P", "-m", "slimtui", name, "--home", str(self.home), *arguments]
        return ["sh", "-c", '"$@" >"$0"', str(self.user / into), *line] if into else line

    def prepare(self):
        """Make what the agent would at its first start."""

    def json(self, name, *arguments):
        command = self.command_line(name, *arguments, "--json")
        done = subprocess.run(command, capture_output=True, encoding="utf-8")
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    def on(self, *arguments):
        return self.json("on", "--yes", *arguments)

    def file(self, name, text):
        (self.project / name).write_text(text, encoding="utf-8")
        return str(self.project / name)

    def run(self, *steps, flags=()):
        script = self.user / f"steps-{os.urandom(4).hex()}.json"
        script.write_text(json.dumps(steps))
        done = subprocess.run(
            [*map(str, self.runner(script)), *flags], capture_output=True, encoding="utf-8"
        )
        assert done.returncode == 0, done.stderr + done.stdout[:3000]
        return Run(json.loads(done.stdout))

    def read(self, path, **more):
        return self.call("read", file_path=path, **more)

    def read_twice(self):
        """Whether each of two reads of one file comes whole."""
        cart = self.file("cart.py", source("cart"))
        return list(map(is_whole, self.run(self.read(cart), self.read(cart, limit=100)).texts))

    def edit(self, path, old, new):
        return self.call("edit", file_path=path, old_string=old, new_string=new)

    def shell(self, command):
        return self.call("bash", command=command, description="Run it")


class Dsh(RealAgent):
    home_name = ".dsh"
    compaction = ("compact",)
    approving = ()

    @property
    def launch_file(self):
        return self.home / "slimtui" / "launch.json"

    def runner(self, script):
        python = self.package / "bin" / "python"
        return [python, RUNNERS / "run_dsh.py", "--home", self.home, "--cwd", self.project, script]

    def prepare(self, profile="sdk"):
        folder = self.home / "profiles" / profile
        folder.mkdir(parents=True)
        bundles = ["@deepseek-ai/dsh-base", f"@deepseek-ai/dsh-{profile}-app"]
        package = {"name": f"dsh-profile-{profile}", "dsh": {"profile": {"bundles": bundles}}}
        (folder / "package.json").write_text(json.dumps(package))
        (folder / "cordis.patch.yml").write_text("[]\n")

    def call(self, tool, **arguments):
        return {"tool": tool, "arguments": arguments}

    def subagent(self, *steps, tool="subagent"):
        """It runs in the background from 0.2 on."""
        start = self.call(tool, description="Help", prompt="Read it") | {"steps": steps}
        return start, self.shell("sleep 2")

    def denied_shell(self, command):
        """It asks to leave the sandbox, and nobody is there to approve."""
        call = self.shell(command)
        call["arguments"] |= {"sandbox_permissions": "danger-full-access", "justification": "Test"}
        return call

    def add_plugin(self, name, body, profile=None):
        """Write a plugin, add its row to a patch file, and return that file."""
        folder = self.user.parent / name
        folder.mkdir()
        (folder / "package.json").write_text(json.dumps({"name": name, "version": "1.0.0"}))
        code = f"export const inject = ['tools']\nexport function apply(ctx) {{\n{body}\n}}"
        (folder / "index.mjs").write_text(code)
        patch = (self.home / "profiles" / profile if profile else self.home) / "cordis.patch.yml"
        row = f"- insert: [{{id: {name}, name: '{(folder / 'index.mjs').as_uri()}'}}]\n"
        patch.write_text(patch.read_text().replace("[]", "") + row)
        return patch


class Claude(RealAgent):
    home_name = ".claude"
    compaction = ("/compact", "Go on.")
    approving = ("--approve",)
    denied_shell = RealAgent.shell
    """The test's own rule denies it."""

    @property
    def launch_file(self):
        return self.home / "skills" / "slimtui" / "hooks" / "launch.json"

    def runner(self, script):
        program = self.package / "node_modules" / ".bin" / "claude"
        return [sys.executable, RUNNERS / "run_claude.py", program, self.user, self.project, script]

    def call(self, tool, **arguments):
        return {"name": tool.title(), "input": arguments}

    def subagent(self, *steps):
        start = self.call("agent", description="Help", prompt="", run_in_background=False)
        return [start | {"steps": steps}]


class Codex(RealAgent):
    """No engine runs in it, so it is not among `AGENTS`."""

    home_name = ".codex"

    def runner(self, script):
        program = self.package / "node_modules" / ".bin" / "codex"
        return [sys.executable, RUNNERS / "run_codex.py", program, self.user, self.project, script]

    def shell(self, command):
        return {"input": f"text({json.dumps(command)})"}


AGENTS = {"claude": Claude, "dsh": Dsh, "dsh01": Dsh}
"""By the folder of the package."""


def only(*names):
    return pytest.mark.parametrize("agent", names, indirect=True)


def files_under(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
