"""Each real agent compacts where `compactAt` says, and no longer after `off`."""

import pytest

from tests.live.agents import INSTALLED, Claude, Codex, Dsh

pytestmark = pytest.mark.skipif(not INSTALLED, reason="needs the real agents: see docs/live.md")

THRESHOLD, MARGIN = 70_000, 3000


def summarised_before(run):
    """The numbers, from 1, of the model's replies after which the agent asked for a summary."""
    replies, found = 0, set()
    for request in run.requests:
        if request.get("purpose") == "summary" or "detailed summary" in str(request.get("notes")):
            found.add(replies)
        elif request.get("agent") != "side":
            replies += 1
    return found


@pytest.mark.parametrize(
    ("kind", "package", "flags"),
    [
        (Claude, "claude", ()),
        (Codex, "codex", ()),
        (Dsh, "dsh", ()),
        (Dsh, "dsh", ("--profile", "web")),
    ],
    ids=["claude", "codex", "dsh", "dsh-web"],
)
def test_it_compacts_at_the_threshold_until_off(tmp_path, kind, package, flags):
    agent = kind(tmp_path, package)
    # dsh summarises only what lies beyond the recent messages that it keeps.
    first = agent.shell("true") | {"reasoning": "Let me think about this. " * 4000}
    sizes = (THRESHOLD - MARGIN, THRESHOLD + MARGIN)
    steps = [first, first, *(agent.shell("true") | {"tokens": size} for size in sizes)]
    agent.json("apply", "--agent", package, "--yes", "--set", f"compactAt={THRESHOLD}")
    assert summarised_before(agent.run(*steps, flags=flags)) == {len(steps)}
    status = agent.json("status")
    assert (status["settings"], status["problems"]) == ({"compactAt": THRESHOLD}, [])
    assert (status["engine"], status["after"]["compactions"]) == (None, 1)
    agent.json("off", "--yes")
    assert summarised_before(agent.run(*steps, flags=flags)) == set()
