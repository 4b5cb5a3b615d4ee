"""pi's logs and settings, without the real program."""

import json
import shutil
from collections import Counter

import pytest

from slimtui.agents import get_agent
from slimtui.agents.installing.files import SeenFiles
from slimtui.agents.opening import open_store
from slimtui.agents.pi.settings import windows_in_use
from slimtui.commands.main import main
from tests.stores.views import DATA, carried

HOME = DATA / "pi"
EXPECTED = json.loads((HOME / "expected.json").read_bytes())
USAGE = {"input": 10, "output": 5, "cacheRead": 90, "cacheWrite": 0}


def run(capsys, *arguments):
    status = main([*map(str, arguments), "--json"])
    out, err = capsys.readouterr()
    return json.loads(out) if status == 0 else err


def test_a_real_home_has_the_expected_results_and_bill(capsys):
    store = open_store([HOME])
    assert store.problems == store.gaps == []
    for session, wanted in zip(store.sessions, EXPECTED["sessions"], strict=True):
        own = [result for result in session.results if not result.inherited]
        assert (session.id, session.parent_id) == (wanted["id"], wanted["forkOf"])
        assert Counter(result.call.tool for result in own) == wanted["results"]
        assert sum(result.failed for result in own) == wanted["errors"]
        assert len(session.results) - len(own) == wanted["copiedResults"]
        assert sum(len("\n".join(r.text.load())) for r in own) == wanted["resultCharacters"]
    money, served = run(capsys, "ledger", "--home", HOME)["money"], EXPECTED["mockServed"]
    true_usage = served["cacheRead"], served["input"], served["outputWithReasoning"]
    assert (*money["usage"].values(),) == true_usage
    true_cost = EXPECTED["usage"]["cost"] + EXPECTED["subagentUsageInDetails"]["cost"]
    assert money["bill"]["total"] == pytest.approx(true_cost)


def test_each_request_carries_what_the_model_received():
    replayed = [
        [e.result.call.id[5:8] for e in session.entries if e.result and e.first <= at < e.stop]
        for session in open_store([HOME]).sessions
        for at in range(len(session.requests))
    ]
    assert replayed == [line.split()[1:] for line in EXPECTED["sent"] if line.startswith("main")]


def session_of(tmp_path, *rows, linked=True):
    stamp = "2027-01-05T10:00:{:02}.000Z".format
    header = {"type": "session", "id": "s", "timestamp": stamp(0), "cwd": "C:\\shop"}
    lines = [header]
    for number, row in enumerate(rows, 1):
        links = {"id": str(number), "parentId": str(number - 1) if number > 1 else None}
        row = row if "type" in row else {"type": "message", "message": row}
        lines.append({"timestamp": stamp(number)} | (links if linked else {}) | row)
    log = tmp_path / "s.jsonl"
    log.write_text("".join(json.dumps(line) + "\n" for line in lines))
    [session] = open_store([log]).sessions
    return session


def prompt(text="Go"):
    return {"role": "user", "content": text}


def reply(*calls, **more):
    blocks = [{"type": "toolCall", "id": name, "name": name, "arguments": a} for name, a in calls]
    return {"role": "assistant", "content": blocks or [{"text": "ok"}], "usage": USAGE} | more


def result(call, text="text"):
    return {"role": "toolResult", "toolCallId": call, "content": [{"type": "text", "text": text}]}


def test_version_1_keeps_rows_from_an_index(tmp_path):
    compaction = {"type": "compaction", "summary": "So far", "firstKeptEntryIndex": 3}
    session = session_of(tmp_path, prompt(), reply(), prompt(), compaction, reply(), linked=False)
    assert carried(session, 1) == ["summary", "prompt"]
    assert [each.kind for each in session.compactions] == ["summary"]


def test_a_reply_that_was_cut_off_is_billed_and_not_sent_again(tmp_path):
    unanswered = reply(stopReason="error", usage=dict.fromkeys(USAGE, 0))
    session = session_of(tmp_path, prompt(), reply(stopReason="aborted"), unanswered, reply())
    assert len(session.requests) == 2
    assert carried(session, 1) == ["prompt"]


def test_a_context_edit_prunes_or_removes(tmp_path):
    edit = {"type": "context_edit", "targetId": "3", "replacement": {"content": "gone"}}
    removal = {"type": "context_edit", "targetId": "1", "replacement": None}
    read = reply(("read", {"path": "@src/a.py"}))
    session = session_of(tmp_path, prompt(), read, result("read"), edit, removal, reply())
    assert carried(session, 1) == ["reply", "pruned"]
    assert session.results[0].call.path == "c:\\shop\\src\\a.py"


def test_usage_outside_the_conversation_is_billed(tmp_path):
    usage = USAGE | {"cacheWrite": 30, "cacheWrite1h": 20}
    warming = {"type": "usage", "provider": "p", "model": "m", "usage": usage}
    [side] = session_of(tmp_path, prompt(), reply(), warming).side_requests
    assert (side.model, side.usage[:5]) == ("p/m", (90, 40, 5, 10, 20))


def test_instruction_files_and_skills_have_their_names(tmp_path):
    sections = {
        "rules": "Be brief",
        "project_context": '<project_instructions path="/w/AGENTS.md">Tabs</project_instructions>',
        "skills": "<skill>\n<name>deploy</name>Ship it</skill>",
    }
    session = session_of(tmp_path, {"role": "system", "sections": sections}, prompt(), reply())
    assert {"/w/AGENTS.md", "deploy"} <= {entry.name for entry in session.entries}


def test_sessions_are_found_where_the_settings_move_them(user_home):
    home, moved = user_home / ".pi" / "agent", user_home / "会话"
    home.mkdir(parents=True)
    shutil.copytree(HOME / "sessions", moved)
    (home / "settings.json").write_text(json.dumps({"sessionDir": "~/会话"}))
    assert len(open_store([]).sessions) == 3


@pytest.fixture
def home(user_home, monkeypatch):
    """Its default model is in the list that came with the program, and one is the user's own."""
    packages = user_home / "npm" / "node_modules" / "@earendil-works"
    catalogue = packages / "pi-ai" / "dist" / "providers" / "data" / "maker.json"
    catalogue.parent.mkdir(parents=True)
    catalogue.write_text(json.dumps({"api": {"chat:big": {"id": "big", "contextWindow": 10**6}}}))
    monkeypatch.setattr(shutil, "which", {"pi": str(user_home / "npm" / "pi.cmd")}.get)
    home = user_home / ".pi" / "agent"
    home.mkdir(parents=True)
    models = [{"id": "small"}, {"id": "wide", "contextWindow": 400_000}]
    (home / "models.json").write_text(json.dumps({"providers": {"own": {"models": models}}}))
    (home / "settings.json").write_bytes(b'{"defaultProvider": "maker", "defaultModel": "big"}\r\n')
    return home


def test_compact_at_becomes_a_reserve_for_each_model_and_off_takes_it_back(home, capsys):
    before = (home / "settings.json").read_bytes()
    run(capsys, "on", "--agent", "pi", "--set", "compactAt=150000", "--yes")
    assert json.loads((home / "settings.json").read_bytes())["compaction"]["modelOverrides"] == {
        "maker/big": {"reserveTokens": 850_000},
        "own/wide": {"reserveTokens": 250_000},
    }
    assert get_agent("pi").configuration(home).value_in_force("compactAt") == 150_000
    shutil.rmtree(home.parents[1] / "npm")
    (home / "models.json").unlink()
    assert get_agent("pi").configuration(home).value_in_force("compactAt") == 150_000
    run(capsys, "off", "--yes")
    assert (home / "settings.json").read_bytes() == before


def test_no_reserve_is_guessed(home, capsys):
    (home / "models.json").unlink()
    (home / "settings.json").write_text(settings := '{"defaultProvider": "a", "defaultModel": "b"}')
    assert "none of yours is known" in run(
        capsys, "on", "--agent", "pi", "--set", "compactAt=150000", "--yes"
    )
    assert (home / "settings.json").read_text() == settings


def test_no_model_is_made_to_compact_later(home, capsys):
    compaction = {"reserveTokens": 300_000, "modelOverrides": {"own/small": {"reserveTokens": 9}}}
    settings = {"defaultProvider": "maker", "defaultModel": "big", "compaction": compaction}
    (home / "settings.json").write_text(json.dumps(settings))
    assert get_agent("pi").configuration(home).value_in_force("compactAt") == 700_000
    assert "already" in run(capsys, "on", "--agent", "pi", "--set", "compactAt=800000", "--yes")
    run(capsys, "on", "--agent", "pi", "--set", "compactAt=150000", "--yes")
    compaction["modelOverrides"]["maker/big"] = {"reserveTokens": 850_000}
    assert json.loads((home / "settings.json").read_bytes()) == settings


def test_the_smaller_of_two_listed_windows_counts(home):
    fetched = {"maker": {"models": [{"id": "big", "contextWindow": 200_000}], "x": " " * 2**20}}
    (home / "models-store.json").write_text(json.dumps(fetched))
    assert windows_in_use(home, SeenFiles())["maker/big"] == 200_000


@pytest.mark.parametrize(
    ("program", "packages"),
    [
        ("npm/pi.cmd", "npm/node_modules/@earendil-works/pi-coding-agent"),
        ("pnpm/pi", "pnpm/global/5/.pnpm"),
        (".bun/bin/pi.exe", ".bun/install/global"),
    ],
)
def test_the_catalogue_is_found_from_the_program(home, user_home, monkeypatch, program, packages):
    (user_home / "other" / packages).mkdir(parents=True)
    (user_home / "npm" / "node_modules").rename(user_home / "other" / packages / "node_modules")
    monkeypatch.setattr(shutil, "which", {"pi": str(user_home / "other" / program)}.get)
    assert windows_in_use(home, SeenFiles())["maker/big"] == 10**6


def test_a_reference_saves_nothing_once_its_lines_are_put_back(tmp_path, capsys):
    text = "".join(f"the {number}th line of the file says {number**3}\n" for number in range(99))
    rows = [prompt(), reply(("read", {"path": "a"})), result("read", text)]
    rows += [reply(("read", {"path": "a", "limit": 99})), result("read", text), reply()]
    compaction = {"type": "compaction", "summary": "So far", "firstKeptEntryId": "4"}
    session_of(tmp_path, *rows, compaction, reply(), reply())
    found = run(capsys, "ledger", "--home", tmp_path / "s.jsonl")
    totals = found["totals"]
    assert sum(found["byStep"].values()) == totals["sentTokensSaved"]
    saved = totals["tokensIn"] - totals["tokensOut"]
    assert totals["sentTokensIn"] - totals["sentTokensOut"] == saved > 0


def test_advice_that_cannot_be_written_does_not_hold_up_the_engine(home, capsys):
    (home / "models.json").unlink()
    (home / "settings.json").write_text("{}")
    folder = home / "sessions" / "--shop--"
    folder.mkdir(parents=True)
    sizes = (USAGE | {"input": 3000, "cacheRead": 3000 * step} for step in range(300))
    session_of(folder, *(reply(usage=usage, model="claude-opus-4-6") for usage in sizes))
    assert "compactAt" in [lever["name"] for lever in run(capsys, "ledger")["levers"]]
    assert main(["on", "--advised", "--yes"]) == 0
    assert "cannot be set yet" in capsys.readouterr().out
    assert get_agent("pi").configuration(home).live_engine == "once"
