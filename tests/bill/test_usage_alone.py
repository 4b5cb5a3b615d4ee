"""The bill that is shown first, from usage alone, is the one that the full read gives."""

import random
import tarfile
import time
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta

import pytest

from slimtui.agents import get_agent, reading
from slimtui.agents.opening import open_store
from slimtui.bill.billing import Billing, usage_bill
from slimtui.bill.prices import Prices
from slimtui.commands.main import main
from slimtui.ledger.scope import Scope
from slimtui.stores.logs.builder import SessionBuilder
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

START = datetime(2026, 9, 1, tzinfo=UTC)


@pytest.fixture(autouse=True)
def every_read_is_long(monkeypatch):
    monkeypatch.setattr(reading, "LONG_READ_BYTES", 0)


def billed(sessions):
    return [
        (each.id, each.home, each.project, each.subagent_kind, each.requests, each.side_requests)
        for each in sessions
        if each.requests or each.side_requests
    ]


def check(home):
    early = []
    sessions = open_store(home, on_usage=early.extend).sessions
    assert billed(early) == billed(sessions), home
    assert [p for s in early for p in s.prompts] == [p for s in sessions for p in s.prompts]
    times = sorted(r.time for session in sessions for r in session.requests if r.time) or [0]
    billing = Billing(sessions, Prices())
    for scope in (Scope(), Scope(sessions[-1].project), Scope(since=times[len(times) // 2])):
        first = usage_bill(early, Prices(), scope)
        full = billing.bill(filter(scope.has_session, sessions), scope)
        assert (first.totals, first.cost, first.tokens) == (full.totals, full.cost, full.tokens)
        assert list(first.by_day()) == list(full.by_day())


def test_shared_stores_and_cases(shared, tmp_path):
    with tarfile.open(shared / "data/codex-recent.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    patterns = ("claude", "codex", "dsh/*/", "cases/*/", "reported/*/home", "opencode-pi/pi")
    homes = [home for pattern in patterns for home in (shared / "data").glob(pattern)]
    assert len(homes) > 20
    for home in [*homes, tmp_path]:
        check(home)


def claude_rows(chance, number):
    reply = chance.choice([f"m{number}", f"message-with-a-long-id-{number}", "relay"])
    step = claude_step(reply, f"c{number}", "output", command="make")
    usage = chance.choice([{}, {"output_tokens": 4}, {"input_tokens": number, "speed": "fast"}])
    advised = {"iterations": [{"type": kind, "input_tokens": 7} for kind in ("advisor", "message")]}
    step[0]["message"]["usage"] |= chance.choice([{}, advised, {"inference_geo": "us"}])
    queued = {"type": "queued_command", "commandMode": chance.choice(["prompt", "task"])}
    boundary = {"type": "system", "subtype": "compact_boundary", "sessionId": "a"}
    return chance.choice(
        [
            *(step, step[:1], step[::-1], [*step, step[0]]),
            [claude("user", chance.choice(["Go on", "<command-name>", ""]))],
            [claude("assistant", "Hm", message={"id": reply, "usage": usage})],
            [claude("assistant", "Error", message={"model": "<synthetic>"})],
            [claude_reply(reply, output=number, isSidechain=True)],
            [{"type": "progress", "sessionId": "a", "data": {"message": claude_reply(reply)}}],
            [{"type": "attachment", "sessionId": "a", "rendered": [{"content": "Note"}]}],
            [{"type": "attachment", "sessionId": "a", "attachment": queued}],
            [boundary, claude("user", "So far", isCompactSummary=True)],
            [{"type": "user", "sessionId": "a", "message": chance.choice([None, {}, [1]])}],
        ]
    )


def codex_rows(chance, number):
    usage = {"input_tokens": number, "output_tokens": 1}
    tier = {"service_tier": chance.choice(["priority", "default", "flex"])}
    return chance.choice(
        [
            codex_step(f"c{number}", "output", cmd="make"),
            *([codex_usage(number)], [codex_usage(number + 1)]),
            [codex("token_usage_record", response_id=f"r{number}", usage=usage)],
            [codex_says("user", chance.choice(["Go on", "<skill>"]))],
            [codex_says(chance.choice(["assistant", "developer"]), "So far")],
            [codex("response_item", type="reasoning", summary=[])],
            [codex("compacted", message="So far", compaction_response_id=f"r{number - 1}")],
            [codex("turn_context", model=chance.choice(["gpt-5.5", "gpt-5.4"]))],
            [codex("event_msg", type="thread_settings_applied", thread_settings=tier)],
            [codex("event_msg", type="thread_rolled_back", num_turns=1)],
        ]
    )


def grow(rows, make, chance, project):
    for _step in range(chance.randrange(1, 25)):
        for row in make(chance, chance.randrange(1, 40)):
            moment = START + timedelta(hours=len(rows), seconds=chance.randrange(60))
            row = row | {"timestamp": moment.isoformat(), "cwd": project}
            if make is claude_rows:
                parent = chance.choice([None, "gone", *(each["uuid"] for each in rows[-2:])])
                row |= {"uuid": f"{chance.getrandbits(100):036}", "parentUuid": parent}
                if isinstance(row.get("message"), dict):
                    row["message"] = {"model": "claude-opus-5"} | row["message"]
            rows.append(row)


@pytest.mark.parametrize("seed", range(40))
def test_random_logs_with_forks_and_copies_as_they_grow(tmp_path, seed):
    chance, logs = random.Random(seed), {}
    make = (claude_rows, codex_rows)[seed % 2]
    for name in "ABCD":
        parent = chance.choice([None, *logs])
        rows = logs[parent][: chance.randrange(40)] if parent else []
        header = codex("session_meta", id=name, cwd=f"/{name}", forked_from_id=parent)
        logs[name] = [header, *rows] if make is codex_rows else rows
        grow(logs[name], make, chance, f"/{name}")
        save(tmp_path / f"{name}.jsonl", logs[name])
    save(tmp_path / "copy/A.jsonl", logs["A"][: chance.randrange(1, 40)])
    check(tmp_path)
    for name in chance.sample(sorted(logs), 2):
        grow(logs[name], make, chance, f"/{name}")
        save(tmp_path / f"{name}.jsonl", logs[name])
    check(tmp_path)


def test_workers_send_back_what_they_have_read(tmp_path, monkeypatch):
    for name in "abc":
        save(tmp_path / f"{name}.jsonl", claude_step(name, "c", "output"))
    monkeypatch.setattr(reading, "USAGE_BYTES_PER_WORKER", 1)
    monkeypatch.setattr("os.process_cpu_count", lambda: 2)
    running, sent = reading.workers_running, []

    @contextmanager
    def finished(*arguments):
        with running(*arguments) as answers:
            while not sent and len(answers) < 2:
                time.sleep(0.01)
            sent.extend(answers)
            yield answers

    monkeypatch.setattr(reading, "workers_running", finished)
    check(tmp_path)
    assert len(sent) == 2


def test_an_agent_without_a_quick_reader_is_read_in_full_and_once(tmp_path, monkeypatch):
    monkeypatch.setattr(type(get_agent("claude")), "usage_reader", lambda _self: None)
    save(tmp_path / "projects/p/a.jsonl", claude_step("m", "c", "output"))
    add_result, read = SessionBuilder.add_result, []
    monkeypatch.setattr(SessionBuilder, "add_result", lambda *a: read.append(a) or add_result(*a))
    check(tmp_path)
    assert len(read) == 1


def test_the_ledger_prints_the_bill_before_any_result_is_read(tmp_path, capsys, monkeypatch):
    rows = claude_step("m", "c", "output")
    rows[0]["message"] |= {"model": "claude-opus-5", "usage": {"input_tokens": 2_000_000}}
    save(tmp_path / "projects/p/a.jsonl", rows)
    add_result, printed = SessionBuilder.add_result, []

    def watched(*arguments):
        printed.append(capsys.readouterr().out)
        return add_result(*arguments)

    monkeypatch.setattr(SessionBuilder, "add_result", watched)
    assert main(["ledger", "--home", str(tmp_path)]) == 0
    assert printed[0].startswith("Spent $10.00")
    cold = printed[0] + capsys.readouterr().out
    assert main(["ledger", "--home", str(tmp_path)]) == 0
    assert capsys.readouterr().out == cold
