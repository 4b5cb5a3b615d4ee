"""With no `--home`, commands cover every agent's home, each under its own settings."""

import json
import time

import pytest

from slimtui.commands.main import main
from slimtui.ledger.scope import day_start
from tests.stores.agent_rows import claude_step, save
from tests.stores.dsh_log import DshLog

TEXT = "".join(f"needle number {number} of the haystack\n" for number in range(2000))


@pytest.fixture
def run(capsys, user_home):
    log = DshLog(cwd="/srv/shop")
    log.result(log.call("pwsh", {"command": "dir"}), TEXT)
    log.save(user_home / ".dsh")
    for name in ("one", "two"):
        rows = claude_step(name, name, TEXT)
        save(user_home / f".claude/projects/p/{name}.jsonl", rows)

    def run(*arguments, status=0):
        assert main(list(arguments)) == status
        printed = capsys.readouterr()
        return json.loads(printed.out) if "--json" in arguments else printed

    return run


def agents(rows):
    return sorted(row["agent"] for row in rows)


def test_search_covers_every_home_until_a_flag_narrows_it(run, user_home):
    search = ("search", "needle", "--json")
    assert agents(run(*search)) == ["claude", "claude", "dsh"]
    assert agents(run(*search, "--agent", "dsh")) == ["dsh"]
    assert agents(run(*search, "--project", "SHOP")) == ["dsh"]
    homes = [f"--home={user_home / name}" for name in (".dsh", ".claude")]
    assert (agents(run(*search, *homes)), agents(run(*search, homes[0]))) == (
        ["claude", "claude", "dsh"],
        ["dsh"],
    )
    assert "no folder" in run("search", "needle", "--agent", "codex", status=1).err


def test_each_result_is_slimmed_under_its_own_agents_settings(run):
    def changed(*flags):
        return {row["agent"]: row["changed"] for row in run("inspect", "--json", *flags)}

    assert changed() == {"dsh": True, "claude": False}
    assert changed("--engine", "focus") == {"dsh": True, "claude": True}
    assert changed("--since", "2026-01-01", "--until", "2026-01-01") == {"claude": False}


def test_an_option_goes_to_the_engines_that_have_it(run):
    heading = run(
        "inspect", "pwsh", "1", "--print", "--set", "payloadLineGuardChars=2001"
    ).out.split("\n")[0]
    assert heading.endswith(
        "DeepSeek Harness: token-slimmer payloadLineGuardChars=2001 · Claude Code: once"
    )
    assert "has no option nonsense" in run("inspect", "--set", "nonsense=1", status=1).err


def test_one_agents_broken_settings_do_not_hide_the_others(run, user_home):
    (user_home / ".dsh/cordis.patch.yml").write_text("- id: [")
    printed = run("search", "needle")
    assert "cordis.patch.yml" in printed.err and "newest first: 3" in printed.out
    run("search", "needle", "--agent", "dsh", status=1)


def test_days_ago_count_from_midnight():
    assert day_start("0d") <= time.time() < day_start("0d", days_later=1)
    assert day_start("2w") == day_start("14d") == day_start("0d", days_later=-14)
