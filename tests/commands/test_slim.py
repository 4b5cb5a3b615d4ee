"""The `slim` command as its users run it: in a process of its own, through real pipes."""

import json
import os
import random
import re
import shlex
import signal
import subprocess
import sys
import time
from subprocess import PIPE

import pytest

from slimtui.commands import slim as command
from slimtui.commands.slim.arguments import read_arguments
from slimtui.commands.slim.child import CannotRun, for_windows
from slimtui.commands.slim.flags import parse
from slimtui.engines.text.measure import tokens
from slimtui.recovery.snapshots import list_snapshots

SLIM = [sys.executable, "-c", "from slimtui.commands.slim import main; raise SystemExit(main())"]
FAILURE = "TypeError: 连接被拒绝\n"
ROWS = [f"INFO request {number} served from the cache in good time\n" for number in range(900)]
TEXT = "".join([*ROWS[:400], FAILURE, *ROWS[400:]])
LOG = TEXT.encode()
NOISE = random.Random(1).randbytes(1_500_000)

posix = pytest.mark.skipif(os.name != "posix", reason="needs signals and terminals")


def slim(*arguments, data=b""):
    done = subprocess.run([*SLIM, *map(str, arguments)], input=data, capture_output=True)
    assert b"Traceback" not in done.stderr
    assert b"internal error" not in done.stderr
    return done


def python(script):
    return ["--", sys.executable, "-uc", script]


def wait_for(path):
    deadline = time.monotonic() + 20
    while not path.exists():
        assert time.monotonic() < deadline
        time.sleep(0.01)
    time.sleep(0.05)


@pytest.fixture
def here(capfdbinary):
    """Run in this process, which is quicker."""

    def run(*arguments):
        return command.main(list(map(str, arguments))), *capfdbinary.readouterr()

    return run


@pytest.fixture
def log(tmp_path):
    path = tmp_path / "build.log"
    path.write_bytes(LOG)
    return path


@pytest.mark.parametrize("arguments", [[], ["a.log"], ["-"], ["--", "make", "-j", "--", "all"]])
def test_a_run_without_flags_is_read_as_the_parser_would_read_it(arguments):
    assert vars(read_arguments(arguments)) == vars(parse(arguments))


def test_a_pipe_is_cut_to_its_budget_and_keeps_the_failure():
    done = slim("-b", 300, data=LOG)
    assert (done.returncode, done.stderr) == (0, b"")
    assert FAILURE.encode() in done.stdout
    assert tokens(done.stdout.decode()) <= 300


@pytest.mark.parametrize("data", [b"", b"no newline", b"\xef\xbb\xbfa\r\nb\xff\r"])
def test_a_pipe_within_budget_passes_byte_for_byte(data):
    done = slim(data=data)
    assert (done.returncode, done.stdout) == (3, data)


def test_kept_lines_keep_bytes_that_are_not_utf8():
    done = slim(data=TEXT.encode("gb18030"))
    assert done.returncode == 0
    assert FAILURE.encode("gb18030") in done.stdout


@pytest.mark.parametrize("data", [NOISE, TEXT.encode("utf-16")], ids=["binary", "utf-16"])
def test_a_pipe_without_lines_passes_whole(data):
    done = slim(data=data)
    assert (done.returncode, done.stdout) == (3, data)


@pytest.mark.parametrize("codec", ["utf-8", "utf-8-sig", "utf-16", "gb18030"])
def test_a_windows_file_gives_the_clean_result_and_is_restored_exactly(here, log, codec):
    clean = here(log)[1]
    data = TEXT.replace("\n", "\r\n").encode(codec)
    log.write_bytes(data)
    assert here(log)[1] == clean
    here(log, "--save-original", log.parent)
    restore = ("--restore", list_snapshots(log.parent)[0].id, "--store", log.parent)
    assert here(*restore)[1] == data
    assert here(*restore, "--offset", 401, "--limit", 1)[1].decode() == FAILURE[:-1] + "\r\n"


def test_a_file_within_budget_keeps_its_line_ends(here, log):
    log.write_bytes(b"one\r\ntwo\r\n")
    assert here("-f", log) == (3, b"one\r\ntwo\r\n", b"")


@pytest.mark.parametrize("engine", ["focus", "token-slimmer"])
def test_json_has_the_figures_and_stderr_only_the_text(here, log, engine):
    status, out, err = here(log, "--json", "--engine", engine, "--save-original", log.parent)
    figures = json.loads(out)
    assert (status, figures["changed"], figures["type"]) == (0, True, "log")
    assert (figures["tokensIn"], figures["tokensOut"]) == (tokens(TEXT), tokens(err.decode()))
    assert (figures["linesIn"], figures["linesOut"]) == (902, err.count(b"\n") + 1)
    assert figures["recovery"]["artifactId"].encode() in err
    assert b"not saved" not in err


def test_intent_is_never_guessed_from_the_input(here, log):
    log.write_bytes(b"why did it fail? debug and fix\n" + LOG)
    flags = (log, "--json", "--engine", "token-slimmer")
    plain, asked = (json.loads(here(*flags, *more)[1]) for more in ([], ["--intent"]))
    assert (plain["analysisIntent"], asked["analysisIntent"]) == (False, True)
    assert asked["tokensOut"] > plain["tokensOut"]


@pytest.mark.parametrize("kind", ["generic", "read"])
def test_following_the_markers_gives_every_line_back(here, log, kind):
    text = "".join(f"{number}: {row}" for number, row in enumerate(ROWS, 50))
    if kind == "read":
        text = f"<path>a.log</path>\n<type>file</type>\n<content>\n{text}</content>"
    log.write_bytes(text.encode())
    _, out, err = here(log, "-k", kind, "-b", 500, "--save-original", log.parent / "my store")
    restore = shlex.split(re.search(r"slim (--restore .*) --lines", out.decode())[1])
    assert restore[1].encode() in err

    def fetch(marker):
        return here(*restore, "--lines", marker[1])[1].decode()

    assert re.sub(r"⟪… (?:file )?lines? ([\d-]+) omitted.*\n?", fetch, out.decode()) == text


def test_a_range_is_taken_as_a_marker_writes_it(here, log):
    here(log, "--save-original", log.parent)
    restore = ("--restore", list_snapshots(log.parent)[0].id[:8])
    for flags in (["12-98"], ["--lines", "12-98"], ["--offset", "12-98"]):
        assert here(*restore, *flags, "--store", log.parent)[1].decode() == "".join(ROWS[11:98])
    assert here(*restore, "--store", log.parent, 401, "--chars", "12-13")[1].decode() == "连接"


def test_recovery_can_be_switched_on_for_a_pipe():
    done = slim("--set", "recovery.enabled=true", data=LOG)
    assert slim("--restore", re.search(rb"--restore (\S+)", done.stdout)[1].decode()).stdout == LOG


def test_a_file_with_cr_alone_has_the_same_lines(log):
    expected = slim(log).stdout
    log.write_bytes(LOG.replace(b"\n", b"\r"))
    assert slim(log).stdout == expected
    store = log.with_name("store")
    saved = re.search(rb"original as (\S+)", slim(log, "--save-original", store).stderr)[1]
    restored = slim("--restore", saved.decode(), "2-3", "--store", store).stdout.decode()
    assert restored == "".join(ROWS[1:3]).replace("\n", "\r")


def test_a_named_encoding_reads_a_file_or_a_pipe(log):
    log.write_bytes("CONFIGURAÇÃO".encode("cp1252"))
    assert b"--encoding" in slim(log).stderr
    assert slim(log, "--encoding", "cp1252").stdout.decode() == "CONFIGURAÇÃO"
    assert slim("--encoding", "cp1252", data=log.read_bytes()).stdout.decode() == "CONFIGURAÇÃO"


def test_the_plugins_snapshots_are_restored_by_their_markers_numbers(here, shared):
    store = shared / "data/dsh/slimmed/token-slimmer-results"
    for snapshot in list_snapshots(store):
        data = (snapshot.folder / "block-0.txt").read_bytes()
        restore = ("--restore", snapshot.id, "--store", store, "--block", 0)
        assert here(*restore)[:2] == ((0, data) if snapshot.state() == "intact" else (1, b""))
        if data.startswith(b"<path>") and b"\n200: " in data and snapshot.state() == "intact":
            assert here(*restore, "--offset", 200)[1].startswith(b"200: ")


def test_a_failed_save_sends_the_original_with_the_reason(here, log):
    status, out, err = here(log, "--save-original", log / "below a file")
    assert (status, out) == (1, LOG)
    assert b"went out unchanged" in err
    assert log.name.encode() in err
    flags = ("--save-original", log.parent / "store", "--set", "recovery.maxBytes=99", "--json")
    figures = json.loads(here(log, *flags)[1])
    assert (figures["changed"], figures["recovery"]) == (False, None)
    assert "quota" in figures["recoveryUnavailable"]


def test_parallel_runs_each_keep_a_snapshot(log):
    flags = [log, "--save-original", log.parent]
    runs = [subprocess.Popen([*SLIM, *flags], stdout=subprocess.DEVNULL) for _ in range(4)]
    assert [run.wait() for run in runs] == [0] * 4
    assert [snapshot.load() for snapshot in list_snapshots(log.parent)] == [{0: TEXT}] * 4


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("-b -1", "whole number"),
        ("--offset 3", "needs --restore"),
        ("--restore 123 9-3", "not a range"),
        ("--restore 123 3-9 --limit 2", "one range"),
        ("--encoding nope", "no encoding nope"),
        ("--", "must follow"),
        ("a -- b", "only one of"),
        ("--set nope=1", "no option nope"),
        ("--engine noise-filter -b 9", "no budget"),
        ("--restore 123", "no snapshot 123"),
        ("missing\x1b[2J.log", "missing.log"),
    ],
)
def test_bad_usage_is_named(here, arguments, cause):
    status, out, err = here(*arguments.split())
    assert (status, out) == (1, b"")
    assert cause in err.decode()


def test_past_the_limit_a_file_is_refused_and_a_commands_output_passes(here, log, monkeypatch):
    monkeypatch.setattr(command, "MAX_INPUT_BYTES", 1000)
    assert here(log)[:2] == (1, b"")
    assert here(log, "--full")[:2] == (3, LOG)
    assert here(*python("print('x' * 300_000, end='')"))[:2] == (0, b"x" * 300_000)


@posix
def test_full_is_exact_into_a_slow_pipe_that_does_not_block(log):
    log.write_bytes(NOISE)
    reading, writing = os.pipe()
    os.set_blocking(writing, False)
    with subprocess.Popen([*SLIM, "--full", log], stdout=writing), open(reading, "rb") as pipe:
        os.close(writing)
        first = pipe.read(1)
        time.sleep(0.1)
        assert first + pipe.read() == NOISE


@pytest.mark.parametrize("endless", [False, True])
def test_a_closed_pipe_ends_it_quietly(log, endless):
    log.write_bytes(NOISE)
    source = python("while True: print('y' * 999)") if endless else [log]
    with subprocess.Popen([*SLIM, "--full", *source], stdout=PIPE, stderr=PIPE) as run:
        run.stdout.read(10)
        run.stdout.close()
        assert run.stderr.read() == b""


@posix
def test_a_terminal_gets_no_control_codes(log):
    log.write_bytes(b"\x1b]0;title\x07\x1b[2Jone\x08\xc2\x9b\xff two\n")
    terminal, device = os.openpty()
    subprocess.run([*SLIM, "--full", log], stdout=device)
    assert os.read(terminal, 999).decode() == "one␈\ufffd\ufffd two\r\n"
    os.close(device)
    os.close(terminal)


def test_a_command_keeps_its_status_its_order_and_a_snapshot():
    script = "import os\nfor n in range(3000): os.write(1 + n % 2, b'step %d done\\n' % n)\nexit(7)"
    done = slim(*python(script))
    assert done.returncode == 7
    assert tokens(done.stdout.decode()) <= 2000
    restored = slim("--restore", re.search(rb"--restore (\S+)", done.stdout)[1].decode())
    assert restored.stdout == b"".join(b"step %d done\n" % n for n in range(3000))


def test_a_command_gets_its_arguments_and_input_untouched(user_home):
    words = ["$HOME", "*", "a; b", "--", "--json", "--lang=xx"]
    done = slim(*python("import sys; print(sys.argv[1:], input())"), *words, data=b"typed\n")
    assert (done.returncode, done.stdout.decode().strip()) == (0, f"{words} typed")
    assert list_snapshots(user_home / "data/snapshots") == []


def test_a_missing_command_gives_127(here):
    status, _, err = here("--", "no-such-program-anywhere")
    assert status == 127
    assert b"no-such-program-anywhere" in err


@posix
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_reaches_the_command_and_its_output_still_comes(tmp_path, number):
    ready = tmp_path / "ready"
    script = (
        f"import time; print('so far'); time.sleep(.1); open({str(ready)!r}, 'w'); time.sleep(30)"
    )
    with subprocess.Popen([*SLIM, *python(script)], stdout=PIPE, start_new_session=True) as run:
        wait_for(ready)
        run.send_signal(number)
        assert run.stdout.read().startswith(b"so far\n")
    assert run.returncode == 128 + number


@posix
def test_ctrl_c_reaches_the_command_once(tmp_path):
    ready = tmp_path / "ready"
    script = (
        "import signal, time; signal.signal(2, lambda *_: print('interrupted')); time.sleep(.1)\n"
        f"open({str(ready)!r}, 'w'); time.sleep(.6); exit(5)"
    )
    terminal, device = os.openpty()
    login = [SLIM[0], "-c", f"import os; os.login_tty(os.dup(0)); {SLIM[2]}"]
    with subprocess.Popen([*login, "--full", *python(script)], stdin=device) as run:
        wait_for(ready)
        os.write(terminal, b"\x03")
    assert (run.returncode, os.read(terminal, 999).count(b"interrupted")) == (5, 1)
    os.close(device)
    os.close(terminal)


def test_a_batch_file_gets_no_argument_that_cmd_would_interpret(monkeypatch):
    monkeypatch.setattr("shutil.which", {"npm": "C:\\npm.CMD", "git": "C:\\git.exe"}.get)
    assert for_windows(["npm", "run", "a b"]) == ["C:\\npm.CMD", "run", "a b"]
    assert for_windows(["git", "a&b"]) == ["C:\\git.exe", "a&b"]
    for argument in ("a&b", "%PATH%", 'a"b', "a\nb"):
        with pytest.raises(CannotRun):
            for_windows(["npm", argument])


def test_a_pipe_loads_nothing_that_is_slow_to_import():
    run = subprocess.run([SLIM[0], "-Ximporttime", *SLIM[1:]], input=LOG, capture_output=True)
    loaded = set(re.findall(r"\| +(\w+)", run.stderr.decode()))
    assert "slimtui" in loaded
    assert not loaded & {"rich", "textual", "chardet", "sqlite3", "hashlib"}
