"""The live process, spoken to as a shim does."""

import json
import re
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from slimtui.agents.live_files import LINK, PROTOCOL, LiveSettings
from slimtui.agents.live_record import RECENT, recent_calls
from slimtui.live.server import Server
from tests.live.agents import source

TEXT = "".join(f"{n}\t{line}\n" for n, line in enumerate(source("cart").splitlines(), 1))


def call(call_id, **arguments):
    return ["call", call_id, "Read", json.dumps({"file_path": "/shop/cart.py", **arguments})]


@pytest.fixture
def ask(tmp_path):
    (tmp_path / "slimtui").mkdir()
    log = tmp_path / "projects" / "p" / "s.jsonl"
    log.parent.mkdir(parents=True)
    log.touch()
    server = Server("claude", str(tmp_path))

    def ask(added, kept=0, text=TEXT, engine="once", options=None, **fields):
        settings = LiveSettings(engine, {engine: options or {}})
        (tmp_path / "slimtui" / "settings.json").write_bytes(settings.encode())
        request = {"kind": "result", "protocol": PROTOCOL, "session": "s", "cwd": "/shop"}
        request |= {"log": str(log), "call": added[-1][1]}
        request |= {"history": {"key": "s", "kept": kept, "added": added}}
        line = json.dumps(request | {"texts": [text], "failed": False} | fields)
        return json.loads(server.answer(line).encode())

    return ask


def is_short(answer):
    return "texts" in answer and len(answer["texts"][0]) < len(TEXT) / 4


def test_the_shims_speak_this_protocol():
    assert f"const PROTOCOL = {PROTOCOL}\n" in LINK.read_text(encoding="utf-8")


def test_the_history_is_what_was_kept_and_what_was_added(ask):
    assert not is_short(ask([call("a")]))
    assert is_short(ask([["result", "a", False, TEXT], call("b", limit=120)], kept=1))
    assert is_short(ask([call("c", limit=121)], kept=2))
    assert not is_short(ask([call("d", limit=122)], kept=1))


def test_a_fault_does_not_lose_the_history(ask):
    ask([call("a")])
    assert ask([call("a"), ["result", "a", False, TEXT]], engine="none")["fault"][0] == "settings"
    assert is_short(ask([call("b", limit=120)], kept=2))


def test_the_original_is_on_disk_when_the_answer_comes(ask):
    (text,) = ask([call("a")], engine="focus", options={"readMaxResultTokens": 300})["texts"]
    assert Path(re.search(r"full text: (.*?\.txt)", text)[1]).read_bytes() == TEXT.encode()


@pytest.mark.parametrize(
    ("fields", "kind"),
    [
        ({"protocol": 0}, "protocol"),
        ({"call": "unknown"}, "shape"),
        ({"texts": [5]}, "shape"),
        ({"history": {"key": "s", "kept": 9}}, "crash"),
    ],
)
def test_what_it_does_not_understand_changes_nothing(ask, fields, kind):
    answer = ask([call("a")], **fields)
    assert (answer["fault"][0], "texts" in answer) == (kind, False)
    assert answer.get("restart", False) == ("call" not in fields)


def test_a_session_without_a_log_has_nowhere_to_save(ask):
    assert "texts" in ask([call("a")])
    assert "texts" not in ask([call("a")], log="", session="other")


def test_half_a_character_is_never_served(ask):
    options = {"genericMaxLineChars": 300, "truncatedLineHeadChars": 201}
    for character, is_served in (("é", True), ("😀", False)):
        text = f"x\n{'a b ' * 50}{character}{' c d' * 900}\ny"
        assert (
            "texts" in ask([["call", "a", "Bash", "{}"]], 0, text, "token-slimmer", options)
        ) == is_served


def test_the_trial_slims_and_saves_and_leaves_nothing(ask, tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(scratch := tmp_path / "scratch"))
    scratch.mkdir()
    assert ask([call("a")], kind="ping") == {}
    assert not list(scratch.iterdir())
    monkeypatch.setattr("sqlite3.connect", None)
    assert ask([call("a")], kind="ping")["fault"][0] == "saving"


@pytest.mark.parametrize(("seconds_ago", "is_referred_to"), [(60, True), (7200, False)])
def test_after_a_restart_the_log_tells_which_results_may_have_been_cleared(
    ask, tmp_path, seconds_ago, is_referred_to
):
    moment = datetime.now(UTC) - timedelta(seconds=seconds_ago)
    row = {
        "message": [{"type": "tool_result", "tool_use_id": "a"}],
        "timestamp": moment.isoformat(),
    }
    (tmp_path / "projects" / "p" / "s.jsonl").write_text(json.dumps(row, separators=",:"))
    answer = ask([call("a"), ["result", "a", False, TEXT], call("b", limit=120)])
    assert is_short(answer) == is_referred_to


def test_nothing_refers_to_what_a_near_compaction_would_take(ask):
    limits = {"compactsAt": 167_000}
    ask([call("a")])
    history = [call("a"), ["result", "a", False, TEXT], call("b", limit=120)]
    assert is_short(ask(history, limits=limits, promptTokens=50_000))
    assert not is_short(ask(history, limits=limits, promptTokens=165_000))


def test_the_record_keeps_the_latest_calls(ask, tmp_path):
    for _ in range(3):
        ask([call("a")], missed=200)
    outcomes = [each.outcome for each in recent_calls(tmp_path / "slimtui")]
    assert outcomes == ["failed"] * (RECENT - 1) + ["slimmed"]
    assert (tmp_path / "slimtui" / "latest-call").stat().st_size < 10_000
