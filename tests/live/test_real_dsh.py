"""What only dsh has: other slimming plugins, profiles, token_audit and selective-context."""

import re

from tests.live.agents import only, source
from tests.live.test_real_agents import assert_predicted
from tests.live.test_real_faults import read_twice

STAMPS_EVERY_RESULT = """ctx.on('tools/post-execute', async (exec, result, next) => {
  const decision = await next()
  const content = [...(decision.content ?? result.content), {type: 'text', text: 'STAMP'}]
  return {...decision, content}
})"""
PASSES = 'for n in $(seq 400); do echo "PASS tests/unit/case_number_$n.test.js"; done'


@only("dsh", "dsh01")
def test_another_slimmer_is_disabled_until_off_and_never_runs_in_a_row(agent):
    agent.run()
    patch = agent.add_plugin("dsh-token-slimmer", STAMPS_EVERY_RESULT, profile="sdk")
    before = patch.read_bytes()
    agent.on()
    run = agent.run(agent.shell("echo hello"))
    assert ("STAMP" in run.texts[0], run.report["stderr"]) == (False, [])

    patch.write_bytes(before)
    assert read_twice(agent) == [True, True]
    assert "slims results too" in agent.json("status")["problems"][0]

    agent.on()
    agent.json("off", "--yes")
    assert patch.read_bytes() == before
    assert "STAMP" in agent.run(agent.shell("echo hello")).texts[0]


@only("dsh")
def test_one_profile_alone(agent):
    agent.run()
    (agent.home / "profiles" / "other").mkdir()
    agent.on("--profile", "other")
    assert read_twice(agent) == [True, True]
    agent.on("--profile", "sdk")
    assert read_twice(agent) == [True, False]


@only("dsh", "dsh01")
def test_token_audit_is_off_until_asked_for(agent):
    agent.on()
    assert "token_audit" not in agent.run().requests[0]["tools"]
    agent.on("--with", "token-audit")
    agent.json("apply", "--yes", "--set", "context-audit.contextLimitTokens=1000")
    cart = agent.file("cart.py", source("cart", 600))
    steps = agent.read(cart), agent.call("token_audit"), "prune", agent.call("token_audit")
    run = agent.run(*steps)
    assert "token_audit" in run.requests[0]["tools"]
    assert re.search(r"entries:\n- \d{4} tokens \(\d+%\): read .*cart\.py\n", run.texts[1])
    assert "nearly full" in run.texts[1]
    assert "Compactions" not in run.texts[1]
    assert "Compactions: " in run.texts[2]


@only("dsh", "dsh01")
def test_selective_context_replaces_old_noise(agent):
    cart = agent.file("cart.py", source("cart", 400))
    steps = agent.shell(PASSES), agent.read(cart), "turn", agent.shell("echo later")
    agent.on("--with", "selective-context")
    options = ("pressureThresholdTokens=1000", "minAgeTurns=1")
    agent.json("apply", "--yes", *(f"--set=selective-context.{option}" for option in options))
    run = agent.run(*steps, *["resume"] * (agent.package.name == "dsh"), agent.shell("echo"))
    noise, code, *_later = (result["text"] for result in run.requests[-1]["results"])
    assert run.requests[2]["results"][0]["text"] == run.texts[0]
    assert code == run.texts[1]
    with open(re.search(r"dropped: full text: (.*)⟫", noise)[1], encoding="utf-8") as saved:
        assert saved.read() == run.texts[0]
    assert_predicted(agent, run)

    agent.on("--without", "selective-context")
    assert "case_number_200" in agent.run(*steps).requests[-1]["results"][0]["text"]
