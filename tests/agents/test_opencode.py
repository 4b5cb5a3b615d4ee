"""OpenCode's database and settings, without the real program."""

import json
import lzma
import sqlite3
from collections import Counter
from contextlib import closing

import pytest

from slimtui.agents import get_agent, reading
from slimtui.agents.opening import open_store
from slimtui.commands.main import main
from slimtui.report.words import short_id
from tests.bill.test_usage_alone import check as check_usage_alone
from tests.stores.views import DATA, carried

both_versions = pytest.mark.parametrize("version", ["v1", "v2"])
SET = ("on", "--agent", "opencode", "--set", "compactAt=150000", "--yes")


def unpack(version, user_home):
    home = user_home / ".local" / "share" / "opencode"
    home.mkdir(parents=True, exist_ok=True)
    packed = (DATA / "opencode" / version / "opencode.db.xz").read_bytes()
    (home / "opencode.db").write_bytes(lzma.decompress(packed))
    return home


def expected(version):
    return json.loads((DATA / "opencode" / version / "expected.json").read_bytes())


def change(home, script):
    with closing(sqlite3.connect(home / "opencode.db", autocommit=True)) as connection:
        connection.executescript(script)


def run(capsys, *arguments):
    status = main([*map(str, arguments), "--json"])
    out, err = capsys.readouterr()
    return json.loads(out) if status == 0 else err


@both_versions
def test_a_real_database_has_the_expected_results(version, user_home):
    unpack(version, user_home)
    store = open_store([])
    assert store.problems == store.gaps == []
    for session, wanted in zip(store.sessions, expected(version)["sessions"], strict=True):
        own = [result for result in session.results if not result.inherited]
        assert (session.id, session.is_subagent) == (wanted["id"], bool(wanted["subagentOf"]))
        assert Counter(result.call.tool for result in own) == wanted["results"]
        assert sum(result.failed for result in own) == wanted["errors"]
        assert len(session.results) - len(own) == wanted["copiedResults"]
        assert sum(len("\n".join(r.text.load())) for r in own) == wanted["resultCharacters"]
        assert session.skipped_rows == 0
    assert store.sessions[1].subagent_kind == "general"


@pytest.mark.parametrize(("version", "truth"), [("v1", "usage"), ("v2", "sessionColumns")])
def test_each_request_is_billed_once(version, truth, user_home, capsys):
    unpack(version, user_home)
    money, true = run(capsys, "ledger")["money"], expected(version)[truth]
    output = true["output"] + true["reasoning"]
    assert money["usage"] == {"hit": true["cacheRead"], "miss": true["input"], "output": output}
    assert money["bill"]["total"] == pytest.approx(true["cost"], abs=1e-5)


@both_versions
def test_the_first_bill_needs_no_texts(version, user_home, monkeypatch):
    monkeypatch.setattr(reading, "LONG_READ_BYTES", 0)
    check_usage_alone([unpack(version, user_home)])


@both_versions
def test_each_request_carries_what_the_model_received(version, user_home):
    sessions = open_store([unpack(version, user_home)]).sessions
    replayed = [
        [e.result.call.id[5:8] for e in session.entries if e.result and e.first <= at < e.stop]
        for session in sessions
        if not session.is_subagent
        for at in range(len(session.requests))
    ]
    sent = [line.split()[1:] for line in expected(version)["sent"] if line.startswith("main")]
    # A revert has deleted three requests.
    reverted = next(at for at, calls in enumerate(sent) if "026" in calls) - 1
    assert replayed == sent[:reverted] + sent[reverted + 3 :]


def test_sessions_that_version_2_imported_count_once(user_home, tmp_path):
    old = unpack("v1", tmp_path) / "opencode.db"
    home = unpack("v2", user_home)
    copies = "".join(f"CREATE TABLE {t} AS SELECT * FROM old.{t};" for t in ("message", "part"))
    change(
        home,
        f"""ATTACH '{old}' AS old; {copies}
        CREATE TABLE session AS SELECT * FROM old.session WHERE parent_id IS NOT NULL;
        INSERT INTO session (id, time_created) SELECT id, time_created FROM session_v2;""",
    )
    sessions = open_store([home]).sessions
    assert Counter(bool(session.results) for session in sessions) == {True: 5}


def test_an_imported_compaction_keeps_its_usage(user_home):
    home = unpack("v2", user_home)
    before = [each.usage for each in open_store([home]).sessions[0].compactions]
    change(
        home,
        """CREATE TABLE message AS SELECT session_id, json_set(data, '$.parentID', id) AS data
        FROM session_message WHERE type = 'compaction';
        UPDATE session_message SET data = json_remove(data, '$.tokens', '$.cost')
        WHERE type = 'compaction'""",
    )
    assert [each.usage for each in open_store([home]).sessions[0].compactions] == before
    assert before[0].input


def test_parts_in_their_own_table_override_a_messages(user_home):
    home = unpack("v2", user_home)
    before = [result.text.load() for result in open_store([home]).results]
    change(
        home,
        """INSERT INTO session_part SELECT m.id, session_id, key, '', NULL, 0, 0, value
        FROM session_message m, json_each(m.data, '$.content');
        UPDATE session_message SET data = json_replace(data, '$.content', json('[]'))""",
    )
    assert [result.text.load() for result in open_store([home]).results] == before


def test_version_2s_other_messages_and_what_its_summary_quotes(user_home):
    home = unpack("v2", user_home)
    [session, *_others] = open_store([home]).sessions
    last = max(each.time for each in session.requests) * 1000 + 9999
    read = {"status": "completed", "input": {}, "content": [{"text": "x" * 9999}]}
    tokens = {"tokens": {"input": 1}}
    rows = {
        "model-switched": {},
        "agent-switched": {},
        "location-switched": {"location": {"directory": "/w"}},
        "skill": {"text": "Deploy it"},
        "shell": {"command": "ls", "output": {"output": "a.py"}},
        "assistant": {"content": [{"type": "tool", "id": "c", "name": "read", "state": read}]},
        "compaction": {"status": "completed", "summary": "S", "metadata": {"keepID": "skill"}},
    }
    for seq, (kind, data) in enumerate(rows.items(), 10**6):
        values = kind, session.id, kind, seq, last, last, json.dumps(data | tokens)
        change(home, f"INSERT INTO session_message VALUES {values}")
    [session, *_others] = open_store([home]).sessions
    texts = [entry.text.load() for entry in session.entries if entry.text]
    assert session.skipped_rows == 0
    assert ["ls", "a.py"] in texts
    assert ["S", "Deploy it", "read({})", "x" * 1250] in texts


def test_an_error_is_not_predicted_as_slimmed(user_home, capsys):
    long_error = "replace(hex(zeroblob(900)), '00', 'a line of a long error' || char(10))"
    change(
        unpack("v1", user_home),
        f"""UPDATE part SET data = json_set(data, '$.state.error', {long_error})
        WHERE data LIKE '%"status":"error"%'""",
    )
    rows = run(capsys, "inspect", "--engine", "token-slimmer", "--set", "maxResultTokens=300")
    errors = [row for row in rows if "a long error" in row["original"]]
    assert {row["slimmed"] == row["original"] for row in errors} == {True}


def test_another_channels_database_and_a_named_one_are_read(user_home, tmp_path, monkeypatch):
    home = unpack("v1", user_home)
    (home / "opencode.db").rename(home / "opencode-beta.db")
    named = (unpack("v2", tmp_path) / "opencode.db").rename(tmp_path / "mine.sqlite")
    monkeypatch.setenv("OPENCODE_DB", str(named))
    store = open_store([])
    assert (len(store.sessions), [each.folder for each in store.homes]) == (8, [home])


def test_a_short_id_names_one_session(user_home, capsys):
    sessions = open_store([unpack("v1", user_home)]).sessions
    assert len({short_id(session.id) for session in sessions}) == len(sessions)
    assert sessions[0].id in json.dumps(run(capsys, "context", short_id(sessions[0].id)))


def test_a_pruned_result_leaves_the_context_when_it_was_cleared(user_home):
    home = unpack("v1", user_home)
    change(
        home,
        """UPDATE part SET data = json_set(data, '$.state.time.compacted', 1799177264000)
        WHERE data LIKE '%call_001_%' AND data LIKE '%"type":"tool"%'""",
    )
    session = open_store([home]).sessions[0]
    assert "pruned" not in carried(session, 2)
    assert carried(session, 12)[:3] == ["prompt", "reply", "pruned"]


def test_a_damaged_row_is_counted_and_the_rest_is_read(user_home):
    home = unpack("v2", user_home)
    change(home, "UPDATE session_message SET data = '{' WHERE data LIKE '%call_001_%'")
    store = open_store([home])
    assert len(store.results) == sum(expected("v2")["results"].values()) - 1
    assert any(session.gaps for session in store.sessions)


def test_the_old_storage_is_named(user_home):
    home = unpack("v1", user_home)
    (home / "storage" / "session" / "shop").mkdir(parents=True)
    (home / "storage" / "session" / "shop" / "ses_1.json").write_text("{}")
    [problem] = open_store([]).problems
    assert "old JSON storage" in problem


def test_a_patch_is_an_edit():
    patch = "*** Begin Patch\n*** Update File: a.py\n@@\n-old\n+new\n*** End Patch"
    origin, call = get_agent("opencode").describe_call(
        "c", "apply_patch", {"patchText": patch}, "/w", ["Done"], False
    )
    assert (origin.tool, call.changes) == ("edit", (("/w/a.py", "old", "new"),))


@pytest.fixture
def settings(user_home, monkeypatch):
    monkeypatch.delenv("XDG_CACHE_HOME", raising=False)
    monkeypatch.delenv("OPENCODE_CONFIG_DIR", raising=False)
    path = user_home / ".config" / "opencode" / "opencode.jsonc"
    path.parent.mkdir(parents=True)
    path.write_bytes('{\r\n  // 我的\r\n  "model": "maker/small"\r\n}\r\n'.encode())
    return path


def limits_in(settings, section="provider"):
    lines = settings.read_text("utf-8").splitlines()
    providers = json.loads("".join(line for line in lines if "//" not in line))[section]
    return {name: m["limit"] for p in providers.values() for name, m in p["models"].items()}


def test_version_1_gets_a_whole_limit_or_none(user_home, settings, capsys):
    home, before = unpack("v1", user_home), settings.read_bytes()
    assert "none of yours is known" in run(capsys, *SET)
    listed = {
        "mock": {"models": {"mock-1": {"limit": {"context": 10**6, "output": 9000}}}},
        "maker": {"models": {"small": {"limit": {"context": 10**6, "input": 10**5, "output": 9}}}},
    }
    (user_home / ".cache" / "opencode").mkdir(parents=True)
    (user_home / ".cache" / "opencode" / "models.json").write_text(json.dumps(listed))
    run(capsys, *SET)
    assert limits_in(settings) == {"mock-1": {"context": 10**6, "output": 9000, "input": 159_000}}
    assert "compaction" not in settings.read_text("utf-8")
    assert get_agent("opencode").configuration(home).value_in_force("compactAt") == 150_000
    run(capsys, "off", "--yes")
    assert settings.read_bytes() == before
    assert list(settings.parent.iterdir()) == [settings]


@pytest.mark.parametrize(
    ("compaction", "most"),
    [({}, 176_470), ({"buffer": "50%"}, 300_000), ({"reserved": 9}, 150_009)],
)
def test_version_2_lowers_only_a_limit_that_a_prompt_has_passed(
    user_home, settings, capsys, compaction, most
):
    home = unpack("v2", user_home)
    settings.write_text(json.dumps({"model": "maker/unused", "compaction": compaction}))
    run(capsys, *SET)
    assert limits_in(settings, "providers") == {"mock-1": {"input": most}}
    assert get_agent("opencode").configuration(home).value_in_force("compactAt") == 150_000


def test_version_2_keeps_a_providers_entry_in_the_old_section(user_home, settings, capsys):
    unpack("v2", user_home)
    settings.write_text(before := '{"provider": {"mock": {"options": {"baseURL": "there"}}}}')
    run(capsys, *SET)
    assert settings.read_text() == before
    assert limits_in(settings.with_suffix(".json"), "providers") == {"mock-1": {"input": 176_470}}
    run(capsys, "off", "--yes")
    assert list(settings.parent.iterdir()) == [settings]


def test_a_copy_of_the_database_never_leads_to_the_users_settings(tmp_path, settings, capsys):
    copy = unpack("v2", tmp_path).rename(tmp_path / "copy")
    assert main(["on", "--home", str(copy), "--yes"]) == 1
    assert list(settings.parent.iterdir()) == [settings]
