"""What the model receives from the real programs, once slimtui is on."""

import base64
import json
import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.live.agents import Claude, only, source

FIRST = "return value * 30 + len('cart number 30')"
NOISY = "seq -f 'step %g of the build is done in 5 ms' 600"
PIXEL = (
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAA"
    "DUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="
)
BUDGET = ("--engine", "focus", "--set", "maxResultTokens=300")


def predictions(agent):
    return {row["callId"]: row for row in agent.json("inspect")}


def assert_predicted(agent, run):
    predicted = predictions(agent)
    for result in run.results:
        assert predicted[result["id"]]["slimmed"] == result["text"]


def is_whole(text):
    return FIRST in text


def test_from_on_to_off(agent):
    if isinstance(agent, Claude):
        config = agent.home / "settings.json"
        rules = {"permissions": {"allow": ["Edit", "Bash(echo *)"], "deny": ["Bash(touch *)"]}}
        config.write_bytes(json.dumps(rules, indent="\t").replace("\n", "\r\n").encode())
    else:
        config = agent.home / "cordis.patch.yml"
        config.write_bytes("# 我的\r\n[]\r\n".encode())
    before = config.read_bytes()
    cart, forbidden = agent.file("cart.py", source("cart")), agent.project / "forbidden"
    agent.on()

    run = agent.run(
        agent.read(cart),
        agent.edit(cart, "value * 7 + ", "value * 7000 + "),
        agent.read(cart),
        agent.denied_shell("touch forbidden"),
        agent.shell("echo fine"),
    )
    first, _edit, second, denied, fine = run.texts
    assert is_whole(first)
    assert "value * 7000" in second
    assert len(second) < len(first) / 4
    assert not forbidden.exists()
    assert re.search("denied|approval", denied)
    assert fine.strip() == "fine"

    assert_predicted(agent, run)
    assert is_whole(predictions(agent)[run.results[2]["id"]]["original"])
    status = agent.json("status")
    assert (status["working"], status["latestError"]) == (True, None)
    assert status["recorded"]["tokensSaved"] > len(first) / 5
    assert status["recorded"]["moneySaved"] > 0 < status["recorded"]["savedPercentOfBill"]
    assert agent.json("ledger")["totals"]["missingOriginals"] == 0

    agent.json("off", "--yes")
    assert config.read_bytes() == before
    assert {path.name for path in agent.home.glob("*slimtui*")} == {"slimtui-results"}
    assert not [*agent.home.glob("*.bak"), *agent.home.glob("skills/*")]
    assert all(map(is_whole, agent.run(agent.read(cart), agent.read(cart, limit=119)).texts))


@only("claude", "dsh")
@pytest.mark.parametrize("engine", ["focus", "token-slimmer", "noise-filter"])
def test_every_engine_runs_as_predicted(agent, engine):
    agent.on("--engine", engine)
    agent.file("Makefile", f"all:\n\t@{NOISY}\n")
    run = agent.run(agent.shell("make"), flags=agent.approving)
    assert 100 < len(run.texts[0]) < 12_000
    assert_predicted(agent, run)
    assert "step 345 of" in predictions(agent)[run.results[0]["id"]]["original"]


@only("claude", "dsh")
def test_the_original_is_read_back_whole_and_without_a_prompt(agent):
    agent.on("--engine", "focus", "--set", "readMaxResultTokens=300")
    cart = agent.file("cart.py", source("cart", 400))
    run = agent.run(agent.read(cart), agent.read("{{full text: (.*?block-0.txt)}}"))
    assert len(run.texts[0]) < 2000
    assert all(line in run.texts[1] for line in source("cart", 400).splitlines())
    assert not run.report.get("prompts")
    assert agent.json("status")["recorded"]["linesFetchedAgain"] >= 400


def test_parallel_calls_see_their_earlier_siblings(agent):
    agent.on()
    cart, till = (agent.file(f"{name}.py", source(name)) for name in ("cart", "till"))
    run = agent.run([agent.read(cart), agent.read(till), agent.read(cart, limit=100)])
    # Claude Code takes them in the order in which they finish.
    assert (len(run.texts), sum(map(is_whole, run.texts))) == (3, 1)
    assert any("till number 30" in text for text in run.texts)
    assert_predicted(agent, run)


@only("claude", "dsh")
def test_a_subagent_has_a_context_of_its_own(agent):
    agent.on()
    cart = agent.file("cart.py", source("cart"))
    helper = agent.subagent(agent.read(cart), agent.read(cart, limit=100))
    run = agent.run(agent.read(cart), *helper, agent.read(cart, limit=110))
    reads = [text for text in run.texts if "cart_0" in text or "⟪" in text]
    assert [is_whole(text) for text in reads] == [True, True, False, False]
    assert_predicted(agent, run)
    assert agent.json("ledger")["totals"]["missingOriginals"] == 0


@only("dsh")
def test_a_fork_refers_to_what_it_inherited(agent):
    agent.on()
    cart = agent.file("cart.py", source("cart"))
    fork = agent.subagent(agent.read(cart, limit=100) | {"id": "forked"}, tool="subagent_fork")
    run = agent.run(agent.read(cart), "turn", *fork)
    assert not is_whole(next(result["text"] for result in run.results if result["id"] == "forked"))
    assert_predicted(agent, run)


def test_nothing_refers_to_what_was_compacted(agent):
    agent.on()
    cart = agent.file("cart.py", source("cart"))
    filler = [agent.shell(f"echo {n}") for n in range(3)]
    run = agent.run(agent.read(cart), *filler, *agent.compaction, agent.read(cart, limit=100))
    assert run.results[0]["id"] not in [result["id"] for result in run.requests[-1]["results"]]
    assert is_whole(run.texts[-1])
    assert_predicted(agent, run)


@only("dsh", "dsh01")
def test_nothing_refers_to_what_was_pruned(agent):
    agent.on()
    cart = agent.file("cart.py", source("cart", 600))
    run = agent.run(agent.read(cart), agent.shell("echo"), "prune", agent.read(cart, limit=590))
    assert "middle pruned" in run.requests[-1]["results"][0]["text"]
    assert "cart number 150" in run.texts[-1]
    assert_predicted(agent, run)


@only("dsh")
def test_dsh_resumes_with_its_context(agent):
    agent.on()
    cart = agent.file("cart.py", source("cart"))
    run = agent.run(agent.read(cart), "resume", agent.read(cart, limit=100))
    assert [is_whole(text) for text in run.texts] == [True, False]
    assert_predicted(agent, run)


@only("claude")
def test_claude_code_resumes_forks_rewinds_and_clears(agent):
    agent.on()
    cart = agent.file("cart.py", source("cart"))
    agent.run("Read it.", agent.read(cart))
    (log,) = agent.home.glob("projects/*/*.jsonl")
    rows = list(map(json.loads, log.read_bytes().splitlines()))
    first_reply = next(row["uuid"] for row in rows if row["type"] == "assistant")

    def reads_whole(*flags, steps=()):
        run = agent.run(
            *steps, agent.read(cart, limit=100), flags=("--", "--resume", log.stem, *flags)
        )
        assert_predicted(agent, run)
        return is_whole(run.texts[-1])

    assert not reads_whole("--fork-session")
    assert not reads_whole()
    assert reads_whole("--resume-session-at", first_reply)
    assert reads_whole(steps=("/clear", "Go on."))


@only("claude")
def test_reminders_that_an_older_model_gets_inside_results_change_no_prediction(agent):
    agent.on()
    cart = agent.file("cart.py", source("cart"))
    older = ("--approve", "--", "--model", "claude-sonnet-4-5")
    steps = agent.read(cart), agent.shell("cat cart.py")
    agent.run(*steps, agent.shell("echo"), flags=older)
    (log,) = agent.home.glob("projects/*/*.jsonl")
    run = agent.run(agent.read(cart, limit=121), flags=(*older, "--resume", log.stem))
    assert "<system-reminder>" in run.texts[-1]
    assert not is_whole(run.texts[-1])
    predicted = predictions(agent)
    for result in run.results:
        text = result["text"].partition("<system-reminder>")[0]
        assert predicted[result["id"]]["slimmed"].strip() == text.strip()


@only("claude", "dsh")
def test_two_agents_at_once(agent):
    agent.on()
    agent.run()
    files = [agent.file(f"cart{n}.py", source("cart")) for n in range(5)]
    steps = [agent.read(file, limit=limit) for file in files for limit in (120, 100)]
    with ThreadPoolExecutor() as pool:
        runs = list(pool.map(lambda _: agent.run(*steps), range(2)))
    for run in runs:
        assert [is_whole(text) for text in run.texts] == [True, False] * 5
    assert agent.json("status")["latestError"] is None
    assert agent.json("ledger")["totals"]["missingOriginals"] == 0


@only("claude")
def test_images_and_error_flags_stay(agent):
    agent.on(*BUDGET)
    picture = agent.project / "pixel.png"
    picture.write_bytes(base64.b64decode(PIXEL))
    run = agent.run(
        agent.read(str(picture)), agent.shell(f"{NOISY}; exit 3"), flags=agent.approving
    )
    image, failure = run.results
    assert image["types"] == ["image"]
    assert failure["is_error"]
    assert failure["text"].startswith("Exit code 3")
    assert len(failure["text"]) < 2000


@only("claude")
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


@only("dsh")
def test_a_cut_list_of_matches_is_still_saved_by_dsh(agent):
    agent.on(*BUDGET)
    agent.file("cart.py", source("cart", 800))
    (text,) = agent.run(agent.call("grep", pattern="cart")).texts
    assert text.startswith("Found 250 of 800 matches")
    assert "stored at" in text


@only("claude", "dsh")
def test_apply_reaches_a_running_agent(agent):
    agent.on()
    apply = {"before": agent.command_line("apply", "--yes", *BUDGET)}
    run = agent.run(agent.shell(NOISY), agent.shell(f"{NOISY} ") | apply, flags=agent.approving)
    assert len(run.texts[1]) < 2000 < len(run.texts[0])


@only("claude", "dsh")
def test_off_reaches_a_running_agent_and_leaves_nothing(agent):
    agent.on(*BUDGET)
    off = {"before": agent.command_line("off", "--yes")}
    steps = agent.shell(NOISY), agent.shell(NOISY) | off, agent.shell(NOISY)
    run = agent.run(*steps, flags=agent.approving)
    assert [len(text) < 2000 for text in run.texts] == [True, False, False]
    assert not (agent.home / "slimtui").exists()
