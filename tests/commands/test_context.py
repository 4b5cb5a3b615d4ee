import json
import sys
import time
from compression import zstd

import pytest

from slimtui.commands.main import main
from tests.demo_session import PATH, long_session
from tests.stores.dsh_log import as_lines


def as_json(capsys, *arguments):
    assert main(["context", "--json", *arguments]) == 0
    return json.loads(capsys.readouterr().out)


def test_any_step_of_any_session_can_be_audited(capsys):
    listed = as_json(capsys, "--all")["sessions"][0]
    prefix = listed["session"].removeprefix("session-")[:8]
    audit = as_json(capsys, prefix, "--step", "2", "--set", "context-audit.topOffenders=1")
    assert (audit["session"], audit["step"], len(audit["largest"])) == (listed["session"], 2, 1)
    assert sum(step["tokens"] for step in audit["series"]) == listed["sentTokens"]
    assert set(audit["whatIfs"]["reasoning"]) == {"never", "newest", "all", "cold", "auto"}


@pytest.mark.parametrize("home", ["dsh/v0", "dsh/v4-forks", "claude", "codex"])
def test_every_agents_store_prints(shared, capsys, home):
    arguments = ["--home", str(shared / "data" / home), "--set", "reasoning.budgetTokens=30"]
    assert main(["context", *arguments]) == 0
    out = capsys.readouterr().out
    assert all(title in out for title in ("It peaked", "The largest items", "old results or"))
    assert "never replaces old results" in out


def test_a_session_opens_at_its_peak_with_the_answer_first(capsys):
    audit = as_json(capsys, "demo-compaction")
    assert (
        audit["totalTokens"]
        == audit["peakTokens"]
        == max(s["reportedTokens"] for s in audit["series"])
    )
    assert (audit["step"], audit["filledBy"][0]["tool"]) == (audit["peakStep"], "bash")
    assert main(["context", "demo-compaction"]) == 0
    short = capsys.readouterr().out.splitlines()
    assert short[1].startswith(f"It peaked at {audit['peakTokens']:,} tokens")
    assert main(["context", "demo-compaction", "--full"]) == 0
    assert len(capsys.readouterr().out.splitlines()) > len(short) + 20


def test_a_compaction_prints_and_is_in_its_sessions_json(capsys):
    review = as_json(capsys, "demo-compaction", "--compaction")
    [listed] = as_json(capsys, review["session"])["compactionReviews"]
    assert listed | {"demo": True} == review
    assert main(["context", "demo-compaction", "--compaction", "--full"]) == 0
    out = capsys.readouterr().out
    dropped = next(held["text"] for held in review["held"] if held["outcome"] == "dropped")
    assert any(dropped[:20] in row and "not in the summary" in row for row in out.split("\n"))
    assert "rerun the tests" in out


def test_the_demo_shows_a_gain_from_compacting_earlier_and_what_was_fetched_again(capsys):
    review = as_json(capsys, "--compaction")
    assert len(review["fetchedAgain"]) == 2
    assert ("prompt", "dropped") in {(held["kind"], held["outcome"]) for held in review["held"]}
    assert main(["ledger", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["levers"][0]["name"] == "compactAt"


def test_the_demos_made_up_session_is_the_one_that_its_script_writes():
    assert zstd.decompress(PATH.read_bytes()) == as_lines(long_session().rows)


def test_the_answer_stays_on_a_small_terminal(capsys, monkeypatch):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    for name, size in (("COLUMNS", "80"), ("LINES", "24")):
        monkeypatch.setenv(name, size)
    assert main(["context", "demo-compaction"]) == 0
    assert 8 < len(capsys.readouterr().out.splitlines()) < 24


def test_only_a_session_that_is_still_open_is_told_to_compact(capsys, monkeypatch):
    def texts():
        found = as_json(capsys, "demo-pytest", "--set", "context-audit.contextLimitTokens=20000")
        return " ".join(each["text"] for each in found["advice"])

    monkeypatch.setattr(time, "time", lambda: 4e9)
    assert "compact it" not in texts()
    monkeypatch.setattr(time, "time", lambda: 0)
    assert "compact it" in texts()


@pytest.mark.parametrize(
    ("order", "key"), [("peak", "peakTokens"), ("compactions", "compactions"), ("cost", "cost")]
)
def test_sessions_sort_by_each_figure(capsys, order, key):
    figures = [row[key] for row in as_json(capsys, "--sort", order)["sessions"]]
    assert figures == sorted(figures, reverse=True)
    assert figures[0] > figures[-1]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--step", "9999"], "there is no step 9999"),
        (["demo-pwsh", "--compaction"], "no compaction is logged"),
        (["nobody"], "no session's id starts with nobody"),
        (["--set", "selective-context.minTokens=few"], "minTokens must be"),
    ],
)
def test_a_bad_request_names_its_cause(capsys, arguments, message):
    assert main(["context", *arguments]) == 1
    assert message in capsys.readouterr().err
