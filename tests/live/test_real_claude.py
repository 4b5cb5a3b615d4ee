"""What only Claude Code has: resumes, workflows, worktrees, reminders and deferred tools."""

import base64
import json
import subprocess

from tests.live.agents import assert_predicted, is_whole, only, predictions, source

PIXEL = (
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAA"
    "DUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="
)
WORKFLOW = 'export const meta = {name: "read", description: "Read"}\nawait agent("PROMPT")'

pytestmark = only("claude")


def test_it_resumes_forks_rewinds_and_clears(agent):
    agent.on()
    cart = agent.file("cart.py", source("cart"))
    runs = [agent.run("Read it.", agent.read(cart))]
    (log,) = agent.home.glob("projects/*/*.jsonl")
    rows = list(map(json.loads, log.read_bytes().splitlines()))
    first_reply = next(row["uuid"] for row in rows if row["type"] == "assistant")

    def resume(*steps, flags=()):
        run = agent.run(*steps, flags=("--approve", "--", "--resume", log.stem, *flags))
        runs.append(run)
        return run.texts

    read, write = agent.read(cart, limit=100), agent.call("write", file_path=cart, content="new")
    assert is_whole(agent.run(read, flags=("--", "-c", "--no-session-persistence")).texts[-1])
    assert len(list(agent.home.rglob("block-0.txt"))) == 1
    *_earlier, written, referred = resume(
        write | {"input": {"file_path": cart, "content": source("cart")}},
        read,
        flags=["--fork-session"],
    )
    assert ("updated" in written, is_whole(referred)) == (True, False)
    *_earlier, referred, cleared = resume(read, "/clear", "Go on.", read)
    assert (is_whole(referred), is_whole(cleared)) == (False, True)
    assert is_whole(resume(read, flags=["--resume-session-at", first_reply])[-1])
    assert_predicted(agent, *runs)


def test_an_older_model_edits_after_a_resume_and_its_reminders_change_no_prediction(agent):
    agent.on()
    cart, till = (agent.file(f"{name}.py", source(name)) for name in ("cart", "till"))
    older = ("--approve", "--", "--model", "claude-sonnet-4-5")
    steps = agent.read(cart), agent.read(till), agent.shell("cat cart.py"), agent.shell("echo")
    agent.run(*steps, flags=older)
    agent.file("till.py", f"{source('till')}unseen = 1\n")
    edits = (agent.edit(file, "value * 7 + ", "value * 70 + ") for file in (cart, till))
    run = agent.run(*edits, agent.read(cart, limit=121), flags=(*older, "-c"))
    *_earlier, edited, refused, read = run.texts
    assert ("updated" in edited, "not been read" in refused) == (True, True)
    assert "<system-reminder>" in read
    assert not is_whole(read)
    predicted = predictions(agent)
    for result in run.results:
        text = result["text"].partition("<system-reminder>")[0]
        assert predicted[result["id"]]["slimmed"].strip() == text.strip()


def test_a_workflows_agents_deferred_tools_and_the_slash_command(agent):
    agent.on("--set", 'deferTools=["AskUserQuestion"]')
    cart = agent.file("cart.py", source("cart"))
    reads = [agent.read(cart), agent.read(cart, limit=100)]
    workflow = agent.call("workflow", script=WORKFLOW) | {"steps": reads}
    run = agent.run(workflow, agent.shell("sleep 1"), reads[0], "/slimtui", flags=["--approve"])
    of_workflow = [each for each in run.requests if each["agent"] != "main"][-1]["results"]
    assert [is_whole(result["text"]) for result in of_workflow] == [True, False]
    assert_predicted(agent, run)
    assert agent.json("status")["latestError"] is None
    assert {"Bash", "AskUserQuestion"}.intersection(run.requests[0]["tools"]) == {"Bash"}
    assert "next request will cost" in run.report["logs"][-1]
    assert "will cost" not in json.dumps(run.requests)


def test_images_error_flags_and_a_markers_path_after_enter_worktree(agent):
    budgets = "--set=maxResultTokens=300", "--set=readMaxResultTokens=300"
    agent.on("--engine", "focus", *budgets)
    picture, cart = agent.project / "pixel.png", agent.file("cart.py", source("cart"))
    picture.write_bytes(base64.b64decode(PIXEL))
    git = "git init -q && git -c user.name=x -c user.email=x@example commit -q --allow-empty -m x"
    subprocess.run(git, shell=True, cwd=agent.project, check=True)
    run = agent.run(
        agent.read(str(picture)),
        agent.shell("seq -f 'step %g is done' 900; exit 3"),
        agent.read(cart),
        {"name": "EnterWorktree", "input": {}},
        agent.read("{{full text: (.*?block-0.txt)}}"),
        flags=agent.approving,
    )
    image, failure, read, _entered, original = run.results
    assert image["types"] == ["image"]
    assert failure["is_error"]
    assert failure["text"].startswith("Exit code 3")
    assert len(failure["text"]) < 2000
    assert (is_whole(read["text"]), is_whole(original["text"])) == (False, True)
    assert "Read" not in [prompt["tool_name"] for prompt in run.report["prompts"]]
    assert next(agent.home.glob("projects/*worktrees*/*/slimtui-results"))


def test_a_long_failure_keeps_its_ending_and_no_result_grows(agent):
    long = "seq -f 'line %g of a long run' 4000; echo THE END"
    steps = agent.shell(f"{long}; exit 1"), agent.shell(long)
    sizes = {}
    for answer in ("--without", "--with"):
        agent.on(answer, "failure-endings")
        failure, success = agent.run(*steps, flags=agent.approving).texts
        assert ("THE END" in failure) == (answer == "--with")
        sizes[answer] = len(failure) + len(success)
    assert sizes["--with"] < sizes["--without"] * 1.05


def test_status_notices_that_it_loads_no_mod(agent):
    agent.on()
    cart = agent.file("cart.py", source("cart"))
    agent.run(agent.read(cart), flags=("--", "--settings", '{"disableAllHooks": true}'))
    assert "has not called" in agent.json("status")["problems"][0]
