import gc
import json
import os
import random
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial

import pytest

from slimtui.agents import reading as store_reading
from slimtui.agents.dsh.reader import DshReader
from slimtui.agents.homes import DEMO
from slimtui.agents.opening import open_store, refresh
from slimtui.errors import SlimtuiError
from slimtui.folders import user_folder
from slimtui.stores import cache, cached_log, workers
from slimtui.stores.cache import hashed
from slimtui.stores.files import stamp_of
from slimtui.stores.texts import _recall_chunk
from tests.stores.agent_rows import claude_step, codex_step, codex_usage
from tests.stores.dsh_log import DshLog, as_lines
from tests.stores.views import (
    DATA,
    cached_files,
    cached_names,
    empty_cache,
    everything,
    is_cached,
    texts,
)


def log_of(name, *outputs):
    log = DshLog(name, createdAt=ord(name) * 10**10)
    for output in outputs:
        log.step(output)
    return log


def forbid_reading(monkeypatch):
    monkeypatch.setattr(cached_log, "read_log", lambda *_: pytest.fail("a log was read again"))


def test_a_second_opening_reads_no_log_and_the_store_is_not_written(monkeypatch):
    files = {path: path.stat().st_mtime_ns for path in DEMO.rglob("*")}
    first = everything(open_store(DEMO))
    forbid_reading(monkeypatch)
    assert everything(open_store(DEMO)) == first
    assert files == {path: path.stat().st_mtime_ns for path in DEMO.rglob("*")}


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX modes")
def test_the_cache_is_its_owners_alone():
    open_store(DEMO)
    root = user_folder("cache")
    assert cached_files() and not any(p.stat().st_mode & 0o77 for p in [root, *root.rglob("*")])


def test_damage_never_changes_a_figure():
    chance, file = random.Random(1), user_folder("cache") / "cache.sqlite"
    expected = everything(open_store(DEMO))
    for turn in range(10):
        _recall_chunk.cache_clear()
        gc.collect()
        assert cached_files() == [file], "a connection is still open"
        data = bytearray(file.read_bytes())
        for at in chance.sample(range(len(data)), 5 if turn % 2 else 500):
            data[at] ^= 1
        file.write_bytes({3: data[:50_000], 5: b"junk" * 999, 7: b""}.get(turn, data))
        assert everything(open_store(DEMO)) == expected


def test_a_cache_that_is_deleted_or_unwritable_stops_nothing(tmp_path, monkeypatch):
    expected = everything(open_store(DEMO))
    store = open_store(DEMO)
    empty_cache()
    _recall_chunk.cache_clear()
    assert everything(store) == expected
    (tmp_path / "file").touch()
    monkeypatch.setenv("SLIMTUI_CACHE_DIR", str(tmp_path / "file/cache"))
    assert everything(open_store(DEMO)) == expected


def test_a_cache_that_another_process_has_locked_stops_nothing(monkeypatch):
    monkeypatch.setattr(cache, "WAIT_SECONDS", 0.1)
    open_store(DATA / "dsh/v0")
    other = cache.Cache()
    other.run("BEGIN IMMEDIATE")
    locked_out = everything(open_store(DEMO))
    other.run("COMMIT")
    assert locked_out == everything(open_store(DEMO))


def test_a_cached_value_can_run_no_code(tmp_path):
    class Harmful:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "made"),)

    kept = cache.Cache().of("log")
    kept.save("value", Harmful())
    assert kept.load("value") is None and not (tmp_path / "made").exists()


def test_half_an_emoji_in_a_name_comes_back_from_the_cache(tmp_path):
    rows = claude_step("m", "c", "output")
    rows[0]["message"]["model"] = "model\ud83d"
    attachment = {"type": "nested_memory", "path": "a\ud83d.md", "content": {"content": "rule"}}
    rows.append({"type": "attachment", "sessionId": "s", "attachment": attachment})
    (tmp_path / "s.jsonl").write_text("".join(f"{json.dumps(row)}\n" for row in rows))
    for _opening in ("cold", "warm"):
        (session,) = open_store(tmp_path / "s.jsonl").sessions
        assert (session.requests[0].model, session.entries[-1].name) == (
            "model\ud83d",
            "a\ud83d.md",
        )


def test_other_code_does_not_use_the_cache(monkeypatch):
    open_store(DATA / "dsh/v0").sessions[0].cache.save("findings", "hunter2")
    monkeypatch.setattr(store_reading, "code_stamp", lambda *names: 1)
    assert open_store(DATA / "dsh/v0").sessions[0].cache.load("findings") is None
    assert not is_cached("hunter2")


def test_instances_at_once_agree():
    with ThreadPoolExecutor(3) as pool:
        views = list(pool.map(lambda _: everything(open_store(DEMO)), range(3)))
    assert views == [everything(open_store(DEMO))] * 3


def test_a_worker_fills_the_cache(tmp_path, monkeypatch):
    logs = [log_of(name, f"in {name}").save(tmp_path) for name in "abc"]
    monkeypatch.setattr(workers.os, "process_cpu_count", lambda: 2)
    monkeypatch.setattr("subprocess.Popen.kill", lambda worker: worker.wait())
    kept = store_reading.log_reading()
    stamps = {str(log): stamp_of(log.stat()) for log in logs}
    with workers.workers_running(partial(store_reading._open, kept, stamps), list(stamps)):
        kept.open(str(logs[0]), stamps[str(logs[0])])
    forbid_reading(monkeypatch)
    assert texts(open_store(tmp_path)) == ["in a", "in b", "in c"]


def test_refresh_keeps_what_has_not_changed(tmp_path):
    log_of("a", "still").save(tmp_path)
    log_of("b", "one").save(tmp_path, compressed=False)
    store = open_store(tmp_path)
    assert refresh(store) is store
    log_of("b", "one", "two").save(tmp_path, compressed=False)
    log_of("c", "new").save(tmp_path)
    later = refresh(store)
    assert (texts(store), texts(later)) == (["still", "one"], ["still", "one", "two", "new"])
    assert later.sessions[0] is store.sessions[0] and later.results[1] is store.results[1]
    assert len(store.sessions[1].requests) == 1 and refresh(later) is later


@pytest.mark.parametrize(("days_idle", "read_again"), [(0, 1), (2, 2)])
def test_only_new_rows_are_read_unless_the_log_was_idle(
    tmp_path, monkeypatch, days_idle, read_again
):
    path = log_of("a", "one").save(tmp_path, compressed=False)
    os.utime(path, (0, path.stat().st_mtime - days_idle * 86400))
    open_store(tmp_path)
    log_of("a", "one", "two").save(tmp_path, compressed=False)
    measured = []
    monkeypatch.setattr(DshReader, "is_cut_late", lambda _, blocks: bool(measured.append(blocks)))
    assert (texts(open_store(tmp_path)), len(measured)) == (["one", "two"], read_again)


def test_a_replaced_log_is_noticed_and_an_old_text_is_never_another(tmp_path):
    path = log_of("a", "one").save(tmp_path, compressed=False)
    store, times = open_store(tmp_path), path.stat()
    os.replace(log_of("a", "two").save(tmp_path / "new", compressed=False), path)
    os.utime(path, ns=(times.st_atime_ns, times.st_mtime_ns))
    assert texts(refresh(store)) == ["two"]
    _recall_chunk.cache_clear()
    with pytest.raises(SlimtuiError, match="replaced or deleted"):
        texts(store)


def test_nothing_is_kept_of_a_deleted_log_or_store(tmp_path):
    log_of("a", "kept").save(tmp_path / "home")
    open_store(tmp_path / "home")
    before = cached_names()
    deleted = log_of("b", "secret").save(tmp_path / "home")
    log_of("c", "secret").save(tmp_path / "other")
    open_store(tmp_path / "other")
    store = open_store(tmp_path / "home")
    deleted.unlink()
    shutil.rmtree(tmp_path / "other")
    assert (texts(refresh(store)), texts(store)) == (["kept"], ["kept", "secret"])
    open_store(tmp_path / "home")
    assert cached_names() == before


def open_and_derive(place):
    store = open_store(place)
    for session in store.sessions:
        session.cache.save("findings", [result.text.load() for result in session.results])
    return store


@pytest.mark.parametrize("change", ["deleted", "redacted", "redacted and grown"])
@pytest.mark.parametrize("next_home", ["home", "other", "missing"])
def test_no_text_outlives_its_log_in_any_stores_cache(tmp_path, monkeypatch, change, next_home):
    monkeypatch.setattr(cached_log, "TAIL_BYTES", 100)
    log = log_of("a", "before " * 99, "hunter2", "after " * 99)
    path = log.save(tmp_path / "home", compressed=False)
    log_of("b", "other").save(tmp_path / "other")
    for place in (path, path.parent):
        open_and_derive(place)
    store = open_and_derive(tmp_path / "home")
    assert is_cached("hunter2")
    if change == "redacted and grown":
        log.step("more")
    path.write_bytes(log.encoded(False).replace(b"hunter2", b"*******"))
    if change == "deleted":
        path.unlink()
    elif change == "redacted and grown":
        store = refresh(store)
    with suppress(SlimtuiError):
        open_store(tmp_path / next_home)
    assert not is_cached("hunter2")
    if change == "redacted and grown":
        log.step("still more")
        path.write_bytes(log.encoded(False).replace(b"hunter2", b"*******"))
        assert "*******" in texts(refresh(store)) and not is_cached("hunter2")


def test_derived_values_go_with_the_snapshot_that_they_quote(tmp_path):
    home = shutil.copytree(DEMO, tmp_path / "home")
    store = open_store(home)
    session = next(s for s in store.sessions if any(r.text is not r.logged for r in s.results))
    for next_home in (home, DEMO):
        session = next(s for s in open_store(home).sessions if s.id == session.id)
        session.cache.save("findings", "hunter2")
        open_store(next_home)
        assert is_cached("hunter2")
        os.unlink(next(r.text.paths[0] for r in session.results if r.text is not r.logged))
        open_store(next_home)
        assert not is_cached("hunter2")


def test_only_slimtuis_own_files_are_deleted(tmp_path, monkeypatch):
    monkeypatch.setenv("SLIMTUI_CACHE_DIR", str(tmp_path))
    names, old = ["logs/app/index", "logs/a"], f"logs/{hashed('gone')}.slimtui"
    for name in (*names, f"{old}/01234567.texts"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text("text")
    open_store(DEMO)
    assert all((tmp_path / name).exists() for name in names)
    assert not (tmp_path / old).exists(), "what release 0.2.0 cached stays"


@pytest.mark.parametrize("is_long", [False, True])
def test_a_log_that_was_changed_as_it_grew_is_read_anew(tmp_path, monkeypatch, is_long):
    path = log_of("a", "one").save(tmp_path, compressed=False)
    monkeypatch.setattr(cached_log, "TAIL_BYTES", path.stat().st_size if is_long else 10**6)
    open_store(tmp_path)
    path.write_bytes(log_of("a", "uno", "two").encoded(False))
    assert texts(open_store(tmp_path)) == ["uno", "two"]
    followed = open_store(tmp_path)
    path.write_bytes(log_of("a", "ein", "two", "three").encoded(False))
    assert texts(refresh(followed)) == ["ein", "two", "three"]


def test_derived_values_last_while_their_session_is_the_same(tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "KEPT_DERIVED", 3)

    def session_after(*outputs):
        if outputs:
            log_of("a", *outputs).save(tmp_path, compressed=False)
        return open_store(tmp_path).sessions[0]

    first = session_after("one")
    first.cache.save("sum", 1)
    same, grown = session_after(), session_after("one", "two")
    assert (same.identity, same.cache.load("sum")) == (first.identity, 1)
    assert grown.cache.load("sum") is None
    rewritten = session_after("uno", "two")
    grown.cache.save("late", 2)
    assert [rewritten.cache.load(name) for name in ("sum", "late")] == [None, None]
    assert len({first.identity, grown.identity, rewritten.identity}) == 3
    for name in "abcde":
        rewritten.cache.save(name, name)
    assert sum(name.startswith(cache.DERIVED) for _log, name in cached_names()) == 3


def test_a_worker_ends_when_its_parent_is_killed():
    code = """if True:
        import subprocess, time
        from slimtui.stores import workers
        workers.os.process_cpu_count = lambda: 2
        subprocess.DEVNULL = None
        job = "import sys, time; print('started', file=sys.stderr); time.sleep(90)"
        with workers.workers_running(exec, ["", job]):
            time.sleep(90)
    """
    with subprocess.Popen([sys.executable, "-c", code], stderr=subprocess.PIPE) as parent:
        assert parent.stderr.readline().strip() == b"started"
        parent.kill()
        # The worker shares the pipe, which therefore closes only when both have ended.
        parent.communicate(timeout=30)


def growing_logs():
    recorded = DEMO / "sessions/shop/demo-compaction/session.v4.jsonl.zstd"
    yield recorded.name, recorded.read_bytes()
    yield "session.v4.jsonl", log_of("a", *(f"结果 {n}" for n in range(9))).encoded(False)
    steps = [claude_step(f"m{n // 2}", f"c{n}", f"text {n}") for n in range(9)]
    yield "claude.jsonl", as_lines(row for step in steps for row in step)
    steps = [[*codex_step(f"c{n}", f"text {n}"), codex_usage(n)] for n in range(1, 9)]
    yield "codex.jsonl", as_lines(row for step in steps for row in step)


@pytest.mark.parametrize("case", list(growing_logs()), ids=lambda case: case[0])
def test_a_log_followed_in_pieces_equals_one_read_whole(tmp_path, case):
    name, data = case
    chance = random.Random(2)
    path = tmp_path / "home/sessions/p/s" / name
    path.parent.mkdir(parents=True)
    store = open_store(tmp_path / "home")
    cuts = {*chance.sample(range(len(data)), 20), data.find(b"}\n", 900) + 1, len(data)}
    for cut in sorted(cuts):
        path.write_bytes(data[:cut])
        store = refresh(store) if chance.random() < 0.7 else open_store(tmp_path / "home")
    followed = everything(store)
    empty_cache()
    assert followed == everything(open_store(path)) and len(store.results) > 7
