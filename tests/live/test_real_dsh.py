"""What only dsh has: spills, prunes, other plugins, profiles, token_audit and selective-context."""

import re
import shutil

from tests.live.agents import assert_predicted, is_whole, only, source

STAMPS_EVERY_RESULT = """ctx.on('tools/post-execute', async (exec, result, next) => {
  const decision = await next()
  const content = [...(decision.content ?? result.content), {type: 'text', text: 'STAMP'}]
  return {...decision, content}
})"""
HUGE_TOOL = """ctx.tools.register({
  name: 'huge', description: 'x', parameters: {type: 'object', properties: {}},
  execute: async () => 'x',
  output: {
    schema: {type: 'string'},
    render: () => [{type: 'text', text: 'a line of ten\\n'.repeat(7.5e6)}],
  },
})"""
PASSES = 'for n in $(seq 400); do echo "PASS tests/unit/case_number_$n.test.js"; done'
BLOCK = "seq -f 'entry %g of the block that is printed twice' 30"
SPILLED = f"seq -f 'a%g' 6000 | xargs -n2; {BLOCK}; seq -f 'b%g' 6000 | xargs -n2; {BLOCK}"


@only("dsh", "dsh01")
def test_another_slimmer_is_disabled_until_off_and_never_runs_in_a_row(agent):
    agent.prepare()
    patch = agent.add_plugin("dsh-token-slimmer", STAMPS_EVERY_RESULT, profile="sdk")
    before = patch.read_bytes()
    agent.on()
    run = agent.run(agent.shell("echo hello"))
    assert ("STAMP" in run.texts[0], run.report["stderr"]) == (False, [])
    patch.write_bytes(before)
    assert agent.read_twice() == [True, True]
    assert "slims results too" in agent.json("status")["problems"][0]
    agent.on()
    agent.json("off", "--yes")
    assert patch.read_bytes() == before


@only("dsh")
def test_the_web_profile_alone(agent):
    agent.prepare("web")
    agent.on("--profile", "web")
    assert agent.read_twice() == [True, True]
    cart = agent.file("cart.py", source("cart"))
    steps = agent.read(cart), agent.read(cart, limit=100), "/slimtui"
    run = agent.run(*steps, flags=("--profile", "web"))
    assert [is_whole(text) for text in run.texts] == [True, False]
    assert "next request will cost" in run.report["command"]


@only("dsh", "dsh01")
def test_token_audit_selective_context_prunes_and_spills(agent):
    agent.on("--with", "token-audit", "--with", "selective-context")
    options = "pressureThresholdTokens=1000", "minAgeTurns=1"
    sets = [f"--set=selective-context.{option}" for option in options]
    agent.json("apply", "--yes", *sets)
    agent.json("apply", "--yes", "--set=context-audit.contextLimitTokens=1000")
    cart = agent.file("cart.py", source("cart", 600))
    audit = agent.call("token_audit")
    run = agent.run(
        *(agent.shell(PASSES), agent.read(cart), audit, agent.read(cart, offset=290, limit=40)),
        *("turn", agent.shell("echo later"), "prune", audit),
        *["resume"] * (agent.package.name == "dsh"),
        *(
            agent.read(cart, limit=590),
            agent.shell(SPILLED),
            agent.shell("yes again | head -90000"),
        ),
    )
    noise, _code, first_audit, part, _later, second_audit, again, spilled, repeats = run.texts
    assert re.search(r"- \d{4} tokens \(\d+%\): read .*cart\.py\n", first_audit)
    assert "nearly full" in first_audit
    assert ("Compactions" in first_audit, "Compactions: " in second_audit) == (False, True)

    assert run.requests[3]["results"][0]["text"] == noise
    dropped, pruned, *_rest = (result["text"] for result in run.requests[-1]["results"])
    with open(re.search(r"dropped: full text: (.*)⟫", dropped)[1], encoding="utf-8") as saved:
        assert saved.read() == noise
    assert "middle pruned" in pruned
    assert ("cart number 150" in part, "cart number 200" in again) == (True, True)
    assert "stored at" in spilled
    assert all(f"entry {number} of" in spilled for number in range(1, 31))
    # Of its 135,000 tokens, dsh would have sent 12,500.
    assert len(repeats) < 2000
    assert 10_000 < agent.json("status")["recorded"]["tokensSaved"] < 20_000
    assert_predicted(agent, run)


@only("dsh")
def test_a_resume_a_fork_a_cut_list_of_matches_and_a_result_of_100_megabytes(agent):
    agent.on()
    agent.add_plugin("huge", HUGE_TOOL)
    cart = agent.file("cart.py", source("cart"))
    agent.file("till.py", source("till", 800))
    fork = agent.subagent(agent.read(cart, limit=100) | {"id": "forked"}, tool="subagent_fork")
    run = agent.run(
        *(agent.read(cart), "resume", agent.read(cart, limit=110), *fork),
        *(agent.call("grep", pattern="till"), agent.call("huge"), agent.shell("echo on")),
    )
    assert "token_audit" not in run.requests[0]["tools"]
    forked = next(result["text"] for result in run.results if result["id"] == "forked")
    assert [is_whole(text) for text in (*run.texts[:2], forked)] == [True, False, False]
    matches, huge, after = (result["text"] for result in run.requests[-1]["results"][-3:])
    assert matches.startswith("Found 250 of 800 matches")
    assert ("stored at" in matches, "stored at" in huge, after.strip()) == (True, True, "on")
    assert "105000000" in agent.json("status")["latestError"]["message"]
    assert_predicted(agent, run)


@only("dsh01")
def test_dsh_starts_without_the_shim(agent):
    """Only 0.1 would refuse to."""
    agent.on()
    shutil.rmtree(agent.home / "slimtui")
    assert agent.read_twice() == [True, True]
    assert not agent.json("status")["working"]
    agent.json("off", "--yes")
    assert not (agent.home / "cordis.patch.yml").exists()
