"""What `slim` or a live engine served is recorded as slimmed, in every agent's log."""

import json
import re
import shutil
import subprocess
import tarfile

import pytest

from slimtui.agents import get_agent
from slimtui.agents.opening import open_store, refresh
from slimtui.engines import get_engine
from slimtui.engines.context import Origin
from slimtui.engines.text.measure import tokens
from slimtui.ledger.predictor import Predictor
from slimtui.recovery.disk import DiskRecovery
from slimtui.runtime import slim_result
from slimtui.stores.model import Original, RecoveryRead
from tests.commands.test_slim import SLIM, TEXT, python
from tests.commands.test_snapshots import RELEASED
from tests.stores.agent_rows import claude_step, codex, codex_step, save
from tests.stores.dsh_log import DshLog

COMMAND = "cd app && slim -- npm test"


@pytest.fixture
def wrapped(tmp_path):
    """Runs `slim`, and gives both its streams as an agent's shell tool would."""

    def run(text=TEXT, *flags):
        script = python("import sys; sys.stdout.buffer.write(sys.stdin.buffer.read())")
        command = [*SLIM, *map(str, flags), *script]
        return subprocess.check_output(
            command, input=text.encode(), stderr=subprocess.STDOUT
        ).decode()

    return run


def claude_log(home, *steps):
    rows = [
        row
        for number, (text, arguments) in enumerate(steps)
        for row in claude_step(f"m{number}", f"c{number}", text, second=number, **arguments)
    ]
    return save(home / "projects/-w/a.jsonl", rows)


def shell(text, command=COMMAND):
    return text, {"command": command}


def results(home, *steps):
    claude_log(home, *steps)
    return open_store(home).results


def totals(store):
    return Predictor(store).forecast(get_engine("focus").defaults()).totals


def restore_command(printed):
    return re.search(r"slim --restore \S+", printed)[0] + " 20-29"


def test_a_claude_code_log_shows_the_original_and_the_recorded_saving(tmp_path, wrapped):
    printed = wrapped().rstrip()
    for _cold_then_warm in range(2):
        claude_log(tmp_path, shell(printed))
        [result] = open_store(tmp_path).results
        assert (result.original, result.slimmed_by) == (Original.SNAPSHOT, "focus")
        assert (result.text.load(), result.logged.load()) == ([TEXT.rstrip()], [printed])
        assert result.text_stats.tokens == tokens(TEXT.rstrip()) > 5 * result.logged_tokens


def test_codex_and_dsh_logs_do_too(tmp_path, wrapped):
    printed = wrapped()
    header = "Chunk ID: 1\nWall time: 1 seconds\nProcess exited with code 0\nOutput:\n"
    rows = [
        codex("session_meta", id="a", cwd="/w"),
        *codex_step("c", header + printed, cmd=COMMAND),
    ]
    [result] = open_store(save(tmp_path / "codex/log.jsonl", rows)).results
    assert result.text.load()[0].endswith(TEXT)
    log = DshLog()
    log.step(printed + "[exit code: 1]", command=COMMAND)
    log.save(tmp_path / "dsh")
    assert open_store(tmp_path / "dsh").results[0].text.load() == [TEXT + "[exit code: 1]"]


def test_output_that_a_script_printed_as_json_is_restored_as_json(tmp_path, wrapped):
    printed = json.dumps({"output": wrapped() + wrapped(), "exit_code": 0}, ensure_ascii=False)
    [result] = results(tmp_path, shell(printed))
    assert json.loads(result.text.load()[0]) == {"output": TEXT * 2, "exit_code": 0}


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_other_output_around_several_runs_stays(tmp_path, wrapped, line_end):
    other = TEXT.replace("cache", "disk")
    second = wrapped(other, "--save-original", tmp_path / "it's mine")
    printed = f"Exit code 1\n{wrapped()}between\n{second}done".replace("\n", line_end)
    [result] = results(tmp_path, shell(printed))
    restored = result.text.load()[0].replace("\r", "")
    assert restored == f"Exit code 1\n{TEXT}between\n{other}done"


def test_output_that_is_only_quoted_is_ordinary_text(tmp_path, wrapped):
    printed = wrapped()
    read = printed, {"tool": "Read", "file_path": "/w/out.txt"}
    found = results(tmp_path, shell(printed, "cat out.txt"), read, shell(printed), shell(printed))
    assert [result.slimmed_by for result in found] == [None, None, "focus", None]


def test_output_that_a_pipe_cut_is_not_given_the_whole_original(tmp_path, wrapped):
    printed = wrapped()
    head = printed[: printed.index("⟫\n") + 2]
    [result] = results(tmp_path, shell(head, "slim -- npm test | head -n 2"))
    assert (result.original, result.text.load()) == (Original.MISSING, [head])


def test_fetching_lines_back_is_counted_and_a_lost_snapshot_is_noticed(
    tmp_path, wrapped, user_home
):
    printed = wrapped()
    claude_log(tmp_path, shell(printed), shell("ten lines", restore_command(printed)))
    store = open_store(tmp_path)
    assert (store.results[1].recovery_read, store.results[1].recovers) == (
        RecoveryRead.VERIFIED,
        "c0",
    )
    found = totals(store)
    assert (found.recoveryBypassed, found.recoveryUnverified, found.fetchedAgain) == (1, 0, 1)
    shutil.rmtree(user_home / "data")
    for later in (refresh(store), open_store(tmp_path)):
        assert later.results[0].original is Original.MISSING
        found = totals(later)
        assert (found.recoveryBypassed, found.recoveryUnverified, found.fetchedAgain) == (0, 1, 1)


def test_the_output_of_version_0_1_is_found(tmp_path, user_home):
    with tarfile.open(RELEASED) as archive:
        archive.extractall(user_home / "data", filter="data")
    printed = (user_home / "data/printed.txt").read_text(encoding="utf-8")
    [result] = results(tmp_path, shell(f"Exit code 1\n{printed}done"))
    first, *lines, last = result.text.load()[0].split("\n")
    assert (first, len(lines), last) == ("Exit code 1", 60, "done")


def serve_live(home, log_path, engine):
    location = get_agent("claude").snapshot_location(str(home), "a", str(log_path))
    recovery = DiskRecovery(location, "a", "c0")
    settings = get_engine(engine).defaults().with_values({"maxResultTokens": 900})
    served = slim_result([TEXT], Origin("bash", "make"), settings, recovery=recovery)
    return served.slimmed.text, settings, f"{recovery.folder}/block-0.txt"


@pytest.mark.parametrize("engine", ["focus", "once", "token-slimmer"])
def test_a_live_result_is_predicted_byte_for_byte_even_after_a_move(tmp_path, engine):
    home = tmp_path / "home"
    served, settings, path = serve_live(home, claude_log(home), engine)
    claude_log(home, shell(served, "make"), (TEXT, {"tool": "Read", "file_path": path}))
    store = open_store(shutil.move(home, tmp_path / "moved far away"))
    slimmed, fetch = store.results
    assert (slimmed.slimmed_by, slimmed.text.load()) == (engine, [TEXT])
    assert (fetch.recovery_read, fetch.recovers) == (RecoveryRead.VERIFIED, "c0")
    assert [Predictor(store).slim(each, settings).text for each in store.results] == [served, TEXT]


def test_a_save_whose_answer_came_too_late_is_no_saving(tmp_path):
    serve_live(tmp_path, claude_log(tmp_path), "focus")
    [result] = results(tmp_path, shell(TEXT, "make"))
    assert (result.original, result.slimmed_by) == (Original.LOGGED, None)
