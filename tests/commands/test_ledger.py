import json
import shutil

import pytest

from slimtui.agents.homes import DEMO
from slimtui.commands.main import main
from tests.ledger.predictors import chatter
from tests.stores.agent_rows import claude_reply, claude_step, codex, codex_step, save

FILE = "\n".join(f"{number}\t{line}" for number, line in enumerate(chatter(200), 1))


def claude_home(home, days):
    for number, day in enumerate(days):
        rows = [
            *claude_step(f"a{day}", f"c{day}", FILE, "Read", file_path="/w/a.py"),
            *claude_step(f"b{day}", f"d{day}", FILE, "Read", file_path="/w/a.py", limit=200),
            claude_reply(f"c{day}"),
        ]
        for row in rows:
            row.update(timestamp=f"{day}T12:00:00Z", sessionId=f"s{number}")
            if "usage" in row["message"]:
                row["message"]["model"] = "claude-opus-4-6"
                row["message"]["usage"]["cache_read_input_tokens"] = 50_000
        save(home / f"projects/p/s{number}.jsonl", rows)
    return home


@pytest.fixture
def ledger(capsys):
    def ledger(*arguments):
        assert main(["ledger", *map(str, arguments)]) == 0
        out = capsys.readouterr().out
        return json.loads(out) if "--json" in arguments else out

    return ledger


def test_the_answer_fits_one_screen_and_has_the_figures_of_the_json(ledger, user_home):
    claude_home(user_home / ".claude", [f"2026-01-{day:02}" for day in range(1, 21)])
    money, lines = ledger("--json")["money"], ledger().splitlines()
    screen = "\n".join(lines[:23])
    assert f"once would save {money['savedPercentOfBill']:.1f}% of the bill" in screen
    assert f"Spent ${money['bill']['total']:.2f}" in screen
    assert all(words in screen for words in ("a month", "hide nothing", "Spent by day"))
    assert "Next: slimtui on\n" in screen
    assert "15 more; --full lists all." in lines
    assert "--full" not in ledger("--full")


def test_a_long_time_is_charted_by_week(ledger, tmp_path):
    printed = ledger("--home", claude_home(tmp_path, ["2026-01-07", "2026-06-04"]))
    chart = printed.partition("Spent by week\n")[2].splitlines()
    assert chart[3].split() == ["2026-01-05", "2026-06-01"]
    assert chart[2].split() == ["██", "██"]


def test_the_next_command_follows_the_settings(ledger, user_home, tmp_path):
    claude_home(user_home / ".claude", ["2026-01-07"])
    flags = ("--engine", "focus", "--set", "readMaxResultTokens=900", "--json")
    assert ledger(*flags)["next"] == "slimtui on --engine focus --set readMaxResultTokens=900"
    assert ledger("--demo", "--json")["next"] == "slimtui tune --demo"
    home = shutil.copytree(DEMO, tmp_path / "my home")
    changed = ledger("--home", home, "--set", "maxResultTokens=900", "--json")["next"]
    assert changed == f"slimtui apply --set maxResultTokens=900 --home '{home}'"


def test_codex_is_not_told_to_switch_anything_on(ledger, user_home):
    rows = [codex("session_meta", id="a"), *codex_step("c", "ok", cmd="true")]
    save(user_home / ".codex/sessions/rollout-a.jsonl", rows)
    assert ledger("--json")["next"] == "slimtui context"
