import json
import shutil
from collections import Counter

import pytest

import slimtui
from slimtui.agents.dsh.cordis.config import load_config
from slimtui.agents.homes import DEMO
from slimtui.agents.opening import open_store, refresh
from slimtui.engines.token_slimmer import SNAPSHOT_FOLDER
from slimtui.errors import SlimtuiError
from slimtui.stores.model import Original, RecoveryRead
from tests.recovery.saves import save
from tests.stores.dsh_log import DshLog
from tests.stores.views import everything


@pytest.fixture
def home(tmp_path):
    return shutil.copytree(DEMO, tmp_path / "home")


def states(store):
    found = Counter(r.original for r in store.results if r.original != Original.LOGGED)
    return found + Counter(r.recovery_read for r in store.results if r.recovery_read)


def slimmed(store):
    return [result for result in store.results if result.original == Original.SNAPSHOT]


DEMO_STATES = {"snapshot": 8, "changed": 1, "verified": 2, "unverified": 1}


def test_originals_reproduce_the_logged_text(shared):
    store = open_store(shared / "data/dsh/slimmed")
    assert states(store) == {"snapshot": 27, "changed": 1, "verified": 3, "unverified": 1}
    profiles = {"fb38c4b3": "short-lines", "73838e37": "pwsh"}
    for result in slimmed(store):
        profile = profiles.get(result.session_id[8:16], "sdk")
        options = load_config(store.homes[0].folder, profile).plugin("token-slimmer").config
        again = slimtui.slim(
            result.text.load(),
            engine="token-slimmer",
            tool=result.origin.tool,
            options=options,
            note=result.logged_notes[0],
        )
        assert again.blocks == result.logged.load()


def test_a_recovery_read_names_the_result_that_it_fetched(home):
    store = open_store(home)
    assert states(store) == DEMO_STATES
    by_call = {result.call.id: result for result in store.results}
    for result in filter(lambda result: result.recovery_read, store.results):
        is_intact = by_call[result.recovers].original == Original.SNAPSHOT
        assert is_intact == (result.recovery_read == RecoveryRead.VERIFIED)


def test_a_lone_log_finds_its_home_and_snapshots(home):
    store = open_store(home / "sessions/shop/demo-slimmed/session.v4.jsonl.zstd")
    assert (len(store.sessions), store.homes[0].folder, states(store)) == (1, home, DEMO_STATES)


def test_a_snapshot_that_changes_or_vanishes_is_noticed(home):
    store = open_store(home)
    result = slimmed(store)[0]
    block = next(home.glob(f"**/{result.logged_notes[0].split('/')[-2]}/block-0.txt"))
    block.write_bytes(block.read_bytes().swapcase())
    with pytest.raises(SlimtuiError, match="changed"):
        result.text.load()
    for later in (refresh(store), open_store(home)):
        [now] = [each for each in later.results if each.key == result.key]
        assert (now.original, now.slimmed_by) == (Original.CHANGED, "token-slimmer")
        assert (now.text.load(), now.text_stats.tokens) == (
            result.logged.load(),
            result.logged_tokens,
        )
    shutil.rmtree(home / SNAPSHOT_FOLDER)
    for later in (refresh(store), open_store(home)):
        assert states(later) == {"missing": 9, "unverified": 3}


def test_a_damaged_manifest_counts_as_a_change(home):
    for manifest in home.glob("**/manifest.json"):
        manifest.write_text("{")
    assert states(open_store(home)) == {"changed": 9, "unverified": 3}


def test_snapshots_are_found_under_a_configured_root(home, tmp_path):
    before = everything(open_store(home))
    root = shutil.move(home / SNAPSHOT_FOLDER / "demo-slimmed", tmp_path / "kept")
    with (home / "profiles/demo/cordis.patch.yml").open("a") as patch:
        patch.write(f"        recovery:\n          rootDir: {json.dumps(str(root))}\n")
    store = open_store(home)
    assert (everything(store), states(store)) == (before, DEMO_STATES)
    assert store.snapshot_roots[:2] == [home / SNAPSHOT_FOLDER, root]


def test_another_session_that_shows_slimmed_text_is_only_quoting(home):
    quoted = next(r for r in slimmed(open_store(home)) if r.origin.tool != "read")
    log = DshLog("other")
    log.step(quoted.logged.load()[0], command="cat saved.txt")
    log.step("text", "read", file_path=quoted.logged_notes[0].split(" ")[2])
    log.save(home)
    assert states(open_store(home)) == DEMO_STATES


def test_a_result_that_was_changed_without_a_marker_has_its_original(tmp_path):
    log = DshLog()
    log.step("a\nb", call_id="c1")
    log.save(tmp_path)
    root = tmp_path / SNAPSHOT_FOLDER / log.id
    save(root, b"a  \nb  ", sessionId=log.id, callId="c1")
    [result] = open_store(tmp_path).results
    assert (result.text.load(), result.logged.load()) == (["a  \nb  "], ["a\nb"])
