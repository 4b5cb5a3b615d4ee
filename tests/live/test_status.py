"""What `status` makes of the latest calls, and of the logs since a change."""

import json
import os
import time

import pytest

from slimtui.agents.live_record import Outcome, note_calls
from tests.live.homes import add_claude_session

SLIMMED, WHOLE, FAILED = Outcome.SLIMMED, Outcome.WHOLE, Outcome.FAILED


class TestLatestCalls:
    @pytest.fixture(autouse=True)
    def switched_on(self, home, run):
        run("on", "--yes")
        for path in home.rglob("*"):
            os.utime(path, (time.time() - 600,) * 2)
        self.folder = home / "slimtui"

    def fail(self, seconds_ago):
        fault = {"time": time.time() - seconds_ago, "kind": "saving", "detail": "no room"}
        (self.folder / "latest-error.json").write_text(json.dumps(fault))

    def test_small_results_do_not_hide_that_the_large_ones_fail(self, run):
        self.fail(60)
        note_calls(self.folder, [SLIMMED, FAILED, WHOLE, FAILED, WHOLE])
        status = run("status", "--json")
        assert status["recent"] == {"slimmed": 1, "whole": 2, "failed": 2}
        assert not status["working"]
        assert "2 of the latest 5" in status["problems"][0]
        assert "no room" in status["problems"][0]

    def test_a_fault_before_a_good_call_is_history(self, run):
        self.fail(60)
        note_calls(self.folder, [FAILED, FAILED, SLIMMED])
        status = run("status", "--json")
        assert (status["working"], status["problems"]) == (True, [])
        assert "no room" in status["latestError"]["message"]

    def test_a_fault_of_the_shim_is_current_until_a_change_may_have_mended_it(self, run):
        self.fail(60)
        assert "The latest call failed" in run("status", "--json")["problems"][0]
        run("on", "--yes", "--engine", "focus")
        assert run("status", "--json")["working"]


def growing(peak):
    return [*range(20_000, peak + 1, 5000)]


@pytest.fixture
def status_after(home, run):
    def status_after(sizes, *flags, **conduct):
        add_claude_session(home, "before", time.time() - 9000, growing(400_000))
        run("apply", "--yes", "--set", "compactAt=150000", agent="claude")
        add_claude_session(home, "after", time.time() + 5, sizes, **conduct)
        return run("status", *flags, agent="claude")

    return status_after


def test_a_change_that_paid_shows_its_price_too(status_after):
    status = status_after(growing(150_000) * 3, "--json")
    assert (status["working"], status["hasPaid"]) == (True, True)
    before, after = status["before"], status["after"]
    assert (before["prompts"], after["prompts"], after["compactions"]) == (16, 17, 2)
    assert (before["contextTokens"], after["contextTokens"]) == (210_000, 85_000)
    assert after["waitingPerPrompt"] == pytest.approx(120 / 17)
    assert status["worse"] == ["compactionsPerHundred", "waitingPerPrompt"]


def test_the_comparison_can_leave_out_older_sessions(status_after, home):
    add_claude_session(home, "old", time.time() - 30 * 86_400, growing(400_000))
    assert status_after(growing(150_000), "--json", "--since", "7d")["before"]["prompts"] == 16


def test_a_change_that_has_not_paid_says_so(status_after):
    told = status_after(growing(150_000) * 3, calls_per_prompt=27, fails=True)
    assert "has not paid" in told
    marked = [line.split("  ")[0] for line in told.splitlines() if line.endswith("worse")]
    assert {"cost for each prompt", "calls for each prompt", "failed calls per 100"} < set(marked)
    assert "files read again per 100 calls" in marked
    assert "mean context, in tokens" not in marked


@pytest.mark.parametrize(
    ("sizes", "sign"),
    [(growing(250_000), "grown to 250,000"), (growing(90_000) * 2, "compacted at about 90,000")],
)
def test_compacting_somewhere_else_is_noticed(status_after, sizes, sign):
    status = status_after(sizes, "--json")
    assert not status["working"]
    assert [sign in problem for problem in status["problems"]] == [True]
