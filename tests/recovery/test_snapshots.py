import json
import os
import shutil
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

from slimtui.errors import SlimtuiError
from slimtui.recovery.locations import session_folder
from slimtui.recovery.snapshots import SnapshotError, find_snapshot, list_snapshots
from tests.recovery.saves import save

posix = pytest.mark.skipif(os.name != "posix", reason="needs links, modes and signals")


def edit_block(folder, **changes):
    manifest = json.loads((folder / "manifest.json").read_text())
    manifest["files"][0].update(changes)
    (folder / "manifest.json").write_text(json.dumps(manifest))


def test_the_plugins_snapshots_are_found_although_their_paths_lead_nowhere(shared):
    snapshots = list_snapshots(shared / "data/dsh/slimmed/token-slimmer-results")
    assert Counter(snapshot.state() for snapshot in snapshots) == {"intact": 27, "changed": 1}
    assert all(s.folder.parent.name == session_folder(s.session_id) for s in snapshots)
    assert all(snapshot.call_id and snapshot.created for snapshot in snapshots)


def test_a_session_folder_is_named_as_on_node():
    assert session_folder("a/b 错😀.") == "a_b____."
    assert session_folder("x" * 99) == "x" * 64


def test_both_layouts_are_listed(tmp_path):
    folders = {save(tmp_path), save(tmp_path / "session")}
    assert {snapshot.folder for snapshot in list_snapshots(tmp_path)} == folders
    assert list_snapshots(tmp_path / "nowhere") == []


def test_a_changed_or_missing_block_is_not_served(tmp_path):
    block = save(tmp_path) / "block-0.txt"
    [snapshot] = list_snapshots(tmp_path)
    assert snapshot.load() == {0: "one\ntwo"}
    block.write_bytes(b"one\ntoo")
    with pytest.raises(SnapshotError, match="has changed"):
        snapshot.load()
    block.unlink()
    assert snapshot.state() == "missing"


@pytest.mark.parametrize(
    "manifest", ["", "[]", "null", '{"files": [1]}', '{"files": 1}', "[" * 9999]
)
def test_a_damaged_manifest_does_not_stop_the_listing(tmp_path, manifest):
    save(tmp_path)
    (save(tmp_path) / "manifest.json").write_text(manifest)
    damaged, sound = list_snapshots(tmp_path)
    assert (damaged.state(), sound.state()) == ("changed", "intact")
    assert "manifest.json" in damaged.problem


@pytest.mark.parametrize("path", ["../../outside.txt", "..\\..\\outside.txt", "{outside}", "C:x"])
def test_a_manifest_cannot_name_a_file_outside(tmp_path, path):
    outside = tmp_path / "outside.txt"
    outside.write_bytes(b"one\ntwo")
    edit_block(save(tmp_path / "store"), path=path.format(outside=outside))
    with pytest.raises(SnapshotError):
        list_snapshots(tmp_path / "store")[0].load()


@posix
def test_links_are_not_followed(tmp_path):
    outside, inside = save(tmp_path / "outside"), save(tmp_path / "store")
    (tmp_path / "store" / outside.name).symlink_to(outside)
    (tmp_path / "store/session").symlink_to(outside.parent)
    (inside / "block-0.txt").unlink()
    (inside / "block-0.txt").symlink_to(outside / "block-0.txt")
    assert [(s.id, s.state()) for s in list_snapshots(inside.parent)] == [(inside.name, "changed")]


def test_an_id_is_matched_by_its_start_and_never_used_as_a_path(tmp_path):
    store = tmp_path / "store"
    for root, name in ((store, "ab1"), (store, "ab2"), (tmp_path, "outside")):
        save(root, snapshot_id=name + "0")
    assert find_snapshot(store, "ab1").id == "ab10"
    for bad in ("ab", "", "../outside0", str(tmp_path / "outside0")):
        with pytest.raises(SlimtuiError):
            find_snapshot(store, bad)


@posix
def test_only_the_owner_can_read_a_snapshot(tmp_path):
    save(tmp_path / "store")
    assert not any(path.stat().st_mode & 0o077 for path in tmp_path.rglob("*"))


def test_parallel_saves_fill_the_quota_and_never_pass_it(tmp_path):
    def attempt(_):
        try:
            return save(tmp_path, b"x" * 10_000, quota=35_000)
        except SlimtuiError:
            return None

    with ThreadPoolExecutor(8) as pool:
        saved = set(pool.map(attempt, range(8))) - {None}
    assert len(saved) == 3
    assert {s.folder for s in list_snapshots(tmp_path) if s.state() == "intact"} == saved


def test_a_moved_store_still_works(tmp_path):
    folder = save(tmp_path / "old")
    shutil.move(tmp_path / "old", tmp_path / "new")
    assert find_snapshot(tmp_path / "new", folder.name).load() == {0: "one\ntwo"}
