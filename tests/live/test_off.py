"""`off` leaves nothing behind, whatever has happened since `on`."""

import itertools
import json
import os
import tarfile

import pytest

from slimtui.agents import get_agent
from slimtui.engines import get_engine
from tests.agents.dsh_homes import make_home
from tests.live.homes import contents


@pytest.fixture
def no_trial(monkeypatch):
    monkeypatch.setattr("slimtui.agents.installing.switching.try_launch", lambda launch: None)


def test_a_comment_added_since_stays_and_the_mod_goes(home, run):
    path = home / "settings.json"
    path.write_text('{\n  "model": "opus"\n}\n')
    run("on", "--yes", "--set", "compactAt=150000", agent="claude")
    path.write_text(path.read_text().replace('"opus",', '"opus", // Mine.'))
    assert "compactAt is not in force" in run("status", agent="claude")
    run("off", "--yes", agent="claude")
    assert path.read_text() == '{\n  "model": "opus" // Mine.\n}\n'
    assert {one.suffix for one in home.iterdir()} == {".json", ".bak"}


def test_a_broken_file_does_not_keep_the_mod_and_is_restored_once_mended(home, run):
    path = home / "settings.json"
    path.write_text('{"model": "opus"}')
    run("on", "--yes", agent="claude")
    written = path.read_text()
    path.write_text(written + "}")
    assert "run slimtui off again" in run("off", "--yes", agent="claude", status=1)
    assert not (home / "skills").exists()
    path.write_text(written)
    run("off", "--yes", agent="claude")
    assert contents(home) == {path: b'{"model": "opus"}'}


def test_a_read_only_file_does_not_keep_the_mod_in_or_out(home, run):
    path = home / "settings.json"
    path.write_text('{"model": "opus"}')
    run("on", "--yes", agent="claude")
    path.chmod(0o444)
    assert "is read-only" in run("off", "--yes", agent="claude", status=1)
    assert not (home / "skills").exists()
    path.chmod(0o644)
    run("off", "--yes", agent="claude")
    assert contents(home) == {path: b'{"model": "opus"}'}
    path.chmod(0o444)
    assert run("on", "--yes", "--json", agent="claude")["written"]


def test_a_file_in_utf_16_is_named(home, run):
    (home / "config.toml").write_text('model = "x"\n', encoding="utf-16")
    assert "only UTF-8" in run("apply", "--yes", "--set", "compactAt=150000", agent="codex")


class Killed(BaseException):
    pass


def is_killed(plan, steps):
    """Write it, as a process that dies after so many changes to the disk."""
    left = iter(range(steps))

    def mortal(function):
        def call(*arguments, **named):
            if next(left, None) is None:
                raise Killed
            return function(*arguments, **named)

        return call

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(os, "fsync", lambda descriptor: None)
        for name in ("replace", "unlink", "rmdir", "mkdir"):
            patch.setattr(os, name, mortal(getattr(os, name)))
        try:
            plan.write() if plan.can_write else plan.tidy()
        except Killed:
            return True
    return False


@pytest.mark.parametrize("agent", ["claude", "dsh"])
@pytest.mark.parametrize("commands", ["on on", "on off", "off off", "off on"])
def test_a_killed_run_leaves_no_stray_file_after_the_next(home, no_trial, agent, commands):
    def run(command, steps=1000):
        config = get_agent(agent).configuration(home)
        if command == "off":
            return is_killed(config.plan_off(), steps)
        plan = config.plan_on(get_engine("once").defaults(), controls={"compactAt": 150_000})
        return is_killed(plan, steps)

    def names():
        """Without the times of backups. That of the live settings is for an undo."""
        paths = (
            path
            for path in contents(home)
            if path.parent.name != "slimtui" or path.suffix != ".bak"
        )
        return sorted(str(path).split(".20")[0] + path.suffix for path in paths)

    (home / "settings.json").write_text("{}") if agent == "claude" else make_home(home, "[]\n")
    before = contents(home)
    run("on")
    when_on = names()
    killed, following = commands.split()
    for steps in itertools.count():
        run("off" if killed == "on" else "on")
        if not run(killed, steps):
            break
        run(following)
        if following == "on":
            assert names() == when_on
            assert get_agent(agent).configuration(home).live_engine == "once"
            run("off")
        assert contents(home) == before
    assert steps > 8


USERS_FILES = {
    "claude": {"settings.json": '{\n  "model": "opus",\n  "enabledPlugins": {"rtk@x": true}\n}\n'},
    "dsh": {"profiles/web/cordis.patch.yml": "- insert: [{id: noise-filter}]\n"},
}


@pytest.mark.parametrize("agent", USERS_FILES)
@pytest.mark.parametrize("upgrade", ["", "on", "apply"])
@pytest.mark.parametrize("later", ["", "\n"])
def test_a_home_that_release_0_2_switched_on(home, run, pytestconfig, agent, upgrade, later):
    with tarfile.open(pytestconfig.rootpath / "tests/data/switched-on-0.2.0.tar.xz") as tar:
        tar.extractall(home.parent, filter="data")
    home.rmdir()
    (home.parent / agent).rename(home)
    for name in USERS_FILES[agent]:
        (home / name).write_bytes((home / name).read_bytes() + later.encode())
    since = json.loads((home / "slimtui" / "installed.json").read_text())["since"]
    if upgrade:
        run(upgrade, "--yes", "--set", "compactAt=150000", agent=agent)
    status = run("status", "--json", agent=agent)
    assert (status["on"], status["working"], status["since"]) == (True, bool(upgrade), since)
    assert (status["engine"], status["options"]) == ("once", {"maxResultTokens": 900})
    config = get_agent(agent).configuration(home)
    assert config.stored.is_enabled("context-audit") == (agent == "dsh")
    run("off", "--yes", agent=agent)
    left = {path: data for path, data in contents(home).items() if ".off." not in path.name}
    assert {path: data.decode() for path, data in left.items() if data is not False} == {
        home / name: text + later for name, text in USERS_FILES[agent].items()
    }
    assert not any("slimtui" in path.name or path.name == "skills" for path in left)
