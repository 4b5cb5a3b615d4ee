import copy
import json
import os
import random
from compression import zstd
from contextlib import suppress

import pytest

from slimtui.agents.opening import open_store
from slimtui.stores.logs import lines
from tests.stores.agent_rows import (
    claude,
    claude_step,
    codex,
    codex_says,
    codex_step,
    codex_usage,
    save,
)
from tests.stores.dsh_log import DshLog, as_lines, frame
from tests.stores.views import everything, texts

ODD_VALUES = [None, True, -1, 2**70, 1e308, "", "\ud800", "9999-99", [], [None], {}, [{}], [[1]]]


def sample(name="s1"):
    log = DshLog(name)
    first = log.prompt("修复测试")
    log.event("request/header", {"header": {"config": {"model": "m"}, "tools": [{"name": "a"}]}})
    last = log.step("错误：找不到文件", "read", file_path="a.py")
    log.prompt("So far", "compact-checkpoint", log.replacing(first, last))
    log.step("ok", "edit", file_path="a.py", old_string="x")
    return log


def test_a_torn_frame_gives_its_whole_lines(tmp_path):
    log = DshLog()
    log.step("whole")
    log.step("torn")
    writer = zstd.ZstdCompressor()
    torn = writer.compress(as_lines(log.rows[1:])[:-20], writer.FLUSH_BLOCK)
    log.save(tmp_path).write_bytes(frame(as_lines(log.rows[:1])) + torn)
    store = open_store(tmp_path)
    assert (texts(store), store.problems, store.sessions[0].skipped_rows) == (["whole"], [], 1)


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda data: data + b"garbage!", "corrupt"),
        (lambda data: data[:-2] + b"\xff\xff", "corrupt"),
        (lambda data: data + frame(b'{"type":'), "middle of a line"),
        (lambda data: b"", "does not begin"),
        (lambda data: b"PK\3\4" + data, "does not begin"),
        (lambda data: data + frame(b"\n" * 10**6), "unpacks to far more"),
        (lambda data: data + frame(b"x" * 2**22), "a line of more than"),
        (lambda data: data + frame((b" " * 2**19 + b"\n") * 40), "unpacks to far more"),
    ],
)
def test_a_corrupt_log_is_named_and_the_rest_load(tmp_path, monkeypatch, damage, cause):
    monkeypatch.setattr(lines, "MAX_LINE_BYTES", 2**20)
    monkeypatch.setattr(lines, "FREE_BYTES", 2**23)
    sample("good").save(tmp_path)
    bad = sample("bad").save(tmp_path)
    bad.write_bytes(damage(bad.read_bytes()))
    store = open_store(tmp_path)
    [problem] = store.problems
    assert [session.id for session in store.sessions] == ["good"]
    assert str(bad) in problem and cause in problem


@pytest.mark.parametrize("codec", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "gb18030"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_a_log_that_was_saved_again_reads_the_same(tmp_path, codec, line_end):
    path = sample().save(tmp_path, compressed=False)
    expected = everything(open_store(tmp_path))
    path.write_bytes(path.read_bytes().decode().rstrip().replace("\n", line_end).encode(codec))
    assert everything(open_store(tmp_path)) == expected


def test_glued_and_torn_rows_cost_no_others(tmp_path):
    first, second, third = (as_lines(claude_step(f"m{n}", f"c{n}", f"错误 {n}")) for n in range(3))
    torn = second[: second.index("误".encode()) + 1]
    glued = first.replace(b"\n", b"") + b"\n"
    (tmp_path / "a.jsonl").write_bytes(glued + torn + first + b"\0\0" + third)
    store = open_store(tmp_path)
    assert texts(store) == ["错误 0", "错误 0", "错误 2"]
    assert any("could not be read" in gap and ": 1." in gap for gap in store.gaps)
    assert store.losses == [f"{store.gaps[0]} ({store.sessions[0].path})"]


@pytest.mark.parametrize("torn", [b'{"a": "b', b'{"a": 1', b'{"a": 1,', b'{"a": "\xe9'])
def test_a_row_on_the_line_of_a_torn_one_is_read(tmp_path, torn):
    *before, result = claude_step("m", "c", "text")
    (tmp_path / "a.jsonl").write_bytes(as_lines(before) + torn + as_lines([result]))
    store = open_store(tmp_path)
    assert (texts(store), store.sessions[0].skipped_rows) == (["text"], 1)


def test_hard_text_and_rows(tmp_path):
    deep = "[" * 100_000 + "]" * 100_000
    outputs = ["half \ud83d 字", "a\u2028b\x85c\0", "x" * 3_000_000, deep]
    log = DshLog()
    for output in outputs:
        log.step(output, command=output[:50])
    log.event("tool/call", {"callId": "deep", "name": "bash", "arguments": f'{{"a":{deep}}}'})
    log.result("deep", "answered")
    with log.save(tmp_path, compressed=False).open("a") as file:
        file.write(f'{{"a":{deep}}}\n[1]\n\n{{"type":"tool/res')
    store = open_store(tmp_path)
    assert (texts(store), store.sessions[0].skipped_rows) == ([*outputs, "answered"], 3)


def test_an_unreadable_folder_is_named(tmp_path, monkeypatch):
    sample("good").save(tmp_path)
    closed = sample("closed").save(tmp_path).parent
    scandir = os.scandir

    def refusing(path):
        if path == str(closed):
            raise PermissionError(13, "Permission denied")
        return scandir(path)

    monkeypatch.setattr(os, "scandir", refusing)
    store = open_store(tmp_path)
    assert len(store.sessions) == 1
    assert store.problems == [f"{closed} is skipped: Permission denied"]


def test_a_log_that_vanishes_while_the_store_is_read_is_named(tmp_path):
    paths = [sample(name).save(tmp_path) for name in "ab"]

    def delete(*_progress):
        for path in paths:
            # Windows keeps the one that is open.
            with suppress(OSError):
                path.unlink()

    store = open_store(tmp_path, delete)
    assert (len(store.sessions), len(store.problems)) == (1, 1)


def slots(value):
    for key in value if isinstance(value, dict) else range(len(value)):
        yield value, key
        if isinstance(value[key], dict | list):
            yield from slots(value[key])


SAMPLES = {
    "dsh": sample().rows,
    "claude": [
        claude("user", "Go", parentUuid="p", isSidechain=True),
        *claude_step("m1", "a", "ok", "MultiEdit", file_path="a", edits=[{"old_string": "x"}]),
        {"type": "system", "subtype": "compact_boundary"},
        claude("user", "So far", isCompactSummary=True),
    ],
    "codex": [
        codex("session_meta", id="a", cwd="/w", source={"subagent": {"thread_spawn": {}}}),
        codex_says("user", "Go"),
        *codex_step(
            "c", json.dumps({"output": "a", "metadata": {}}), "shell", command=["cat", "a"]
        ),
        codex_usage(1),
        codex("compacted", replacement_history=[{"content": [{"text": "So far"}]}]),
        codex_usage(2),
    ],
}


@pytest.mark.parametrize("agent", SAMPLES)
def test_rows_of_any_shape_leave_a_sound_model(tmp_path, agent):
    chance = random.Random(agent)
    for number in range(300):
        rows = copy.deepcopy(SAMPLES[agent])
        rows[0].get("payload", rows[0])["id"] = f"session {number}"
        for holder, key in chance.sample(list(slots(rows)), 4):
            holder[key] = copy.deepcopy(chance.choice(ODD_VALUES))
        rows += chance.sample(rows, 2)
        save(tmp_path / f"projects/{number}/{number}.jsonl", rows)
    store = open_store(tmp_path)
    assert len(everything(store)) > 200
    assert len({r.key for r in store.results}) == len(store.results)
    for session in store.sessions:
        assert all(0 <= e.first <= e.stop <= len(session.requests) for e in session.entries)
        assert all(isinstance(text, str) for text in (session.id, session.title, session.project))
        assert all(count is None or count >= 0 for r in session.requests for count in r.usage[:6])


def test_damaged_bytes_give_a_session_or_a_problem(tmp_path):
    chance = random.Random(3)
    for number in range(200):
        path = sample(f"s{number}").save(tmp_path, compressed=number % 2)
        data = bytearray(path.read_bytes())
        at = chance.randrange(len(data))
        data[at : at + chance.choice([1, 9, 9999])] = chance.randbytes(chance.randrange(1, 4))
        path.write_bytes(data)
    store = open_store(tmp_path)
    assert len(everything(store)) + len(store.problems) == 200
