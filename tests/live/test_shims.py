"""The installed shims and the live process, under Node, in stand-ins for their agents."""

import json
import os
import re
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest

from slimtui.agents.live_record import Outcome, is_failing, recent_calls
from slimtui.commands.main import main
from tests.live.agents import only, source

pytestmark = pytest.mark.skipif(not shutil.which("node"), reason="needs Node.js")

CART = source("cart")
MIDDLE = "cart number 30"
NOISY = "".join(f"step {number} of the build is done in 5 ms\n" for number in range(600))
BUDGET = ("--engine", "focus", "--set", "maxResultTokens=300", "--set", "readMaxResultTokens=300")
SECRETS = {"ANTHROPIC_API_KEY": "secret", "OTHER_TOKEN": "private"}
OPENCODE = (".local/share/opencode", ".config/opencode/plugins/slimtui.js")
PLACES = {
    "claude": (".claude", ".claude/skills/slimtui/hooks/register.js"),
    "dsh": (".dsh", ".dsh/slimtui/shim.mjs"),
    "pi": (".pi/agent", ".pi/agent/extensions/slimtui/index.js"),
    "opencode1": OPENCODE,
    "opencode2": OPENCODE,
}
"""Of each agent's home and shim."""


class FakeAgent:
    def __init__(self, name, folder):
        self.name = name
        self.home, self.shim = (folder / place for place in PLACES[name])
        self.folder = self.home / "slimtui"
        self.log = self.home / ("sessions" if name == "pi" else "projects") / "shop" / "s1.jsonl"
        self.is_logged = name in ("claude", "pi")
        (self.log.parent if self.is_logged else self.home).mkdir(parents=True)
        self.cart = folder / "cart.py"
        self.cart.write_text(CART, newline="\n")
        self.process = None
        self.slimtui("on")

    def slimtui(self, command, *arguments):
        assert main([command, "--home", str(self.home), "--yes", *arguments]) == 0

    def change_launch(self, **changes):
        file = next(self.shim.parents[1].glob("*/launch.json"))
        launch = json.loads(file.read_bytes())
        file.write_text(json.dumps(launch | changes))
        return launch

    def step(self, **step):
        if self.process is None:
            runner = Path(__file__).with_name("fake_agent.mjs")
            self.process = subprocess.Popen(
                ["node", runner, self.name, self.shim, self.log],
                cwd=self.cart.parent,
                env={k: os.environ[k] for k in ("PATH", "SYSTEMROOT") if k in os.environ} | SECRETS,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
            )
            self.step()
        if self.is_logged:
            self.log.touch()
        self.process.stdin.write(f"{json.dumps(step)}\n".encode())
        self.process.stdin.flush()
        return json.loads(self.process.stdout.readline())

    def call(self, tool, text="Done.", more=None, **given):
        tool = tool.title() if self.name == "claude" else tool
        if self.name not in ("claude", "dsh"):
            new = "newText" if self.name == "pi" else "newString"
            given = {{"file_path": "path", "new_string": new}.get(k, k): given[k] for k in given}
        return self.step(tool=tool, input=given, text=text, **more or {})

    def read(self, limit=120, **more):
        gap = "\t" if self.name == "claude" else ": "
        lines = enumerate(CART.split("\n")[:limit], 1)
        text = "\n".join(f"{number}{gap}{line}" for number, line in lines)
        text = "\n".join(CART.split("\n")[:limit]) if self.name == "pi" else text
        return self.call("read", text, more, file_path=str(self.cart), limit=limit)["text"]

    def write(self, content, path=None, **more):
        path = str(path or self.cart)
        return self.call("write", more=more, file_path=path, content=content)["text"]

    def shell(self, text=NOISY, command="make"):
        return self.call("bash", text, command=command)["text"]

    def fault(self):
        return json.loads((self.folder / "latest-error.json").read_bytes())

    def outcomes(self):
        return [call.outcome for call in recent_calls(self.folder)]


@pytest.fixture(params=PLACES)
def agent(request, tmp_path):
    agent = FakeAgent(request.param, tmp_path)
    yield agent
    if agent.process:
        agent.process.communicate()


claude, dsh = only("claude"), only("dsh")


def test_a_second_read_refers_to_the_first(agent):
    assert [MIDDLE in agent.read(limit) for limit in (120, 110)] == [True, False]
    assert agent.fault() == {}


def test_nothing_refers_to_a_pruned_result(agent):
    rows = agent.read().split("\n")
    # Its lines no longer have the numbers that their places give them.
    cut = [*rows[:100], "\n[... tool result middle pruned ...]\n", *rows[105:]]
    left = "\n".join(cut) if agent.name == "dsh" else "[Old tool result content cleared]"
    agent.step(replace=[0, left])
    assert MIDDLE in agent.read(110)


def test_apply_and_off_reach_a_running_agent(agent):
    assert "step 345 of" in agent.shell()
    agent.slimtui("apply", *BUDGET)
    assert "⟪…" in agent.shell(command="make all")
    agent.slimtui("off")
    assert [agent.shell(command=f"make {n}") for n in range(3)] == [NOISY] * 3
    assert "status" not in agent.step()
    assert not agent.folder.exists()


def test_python_gets_none_of_the_agents_secrets(agent):
    tell = "import json, os; input(); print(json.dumps({'texts': [str(dict(os.environ))]}))"
    command = agent.change_launch()["command"]
    wrapper = command[: command.index("-E") - 1]
    agent.change_launch(command=[sys.executable, "-c", f"input(); print('{{}}'); {tell}"])
    if agent.name in ("claude", "pi"):
        agent.step(fire=["session.start" if agent.name == "claude" else "session_start", {}])
    assert re.search("secret", seen := agent.shell()) is None
    assert seen.startswith("{")
    if os.name == "posix":
        agent.change_launch(command=[*wrapper, sys.executable, "-c", tell])
        assert re.fullmatch(r"\{(?!.*(secret|private)).*", agent.shell())


def test_python_drops_the_variables_that_a_shim_could_not():
    code = (
        "import os, slimtui.live.__main__ as live; live.main('claude', '.');"
        "assert 'OTHER_TOKEN' not in os.environ"
    )
    subprocess.run([sys.executable, "-c", code], input=b"", env=os.environ | SECRETS, check=True)


@pytest.mark.parametrize(
    ("program", "kind"),
    [
        ("import time; time.sleep(600)", "timeout"),
        ("input(); exit('out of luck')", "exit"),
        ("while True: input(); print('hello', flush=True)", "shape"),
        ("""while True: input(); print('{"texts": [null]}', flush=True)""", "shape"),
    ],
    ids=["hangs", "crashes", "babbles", "wrong shape"],
)
def test_a_broken_python_lets_the_original_through(agent, program, kind):
    agent.change_launch(
        command=[sys.executable, "-c", program], timeoutMs=200 if kind == "timeout" else 5000
    )
    assert agent.shell() == NOISY
    assert agent.fault()["kind"] == kind


def test_a_result_over_the_limit_goes_through(agent):
    agent.change_launch(maxCharacters=1000)
    assert [MIDDLE in agent.read(limit) for limit in (120, 110)] == [True, True]
    assert agent.fault()["kind"] == "size"


def test_the_projects_code_is_never_imported(agent):
    for name in ("json", "slimtui", "sitecustomize"):
        for folder in (agent.cart.parent, agent.home):
            (folder / f"{name}.py").write_text("raise SystemExit('imported')")
    assert [MIDDLE in agent.read(limit) for limit in (120, 110)] == [True, False]


@only("claude", "pi")
def test_failures_show_in_the_status_line_and_the_record_until_a_result_is_slimmed(agent):
    launch = agent.change_launch(command=[sys.executable, "-c", ""], failingText="failing")
    agent.read()
    assert "status" not in agent.step()
    agent.change_launch(command=launch["command"])
    (in_the_way := agent.home / "slimtui-results").touch()
    assert MIDDLE in agent.read(110)
    agent.shell("ok")
    assert agent.step()["status"] == "failing"
    assert agent.outcomes() == [Outcome.FAILED, Outcome.FAILED, Outcome.WHOLE]
    assert is_failing(recent_calls(agent.folder))
    in_the_way.unlink()
    assert MIDDLE not in agent.read(100)
    assert "status" not in agent.step()
    assert not is_failing(recent_calls(agent.folder))


@pytest.mark.parametrize("engine", [("--engine", "once"), BUDGET], ids=["once", "focus"])
def test_a_served_marker_is_not_written_into_a_file(agent, engine):
    agent.slimtui("apply", *engine)
    agent.read()
    marker = re.findall("(?m)^[«⟪].*", agent.read(110))[-1]
    assert marker[:100] in agent.write(f"import os\n{marker}\n")
    edit = {"file_path": str(agent.cart), "old_string": "def", "new_string": marker}
    assert "slimtui" in agent.call("edit", **edit)["text"]
    assert "slimtui" in agent.shell("", f"cat >cart.py <<EOF\n{marker}\nEOF")
    assert agent.shell("Done.", f"grep -F '{marker}' cart.py") == "Done."
    assert agent.write("«Bonjour»\n⟪a, b⟫\n") == "Done."
    agent.cart.write_text(f"{marker}\n", encoding="utf-16")
    assert agent.write(f"import os\n{marker}\n") == "Done."


@claude
def test_a_files_own_brackets_are_no_marker(agent):
    lines = ["«Bonjour»", *CART.split("\n")]
    text = "\n".join(f"{number}\t{line}" for number, line in enumerate(lines, 1))
    assert agent.call("read", text, file_path=str(agent.cart))["text"] != text
    assert agent.write("«Bonjour»", agent.cart.with_name("new.txt")) == "Done."


@claude
@pytest.mark.parametrize("limit", [121, 100], ids=["whole", "part"])
def test_only_a_file_that_is_as_it_was_read_is_vouched_for(agent, limit):
    os.utime(agent.cart, (0, time.time() - 60))
    agent.read(limit)
    assert agent.write("new", isUnread=True) == "Done."
    agent.cart.write_text(f"{CART}more = 1\n", newline="\n")
    assert "not been read" in agent.write("new", isUnread=True)
    agent.cart.write_text(CART.replace(MIDDLE, "changed"), newline="\n")
    os.utime(agent.cart, (0, time.time() - 60))
    assert "not been read" in agent.write("new", isUnread=True)


@claude
def test_a_workflows_agent_has_a_history_until_it_is_compacted(agent):
    assert [MIDDLE in agent.read(limit, agentId="a1") for limit in (120, 110)] == [True, False]
    agent.step(fire=["session.compact", {"agentId": "a1", "trigger": "auto"}])
    assert MIDDLE in agent.read(100, agentId="a1")
    assert agent.fault() == {}


@claude
@pytest.mark.parametrize("is_resumed", [False, True])
def test_a_session_that_writes_no_log_leaves_no_original(agent, is_resumed):
    agent.is_logged = False
    if is_resumed:
        agent.log.touch()
        os.utime(agent.log, (0, time.time() - 60))
    assert [MIDDLE in agent.read(limit) for limit in (120, 110)] == [True, True]
    assert not list(agent.home.rglob("block-*"))


@claude
def test_a_markers_path_follows_the_sessions_folder(agent):
    agent.slimtui("apply", *BUDGET)
    path = re.search(r"full text: (.*?block-0.txt)", agent.read())[1]
    assert agent.call("read", file_path=path)["ran"]["file_path"] == path
    agent.log.parent.with_name("worktree").mkdir()
    agent.log.with_suffix("").rename(agent.log.parent.with_name("worktree") / "s1")
    assert MIDDLE in Path(agent.call("read", file_path=path)["ran"]["file_path"]).read_text()
    assert "worktree" in agent.call("bash", command=f"grep x '{path}'")["ran"]["command"]


@dsh
def test_only_a_cut_search_is_left_for_dsh_to_save(agent):
    agent.slimtui("apply", *BUDGET)
    cut = {"meta": {"truncated": True}}
    assert agent.call("grep", NOISY, cut, pattern="step")["text"] == NOISY
    assert len(agent.call("web_fetch", NOISY, cut, url="http://localhost")["text"]) < 2000


@claude
def test_the_tools_in_the_settings_are_deferred(agent):
    settings = {"engine": "", "controls": {"deferTools": ["Workflow", "ToolSearch"]}}
    (agent.folder / "settings.json").write_text(json.dumps(settings))
    answers = (
        agent.step(fire=["tool.describe", {"tool": tool}])["answer"]
        for tool in ("Workflow", "Bash", "ToolSearch")
    )
    assert [answer.get("isDeferred") for answer in answers] == [True, None, None]
    assert [MIDDLE in agent.read(limit) for limit in (120, 110)] == [True, True]


@claude
@pytest.mark.parametrize(
    ("tokens", "seconds_left", "cost", "warns"),
    [
        (150_000, 600, "about $0.0750, or $1.50 once", False),
        (150_000, -1, "about $1.50, not $0.0750", True),
        (20_000, -1, "about $0.20, not $0.0100", False),
    ],
)
def test_the_command_tells_the_user_and_not_the_model(agent, tokens, seconds_left, cost, warns):
    agent.read()
    agent.read(110)
    cache = {"ttl": "1h", "expiresAt": 1000 * (time.time() + seconds_left)}
    usage = {"context": {"tokens": tokens}, "promptCache": cache}
    done = agent.step(fire=["command.run", {"command": "slimtui"}], usage=usage)
    saving, size, price = done["logged"]
    assert 1000 < int(re.search(r"saves ([\d,]+)", saving)[1].replace(",", "")) < 2500
    assert (f"{tokens:,}" in size, cost in price, done["answer"]) == (True, True, {})
    assert done.get("status") == (price if warns else None)
    assert "status" not in agent.step(fire=["turn.start", {}])


@claude
@pytest.mark.parametrize("is_resumed", [False, True])
def test_the_user_is_warned_unasked_when_the_cache_has_expired(agent, is_resumed):
    if is_resumed:
        agent.log.write_text('{"type":"assistant","timestamp":"2026-01-01T00:00:00.000Z"}\n')
    usage = {"context": {"tokens": 150_000}}
    agent.step(fire=["session.start", {"isInteractive": True}], usage=usage)
    if not is_resumed:
        usage["promptCache"] = {"ttl": "5m", "expiresAt": 1000 * time.time()}
        agent.step(fire=["session.measure", usage | {"changed": ["promptCache"]}], usage=usage)
    deadline = time.monotonic() + 20
    while "has expired:" not in agent.step().get("status", ""):
        assert time.monotonic() < deadline
        time.sleep(0.05)


@dsh
def test_a_result_that_dsh_would_still_cut_is_served_whole(agent):
    agent.slimtui("apply", "--engine", "focus", "--set", "maxResultTokens=20000")
    assert agent.shell(long := "".join(f"{n:x} {n * n}\n" for n in range(9000))) == long
    agent.slimtui("apply", *BUDGET)
    assert len(agent.shell(long, "make again")) < 2000


@claude
def test_nothing_refers_to_what_a_near_compaction_would_take(agent):
    agent.read()
    context = {"tokens": 165_000, "breakdown": {"autoCompactThreshold": 167_000}}
    agent.step(fire=["session.start", {"isInteractive": True}], usage={"context": context})
    agent.step(fire=["turn.complete", {}])
    assert MIDDLE in agent.read(110)


@only("pi", "opencode1")
def test_lines_come_back_when_a_compaction_takes_what_they_referred_to(agent):
    served = [agent.read(), agent.read(110), agent.shell(CART, "cat cart.py")]
    assert [MIDDLE in text for text in served] == [True, False, False]
    assert agent.step(summarise=0)["answer"] == served
    beyond_the_kept, kept = agent.step(summarise=1)["answer"]
    assert kept == CART
    assert re.search(r"lines 2-\d+ omitted; ", beyond_the_kept)
    agent.shell(NOISY, "make")
    later = agent.shell(NOISY, "make all")
    assert "match an earlier result" in later
    assert agent.step(summarise=0)["answer"][-1] == later


@only("opencode1")
def test_lines_come_back_when_older_results_are_cleared(agent):
    assert [MIDDLE in agent.read(limit) for limit in (120, 110)] == [True, False]
    assert MIDDLE not in agent.shell(CART, "cat cart.py")
    agent.step(replace=[0, "[Old tool result content cleared]"])
    assert [MIDDLE in text for text in agent.step(summarise=0)["answer"]] == [False, True, True]


@only("opencode2")
def test_a_summary_quotes_no_reference(agent):
    agent.read()
    assert "match an earlier read" in agent.read(110)
    assert re.search(r"lines 2-\d+ omitted; ", agent.step(summarise=1)["answer"][0])


@only("opencode1")
def test_an_mcp_tools_blocks_are_slimmed_as_opencode_joins_them(agent):
    agent.shell()
    served = agent.call("shop_stock", more={"mcp": [NOISY, "The end."]})["text"]
    assert ("step 345 of" in served, served.endswith("\n\nThe end.")) == (False, True)


@only("opencode2")
def test_text_that_a_script_consumes_is_whole(agent):
    agent.slimtui("apply", *BUDGET)
    agent.step(fire=["execute.before", {"id": "script", "tool": "execute"}])
    assert agent.call("shop_stock", NOISY, {"script": "script"})["text"] == NOISY
    assert agent.call("execute", NOISY, {"script": "script"})["text"] != NOISY


@pytest.mark.parametrize("odd", [None, {"messages": [None], "message": {"role": "toolResult"}}])
@pytest.mark.parametrize(
    ("agent", "events"),
    [
        ("pi", "tool_call message_end context"),
        (
            "opencode1",
            "tool.execute.before tool.execute.after experimental.chat.messages.transform",
        ),
        ("opencode2", "execute.before execute.after context compaction"),
    ],
    indirect=["agent"],
)
def test_no_hook_throws(agent, events, odd):
    for event in events.split():
        assert "answer" not in agent.step(fire=[event, odd, odd])
    assert [MIDDLE in agent.read(limit) for limit in (120, 110)] == [True, False]


@only("opencode1")
def test_opencode_says_when_slimtui_is_failing(agent):
    agent.change_launch(command=[sys.executable, "-c", ""], failingText="failing")
    assert [agent.call("bash").get("status") for _call in range(2)] == [None, "failing"]


@only("pi")
def test_pi_keeps_no_original_without_a_session(agent):
    agent.is_logged = False
    assert [MIDDLE in agent.read(limit) for limit in (120, 110)] == [True, True]
    assert not list(agent.home.glob("slimtui-results/**/*.txt"))


@only("pi")
def test_pis_command_shows_the_saving_and_the_next_requests_cost(agent):
    agent.read()
    agent.read(110)
    [said] = agent.step(fire=["slimtui", ""], usage={"tokens": 100_000})["logged"]
    assert re.search(r"(?s)context: 1\..*100,000 tokens.*\$0\.05", said)
