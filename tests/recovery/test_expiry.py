import json
import os
import shutil
import subprocess
import sys
import time

import pytest

from slimtui.agents import all_agents
from slimtui.commands.expiring import expire_snapshots
from slimtui.errors import SlimtuiError
from slimtui.recovery.base import Limits
from slimtui.recovery.index import DAY_SECONDS
from slimtui.recovery.locations import INDEX, LIVE_FOLDER, Location
from slimtui.recovery.snapshots import list_snapshots
from slimtui.recovery.writing import SnapshotWriter
from tests.recovery.saves import save


def folders(root):
    return [snapshot.folder for snapshot in list_snapshots(root)]


@pytest.fixture
def later(monkeypatch):
    def move(days):
        now = time.time
        monkeypatch.setattr(time, "time", lambda: now() + days * DAY_SECONDS)

    return move


def test_at_the_quota_the_oldest_go_and_saving_goes_on(tmp_path, later):
    saved = []
    for _ in range(6):
        saved.append(save(tmp_path, bytes(1000), quota=3500, kept=False))
        later(0.01)
    assert folders(tmp_path) == saved[3:]


def test_those_that_were_asked_for_neither_go_nor_use_up_the_room(tmp_path, later):
    kept = save(tmp_path, bytes(3000), quota=3500)
    later(400)
    unasked = save(tmp_path, bytes(3000), quota=3500, kept=False)
    assert folders(tmp_path) == [kept, unasked]


@pytest.mark.parametrize(("days", "stays"), [(30, False), (32, True), (0, True)])
def test_they_expire_with_age(tmp_path, later, days, stays):
    old = save(tmp_path, kept=False)
    later(31)
    save(tmp_path, kept=False, days=days)
    assert old.exists() == stays


@pytest.mark.parametrize(("days", "stays"), [(30, False), (32, True), (0, True)])
def test_any_command_expires_them_by_the_limit_of_the_last_save(tmp_path, later, days, stays):
    store = tmp_path / LIVE_FOLDER
    kept, unasked = save(store, days=days), save(store, kept=False, days=days)
    later(31)
    expire_snapshots([tmp_path])
    assert (kept.exists(), unasked.exists()) == (True, stays)


def test_without_a_home_they_expire_in_the_usual_homes_and_in_slims_store(later, user_home):
    stores = [agent.usual_home() / LIVE_FOLDER for agent in all_agents()]
    saved = [save(store, kept=False) for store in [*stores, user_home / "data/snapshots"]]
    later(31)
    expire_snapshots(None)
    assert not any(folder.exists() for folder in saved)


@pytest.mark.parametrize("is_published", [False, True])
def test_one_that_is_being_written_is_not_pushed_out(tmp_path, is_published):
    location = Location(str(tmp_path), str(tmp_path), "")
    running = SnapshotWriter(location, location.new_id(), Limits(2500, 30))
    running.append(bytes(1000))
    if is_published:
        running.publish_unfinished({})
    finished = [save(tmp_path, bytes(1000), quota=2500, kept=False) for _ in range(3)]
    running.finish({}, [{}])
    assert [each.state() for each in list_snapshots(tmp_path)] == ["intact"] * 2
    assert finished[-1].exists()


def test_one_that_could_never_fit_pushes_none_out(tmp_path):
    small = save(tmp_path, kept=False)
    with pytest.raises(SlimtuiError, match=r"recovery\.maxBytes"):
        save(tmp_path, bytes(2000), quota=1000, kept=False)
    assert folders(tmp_path) == [small]


def test_a_save_lists_no_folder(tmp_path, monkeypatch):
    save(tmp_path, kept=False)
    for name in ("scandir", "listdir"):
        monkeypatch.setattr(os, name, lambda *_: pytest.fail("it walked the store"))
    assert save(tmp_path, kept=False).exists()
    assert save(tmp_path).exists()


@pytest.mark.parametrize("content", [None, b"not a database" * 99])
def test_a_lost_index_is_rebuilt_from_the_manifests(tmp_path, content):
    kept, first = save(tmp_path), save(tmp_path, bytes(1000), kept=False)
    (tmp_path / INDEX).unlink()
    if content:
        (tmp_path / INDEX).write_bytes(content)
    save(tmp_path, bytes(1000), quota=1500, kept=False)
    assert (kept.exists(), first.exists()) == (True, False)


def test_folders_deleted_by_hand_make_room_for_asked_saves(tmp_path):
    first = save(tmp_path, bytes(1000), quota=1500)
    with pytest.raises(SlimtuiError, match="--prune"):
        save(tmp_path, bytes(1000), quota=1500)
    shutil.rmtree(first)
    assert [save(tmp_path, bytes(1000), quota=1500)] == folders(tmp_path)


def test_expiry_deletes_only_a_snapshots_own_files(tmp_path, later):
    annotated, rescued = save(tmp_path, kept=False), save(tmp_path, kept=False)
    (annotated / "my notes.txt").write_text("mine")
    manifest = json.loads((rescued / "manifest.json").read_text())
    (rescued / "manifest.json").write_text(json.dumps(manifest | {"expires": False}))
    later(31)
    save(tmp_path, kept=False)
    assert os.listdir(annotated) == ["my notes.txt"]
    assert rescued in folders(tmp_path)


@pytest.mark.skipif(os.name != "posix", reason="needs signals")
def test_what_a_killed_save_leaves_is_listed_as_damaged_and_expires(tmp_path, later):
    script = (
        "import os, sys; from tests.recovery.saves import save\n"
        "os.replace = lambda *_: os.kill(os.getpid(), 9)\n"
        "save(sys.argv[1], bytes(900), kept=False)"
    )
    assert subprocess.run([sys.executable, "-c", script, tmp_path]).returncode == -9
    assert list(tmp_path.rglob("block-0.txt"))
    assert [each.state() for each in list_snapshots(tmp_path)] == ["changed"]
    later(0.01)
    folder = save(tmp_path, b"y" * 900, quota=1000, kept=False)
    assert [path for path in tmp_path.iterdir() if path.is_dir()] == [folder]
