import json
from collections import Counter

import pytest

from slimtui.agents.opening import open_store
from slimtui.engines.text.measure import tokens
from slimtui.stores.model import Original, Usage
from tests.stores.dsh_log import DshLog, envelope
from tests.stores.views import DATA, carried, sends, sent_tokens, texts


def read(log, home):
    return open_store(log.save(home)).sessions[0]


@pytest.mark.parametrize("name", ["v0", "v3", "v4", "v4-forks", "slimmed"])
def test_recorded_stores_give_the_expected_counts(shared, name):
    expected = json.loads((shared / "data/dsh/expected.json").read_bytes())[name]
    store = open_store(shared / "data/dsh" / name)
    sessions = {session.id: session for session in store.sessions}
    assert len(sessions) == expected["total"]["sessions"] and not store.problems
    for log in expected["sessions"]:
        session = sessions[log["id"]]
        own = [result for result in session.results if not result.inherited]
        kinds = Counter(compaction.kind for compaction in session.compactions)
        usage = [request.usage for request in session.requests]
        found = {
            "parent": session.parent_id,
            "requests": len(session.requests),
            "prompts": sum(e.label == "prompt" and not e.inherited for e in session.entries),
            "resultsByTool": Counter(result.call.tool for result in own),
            "errorResults": sum(result.origin.is_error for result in own),
            "resultCodePoints": sum(len(block) for r in own for block in r.logged.load()),
            "inheritedResults": len(session.results) - len(own),
            "prunedResults": kinds["prune"],
            "compactions": kinds["summary"],
            "failedCompactions": kinds["failed"],
            "usage": {
                "cacheReadTokens": sum(each.hit for each in usage),
                "inputTokens": sum(each.miss for each in usage),
                "outputTokens": sum(each.output for each in usage),
            },
        }
        assert found == {key: log[key] for key in found}
        assert (session.skipped_rows, session.gaps) == (0, [])
    for figures in expected.get("predicted", ()):
        assert sum(result.text_stats.tokens for result in store.results) == figures["tokensIn"]
        assert sent_tokens(store) == figures["sentTokensIn"]


@pytest.mark.parametrize(
    ("name", "counts"),
    [("v4-forks", [(5, 4, 0), (4, 3, 4), (2, 2, 6)]), ("v0", [(15, 13, 0), (4, 3, 6)])],
)
def test_a_fork_carries_its_parents_results_under_their_keys(name, counts):
    store = open_store(DATA / "dsh" / name)
    originals = {result.key: result for result in store.results}
    for session, (requests, own, inherited) in zip(store.sessions, counts, strict=True):
        copies = [result for result in session.results if result.inherited]
        assert (len(session.requests), len(session.results), len(copies)) == (
            requests,
            own + inherited,
            inherited,
        )
        assert all(copy.text.load() == originals[copy.key].text.load() for copy in copies)
        assert sends(session)[:inherited] == [requests] * inherited


@pytest.mark.parametrize("compressed", [True, False])
@pytest.mark.parametrize("version", range(5))
def test_every_format_tells_a_fork_from_a_resume(tmp_path, version, compressed):
    log = DshLog("parent", version)
    log.prompt("Fix it")
    log.step("first", command="make")
    seed = {"isSeeded": True} if version >= 2 else {"seedLength": len(log.rows) - 1}
    fork = DshLog("fork", version, parentSession="parent", **seed)
    fork.rows += log.rows[1:]
    fork.event("session/end-seed", {"inherited": True} if version >= 2 else {})
    for each in (log, fork):
        each.step(f"in {each.id}")
        each.event("session/end-seed", {})
        each.reply()
        each.save(tmp_path, compressed)
    store = open_store(tmp_path)
    assert texts(store) == ["first", "in parent", "in fork"]
    assert [sends(session) for session in store.sessions] == [[2, 1], [2, 1]]
    assert [result.request for result in store.sessions[1].results] == [0, 0]


def test_only_the_newest_generation_counts(tmp_path):
    for version in (0, 3, 4):
        log = DshLog(version=version)
        log.step(f"format {version}")
        path = log.save(tmp_path)
    for name in ("session.v05.jsonl", "session.v4.jsonl.zstd.tmp", "backup.jsonl"):
        path.with_name(name).write_bytes(b"junk\n")
    store = open_store(tmp_path)
    assert (texts(store), store.problems) == (["format 4"], [])
    DshLog(version=10).save(tmp_path)
    store = open_store(tmp_path)
    assert not store.sessions and "format 10" in store.problems[0]


@pytest.mark.parametrize("version", [0, 4])
def test_a_replacement_goes_by_position_and_a_failed_compaction_removes_nothing(tmp_path, version):
    log = DshLog(version=version)
    first = log.prompt("Go")
    long = log.step("x" * 9000, call_id="long")
    short = log.step("short")
    log.result("long", "x pruned", surface=log.replacing(long, long))
    log.event("compaction/end", {"error": "too long"})
    log.step("kept")
    log.event("compaction/summary", {"usage": {"inputTokens": 7, "outputTokens": 2}})
    log.prompt("So far", "compact-checkpoint", log.replacing(first, short))
    log.reply()
    session = read(log, tmp_path)
    assert carried(session, 2) == ["prompt", "reply", "pruned", "reply", "result"]
    assert carried(session, 3) == ["summary", "reply", "result"]
    assert sends(session) == [1, 1, 1]
    assert [c[:2] for c in session.compactions] == [("prune", 2), ("failed", 2), ("summary", 3)]
    assert session.compactions[0][2:4] == (2500, tokens("x pruned"))
    assert session.compactions[2].usage == Usage(0, 7, 2)


def test_what_cannot_be_replayed_is_named_and_the_rest_stands(tmp_path):
    log = DshLog()
    log.step("one")
    log.result("never called", "two")
    log.event("plugin/own-event", {})
    log.event("tool/result", {"message": 3})
    log.prompt("So far", "compact-checkpoint", log.replacing(1, 999))
    log.reply(usage=None)
    session = read(log, tmp_path)
    assert [result.call.tool for result in session.results] == ["bash", "unknown"]
    assert sends(session) == [1, 1]
    assert session.requests[-1].usage == Usage(None, None, None)
    assert (session.skipped_rows, len(session.gaps)) == (2, 3)


def test_images_are_left_out_and_a_spill_is_approximate(tmp_path):
    log = DshLog()
    image = {"type": "image", "data": "AAAA"}
    log.step([{"type": "text", "text": "a"}, image, {"type": "text", "text": "b"}])
    log.step([image])
    notice = "(Omitted 5 bytes. Full formatted result stored at: /tmp/a.txt. Use read.)"
    log.step(f"head\n[...]\ntail\n\n{notice}")
    log.step(f"{notice}\nis what dsh writes")
    results = read(log, tmp_path).results
    assert [result.text.load() for result in results[:2]] == [["a", "b"], [""]]
    assert [result.approximate for result in results] == [False, False, True, False]


@pytest.mark.parametrize(
    ("cwd", "read_as", "edited_as"),
    [
        ("/srv/shop", "./a/../b.py", "/srv/shop/b.py"),
        ("C:\\Shop", "src/B.py", "c:\\shop\\src\\b.py"),
    ],
)
def test_a_read_and_an_edit_spell_a_file_alike(tmp_path, cwd, read_as, edited_as):
    log = DshLog(cwd=cwd)
    log.step(envelope(edited_as, ["x = 1"]), "read", file_path=read_as)
    log.step("ok", "edit", file_path=edited_as, old_string="x = 1")
    log.step("Error: no match", "edit", failed=True, file_path=edited_as, old_string="y")
    log.step("ok", "str_replace_editor", command="str_replace", path=edited_as, old_str="x")
    reading, edit, failed, other = (result.call for result in read(log, tmp_path).results)
    assert edit.changes() == [(reading.path, "x = 1", "")]
    assert failed.changes is None and other.changes() == [(reading.path, "x", "")]


def test_a_reused_call_id_pairs_with_its_own_call_and_keys_stay_apart(tmp_path):
    log = DshLog()
    log.call("bash", {"command": "never answered"}, "call_0")
    log.step("one", call_id="call_0", command="ls", workdir="/")
    log.step("two", call_id="call_0", workdir="/", command="ls")
    log.step("three", call_id="call_0", command="pwd")
    results = read(log, tmp_path).results
    assert [result.call.subject for result in results] == ["ls", "ls", "pwd"]
    assert len({result.key for result in results}) == 3
    assert results[0].call.signature == results[1].call.signature != results[2].call.signature


def test_quoted_markers_are_not_slimmed_text(tmp_path):
    marker = "⟪[... 87 lines omitted, source lines 40-126 omitted (slimmed v1)]⟫"
    log = DshLog()
    log.step(f"docs/a.md:3:{marker}\n{marker}")
    log.step(envelope("/srv/shop/a.md", [marker]), "read", file_path="a.md")
    results = read(log, tmp_path).results
    assert [(r.original, r.slimmed_by) for r in results] == [(Original.LOGGED, None)] * 2


def test_relative_paths_follow_the_working_directory(tmp_path):
    log = DshLog()
    log.step("x", "read", file_path="a.py")
    log.event("working-directory/change", {"cwd": "/srv/barn"})
    log.step("x", "read", file_path="a.py")
    assert [r.call.path for r in read(log, tmp_path).results] == [
        "/srv/shop/a.py",
        "/srv/barn/a.py",
    ]
