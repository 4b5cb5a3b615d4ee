"""One function serves a live agent and predicts for the ledger, so the two must agree."""

import os
import subprocess
import sys

import pytest

from slimtui.engines import ENGINE_NAMES, get_engine, recognise
from slimtui.engines.context import CallDetails, Context, Exchange, Origin
from slimtui.recovery.base import SimulatedRecovery
from slimtui.recovery.disk import DiskRecovery
from slimtui.recovery.locations import live_location
from slimtui.recovery.snapshots import list_snapshots
from slimtui.runtime import Bypass, slim_result
from tests.engines.texts import service_log

BLOCKS = ["\x1b[1mhalf an emoji \ud83d\x1b[0m\n" + "the same line\n" * 300 + service_log(600)]
ORIGIN = Origin("bash", "npm test")


def settings_of(engine, **values):
    return get_engine(engine).defaults().with_values(values)


def live(home, settings, origin=ORIGIN, context=Context(), session="s"):  # noqa: B008
    recovery = DiskRecovery(live_location(str(home), session), session, "c")
    return slim_result(BLOCKS, origin, settings, context, recovery)


def saved_in(home):
    return list_snapshots(home / "slimtui-results")


@pytest.mark.parametrize("engine", ENGINE_NAMES)
def test_the_original_is_saved_and_predicts_the_served_text(tmp_path, engine):
    settings, location = settings_of(engine), live_location(str(tmp_path), "s")
    served = live(tmp_path, settings)
    [snapshot] = saved_in(tmp_path)
    assert served.is_saved and served.slimmed.blocks != BLOCKS
    assert (snapshot.load(), snapshot.engine, snapshot.expires) == ({0: BLOCKS[0]}, engine, True)
    notes = [file.note for file in snapshot.files]
    again = slim_result(BLOCKS, ORIGIN, settings, recovery=SimulatedRecovery(location, notes))
    assert again.slimmed.blocks == served.slimmed.blocks
    unseen = slim_result(BLOCKS, ORIGIN, settings, recovery=SimulatedRecovery(location))
    assert unseen.slimmed.text.replace("0" * 10, snapshot.id) == served.slimmed.text
    assert recognise(served.slimmed.blocks).engine == engine


@pytest.mark.parametrize("engine", ENGINE_NAMES)
def test_a_failed_save_lets_the_original_through(tmp_path, engine):
    (tmp_path / "slimtui-results").write_text("in the way")
    served = live(tmp_path, settings_of(engine))
    assert (served.slimmed.blocks, served.bypass) == (BLOCKS, Bypass.NOT_SAVED)
    assert "slimtui-results" in served.save_error


def test_a_result_over_the_quota_passes_live_and_predicted(tmp_path):
    settings = settings_of("focus", **{"recovery.maxBytes": 999})
    simulated = SimulatedRecovery(live_location(str(tmp_path), "s"))
    assert slim_result(BLOCKS, ORIGIN, settings, recovery=simulated).bypass is Bypass.NOT_SAVED
    assert live(tmp_path, settings).bypass is Bypass.NOT_SAVED


@pytest.mark.parametrize(
    ("engine", "saves"), [("token-slimmer", [True, False, True]), ("focus", [True] * 3)]
)
def test_at_the_quota_the_plugins_engine_stops_for_that_session_and_ours_go_on(
    tmp_path, engine, saves
):
    settings = settings_of(engine, **{"recovery.maxBytes": len(BLOCKS[0]) * 3 // 2})
    assert [live(tmp_path, settings, session=session).is_saved for session in "aab"] == saves
    assert len(saved_in(tmp_path)) == (1 if all(saves) else 2)


@pytest.mark.parametrize("engine", ENGINE_NAMES)
@pytest.mark.parametrize(
    ("origin", "path"),
    [
        (
            Origin("read"),
            "c:/users/a b/.claude/projects/p/s/slimtui-results/0123456789/block-0.txt",
        ),
        (Origin("bash", r"make; type C:\x\slimtui-results\s-1\0123456789\block-0.txt"), None),
        (Origin("bash", "make && slim --store x --restore 3f2a9c1e 12-980"), None),
    ],
)
def test_fetching_lines_back_is_never_slimmed(tmp_path, engine, origin, path):
    served = live(tmp_path, settings_of(engine), origin, Context(CallDetails(path=path)))
    assert (served.slimmed.blocks, served.bypass) == (BLOCKS, Bypass.SNAPSHOT_READ)


@pytest.mark.parametrize("command", ["grep -r slimtui-results .", "git --restore abcdef"])
def test_a_command_that_only_has_such_words_is_slimmed(tmp_path, command):
    assert live(tmp_path, settings_of("focus"), Origin("bash", command)).slimmed.changed


@pytest.mark.parametrize("is_on", [True, False])
def test_a_repeated_call_passes_whole_if_the_engine_says_so(tmp_path, is_on):
    call = CallDetails(signature="x")
    context = Context(call, [Exchange(ORIGIN, call, ["earlier"])])
    served = live(tmp_path, settings_of("token-slimmer", fullTextOnRepeat=is_on), context=context)
    assert served.slimmed.changed != is_on


def test_nothing_is_saved_or_named_with_recovery_off(tmp_path):
    served = live(tmp_path, settings_of("focus", **{"recovery.enabled": False}))
    assert served.slimmed.changed and "full text" not in served.slimmed.text
    assert os.listdir(tmp_path) == []


def test_a_result_that_passes_loads_nothing_that_is_slow_to_import():
    code = "import sys, slimtui.runtime, slimtui.recovery.disk; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"sqlite3", "hashlib", "platformdirs", "dataclasses"}.intersection(loaded)
