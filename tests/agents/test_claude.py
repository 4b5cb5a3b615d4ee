import pytest

from slimtui.agents import get_agent
from slimtui.agents.opening import open_store, refresh
from slimtui.stores.model import Usage
from slimtui.stores.replay import results_in_context
from tests.stores.agent_rows import (
    claude,
    claude_reply,
    claude_step,
    read,
    save,
)
from tests.stores.views import carried, sends, texts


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


def uuid(number):
    return f"00000000-0000-0000-0000-{number:012}"


def chain(*rows, start=1, parent=None):
    """Each row gets the next uuid, and the row before it as its parent."""
    linked = []
    for number, row in enumerate(rows, start):
        linked.append({"uuid": uuid(number), "parentUuid": parent and uuid(parent), **row})
        parent = number
    return linked


def sized(reply, size, **fields):
    usage = {"input_tokens": size, "output_tokens": 1, **fields}
    return claude("assistant", "Done.", message={"id": reply, "model": "claude", "usage": usage})


def contexts(session):
    """The texts that stood before each result."""
    return [[e.text.load()[0] for e in earlier] for _result, earlier in results_in_context(session)]


def turn(name):
    return [claude("user", f"Do {name}"), *claude_step(f"m{name}", name, name)]


def test_a_rewind_and_a_return_to_the_abandoned_branch(tmp_path):
    session = read(
        tmp_path,
        *chain(*turn("a"), {"type": "system", "subtype": "turn_duration"}, *turn("b")),
        *chain(*turn("c"), start=10, parent=3),
        *chain(*turn("d"), start=20, parent=7),
        *chain(*turn("e"), start=30),
    )
    assert contexts(session) == [[], ["a"], ["a"], ["a", "b"], []]
    assert [carried(session, n).count("result") for n in range(5)] == [0, 1, 1, 2, 0]


@pytest.mark.parametrize(
    "root", [{"type": "attachment", "rendered": [{"content": "Hook"}]}, claude_reply("m0")]
)
def test_a_row_without_a_parent_starts_a_new_chain(tmp_path, root):
    session = read(tmp_path, *chain(*turn("a")), *chain(root, *turn("b"), start=9))
    unlinked = read(tmp_path, *({**row, "parentUuid": None} for row in turn("a") + turn("b")))
    assert (contexts(session), contexts(unlinked)) == ([[], []], [[], ["a"]])


def test_parallel_results_and_stale_parents_drop_nothing(tmp_path):
    (call_a, result_a), (call_b, result_b) = (claude_step("m1", c, c) for c in "ab")
    session = read(
        tmp_path,
        *chain(claude("user", "Go"), call_a, call_b, result_b),
        *chain(result_a, start=5, parent=2),
        *chain(*claude_step("m2", "c", "c"), start=6, parent=4),
        *chain({"type": "progress"}, *turn("d"), start=8, parent=1),
    )
    assert contexts(session) == [[], ["b"], ["b", "a"], ["b", "a", "c"]]


@pytest.mark.parametrize(
    ("kept", "order"),
    [
        ({"preservedMessages": {"uuids": [uuid(5), uuid(6)]}}, ["summary", "reply", "result"]),
        (
            {"preservedSegment": {"headUuid": uuid(5), "tailUuid": uuid(6), "anchorUuid": uuid(7)}},
            ["reply", "result", "summary"],
        ),
    ],
)
def test_messages_kept_through_a_compaction(tmp_path, kept, order):
    boundary = {"type": "system", "subtype": "compact_boundary", "compactMetadata": kept}
    summary = claude("user", "So far", isCompactSummary=True)
    after = chain(*claude_step("m3", "c", "c"), start=9, parent=6)
    session = read(
        tmp_path, *chain(*turn("a"), *turn("b")), *chain(boundary, summary, start=7), *after
    )
    assert (carried(session, 2), contexts(session)[2], sends(session)) == (order, ["b"], [1, 1, 0])


def test_a_cleared_result_leaves_its_remains(tmp_path):
    cleared = {"type": "system", "microcompactMetadata": {"compactedToolIds": ["a"]}}
    session = read(tmp_path, *chain(*turn("a"), cleared, *turn("b")))
    *_earlier, (_result, [remains]) = results_in_context(session)
    assert (remains.label, remains.remains_of) == ("pruned", session.results[0])


@pytest.mark.parametrize("has_own_log", [False, True])
def test_a_subagents_usage_counts_once_wherever_it_survives(tmp_path, has_own_log):
    reply = {**sized("msg_" + "1" * 20, 7), "isSidechain": True}
    echo = {"type": "progress", "data": {"message": reply}}
    other = {"type": "progress", "data": {"message": "Building"}}
    save(tmp_path / "projects/p/a.jsonl", [claude("user", "Go"), echo, other, echo, reply])
    if has_own_log:
        save(tmp_path / "projects/p/a/subagents/agent-1.jsonl", [reply])
    sessions = open_store(tmp_path).sessions
    assert [r.usage.miss for s in sessions for r in (*s.requests, *s.side_requests)] == [7]
    assert [r.kind for r in sessions[0].side_requests] == ["subagent"] * (not has_own_log)


def test_a_compactions_own_call_is_billed_to_its_session(tmp_path):
    def call(**fields):
        return {
            "type": "attachment",
            "sessionId": "a",
            "attachment": {"source": "compact", **fields},
        }

    log = save(tmp_path / "projects/p/a.jsonl", turn("a"))
    rows = chain(call(sent={"model": "small"}), call(came={"usage": {"input_tokens": 9}}))
    save(tmp_path / "projects/p/a/subagents/model-calls/calls.jsonl.record", rows)
    for place in (tmp_path, log):
        [session] = open_store(place).sessions
        [side] = session.side_requests
        assert (side.kind, side.model, side.usage.miss) == ("compaction", "small", 9)


def test_an_advisor_is_billed_as_its_own_model(tmp_path):
    runs = [
        {"type": "message", "input_tokens": 2},
        {"type": "advisor_message", "model": "large", "input_tokens": 90},
        {"type": "message", "input_tokens": 3},
    ]
    session = read(tmp_path, sized("m", 2), sized("m", 5, iterations=runs, speed="fast"))
    assert [(r.usage.miss, r.usage.tier) for r in session.requests] == [(3, "fast")]
    assert [(r.model, r.usage.miss) for r in session.side_requests] == [
        ("claude", 2),
        ("large", 90),
    ]


def test_a_relays_one_id_hides_no_request_and_doubles_none(tmp_path):
    relay, go = "msg_" + "0" * 24, claude("user", "Go")
    rows = [go, sized(relay, 10), sized(relay, 10), go, sized(relay, 20)]
    for name, day in (("a", 1), ("b", 2)):
        times = ({"timestamp": f"2026-01-0{day}T00:00:0{n}Z"} for n in range(5))
        timed = [row | time for row, time in zip(rows, times, strict=True)]
        save(tmp_path / f"{name}.jsonl", timed)
    save(tmp_path / "copy.jsonl", timed)
    assert [len(session.requests) for session in open_store(tmp_path).sessions] == [2, 2, 0]


def test_the_prompt_and_tools_of_a_current_log(tmp_path):
    tools = [{"name": "Bash", "description": "Runs it"}, {"name": "Later", "defer_loading": True}]
    shape = {"system": [{"text": "Be brief"}], "tools": tools}
    memory = {"type": "attachment", "attachment": {"type": "instructions"}}
    session = read(
        tmp_path,
        claude("user", [{"type": "text", "text": "Go"}, {"type": "image"}]),
        {**memory, "rendered": [{"content": "Use tabs"}]},
        memory,
        {"type": "api-request-shape", "shapeHash": "main", "shape": shape},
        {"type": "api-request-shape", "shapeHash": "title", "shape": {}},
        {"type": "api-request", "shapeHash": "main"},
        claude_reply("m1"),
    )
    assert carried(session, 0) == ["system", "tools", "prompt", "image", "instructions"]
    assert ([tool.name for tool in session.tools], session.skipped_rows) == (["Bash"], 0)


def test_a_forked_subagent_has_its_sessions_history(tmp_path):
    start, started = claude_step("m2", "fork", "Started it for you")
    reference = {"type": "fork-context-ref", "parentSessionId": "a", "parentLastUuid": uuid(3)}
    own = chain(start, claude_step("m2", "fork", "You are it")[1], *turn("b"), start=10)
    own = [{**row, "isSidechain": True} for row in own]
    save(tmp_path / "projects/p/a/subagents/agent-1.jsonl", [reference, *own])
    store = open_store(tmp_path)
    assert "parent's log is missing" in store.gaps[0]
    save(tmp_path / "projects/p/a.jsonl", chain(*turn("a"), start, started))
    store = refresh(store)
    fork = store.sessions[1]
    assert (texts(store), store.gaps) == (["a", "Started it for you", "You are it", "b"], [])
    assert (contexts(fork)[2], fork.inherits_from) == (["a", "You are it"], {"a"})
    assert (fork.request_count, fork.result_count, fork.sizes_by_tool) == (1, 2, {"Bash": (2, 3)})


def test_each_cause_of_a_gap_is_given_once_with_its_count(tmp_path):
    for name in "ab":
        sizes = [90_000, 20_000, 90_000, 85_000, 30_000]
        save(tmp_path / f"{name}.jsonl", [sized(f"{name}{n}", s) for n, s in enumerate(sizes)])
    store = open_store(tmp_path)
    [own], [summed] = store.sessions[0].gaps, store.gaps
    assert "text left the context" in own and ": 2." in own and ": 4." in summed
    assert store.losses == []


@pytest.mark.parametrize(
    "spelling", [r"\\?\C:\Shop\a.py", "/c/shop/a.py", "C:/shop/x/../A.py", "a.py"]
)
def test_a_live_call_is_described_as_its_log_is_read(tmp_path, spelling):
    arguments = {"file_path": spelling, "content": "x = 1"}
    rows = [{**row, "cwd": r"C:\Shop"} for row in claude_step("m", "c", "ok", "Write", **arguments)]
    [result] = read(tmp_path, *rows).results
    backwards = dict(reversed(arguments.items()))
    live = get_agent("claude").describe_call("c", "Write", backwards, r"C:\Shop", ["ok"], False)
    assert live == (result.origin, result.details()._replace(time=None))
    assert result.call.changes() == [(r"c:\shop\a.py", "", "x = 1")]
