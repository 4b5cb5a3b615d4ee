"""What `on` offers and takes, in one home and in several."""

import json
import shutil
import sys
import time

import pytest

from slimtui.agents import get_agent
from slimtui.agents.installing.launching import launch_settings
from slimtui.commands.main import main
from tests.agents.dsh_homes import INSERT, make_home
from tests.commands.test_apply import APPLIED, Terminal
from tests.live.homes import add_claude_session, contents


@pytest.fixture
def costly(home):
    add_claude_session(home, "long", time.time() - 9000, range(20_000, 620_000, 2000))
    return home


def threshold(home, agent="claude"):
    return get_agent(agent).configuration(home).value_in_force("compactAt")


def test_yes_takes_no_lever_that_was_not_named(costly, run):
    told = run("on", "--yes", agent="claude")
    assert "tokens: would save" in told
    assert "minutes" in told
    assert "No (--with compactAt says yes)" in told
    status = run("status", "--json", agent="claude")
    assert (status["engine"], status["settings"]) == ("once", {})


def test_advised_takes_all_that_is_not_declined_and_then_offers_it_no_more(costly, run):
    told = run("on", "--yes", "--json", "--advised", "--without", "deferTools", agent="claude")
    advice = told["levers"][0]
    assert (advice["name"], advice["hides"]) == ("compactAt", True)
    assert advice["netSavedPercentOfBill"] > 30
    assert run("status", "--json", agent="claude")["settings"] == advice["settings"]
    assert "compactAt" not in str(run("on", "--dry-run", "--json", agent="claude")["levers"])


def test_a_named_value_beats_the_advice(costly, run):
    run("on", "--yes", "--advised", "--set", "compactAt=300000", agent="claude")
    assert threshold(costly) == 300_000


def test_a_terminal_can_take_one_lever_and_no_engine(costly, run, monkeypatch):
    monkeypatch.setattr("sys.stdin", Terminal("n\ny\ny\n"))
    told = run("on", "--without", "deferTools", "--without", "cacheLifetime", agent="claude")
    assert "failing command" not in told
    assert threshold(costly) >= 100_000
    assert not (costly / "skills").exists()


def test_keeping_another_slimmer_declines_the_engine_and_no_lever(home, run, monkeypatch):
    make_home(home)
    monkeypatch.setattr("sys.stdin", Terminal("y\nn\n\n\ny\n"))
    run("on", "--set", "compactAt=150000")
    status = run("status", "--json")
    assert (status["engine"], status["settings"]) == (None, {"compactAt": 150_000})


def test_an_engine_that_saves_less_than_the_present_one_says_so(home, run, shared):
    shutil.copytree(
        shared / "data/dsh/slimmed", home, copy_function=shutil.copyfile, dirs_exist_ok=True
    )
    assert "your bill would be higher" in run("on", "--dry-run")


def test_a_misspelt_no_is_not_a_yes(home, run):
    make_home(home)
    assert "mean disable-plugins?" in run("on", "--yes", "--without", "disable-plugin", status=1)


def test_a_python_that_cannot_save_is_never_installed(home, run, monkeypatch):
    broken = "import os; os.replace = os.link = None; import runpy; "
    command = [
        sys.executable,
        "-c",
        broken + "runpy.run_module('slimtui.live', run_name='__main__')",
    ]

    def launch(name, folder, shim):
        return launch_settings(name, folder, shim) | {"command": [*command, name, str(home)]}

    monkeypatch.setattr("slimtui.agents.installing.switching.launch_settings", launch)
    assert "could not run" in run("on", "--yes", status=1)
    assert contents(home) == {}


class TestSeveralHomes:
    @pytest.fixture(autouse=True)
    def homes(self, user_home):
        self.patch = make_home(user_home / ".dsh", profile="sdk")
        self.homes = {name: user_home / f".{name}" for name in ("dsh", "claude", "codex")}
        for folder in self.homes.values():
            folder.mkdir(exist_ok=True)

    @pytest.fixture
    def run(self, capsys):
        def run(*arguments, status=0):
            assert main(list(arguments)) == status
            out, err = capsys.readouterr()
            return json.loads(out) if "--json" in arguments else out + err

        return run

    def files(self):
        return [contents(folder) for folder in self.homes.values()]

    def thresholds(self):
        return [threshold(folder, name) for name, folder in self.homes.items()]

    def test_on_status_and_off_cover_every_agent(self, run):
        before = self.files()
        assert "Codex cannot replace" in run("on", "--yes")
        listed = run("status", "--json")["agents"]
        assert {one["agent"]: one["on"] for one in listed} == {
            "dsh": True,
            "claude": True,
            "codex": False,
        }
        run("on", "--yes", "--set", "compactAt=150000", "--set", "cacheLifetime=1h")
        assert self.thresholds() == [150_000] * 3
        run("off", "--yes", "--agent", "dsh")
        assert self.thresholds() == [None, 150_000, 150_000]
        assert run("status", "--json")["agent"] == "claude"
        run("off", "--yes")
        assert self.files() == before

    def test_undo_takes_back_one_command_wherever_it_wrote(self, run):
        run("apply", "--yes", "--set", "compactAt=150000")
        run("apply", "--yes", "--set", "compactAt=120000", "--agent", "codex")
        run("apply", "--yes", "--undo")
        assert self.thresholds() == [150_000] * 3
        run("apply", "--yes", "--undo")
        assert self.thresholds() == [None] * 3

    def test_a_plugins_option_goes_to_its_row_alone(self, run):
        run("on", "--yes", "--agent", "claude")
        claude = self.files()[1]
        assert "--agent claude" in run("apply", "--yes", "--set", "maxResultTokens=3000")
        assert (self.patch.read_text(), self.files()[1]) == (APPLIED, claude)

    def test_one_broken_home_does_not_keep_the_others_on(self, run):
        run("on", "--yes")
        self.patch.write_text(INSERT + "- [")
        (self.homes["dsh"] / "cordis.patch.yml").write_text("[")
        assert "invalid YAML" in run("status")
        assert "invalid YAML" in run("off", "--yes", status=1)
        assert self.files()[1] == {}
