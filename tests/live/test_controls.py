"""The levers' settings in each agent's files: written, changed, undone and removed."""

import json
import tomllib
from pathlib import Path

import pytest

from slimtui.agents import get_agent
from slimtui.agents.dsh.cordis.patch_file import PatchFile
from tests.agents.dsh_homes import make_home
from tests.live.homes import contents

SET = ("--yes", "--set", "compactAt=150000")
FILES = {"claude": "settings.json", "codex": "config.toml", "dsh": "cordis.patch.yml"}
SAVED = [
    ("claude", None),
    ("claude", b'\xef\xbb\xbf{\r\n\t"model": "opus"\r\n}\r\n'),
    ("claude", '{"autoCompactWindow": 400000, "名": 1.50}'.encode("utf-16")),
    ("codex", None),
    ("codex", b""),
    ("codex", b'#:schema s\r\nmodel = "x" # mine\r\n\r\n# About a.\r\n[a]\r\nb = 1'),
    ("codex", b"model_auto_compact_token_limit = 200_000 # mine\n"),
    ("codex", b'profile = "p"\n[profiles.p]\nmodel_auto_compact_token_limit = 99999\n'),
    ("dsh", None),
    ("dsh", "# 我的配置文件，不要改\r\n[]\r\n".encode("gb18030")),
    ("dsh", b"- id: compaction-basic\n  config: {thresholdRatio: 0.5, retainRatio: 0.2}\n"),
]


def in_force(home, agent, key="compactAt", profile=None):
    return get_agent(agent).configuration(home, profile).value_in_force(key)


def compaction_row(path):
    return PatchFile(path).parse(path.read_text())["compaction-basic"]["config"]


@pytest.mark.parametrize(("agent", "saved"), SAVED)
def test_each_apply_is_undone_to_the_byte(home, run, agent, saved):
    path = home / FILES[agent]
    if saved is not None:
        path.write_bytes(saved)
    before = contents(home)
    told = run("apply", *SET, "--json", agent=agent)
    assert (told["path"], in_force(home, agent)) == (str(path), 150_000)
    assert Path(told["backup"]).read_bytes() == (saved or b"")
    assert not get_agent(agent).configuration(home).is_on
    first = path.read_bytes()
    assert "Nothing to change" in run("apply", *SET, agent=agent)
    run("apply", "--yes", "--set", "compactAt=120000", agent=agent)
    assert in_force(home, agent) == 120_000
    run("apply", "--yes", "--undo", agent=agent)
    assert path.read_bytes() == first
    run("apply", "--yes", "--undo", agent=agent)
    assert contents(home) == before


@pytest.mark.parametrize(("agent", "saved"), [case for case in SAVED if case[1] is not None])
@pytest.mark.parametrize("way", [("off",), ("apply", "--unset", "compactAt")])
def test_the_value_is_taken_back_without_its_backup(home, run, agent, saved, way):
    path = home / FILES[agent]
    path.write_bytes(saved)
    run("apply", *SET, agent=agent)
    next(home.glob("*.on.bak")).unlink()
    run(*way, "--yes", agent=agent)
    assert path.read_bytes() == saved.replace(b"200_000", b"200000")
    assert not (home / "slimtui").exists()


def test_each_agent_gets_its_own_setting(home, run):
    (home / "config.toml").write_text("# About a.\n[a]\nb = 1\n")
    run("apply", *SET, agent="codex")
    text = (home / "config.toml").read_text()
    assert tomllib.loads(text) == {"model_auto_compact_token_limit": 150_000, "a": {"b": 1}}
    assert text.endswith("# About a.\n[a]\nb = 1\n")
    run("off", "--yes", agent="codex")
    (home / "config.toml").unlink()

    run("apply", *SET, "--set", "cacheLifetime=1h", agent="claude")
    expected = {"autoCompactWindow": 183_000, "promptCacheTtl": "1h"}
    assert json.loads((home / "settings.json").read_text()) == expected
    run("off", "--yes", agent="claude")

    run("apply", *SET)
    expected = {"thresholdRatio": 0.15, "retainTokens": 26_309}
    assert compaction_row(home / "cordis.patch.yml") == expected


@pytest.mark.parametrize(
    ("agent", "assignment", "saved", "cause"),
    [
        ("codex", "compactAt=0", "", "whole number"),
        ("codex", "compactAt=150k", "", "whole number"),
        ("codex", "compactAt=900000", "", "to 784,800"),
        ("codex", "compactAt=150000", "model = ", "invalid TOML"),
        ("codex", "cacheLifetime=1h", "", "Codex has no setting for cacheLifetime"),
        ("claude", "compactAt=50000", "{}", "from 67,000"),
        ("claude", "cacheLifetime=2h", "{}", "5m | 1h"),
        ("claude", "compactAt=150000", "{} // mine", "invalid JSON"),
        ("claude", "compactAt=150000", '{"autoCompactEnabled": false}', "would override"),
        ("dsh", "compactAt=700000", "[]", "to 678,464"),
        (
            "dsh",
            "compactAt=150000",
            "- {id: compaction-basic, config: {thresholdRatio: !!js a()}}",
            "by hand",
        ),
        ("dsh", "compactAt=150000", "- {id: compaction-basic, config: !!js a()}", "by hand"),
    ],
)
@pytest.mark.parametrize("command", ["on", "apply"])
def test_what_the_agent_cannot_take_is_not_written(
    home, run, command, agent, assignment, saved, cause
):
    (home / FILES[agent]).write_text(saved)
    before = contents(home)
    assert cause in run(command, "--yes", "--set", assignment, agent=agent, status=1)
    assert contents(home) == before


@pytest.mark.parametrize(
    ("agent", "ours", "theirs"),
    [("claude", "183000", "333000"), ("codex", "150000", "300000"), ("dsh", "0.15", "0.3")],
)
def test_a_value_that_the_user_changed_is_theirs(home, run, agent, ours, theirs):
    path = home / FILES[agent]
    run("on", *SET, agent=agent)
    path.write_text(path.read_text().replace(ours, theirs))
    assert "changed since: it is now 300000" in run("status", agent=agent)
    run("on", "--yes", agent=agent)
    assert in_force(home, agent) == 300_000
    run("off", "--yes", agent=agent)
    assert in_force(home, agent) == 300_000


def test_off_keeps_a_variable_and_a_plugin_that_the_user_changed(home, run):
    path = home / "settings.json"
    path.write_text('{"enabledPlugins": {"rtk@x": true}}')
    run("on", "--yes", agent="claude")
    path.write_text(path.read_text().replace("150000", "90000").replace('"rtk@x": false', ""))
    edited = path.read_text()
    run("off", "--yes", agent="claude")
    assert path.read_text() == edited


def test_one_lever_comes_and_goes_beside_the_engine_and_the_others(home, run):
    run("on", *SET, agent="claude")
    with_one = (home / "settings.json").read_bytes()
    run(
        "apply",
        "--yes",
        "--set",
        "cacheLifetime=1h",
        "--set",
        "maxResultTokens=900",
        agent="claude",
    )
    run("apply", "--yes", "--unset", "cacheLifetime", agent="claude")
    assert (home / "settings.json").read_bytes() == with_one
    run("on", "--yes", "--without", "slimming", agent="claude")
    assert json.loads((home / "settings.json").read_text()) == {"autoCompactWindow": 183_000}
    assert not (home / "skills").exists()
    run("on", "--yes", agent="claude")
    status = run("status", "--json", agent="claude")
    assert (status["engine"], status["settings"]) == (None, {"compactAt": 150_000})
    assert len(list(home.glob("*.on.bak"))) == 1


def test_deferring_tools_installs_the_mod_and_no_engine(home, run):
    run("apply", "--yes", "--set", 'deferTools=["Workflow"]', agent="claude")
    config = get_agent("claude").configuration(home)
    assert (config.is_on, config.live_engine) == (True, None)
    assert in_force(home, "claude", "deferTools") == ("Workflow",)
    assert not (home / "settings.json").exists()
    run("apply", "--yes", "--set", "deferTools=[]", agent="claude")
    assert contents(home) == {}


def test_every_dsh_profile_gets_the_threshold_and_keeps_its_config(home, run):
    web = make_home(home, "[]\n")
    make_home(home, "[]\n", profile="acp")
    sdk = make_home(home, "- {id: compaction-basic, config: {maxTokens: 9}}\n", profile="sdk")
    before = contents(home)
    run("apply", *SET)
    assert {in_force(home, "dsh", profile=name) for name in ("web", "acp", "sdk")} == {150_000}
    assert compaction_row(sdk)["maxTokens"] == 9
    assert "compaction.mjs" in web.read_text()
    run("apply", *SET, "--profile", "acp")
    assert [in_force(home, "dsh", profile=name) for name in ("acp", "sdk")] == [150_000, None]
    run("off", "--yes")
    assert contents(home) == before


def test_dsh_goes_by_the_window_of_the_latest_sessions(home, run):
    def add_session(name, window):
        (home / "sessions" / "shop" / name).mkdir(parents=True)
        row = json.dumps({"type": "request/context", "data": {"contextWindow": window}})
        (home / "sessions" / "shop" / name / "session.jsonl").write_text(row)

    add_session("one", 200_000)
    run("apply", *SET)
    assert compaction_row(home / "cordis.patch.yml")["thresholdRatio"] == 0.75
    assert in_force(home, "dsh") == 150_000
    add_session("two", 1_000_000)
    assert "one threshold for all models" in run("apply", *SET, status=1)


def test_a_diff_of_toml_shows_no_key(home, run):
    (home / "config.toml").write_text('experimental_bearer_token = "sk-1"\n')
    diff = run("apply", *SET, "--dry-run", "--json", agent="codex")["diff"]
    assert ("limit = 150000" in diff, "sk-" in diff) == (True, False)
