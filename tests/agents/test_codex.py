import json

import pytest

from slimtui.agents.opening import open_store
from slimtui.stores.model import Usage
from slimtui.stores.replay import results_in_context
from tests.stores.agent_rows import (
    codex,
    codex_says,
    codex_step,
    codex_usage,
    read,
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
        ("Get-Content -Encoding UTF8 -LiteralPath 'a[1].py' -TotalCount 5", "read", "/w/a[1].py"),
        ("gc a.py | Select-Object -Skip 10 -First 20", "read", "/w/a.py"),
        ("(Get-Content a.py)[10..20]", "read", "/w/a.py"),
        ("Set-Location src; type a.py", "read", "/w/src/a.py"),
        ('powershell.exe -NoProfile -Command "Get-Content a.py -Encoding utf8"', "read", "/w/a.py"),
        ("/bin/bash -lc 'cd src && cat a.py'", "read", "/w/src/a.py"),
        ("cmd /c type a.py", "read", "/w/a.py"),
        ("head -n 40 a.py 2>/dev/null", "read", "/w/a.py"),
        (["pwsh.exe", "-NoProfile", "-Command", "dir"], "pwsh", None),
        *(
            (other, "bash", None)
            for other in (
                "cat a b",
                "cat *.py",
                "cat a | wc",
                "cat > a",
                "cat -",
                "bash -c 'cat a' | wc",
                "sed -i 1d a",
                'cat "$a"',
                "gc a | Select-String x",
            )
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


def script(call, code, *events, output="{}"):
    return [
        codex("response_item", type="custom_tool_call", name="exec", call_id=call, input=code),
        *(codex("event_msg", type="item_completed", item=event) for event in events),
        codex("response_item", type="custom_tool_call_output", call_id=call, output=output),
    ]


def ran(command, exit_code=0, cwd="file:///w"):
    words = ["bash", "-lc", command]
    return {"type": "CommandExecution", "command": words, "exit_code": exit_code, "cwd": cwd}


def test_code_mode_shows_its_reads_and_edits(tmp_path):
    diff = {"type": "update", "unified_diff": "@@ -1,2 +1,2 @@\n keep\n-old\n+new\n"}
    patched = {"type": "FileChange", "status": "completed", "changes": {"/w/a.py": diff}}
    one, several, edit, declined = read(
        tmp_path,
        HEADER,
        *script("c1", "…", ran("cat a.py", cwd="file:///C:/My%20Shop")),
        *script("c2", "…", ran("cat a.py b.py"), ran("cat gone.py", 1), ran("make")),
        *script("c3", "…", patched),
        *script("c4", "…", {**patched, "status": "declined"}),
    ).results
    assert (one.call.tool, one.origin.tool, one.call.path) == ("exec", "read", r"c:\my shop\a.py")
    assert (several.origin.tool, several.call.reads) == ("bash", ("/w/a.py", "/w/b.py"))
    assert edit.call.changes() == [("/w/a.py", "keep\nold", "keep\nnew")]
    assert declined.call.changes is None


def test_scripts_that_run_at_once_each_get_their_own_commands(tmp_path):
    first, second = (script(n, f"run('cat {n}.py')", ran(f"cat {n}.py")) for n in "ab")
    rows = [row for pair in zip(first, second, strict=True) for row in pair]
    assert [r.call.path for r in read(tmp_path, HEADER, *rows).results] == ["/w/a.py", "/w/b.py"]


def test_a_script_without_events_is_read_by_its_literals(tmp_path):
    reading, edit = read(
        tmp_path,
        HEADER,
        *script("c1", 'text(await tools.exec_command({"cmd": "cat \\"a b\\"", workdir: "src"}))'),
        *script("c2", f"await tools.apply_patch(`{PATCH}`)"),
    ).results
    assert (reading.call.path, len(edit.call.changes())) == ("/w/src/a b", 3)


def record(response, size):
    return codex("token_usage_record", response_id=response, usage={"input_tokens": size})


def turn(name, number):
    return [codex_says("user", name), *codex_step(name, name), codex_usage(number)]


def test_the_request_that_compacts_is_billed_but_carries_nothing(tmp_path):
    compacted = codex("compacted", message="Before: So far", compaction_response_id="r")
    summarising = [codex_says("assistant", "So far"), record("r", 500), codex_usage(2), compacted]
    session = read(tmp_path, HEADER, *turn("a", 1), *summarising, *turn("b", 3))
    assert [request.usage.output for request in session.requests] == [1, 3]
    assert [(side.kind, side.usage.miss) for side in session.side_requests] == [("compaction", 500)]
    assert (sends(session), carried(session, 1)) == ([0, 0], ["summary", "prompt"])


def test_a_rollback_can_undo_a_compaction(tmp_path):
    session = read(
        tmp_path,
        *(HEADER, *turn("a", 1), *turn("b", 2), codex("compacted", message="So far")),
        *(*turn("c", 3), codex("event_msg", type="thread_rolled_back", num_turns=2), *turn("d", 4)),
    )
    standing = [[e.result.call.id for e in each] for _result, each in results_in_context(session)]
    assert standing == [[], ["a"], [], ["a"]]


def test_the_prompt_is_sent_once_and_tools_are_listed(tmp_path):
    tools = [{"type": "namespace", "name": "functions", "tools": [{"name": "exec"}]}]
    session = read(
        tmp_path,
        codex("session_meta", id="a", base_instructions={"text": "Be brief"}),
        codex("response_item", type="additional_tools", role="developer", tools=tools),
        codex_says("developer", "Be brief"),
        codex_says("user", "# AGENTS.md instructions for /w"),
        *turn("a", 1),
    )
    assert carried(session, 0) == ["system", "tools", "instructions", "prompt"]
    assert ([tool.name for tool in session.tools], session.title) == (["exec"], "a")


def test_a_fork_by_reference_has_its_parents_history_up_to_the_cut(tmp_path):
    def rollout(name, start, *rows, parent=None):
        base = {"forked_from_id": parent, "history_base": {"end_ordinal_exclusive": start}}
        header = codex("session_meta", id=name, **(base if parent else {}))
        numbered = [{"ordinal": n, **row} for n, row in enumerate([header, *rows], start)]
        return save(tmp_path / f"sessions/2026/01/01/rollout-{name}.jsonl", numbered)

    root = rollout("A", 0, *turn("a", 1), *turn("later", 2))
    rollout("B", 5, *turn("b", 2), parent="A")
    rollout("C", 10, *turn("c", 3), parent="B")
    store = open_store(tmp_path)
    assert (texts(store), store.gaps) == (["a", "later", "b", "c"], [])
    assert [session.request_count for session in store.sessions] == [2, 1, 1]
    assert (sends(store.sessions[2]), store.sessions[2].inherits_from) == ([1, 1, 0], {"A", "B"})
    rollout("A", 0, *turn("a", 1), *turn("later", 2), *turn("more", 3))
    assert open_store(tmp_path).sessions[2].identity == store.sessions[2].identity
    root.unlink()
    store = open_store(tmp_path)
    assert [len(session.results) for session in store.sessions] == [1, 2]
    assert "parent's log is missing" in store.gaps[0]
    store.sessions[0].cache.save("sum", 1)
    assert open_store(tmp_path).sessions[0].cache.load("sum") == 1
    rollout("A", 0, *turn("a", 1))
    assert not open_store(tmp_path).gaps


def test_forks_that_refer_to_each_other_end(tmp_path):
    for name, other in ("AB", "BA"):
        header = codex(
            "session_meta", id=name, forked_from_id=other, forked_from_ordinal_exclusive=9
        )
        save(tmp_path / f"{name}.jsonl", [header, *turn(name, 1)])
    assert open_store(tmp_path).gaps


def test_an_unknown_item_is_a_gap(tmp_path):
    session = read(tmp_path, HEADER, codex("response_item", type="hologram"), codex("weather"))
    assert (len(session.gaps), session.skipped_rows) == (1, 2)


def test_copied_usage_counts_once_down_a_line_of_forks(tmp_path):
    call, output = codex_step("a", "a")
    own = [call, record("r1", 1), output, codex_usage(1), record("packing", 50)]
    save(tmp_path / "3.jsonl", [codex("session_meta", id="A"), *own])
    copied = [record("r1", 1), codex_usage(1), record("packing", 50)]
    task = codex("response_item", type="agent_message", content=[{"text": "Look"}])
    for name, parent, number in (("B", "A", 2), ("C", "B", 3)):
        header = codex("session_meta", id=name, forked_from_id=parent)
        rows = [header, *copied, task, *codex_step(name, name), codex_usage(number)]
        save(tmp_path / f"{4 - number}.jsonl", rows)
        copied += [codex_says("user", "More"), codex_usage(number)]
    billed = [(*s.requests, *s.side_requests) for s in open_store(tmp_path).sessions]
    assert [[r.usage[:3] for r in each] for each in billed] == [
        [(0, 1, None), (0, 50, None)],
        [(60, 40, 2)],
        [(60, 40, 3)],
    ]


@pytest.mark.parametrize("calls", [True, False])
def test_sibling_subagents_with_one_prompt_are_no_copies(tmp_path, calls):
    def reply(name, number):
        step = codex_step(name, "ok") if calls else [codex_says("assistant", "No faults.")]
        thought = codex("response_item", type="reasoning", summary=[])
        return [codex_says("user", "Review"), thought, *step, codex_usage(1 if calls else number)]

    for name, number in (("A", 1), ("B", 2)):
        header = codex("session_meta", id=name, parent_thread_id="gone")
        save(tmp_path / f"{name}.jsonl", [header, *reply(name, number)])
    fork = codex("session_meta", id="C", forked_from_id="B")
    save(tmp_path / "C.jsonl", [fork, *reply("B", 2), *turn("c", 3)])
    counts = {session.id: session.request_count for session in open_store(tmp_path).sessions}
    assert counts == {"A": 1, "B": 1, "C": 1}


def test_a_service_tier_holds_until_another_is_set(tmp_path):
    tiers = [{"service_tier": "priority"}, {}, {"service_tier": "flex"}, {"service_tier": None}]
    rows = [HEADER]
    for number, settings in enumerate([*tiers, {"service_tier": "default"}], 1):
        rows.append(codex("event_msg", type="thread_settings_applied", thread_settings=settings))
        rows += turn(f"t{number}", number)
    requests = read(tmp_path, *rows).requests
    assert [request.usage.tier for request in requests] == ["fast", "fast", "flex", "", ""]
