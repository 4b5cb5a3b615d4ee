import os
import random
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from slimtui.agents import workers
from slimtui.agents.homes import DEMO
from slimtui.agents.opening import open_store, refresh
from slimtui.errors import SlimtuiError
from slimtui.folders import user_folder
from slimtui.stores import cache
from slimtui.stores.logs import reading
from slimtui.stores.pack import _recall_chunk
from tests.stores.agent_rows import claude_step, codex_step, codex_usage
from tests.stores.dsh_log import DshLog, as_lines
from tests.stores.views import DATA, everything, texts


def cached_files():
    return sorted(path for path in user_folder("cache").rglob("*") if path.is_file())


def log_of(name, *outputs):
    log = DshLog(name, createdAt=ord(name) * 10**10)
    for output in outputs:
        log.step(output)
    return log


def forbid_reading(monkeypatch):
    monkeypatch.setattr(reading, "read_log", lambda *_: pytest.fail("a log was read again"))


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
    chance = random.Random(1)
    expected = everything(open_store(DEMO))
    for _round in range(8):
        for file in chance.sample(cached_files(), 4):
            data = bytearray(file.read_bytes() or b"x")
            at = chance.randrange(len(data))
            data[at] ^= 1
            file.write_bytes(chance.choice([data, data[:at], b""]))
        _recall_chunk.cache_clear()
        assert everything(open_store(DEMO)) == expected


def test_a_cache_that_is_deleted_or_unwritable_stops_nothing(tmp_path, monkeypatch):
    expected = everything(open_store(DEMO))
    store = open_store(DEMO)
    shutil.rmtree(user_folder("cache"))
    _recall_chunk.cache_clear()
    assert everything(store) == expected
    (tmp_path / "file").touch()
    monkeypatch.setenv("SLIMTUI_CACHE_DIR", str(tmp_path / "file/cache"))
    assert everything(open_store(DEMO)) == expected


def test_other_code_does_not_use_the_cache(monkeypatch):
    open_store(DATA / "dsh/v0")
    packs = {file for file in cached_files() if file.suffix == ".pack"}
    monkeypatch.setattr(cache, "code_version", lambda: 1)
    monkeypatch.setattr(cache, "_WRITER_SECONDS", -1)
    open_store(DATA / "dsh/v0")
    assert packs and packs.isdisjoint(cached_files())


def test_instances_at_once_agree():
    with ThreadPoolExecutor(3) as pool:
        views = list(pool.map(lambda _: everything(open_store(DEMO)), range(3)))
    assert views == [everything(open_store(DEMO))] * 3


def test_a_worker_fills_the_cache(tmp_path, monkeypatch):
    logs = [log_of(name, f"in {name}").save(tmp_path) for name in "abc"]
    monkeypatch.setattr(workers, "BYTES_PER_WORKER", 1)
    monkeypatch.setattr(os, "cpu_count", lambda: 2)
    monkeypatch.setattr("subprocess.Popen.kill", lambda worker: None)
    kept = cache.Cache.of(tmp_path)
    with workers.workers_reading(dict.fromkeys(logs, 100), kept):
        kept.read(logs[0], None)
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


def test_a_replaced_log_is_noticed_and_an_old_text_is_never_another(tmp_path):
    path = log_of("a", "one").save(tmp_path, compressed=False)
    store, times = open_store(tmp_path), path.stat()
    os.replace(log_of("a", "two").save(tmp_path / "new", compressed=False), path)
    os.utime(path, ns=(times.st_atime_ns, times.st_mtime_ns))
    assert (texts(refresh(store)), texts(store)) == (["two"], ["one"])
    shutil.rmtree(user_folder("cache"))
    _recall_chunk.cache_clear()
    with pytest.raises(SlimtuiError, match="replaced or deleted"):
        texts(store)


def test_nothing_is_kept_of_a_deleted_log_or_store(tmp_path):
    log_of("a", "kept").save(tmp_path / "home")
    open_store(tmp_path / "home")
    before = cached_files()
    deleted = log_of("b", "secret").save(tmp_path / "home")
    log_of("c", "secret").save(tmp_path / "other")
    open_store(tmp_path / "other")
    store = open_store(tmp_path / "home")
    deleted.unlink()
    shutil.rmtree(tmp_path / "other")
    assert (texts(refresh(store)), texts(store)) == (["kept"], ["kept", "secret"])
    open_store(tmp_path / "home")
    assert cached_files() == before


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
    assert everything(store) == everything(open_store(path)) and len(store.results) > 7
