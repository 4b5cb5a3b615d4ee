"""No fault in saving, indexing or expiry costs the user anything, and no original is forgotten."""

import json
import shutil
import subprocess
import time

import pytest

from slimtui.agents import get_agent
from slimtui.commands.main import main
from slimtui.engines import get_engine
from slimtui.engines.context import Origin
from slimtui.recovery.disk import DiskRecovery
from slimtui.recovery.locations import LIVE_FOLDER
from slimtui.runtime import slim_result
from tests.commands.test_slim import LOG, SLIM, python

BREAKAGES = {
    "sqlite": "import sqlite3; sqlite3.connect = None",
    "no sqlite": "import sys; sys.modules['sqlite3'] = None",
    "expiry": "import slimtui.recovery.index as index; index.Index.expire = None",
    "manifest": "import slimtui.recovery.writing as writing; writing.write_atomically = None",
    "folder": "import slimtui.recovery.locations as locations; locations.user_folder = None",
}
DAY = 86_400


@pytest.mark.parametrize("breakage", BREAKAGES.values(), ids=BREAKAGES)
def test_a_wrapped_command_keeps_its_output_and_status(breakage, tmp_path):
    (tmp_path / "log").write_bytes(LOG)
    prints = f"sys.stdout.buffer.write(open({str(tmp_path / 'log')!r}, 'rb').read())"
    slow = python(f"import sys, time; {prints}; sys.stdout.flush(); time.sleep(0.3); exit(4)")
    command = [SLIM[0], "-c", f"{breakage}; {SLIM[2]}", *slow]
    done = subprocess.run(command, capture_output=True)
    assert (done.returncode, done.stdout) == (4, LOG)
    assert b"went out unchanged" in done.stderr


@pytest.fixture
def home(user_home):
    (user_home / ".claude" / "projects" / "shop").mkdir(parents=True)
    (user_home / ".claude" / "settings.json").write_text("{}")
    return user_home / ".claude"


def save_original(home, days=30):
    """As in a session whose log has been deleted since."""
    log = home / "projects" / "shop" / "s1.jsonl"
    location = get_agent("claude").snapshot_location(str(home), "s1", str(log))
    settings = get_engine("once").defaults().with_values({"recovery.maxAgeDays": days})
    recovery = DiskRecovery(location, "s1", "call")
    assert slim_result(["KEY=secret\n" * 200], Origin(), settings, recovery=recovery).is_saved


def originals(home):
    return len(list(home.rglob("block-0.txt")))


def pass_days(monkeypatch, days):
    later = time.time() + days * DAY
    monkeypatch.setattr(time, "time", lambda: later)


@pytest.mark.parametrize("command", [["ledger"], ["status"], ["off", "--yes"], ["snapshots"]])
def test_no_command_fails_with_the_expiry(home, monkeypatch, command):
    save_original(home)
    pass_days(monkeypatch, 31)
    monkeypatch.setattr("slimtui.recovery.index.Index.expire", None)
    assert main(command) == 0
    assert originals(home) == 1


@pytest.mark.parametrize("is_named", [False, True])
def test_an_original_without_a_log_is_listed_and_pruned(home, capfd, is_named):
    save_original(home)
    flags = ["--home", str(home)] * is_named
    assert main(["snapshots", "--json", *flags]) == 0
    assert [each["session"] for each in json.loads(capfd.readouterr().out)["snapshots"]] == ["s1"]
    assert main(["snapshots", "--prune", "--yes", "--since", "2999-01-01", *flags]) == 0
    assert originals(home) == 1
    assert main(["snapshots", "--prune", "--yes", *flags]) == 0
    assert originals(home) == 0


@pytest.mark.parametrize(("days", "left"), [(30, 0), (0, 1)])
@pytest.mark.parametrize("accident", ["moved", "index lost"])
def test_an_original_expires_wherever_it_is(home, monkeypatch, accident, days, left):
    save_original(home, days)
    if accident == "moved":
        (home / "projects" / "shop").rename(home / "projects" / "worktree")
    else:
        shutil.rmtree(home / LIVE_FOLDER)
    pass_days(monkeypatch, 31)
    main(["status"])
    assert originals(home) == left
