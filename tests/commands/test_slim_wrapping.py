"""`slim -- COMMAND` with commands that hang, ask, run long, are killed or leave a server."""

import os
import re
import signal
import subprocess
import time
from subprocess import PIPE

import pytest

from slimtui.commands.slim.early_output import EarlyOutput
from slimtui.engines.text.measure import tokens
from slimtui.recovery.locations import INDEX
from slimtui.recovery.snapshots import list_snapshots
from tests.commands.test_slim import LOG, SLIM, TEXT, posix, python, slim

EAGER = "import slimtui.commands.slim.wrapping as w; w.SHOW_AFTER_SECONDS = 0"
MARKER = r"⟪… the rest follows.*--restore (\S+) .*⟫\n"


@pytest.fixture
def store(user_home):
    return user_home / "data/snapshots"


@pytest.fixture
def log(tmp_path):
    (tmp_path / "build.log").write_bytes(LOG)
    return tmp_path / "build.log"


def start(*arguments, setup=EAGER):
    command = [SLIM[0], "-c", f"{setup}; {SLIM[2]}", *map(str, arguments)]
    return subprocess.Popen(command, stdin=PIPE, stdout=PIPE, stderr=PIPE, bufsize=0)


def prints_and_waits(log, then=""):
    return python(
        f"import sys; sys.stdout.buffer.write(open({str(log)!r}, 'rb').read()); input(); {then}"
    )


def read_until(run, ending):
    seen = b""
    while not seen.endswith(ending.encode()):
        seen += (byte := run.stdout.read(1))
        assert byte, seen
    return seen.decode()


def eventually(condition):
    deadline = time.monotonic() + 20
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_a_prompt_is_shown_while_the_command_waits_and_gets_no_marker(store):
    with start(*python("print('hello', input('code? '))"), setup="pass") as run:
        assert read_until(run, "? ") == "code? "
        out, err = run.communicate(b"7\n")
    assert (out.strip(), err, list_snapshots(store)) == (b"hello 7", b"", [])


@posix
def test_a_command_that_closes_its_output_and_goes_on_is_shown_too():
    with start("--", "sh", "-c", "echo ready; exec >/dev/null 2>&1; read answer") as run:
        assert read_until(run, "\n") == "ready\n"
        assert run.communicate(b"\n") == (b"", b"")


@pytest.mark.parametrize("engine", ["focus", "token-slimmer"])
def test_the_opening_comes_early_and_the_markers_still_name_the_snapshots_lines(log, engine):
    with start("--engine", engine, "-b", 1000, *prints_and_waits(log)) as run:
        early = read_until(run, "⟫\n")
        snapshot_id = re.search(MARKER, early)[1]
        assert slim("--restore", snapshot_id).stdout == LOG
        out, err = run.communicate(b"\n")
    assert 200 < tokens(re.sub(MARKER, "", early)) <= 250
    assert tokens(early + (out + err).decode()) <= 1000
    rows = TEXT.splitlines(keepends=True)

    def fetch(marker):
        return "".join(rows[int(marker[1]) - 1 : int(marker[2] or marker[1])])

    served = re.sub(MARKER, "", early) + out.decode()
    assert re.sub(r"⟪.*?lines? (\d+)(?:-(\d+))?.*\n?", fetch, served) == TEXT


def test_output_past_the_share_but_within_the_budget_all_comes(log):
    log.write_bytes(LOG[:4000])
    with start(*prints_and_waits(log)) as run:
        early = read_until(run, "⟫\n")
        out = run.communicate(b"\n")[0]
    assert re.sub(MARKER, "", early).encode() + out == LOG[:4000]


def test_a_large_ending_after_a_short_opening_is_slimmed_within_the_budget():
    script = "input('ready? '); [print('row', n, 'was written') for n in range(5000)]"
    with start("-b", 500, *python(script), setup=f"{EAGER}; w.SETTLE_SECONDS = 1") as run:
        early = read_until(run, "? ")
        out = run.communicate(b"\n")[0].decode()
    assert "row 4999 was" in out
    assert tokens(early + out) <= 500


@pytest.mark.parametrize("budget", [1, 30, 45, 200])
def test_the_early_output_keeps_to_any_budget_and_tears_no_character(budget):
    early, output, printed = EarlyOutput(budget), bytearray(), b""
    for byte in ("订单 ok " * 200).encode():
        output.append(byte)
        printed += (
            early.advance(output, f"slim --restore {'0' * 36}", is_last=False).decode().encode()
        )
    assert early.is_full
    assert printed.decode() == "".join(early.shown)
    assert tokens(printed.decode()) <= budget


@posix
def test_a_killed_run_leaves_its_output_in_the_snapshot(log, store):
    with start(*prints_and_waits(log), setup="pass") as run:
        eventually(lambda: [s.total_bytes for s in list_snapshots(store)] == [len(LOG)])
        run.kill()
    restored = slim("--restore", list_snapshots(store)[0].id)
    assert (restored.returncode, restored.stdout) == (0, LOG)
    assert b"so far" in restored.stderr


@posix
@pytest.mark.parametrize("flags", [[], ["--no-save"]])
def test_a_signal_during_the_slimming_loses_nothing(log, flags):
    setup = (
        "import os, time, slimtui.runtime as r\n"
        "r.slim_result = lambda *a, **k: (os.kill(os.getpid(), 15), time.sleep(20))"
    )
    with start(*flags, "--", "cat", log, setup=setup) as run:
        out = run.communicate()[0]
    assert run.returncode == 128 + signal.SIGTERM
    if not flags:
        out = slim("--restore", re.search(rb"--restore (\S+)", out)[1].decode()).stdout
    assert out == LOG


@posix
def test_a_server_left_running_lives_on_and_its_output_is_kept(tmp_path, store):
    go, done = tmp_path / "go", tmp_path / "done"
    server = f"until [ -e {go} ]; do sleep .05; done; echo late; echo later; touch {done}"
    result = slim("--", "sh", "-c", f"({server}) & echo started")
    go.touch()
    assert (result.returncode, result.stdout) == (0, b"started\n")
    eventually(done.exists)
    eventually(lambda: [s.is_unfinished for s in list_snapshots(store)] == [False])
    snapshot_id = re.search(rb"--restore (\S+)", result.stderr)[1].decode()
    assert slim("--restore", snapshot_id).stdout == b"late\nlater\n"


def test_slimming_goes_on_at_the_quota(log, store):
    for _ in range(4):
        done = slim("--set", "recovery.maxBytes=130000", *prints_and_waits(log), data=b"\n")
        assert tokens(done.stdout.decode()) <= 2000
    assert len(list_snapshots(store)) == 2


def test_old_snapshots_go_even_if_nothing_new_is_saved(log, store):
    slim(*prints_and_waits(log), data=b"\n")
    setup = "import time; now = time.time; time.time = lambda: now() + 31 * 86400"
    with start(*python("pass"), setup=setup) as run:
        run.communicate()
    assert os.listdir(store) == [INDEX]


def test_with_no_budget_the_output_is_not_held_back(log):
    with start("-b", 0, *prints_and_waits(log)) as run:
        assert read_until(run, TEXT[-60:]) == TEXT
        assert run.communicate(b"\n") == (b"", b"")


def test_a_store_that_cannot_be_written_gives_the_whole_output(log):
    with start("--save-original", log / "x", *prints_and_waits(log)) as run:
        early = read_until(run, "⟫\n")
        out, err = run.communicate(b"\n")
    assert "--restore" not in early
    assert re.sub("⟪.*\n", "", early).encode() + out == LOG
    assert b"went out unchanged" in err


@posix
def test_the_command_starts_as_a_shell_would_start_it(tmp_path):
    script = tmp_path / "no first line.sh"
    script.write_text('cat "/dev/fd/$1"')
    script.chmod(0o755)
    reading, writing = os.pipe()
    os.write(writing, b"inherited")
    os.close(writing)
    with open(reading, "rb"):
        printed = subprocess.check_output([*SLIM, "--", script, str(reading)], pass_fds=[reading])
    assert printed == b"inherited"


def test_an_unfinished_line_that_was_shown_is_not_repeated(log):
    rest = f"sys.stdout.buffer.write(b'done\\n' + open({str(log)!r}, 'rb').read())"
    with start(*python(f"import sys; input('Building... '); {rest}")) as run:
        read_until(run, "Building... ")
        out, _err = run.communicate(b"\n")
    assert out.startswith(b"done\n")
    assert "⟪".encode() in out


@posix
def test_a_runaway_command_that_is_stopped_is_not_slimmed_at_length(store):
    with start(*python("print('y\\n' * 600_000, end=''); input()")) as run:
        read_until(run, "⟫\n")
        eventually(lambda: [each.total_bytes for each in list_snapshots(store)] == [1_200_000])
        run.terminate()
        assert (run.wait(), run.stdout.read()) == (128 + signal.SIGTERM, b"")
    assert list_snapshots(store)[0].total_bytes == 1_200_000


@pytest.mark.parametrize("written", ["2-3", "lines 2-3", "2–3"])
def test_a_range_is_taken_as_a_marker_writes_it(log, written):
    saved = slim("--set", "recovery.enabled=true", log).stdout
    snapshot_id = re.search(rb"--restore (\S+)", saved)[1].decode()
    assert slim("--restore", snapshot_id, written).stdout == b"".join(LOG.splitlines(True)[1:3])


def test_the_opening_shows_only_a_few_passing_tests():
    output = bytearray("".join(f"✔ case {number} (5ms)\n" for number in range(40)).encode())
    shown = EarlyOutput(2000).advance(output, None, is_last=False).decode()
    assert shown.count("✔") == 3
    assert "the rest follows" in shown
