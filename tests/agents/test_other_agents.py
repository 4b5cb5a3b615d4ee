import json

import pytest

from slimtui.agents.opening import open_store
from slimtui.stores.model import Usage
from tests.stores.agent_rows import (
    claude,
    claude_reply,
    claude_step,
    codex,
    codex_says,
    codex_step,
    codex_usage,
    save,
)
from tests.stores.dsh_log import frame
from tests.stores.views import carried, sends, texts

HEADER = codex("session_meta", id="a", cwd="/w")
PATCH = """*** Begin Patch
*** Add File: new.py
+fresh
*** Update File: a.py
@@ def one():
 keep
-old
+new
@@
-gone
*** End Patch"""


def read(tmp_path, *rows):
    return open_store(save(tmp_path / "log.jsonl", rows)).sessions[0]


@pytest.mark.parametrize(
    ("agent", "sessions", "requests", "results"), [("claude", 4, 261, 291), ("codex", 2, 28, 23)]
)
def test_recorded_stores(shared, agent, sessions, requests, results):
    store = open_store(shared / "data" / agent)
    assert (store.agent, len(store.sessions), len(store.results)) == (agent, sessions, results)
    usage = [request.usage for session in store.sessions for request in session.requests]
    assert len(usage) == requests and all(None not in each for each in usage)
    assert not any(session.skipped_rows or session.gaps for session in store.sessions)


@pytest.mark.parametrize("name", ["claude-2.1.80", "codex-0.146"])
def test_newer_rows_are_known_by_their_content(shared, name):
    store = open_store(shared / f"data/shapes/{name}.jsonl")
    assert store.agent == name.split("-")[0]
    assert store.results and store.sessions[0].compactions


def test_claude_counts_a_reply_once_with_its_last_usage(tmp_path):
    (call_1, result_1), (call_2, result_2) = (
        claude_step("m1", c, f"from {c}", command=c) for c in "xy"
    )
    thinking = claude_reply("m1", [{"type": "thinking", "thinking": "Hm."}], output=1)
    notice = claude("assistant", "API Error", message={"id": "m3", "model": "<synthetic>"})
    rows = [claude("user", "Go"), thinking, call_1, call_2, result_2, result_1]
    session = read(tmp_path, *rows, notice, claude_reply("m2"))
    assert [request.usage for request in session.requests] == [Usage(800, 93, 5, 90)] * 2
    assert [(r.call.subject, *r.text.load()) for r in session.results] == [
        ("y", "from y"),
        ("x", "from x"),
    ]
    assert carried(session, 1) == ["prompt", "reasoning", "reply", "reply", "result", "result"]
    assert session.title == "Go"


def test_claude_compactions_and_rewinds_end_sends(tmp_path):
    evict = {
        "subtype": "microcompact_boundary",
        "microcompactMetadata": {"compactedToolIds": ["a"]},
    }
    session = read(
        tmp_path,
        *claude_step("m1", "a", "evicted"),
        *claude_step("m2", "b", "compacted"),
        {"type": "system", **evict},
        claude("user", "Try this", parentUuid="p"),
        *claude_step("m3", "c", "rewound"),
        claude_reply("m4"),
        claude("user", "No, this", parentUuid="p"),
        claude_reply("m5"),
        {"type": "system", "subtype": "compact_boundary"},
        claude("user", "So far", isCompactSummary=True),
        claude_reply("m6"),
    )
    assert sends(session) == [1, 3, 1]
    assert carried(session, 5) == ["summary"]
    assert [(c.kind, c.added_tokens) for c in session.compactions] == [
        ("prune", 10),
        ("summary", 2),
    ]


def test_claude_copies_count_once_and_subagents_have_their_own_context(tmp_path):
    folder = tmp_path / "projects/-w"
    history = [claude("user", "Go"), *claude_step("m1", "a", "first")]
    save(folder / "z-original.jsonl", history)
    save(folder / "resumed.jsonl", [*history, *claude_step("m2", "b", "second", second=9)])
    child = [{**row, "isSidechain": True} for row in claude_step("m3", "c", "third", second=20)]
    save(folder / "a/subagents/agent-1.jsonl", child)
    save(folder / "empty.jsonl", [{"type": "summary", "summary": "Old", "leafUuid": "x"}])
    store = open_store(tmp_path)
    original, resumed, subagent = store.sessions
    assert (texts(store), store.problems) == (["first", "second", "third"], [])
    assert [len(session.requests) for session in store.sessions] == [1, 1, 1]
    assert resumed.results[0].key == original.results[0].key
    assert sends(resumed) == [1, 0]
    assert (subagent.is_subagent, subagent.parent_id, carried(subagent, 0)) == (True, "a", [])


def test_claude_reads_and_edits(tmp_path):
    changes = [{"old_string": "x"}, {"old_string": "y"}]
    reading, edit, failed = read(
        tmp_path,
        *claude_step("m1", "a", "     1→x\n     2→y", "Read", file_path="/w/a.py"),
        *claude_step("m2", "b", "ok", "MultiEdit", file_path="a.py", edits=changes),
        *claude_step("m3", "c", "no", "Edit", failed=True, file_path="a.py", old_string="z"),
    ).results
    assert (reading.call.tool, reading.origin.tool, reading.call.path) == (
        "Read",
        "read",
        "/w/a.py",
    )
    assert reading.text.load() == ["     1→x\n     2→y"]
    assert edit.call.changes() == [("/w/a.py", "x", ""), ("/w/a.py", "y", "")]
    assert failed.call.changes is None


@pytest.mark.parametrize("order", ["uco", "cuo", "cou", "ucou", "cuou"])
def test_codex_pairs_usage_with_replies_wherever_it_stands(tmp_path, order):
    rows = [HEADER, codex_says("user", "Go"), codex("event_msg", type="token_count", info=None)]
    for request in (1, 2, 3):
        call, output = codex_step(f"c{request}", "ok", cmd="make")
        rows += [{"u": codex_usage(request), "c": call, "o": output}[letter] for letter in order]
    session = read(tmp_path, *rows)
    assert [request.usage for request in session.requests] == [Usage(60, 40, n) for n in (1, 2, 3)]
    assert sends(session) == [2, 1, 0]


def test_codex_uses_one_source_of_usage(tmp_path):
    usage = {"input_tokens": 9, "cached_input_tokens": 2, "output_tokens": 1}
    record = codex("token_usage_record", response_id="r1", usage=usage)
    session = read(tmp_path, HEADER, codex_says("assistant", "Hi"), record, codex_usage(1), record)
    assert [request.usage for request in session.requests] == [Usage(2, 7, 1)]


def test_codex_without_envelopes_or_usage(tmp_path):
    header = {"id": "old", "timestamp": "2025-06-01T00:00:00Z", "instructions": None}
    wrapped = json.dumps({"output": "a\nb", "metadata": {"exit_code": 2}})
    steps = [*codex_step("c1", wrapped, "shell", command=["ls"]), *codex_step("c2", "ok")]
    session = read(tmp_path, header, {"record_type": "state"}, *(row["payload"] for row in steps))
    assert (session.id, sends(session)) == ("old", [1, 0])
    assert session.results[0].text.load() == ["Exit code: 2\nOutput:\na\nb"]


@pytest.mark.parametrize(
    ("command", "tool", "path"),
    [
        ("cat a.py", "read", "/w/a.py"),
        (["bash", "-lc", "sed -n '1,200p' 'src/a b.py'"], "read", "/w/src/a b.py"),
        ("cd src && nl -ba a.py | sed -n '10,90p'", "read", "/w/src/a.py"),
        (["pwsh.exe", "-Command", "Get-Content -Path a.py -Raw"], "read", "/w/a.py"),
        (["pwsh.exe", "-NoProfile", "-Command", "dir"], "pwsh", None),
        *(
            (other, "bash", None)
            for other in ("cat a b", "cat *.py", "cat a | wc", "cat > a", "cat -")
        ),
    ],
)
def test_codex_plain_reads_of_one_file(tmp_path, command, tool, path):
    [result] = read(tmp_path, HEADER, *codex_step("c", "text", "shell", command=command)).results
    assert (result.origin.tool, result.call.path) == (tool, path)


def test_codex_patches_are_edits_when_they_apply(tmp_path):
    direct, by_shell, failed, missing = read(
        tmp_path,
        HEADER,
        *codex_step("c1", "Success. Updated", "apply_patch", input=PATCH),
        *codex_step("c2", "Success. Updated", cmd=f"apply_patch <<'EOF'\n{PATCH}\nEOF"),
        *codex_step("c3", "apply_patch verification failed", "apply_patch", input=PATCH),
        *codex_step("c4", "Process exited with code 1\nOutput:\nNo such file", cmd="cat b.py"),
    ).results
    expected = [
        ("/w/new.py", "", "fresh\n"),
        ("/w/a.py", "keep\nold", "keep\nnew"),
        ("/w/a.py", "gone", ""),
    ]
    assert direct.call.changes() == by_shell.call.changes() == expected
    assert (failed.call.changes, missing.origin.tool) == (None, "bash")


def test_codex_forks_compactions_and_compressed_rollouts(tmp_path):
    history = [HEADER, codex_says("user", "Go"), *codex_step("c1", "first"), codex_usage(1)]
    done = [codex_says("assistant", "Done."), codex_usage(2)]
    parent = save(tmp_path / "sessions/2026/01/01/rollout-a.jsonl", [*history, *done])
    parent.with_suffix(".jsonl.zst").write_bytes(frame(parent.read_bytes()))
    own = [codex_says("user", "More"), *done, codex("compacted", message="So far")]
    own += [*codex_step("c2", "second"), codex_usage(3)]
    header = codex("session_meta", id="b", forked_from_id="a")
    fork = save(tmp_path / "archived_sessions/rollout-b.jsonl.zst", [header, *history, *own])
    fork.write_bytes(frame(fork.read_bytes()))
    store = open_store(tmp_path)
    assert (texts(store), store.problems) == (["first", "second"], [])
    assert [len(session.requests) for session in store.sessions] == [2, 2]
    assert sends(store.sessions[1]) == [1, 0]
    assert carried(store.sessions[1], 1) == ["summary"]
