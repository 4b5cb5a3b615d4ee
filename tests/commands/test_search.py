import json

import pytest

from slimtui.commands.main import main
from tests.awkward import awkward_home, is_inert
from tests.stores.agent_rows import claude_step, save


@pytest.fixture
def run(capsys, tmp_path):
    rows = [
        *claude_step("r1", "old", "ok\nPool exhausted: 连接池 (a.b)\npool exhausted", second=1),
        *claude_step("r2", "none", "all is well, axb", second=2, command="pool exhausted"),
        *claude_step("r3", "new", "x" * 5000 + " POOL EXHAUSTED", second=3),
    ]
    save(tmp_path / "projects/p/a.jsonl", rows)

    def run(*arguments):
        assert main([*arguments, "--home", str(tmp_path)]) == 0
        out = capsys.readouterr().out
        return json.loads(out) if "--json" in arguments else out

    return run


def test_search_gives_the_results_that_hold_a_text_newest_first(run):
    new, old = run("search", "pool", "exhausted", "--json")
    assert (old["callId"], old["line"], old["matches"]) == ("old", 2, 2)
    assert (new["callId"], new["text"]) == ("new", "…" + "x" * 15 + " POOL EXHAUSTED")


@pytest.mark.parametrize(
    "arguments", [["连接池"], ["\udce6\udcb1\udca0"], ["a.b"], ["Pool", "--case-sensitive"]]
)
def test_the_text_is_taken_as_it_is(run, arguments):
    assert [row["callId"] for row in run("search", *arguments, "--json")] == ["old"]


def test_no_match_is_said(run):
    assert run("search", "absent") == "No result holds this text.\n"
    assert run("search", "pool", "--until", "2001-01-01", "--json") == []


def test_the_filter_finds_the_same_results(run):
    opened = run("inspect", "--filter", 'text:"pool exhausted"', "--json")
    assert sorted(row["callId"] for row in opened) == ["new", "old"]
    [row] = run("inspect", "--filter", "text：pool size>1000", "--json")
    assert row["callId"] == "new"


def test_a_match_lets_no_control_code_through(capsys, tmp_path):
    assert main(["search", "owned", "--home", str(awkward_home(tmp_path))]) == 0
    out = capsys.readouterr().out
    assert "pwsh" in out
    assert is_inert(out)
