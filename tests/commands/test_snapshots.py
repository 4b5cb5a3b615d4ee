import json
import shutil
import tarfile
import time
from pathlib import Path

import pytest

from slimtui.agents.homes import DEMO
from slimtui.commands import slim
from slimtui.commands.main import main
from slimtui.recovery.snapshots import list_snapshots
from tests.recovery.saves import save

RELEASED = Path(__file__).parents[1] / "data/snapshots-0.1.0.tar.xz"
"""Two snapshots and the output of `slim`, as version 0.1.0 wrote them."""


@pytest.fixture
def run(capfd):
    def run_snapshots(*arguments):
        return main(["snapshots", *map(str, arguments)]), *capfd.readouterr()

    return run_snapshots


@pytest.fixture
def store(user_home):
    with tarfile.open(RELEASED) as archive:
        archive.extractall(user_home / "data", filter="data")
    return user_home / "data/snapshots"


def test_those_of_version_0_1_open_and_outlive_any_quota(store, capfdbinary):
    old = list_snapshots(store)
    for _ in range(3):
        save(store, bytes(900), quota=1000, kept=False, days=1)
    assert [snapshot.state() for snapshot in old] == ["intact"] * 2
    for snapshot in old:
        assert slim.main(["--restore", snapshot.id, "--offset", "31", "--limit", "1"]) == 0
        assert capfdbinary.readouterr().out.decode() == "ERROR 连接被拒绝\n"


def test_slims_store_is_listed_beside_the_agents(run, store):
    save(store, kept=False, command="npm test")
    assert "npm test" in run()[1]
    rows = json.loads(run("--demo", "--json")[1])["snapshots"]
    assert [row["expires"] for row in rows if not row["callId"]] == [False, False, True]
    assert len(rows) == 12


def test_pruning_asks_first_and_deletes_only_snapshots(run, store, tmp_path):
    home = shutil.copytree(DEMO, tmp_path / "home")
    (store / "app").mkdir()
    (store / "app/manifest.json").write_text('{"files": []}')
    status, _out, err = run("--home", home, "--prune")
    assert (status, "--yes" in err, len(list_snapshots(store))) == (1, True, 3)
    assert len(json.loads(run("--home", home, "--prune", "--yes", "--json")[1])["deleted"]) == 11
    assert not list(home.rglob("block-0.txt"))
    assert [snapshot.id for snapshot in list_snapshots(store)] == ["app"]


def test_pruning_never_touches_the_demo(run):
    assert json.loads(run("--demo", "--prune", "--yes", "--json")[1])["deleted"] == []


def test_pruning_can_be_narrowed_by_age_or_id(run, tmp_path, monkeypatch):
    old, now = save(tmp_path), time.time
    monkeypatch.setattr(time, "time", lambda: now() + 10 * 86400)
    chosen, other = save(tmp_path), save(tmp_path)
    run("--store", tmp_path, "--prune", "--yes", "--older-than", 7)
    assert (old.exists(), chosen.exists()) == (False, True)
    run(chosen.name[:12], "--store", tmp_path, "--prune", "--yes")
    assert [snapshot.folder for snapshot in list_snapshots(tmp_path)] == [other]


def test_one_snapshot_is_counted_in_the_singular(run, tmp_path):
    save(tmp_path)
    assert "1 snapshot of 7 bytes" in run("--store", tmp_path)[1]
    assert run("--store", tmp_path, "--prune", "--yes", "--older-than=-1")[0] == 1
    assert "Deleted 1 snapshot of" in run("--store", tmp_path, "--prune", "--yes")[1]
