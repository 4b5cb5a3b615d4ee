"""`on`, `off`, `status` and `apply` on the files of a home. No agent runs here."""

import codecs
import errno
import json
import os
import shutil

import pytest

from slimtui.agents.dsh.configuration import load
from slimtui.commands.main import main
from tests.agents.dsh_homes import INSERT, add_bundle, make_home, override
from tests.commands.test_apply import Terminal
from tests.live.homes import contents

DISABLED = "- id: token-slimmer\n  disabled: true\n"


@pytest.mark.parametrize("agent", ["dsh", "claude"])
def test_an_empty_home_is_switched_on_and_left_empty(home, run, agent):
    assert "no saving can be predicted" in run("on", "--dry-run", agent=agent)
    assert "--yes" in run("on", agent=agent, status=1)
    assert contents(home) == {}
    told = run("on", "--yes", "--json", agent=agent)
    assert (told["written"], told["engine"]) == (True, "once")
    assert {file["path"] for file in told["files"]} < set(map(str, contents(home)))
    status = run("status", "--json", agent=agent)
    assert (status["on"], status["working"], status["engine"]) == (True, True, "once")
    assert "on already" in run("on", "--yes", agent=agent)
    run("apply", "--yes", "--set", "maxResultTokens=900", agent=agent)
    run("off", "--yes", agent=agent)
    assert contents(home) == {}
    assert "off already" in run("off", "--yes", agent=agent)
    assert not run("status", "--json", agent=agent)["on"]


def test_codex_is_told_no(home, run):
    assert "Codex cannot replace" in run("on", "--yes", agent="codex", status=1)
    assert "Codex cannot replace" in run("status", agent="codex")
    assert contents(home) == {}


def test_on_shows_the_saving_on_the_users_sessions(home, run, pytestconfig):
    shutil.copytree(pytestconfig.rootpath / "tests/data/dsh/v0", home, dirs_exist_ok=True)
    assert "once would save" in run("on", "--dry-run")
    assert run("on", "--dry-run", "--json", "--engine", "focus")["preview"]["hiddenTokens"] > 0


def test_off_and_status_find_the_agent_that_it_is_on_in(user_home, capsys):
    make_home(user_home / ".dsh")
    (user_home / ".claude").mkdir()
    assert main(["on", "--agent", "claude", "--yes"]) == 0
    assert main(["off", "--yes"]) == 0
    assert contents(user_home / ".claude") == {}


@pytest.mark.parametrize(
    "text",
    [
        b"[]",
        b"# \xd6\xd0\xce\xc4\xb5\xc4\xd7\xa2\xca\xcd\r\n[] # none\r\n",
        codecs.BOM_UTF8 + b"[{id: hmr, disabled: false}]\n",
        b"---\n  - id: hmr\n    config: {a: !!js b()}\n# end",
    ],
)
@pytest.mark.parametrize("keeps_backup", [True, False])
def test_off_leaves_the_rows_that_were_there(home, run, text, keeps_backup):
    make_home(home, "[]", text)
    before = contents(home)
    run("on", "--yes")
    assert load(home).is_on
    if not keeps_backup:
        next(home.glob("*.bak")).unlink()
    run("off", "--yes")
    assert not load(home).is_on
    if keeps_backup:
        assert contents(home) == before
    else:
        assert (home / "cordis.patch.yml").read_bytes() == text


def test_a_slimming_plugin_is_disabled_where_a_row_reaches_it(home, run):
    web = make_home(home, "[]\n", "- insert: [{id: noise-filter}]\n")
    add_bundle(home)
    sdk = make_home(home, INSERT + override("{maxResultTokens: 700}"), profile="sdk")
    idle = make_home(home, INSERT + DISABLED, profile="acp")
    before = contents(home)
    assert "never slims a result twice" in run("on", "-y", "--without=disable-plugins", status=1)
    assert contents(home) == before

    run("on", "--yes")
    assert (web.read_text(), sdk.read_bytes()) == (DISABLED, before[sdk] + DISABLED.encode())
    assert idle.read_bytes() == before[idle]
    assert not any(load(home, name).cordis.entries.running_slimmers() for name in ("web", "sdk"))
    run("off", "--yes")
    assert contents(home) == before


def test_a_plugins_engine_starts_from_the_plugins_settings(home, run):
    make_home(home, INSERT + override("{maxResultTokens: 700}"))
    run("on", "--yes", "--engine", "token-slimmer", "--set", "readMaxResultTokens=900")
    options = {"maxResultTokens": 700, "readMaxResultTokens": 900}
    assert run("status", "--json")["options"] == options


def test_a_second_profile_joins_the_first_with_its_settings(home, run):
    for profile in ("web", "sdk", "acp"):
        make_home(home, "[]\n", profile=profile)
    before = contents(home)
    run("on", "--yes", "--profile", "sdk", "--engine", "focus", "--set", "maxResultTokens=700")
    run("on", "--yes", "--profile", "acp")
    engines = [load(home, profile).live_engine for profile in ("web", "sdk", "acp", None)]
    assert engines == [None, "focus", "focus", "focus"]
    assert run("status", "--json")["options"] == {"maxResultTokens": 700}
    run("off", "--yes")
    assert contents(home) == before


def test_a_plugin_that_no_row_can_reach_stops_on(home, run):
    make_home(home, "- insert: [{name: '@local/dsh-token-slimmer'}]\n")
    assert "No row can disable" in run("on", "--yes", status=1)


def test_off_keeps_what_was_edited_since(home, run):
    web = make_home(home)
    run("on", "--yes")
    patch, mine = home / "cordis.patch.yml", "# Mine.\n- id: hmr\n  disabled: false\n"
    patch.write_text(patch.read_text() + mine)
    web.write_text(web.read_text() + "  config: {maxResultTokens: 5}\n")
    run("on", "--yes", "--engine", "focus")
    web.write_text("# Later.\n" + web.read_text())
    run("off", "--yes")
    assert patch.read_text() == mine
    assert web.read_text() == "# Later.\n" + INSERT + override("{maxResultTokens: 5}")


def test_off_keeps_an_entry_added_beside_ours_and_a_backup(home, run):
    run("on", "--yes")
    patch = home / "cordis.patch.yml"
    edited = patch.read_text() + "    - id: mine\n"
    patch.write_text(edited)
    assert "was edited since" in run("off", "--yes")
    assert patch.read_text() == "- insert:\n    - id: mine\n"
    assert [backup.read_text() for backup in home.glob("*.bak")] == [edited]


def test_a_terminal_is_asked_each_question(home, run, monkeypatch):
    make_home(home)
    monkeypatch.setattr("sys.stdin", Terminal("\ny\n\ny\n"))
    assert "Disable token-slimmer" in run("on")
    told = run("on", "--dry-run", "--json")
    answers = {question["key"]: question["answer"] for question in told["questions"]}
    assert answers == {"disable-plugins": True, "token-audit": True, "selective-context": False}
    assert told["files"] == []


def test_apply_changes_the_live_settings_and_no_patch_file(home, run):
    make_home(home)
    run("on", "--yes")
    patches = {path: path.read_bytes() for path in home.rglob("*.yml")}

    def live():
        status = run("status", "--json")
        return status["engine"], status["options"]

    run("apply", "--yes", "--set", "maxResultTokens=900", "--set", "lineNumbers=false")
    run("apply", "--yes", "--unset", "lineNumbers")
    assert live() == ("once", {"maxResultTokens": 900})
    assert "engine: once → focus" in run("apply", "--yes", "--engine", "focus")
    assert live() == ("focus", {})
    run("apply", "--yes", "--undo")
    assert live() == ("once", {"maxResultTokens": 900})
    assert "Nothing to change" in run("apply", "--yes", "--set", "maxResultTokens=900")
    assert {path: path.read_bytes() for path in patches} == patches


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("{", "invalid JSON"),
        ('{"engine": "best"}', "no engine best"),
        ('{"engine": "once", "options": []}', "must hold"),
        ('{"engine": "once", "options": {"once": {"typo": 1}}}', "no option typo"),
    ],
)
def test_status_names_bad_settings_and_on_mends_them(home, run, text, cause):
    run("on", "--yes")
    (home / "slimtui" / "settings.json").write_text(text)
    assert cause in run("status", "--json")["problems"][0]
    run("on", "--yes")
    assert run("status", "--json")["working"]


def test_status_names_an_old_shim_and_a_moved_home(home, run, capsys):
    run("on", "--yes")
    since = run("status", "--json")["since"]
    (home / "slimtui" / "link.mjs").write_text("// older")
    status = run("status", "--json")
    assert status["working"]
    assert "another version" in status["notes"][0]
    launch = home / "slimtui" / "launch.json"
    launch.write_text(json.dumps(json.loads(launch.read_bytes()) | {"protocol": 0}))
    assert "another version" in run("status", "--json")["problems"][0]
    run("on", "--yes")
    assert run("status", "--json")["since"] == since
    main(["status", "--home", str(home.rename(home.with_name("moved")))])
    assert "was installed for" in capsys.readouterr().out


def test_a_python_that_cannot_run_it_is_never_installed(home, run, monkeypatch):
    monkeypatch.setattr("sys.executable", str(home / "gone"))
    assert "could not run" in run("on", "--yes", status=1)
    assert contents(home) == {}


@pytest.mark.parametrize("room", [0, 3, 8, 10])
def test_a_full_disk_leaves_the_home_as_it_was(home, run, monkeypatch, room):
    def fsync(descriptor, files=iter(range(room))):  # noqa: B008
        if next(files, None) is None and not failed:
            failed.append(True)
            raise OSError(errno.ENOSPC, "No space left on device")

    make_home(home)
    before, failed = contents(home), []
    monkeypatch.setattr(os, "fsync", fsync)
    assert "No space left" in run("on", "--yes", status=1)
    assert contents(home) == before


@pytest.mark.parametrize(
    "text",
    [
        "{}",
        '\ufeff{\r\n\t"model": "opus",\r\n\t"env": {\r\n\t\t"A": "}\\""\r\n\t}\r\n}\r\n',
        '{"env": {}, "enabledPlugins": {"rtk@x": true, "lint@x": true}}',
        '{\n  "permissions": {"deny": ["Bash(rm *)"]},\n  "名": 1.50\n}',
    ],
)
@pytest.mark.parametrize("later", ["", "\n\n"])
def test_claude_codes_settings_keep_every_other_byte(home, run, text, later):
    path = home / "settings.json"
    path.write_bytes(text.encode())
    expected = json.loads(path.read_bytes())
    expected["env"] = {**expected.get("env", {}), "BASH_MAX_OUTPUT_LENGTH": "150000"}
    if "enabledPlugins" in expected:
        expected["enabledPlugins"]["rtk@x"] = False
    run("on", "--yes", agent="claude")
    assert json.loads(path.read_bytes()) == expected
    path.write_bytes(path.read_bytes() + later.encode())
    run("off", "--yes", agent="claude")
    assert path.read_bytes() == (text + later).encode()


@pytest.mark.parametrize("text", ['{"env": {"BASH_MAX_OUTPUT_LENGTH": "150000"}}', "{oops", ""])
def test_settings_that_need_or_allow_no_change_stay(home, run, text):
    (home / "settings.json").write_text(text)
    (home / "skills").mkdir()
    before = contents(home)
    assert run("on", "--yes", "--json", agent="claude")["questions"] == []
    run("off", "--yes", agent="claude")
    assert contents(home) == before


def test_a_diff_shows_no_key(home, run):
    (home / "settings.json").write_text('{"env":{"ANTHROPIC_AUTH_TOKEN":"sk-1", "A_KEY": "sk-2"}}')
    diff = run("on", "--dry-run", "--json", agent="claude")["diff"]
    assert ("BASH_MAX" in diff, "sk-" in diff) == (True, False)
    (home / "cordis.patch.yml").write_text("- id: llm\n  config:\n    apiKey: sk-3\n")
    assert "apiKey: …" in run("on", "--dry-run")


def test_another_plugin_of_the_same_name_is_left_alone(home, run):
    manifest = home / "skills" / "slimtui" / ".claude-plugin" / "plugin.json"
    manifest.parent.mkdir(parents=True)
    manifest.write_text('{"name": "slimtui"}')
    for command in ("on", "off"):
        assert "did not write" in run(command, "--yes", agent="claude", status=1)


def test_status_names_an_old_claude_code(home, run):
    log = home / "projects" / "shop" / "one.jsonl"
    log.parent.mkdir(parents=True)
    row = {"type": "user", "version": "2.1.80", "sessionId": "one", "message": {"content": "Hi"}}
    log.write_text(json.dumps(row, separators=(",", ":")) + "\n")
    assert "2.1.80, which is too old" in run("on", "--yes", agent="claude")
    assert "too old" in run("status", "--json", agent="claude")["problems"][0]
