"""In the real dsh, the model keeps with `once` every line that it would keep without."""

from tests.live.agents import assert_predicted, is_whole, only, source


def latest_texts(run):
    return "\n".join(result["text"] for result in run.requests[-1]["results"])


@only("dsh", "dsh01")
def test_lines_survive_a_spill_a_prune_and_a_compaction(agent):
    agent.on()
    block = [f"setting_{n} = the value of setting number {n}" for n in range(30)]
    filler = [f"row {n} of a long report that dsh will cut" for n in range(2000)]
    report = agent.file("report.txt", "\n".join([*filler[:800], *block, *filler[800:1200], *block]))
    large = agent.file("large.py", source("large", 600))
    calls = (
        agent.shell(f"cat '{report}'"),
        agent.read(large),
        agent.read(large, offset=300, limit=40),
    )
    run = agent.run(*calls, "prune", agent.shell("echo"))
    assert all(line in run.texts[0] for line in block)
    assert "«" not in run.texts[0]
    assert "middle pruned" in latest_texts(run)
    assert all(f"large number {n}'" in latest_texts(run) for n in range(150, 169))
    assert_predicted(agent, run)

    cart = agent.file("cart.py", source("cart"))
    steps = agent.read(cart), agent.shell("echo"), agent.read(cart, limit=119), "compact"
    run = agent.run(*steps, agent.shell("echo"))
    assert len(run.requests[-1]["results"]) == 2
    assert not is_whole(run.texts[2])
    assert is_whole(latest_texts(run))
