"""What the readers tell beyond results and usage: names, prompts, compactions and subagents."""

import json

from slimtui.agents.homes import DEMO
from slimtui.agents.opening import open_store, refresh
from tests.stores.agent_rows import (
    claude,
    claude_reply,
    claude_step,
    codex,
    codex_says,
    codex_step,
    codex_usage,
    read,
    save,
)
from tests.stores.views import carried


def named(session):
    return [(entry.label, entry.name) for entry in session.entries if entry.name]


def attachment(kind, text, **fields):
    row = {"type": "attachment", "sessionId": "a", "attachment": {"type": kind, **fields}}
    return row | {"rendered": [{"content": f"<system-reminder>\n{text}\n</system-reminder>"}]}


def test_claude_names_instruction_files_and_skills(tmp_path):
    files = "Obey.\n\nContents of /u/CLAUDE.md (yours):\n\nA\n\nContents of /w/CLAUDE.md:\n\nB"
    session = read(
        tmp_path,
        attachment("instructions", files),
        attachment("skill_listing", "Skills:\n\n- tidy: Tidy\nup\n- pack:lint: Lint: all"),
        attachment("nested_memory", "C", path="/w/sub/CLAUDE.md"),
        claude("user", "Base directory for this skill: C:\\u\\tidy\n\nTidy.", isMeta=True),
    )
    assert named(session) == [
        ("instructions", "introduction to instructions"),
        ("instructions", "/u/CLAUDE.md"),
        ("instructions", "/w/CLAUDE.md"),
        ("instructions", "list of skills"),
        ("skill_description", "tidy"),
        ("skill_description", "pack:lint"),
        ("instructions", "/w/sub/CLAUDE.md"),
        ("skill", "tidy"),
    ]
    assert session.entries[4].text.load() == ["- tidy: Tidy\nup\n"]


def test_only_what_the_user_typed_is_a_prompt(tmp_path):
    session = read(
        tmp_path,
        claude("user", "Go"),
        claude_reply("m1"),
        attachment("queued_command", "And this", commandMode="prompt"),
        attachment("queued_command", "A task ended", commandMode="task-notification"),
        claude("user", "<command-name>/cost</command-name>"),
        claude_reply("m2"),
        claude("user", "<command-message>review</command-message>"),
    )
    assert [prompt.request for prompt in session.prompts] == [0, 1, 2]


def test_a_subagent_has_a_kind_and_no_prompts(tmp_path):
    rows = [claude("user", "Look", isSidechain=True), claude_reply("m", isSidechain=True)]
    log = save(tmp_path / "a/subagents/agent-1.jsonl", rows)
    log.with_suffix(".meta.json").write_text(json.dumps({"agentType": "Explore"}))
    save(log.with_name("agent-2.jsonl"), [rows[0], rows[1] | {"attributionAgent": "Plan"}])
    header = codex("session_meta", id="r", source={"subagent": "review"})
    save(tmp_path / "r.jsonl", [header, codex_says("user", "Review")])
    found = {s.subagent_kind: s.prompts for s in open_store(tmp_path).sessions}
    assert found == {"Explore": [], "Plan": [], "review": []}


def test_a_result_logged_before_its_call_is_paired_with_it(tmp_path):
    call, result = claude_step("m1", "c", "text", command="make")
    rows = [
        claude("user", "Go", uuid="prompt"),
        result | {"uuid": "result", "parentUuid": "call", "timestamp": "2026-01-01T00:00:01Z"},
        call | {"uuid": "call", "parentUuid": "prompt"},
        claude_reply("m2", second=2, uuid="last", parentUuid="result"),
    ]
    store = open_store(save(tmp_path / "log.jsonl", rows[:2]))
    assert [result.call.tool for result in store.results] == ["unknown"]
    save(tmp_path / "log.jsonl", rows)
    [session] = refresh(store).sessions
    assert (session.results[0].call.subject, session.gaps) == ("make", [])
    assert carried(session, 1) == ["prompt", "reply", "result"]


def test_claude_reports_a_compactions_cause_size_and_duration(tmp_path):
    metadata = {"trigger": "manual", "preTokens": 9000, "durationMs": 1500}
    boundary = claude("system", "", 9, subtype="compact_boundary", compactMetadata=metadata)
    summary = claude("user", "So far…", 9, isCompactSummary=True)
    session = read(tmp_path, claude("user", "Go"), claude_reply("m"), boundary, summary)
    [done] = session.compactions
    assert (done.trigger, done.reported_tokens, done.seconds) == ("manual", 9000, 1.5)
    assert (done.time - session.started, done.is_encrypted) == (9, False) and done.added_tokens


def test_codex_names_its_instructions_and_knows_an_encrypted_summary(tmp_path):
    history = [{"type": "compaction", "encrypted_content": "x"}]
    session = read(
        tmp_path,
        codex_says("user", "# AGENTS.md instructions for /w\n\nObey."),
        codex_says("developer", "<skills_instructions>\n- tidy: Tidy (file: /s/SKILL.md)\n- Use"),
        codex_says("user", "Go"),
        *codex_step("c", "text"),
        codex_usage(1),
        codex("compacted", replacement_history=history) | {"timestamp": "2026-01-01T00:00:40Z"},
    )
    assert named(session) == [
        ("instructions", "/w/AGENTS.md"),
        ("instructions", "list of skills"),
        ("skill_description", "tidy"),
    ]
    [done] = session.compactions
    assert (done.is_encrypted, done.reported_tokens, done.seconds) == (True, 100, 40)


def test_dsh_times_its_compactions():
    done = [c for s in open_store(DEMO).sessions for c in s.compactions if c.usage]
    assert done and all(each.seconds > 0 and each.trigger for each in done)
