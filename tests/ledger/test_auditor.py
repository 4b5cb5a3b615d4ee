import json
import random

import pytest

import slimtui
from slimtui.agents.homes import DEMO
from slimtui.agents.opening import open_store
from slimtui.errors import SlimtuiError
from slimtui.ledger.auditor import Auditor
from slimtui.ledger.figures import Outcome
from slimtui.ledger.scope import Scope
from tests.ledger.audits import auditor_of, chatter, edit, fork_of, read, settings, source
from tests.stores.dsh_log import DshLog

LONG = "\n".join(chatter())


@pytest.mark.parametrize("name", ["v0", "v4", "v4-forks"])
def test_totals_equal_the_plugins(shared, name):
    expected = json.loads((shared / "data/dsh/expected.json").read_bytes())[name]
    auditor = Auditor(open_store(shared / "data/dsh" / name))
    for row in expected["predicted"]:
        budgets = {key: row.pop(key) for key in ("maxResultTokens", "readMaxResultTokens")}
        totals = auditor.audit(settings(recovery__enabled=False, **budgets)).totals.as_json()
        # The recorded figures count `edit` alone, and these stores have one `str_replace_editor`.
        row["edits"] += name != "v4-forks"
        # They also blame slimming for a read that was compacted before any request carried it.
        row["blindEdits"] -= name == "v0" and row["blindEdits"] > 0
        assert {key: totals[key] for key in row} == row
        assert totals["sessions"] == expected["total"]["sessions"]
        assert totals["requests"] == expected["total"]["requests"]


def test_recovery_reads_are_counted_and_never_slimmed(shared):
    audit = Auditor(open_store(shared / "data/dsh/slimmed")).audit(settings())
    assert (audit.totals.recoveryBypassed, audit.totals.recoveryUnverified) == (3, 1)
    closed = [p for p in audit.predictions if p.outcome in (Outcome.RECOVERY, Outcome.NO_ORIGINAL)]
    assert len(closed) == 4
    assert all(p.tokens_out == p.tokens_in for p in closed)


@pytest.mark.parametrize("engine", ["token-slimmer", "noise-filter", "focus"])
def test_shortcuts_never_change_a_total(engine):
    """The auditor skips small texts and reuses answers; slimming each text afresh must agree."""
    store, chance = open_store(DEMO), random.Random(engine)
    auditor = Auditor(store)
    budgets = slimtui.engines.get_engine(engine).budgets
    for _ in range(4):
        values = {budget.key: chance.choice(budget.stops) for budget in budgets}
        if engine != "noise-filter":
            values["recovery.enabled"] = False
        for prediction in auditor.audit(settings(engine).with_values(values)).predictions:
            result = prediction.result
            if prediction.outcome not in (Outcome.RECOVERY, Outcome.NO_ORIGINAL):
                analysis = slimtui.engines.get_engine(engine).analyse(
                    result.text.load(), result.origin
                )
                afresh = analysis.select(settings(engine).with_values(values))
                assert prediction.tokens_out == afresh.stats["tokensOut"]


def test_a_result_is_paid_for_at_each_later_request(tmp_path):
    log = DshLog()
    log.prompt("Go.")
    log.step(LONG, command="import")
    log.step("ok", command="true")
    log.reply()
    audit = auditor_of(tmp_path, log).audit(settings())
    large, small = audit.predictions
    assert (large.sends, small.sends) == (2, 1)
    assert audit.totals.sentTokensIn == 2 * large.tokens_in + small.tokens_in
    assert audit.totals.sentTokensOut == 2 * large.tokens_out + small.tokens_in
    assert audit.totals.tokensIn == large.tokens_in + small.tokens_in


def test_the_recovery_note_has_its_true_length(tmp_path):
    log = DshLog()
    log.step(LONG, command="import")
    auditor = auditor_of(tmp_path, log)
    text = auditor.slim(auditor.store.results[0], settings()).text
    assert str(tmp_path / "token-slimmer-results" / "s1") in text
    assert "block-0.txt" in text
    bare = auditor.slim(auditor.store.results[0], settings(recovery__enabled=False)).text
    assert "block-0.txt" not in bare


def test_a_repeated_call_escapes_when_asked(tmp_path):
    log = DshLog()
    for command in ("import", "import", "other"):
        log.step(LONG, command=command)
    auditor = auditor_of(tmp_path, log)
    outcomes = [p.outcome for p in auditor.audit(settings(fullTextOnRepeat=True)).predictions]
    assert outcomes == [Outcome.SLIMMED, Outcome.ESCAPED, Outcome.SLIMMED]
    assert auditor.audit(settings(fullTextOnRepeat=False)).totals.resultsBounded == 3


def test_a_result_escapes_when_its_snapshot_would_pass_the_quota(tmp_path):
    log = DshLog()
    for command in ("first", "second"):
        log.step(LONG, command=command)
    totals = auditor_of(tmp_path, log).audit(settings(recovery__maxBytes=len(LONG) + 99)).totals
    assert (totals.resultsBounded, totals.resultsEscaped) == (1, 1)


def test_sessions_that_share_a_folder_share_its_quota(tmp_path):
    logs = [DshLog(name, createdAt=1_790_000_000_000 + n) for n, name in enumerate("ab")]
    logs[0].step(LONG, command="import")
    logs[1].step(LONG, command="import")
    own = settings(recovery__maxBytes=len(LONG) + 99)
    shared = own.with_values({"recovery.rootDir": "all"})
    assert [t.resultsEscaped for t in auditor_of(tmp_path, *logs).totals([own, shared])] == [0, 1]
    logs[0].save(tmp_path, compressed=False).unlink()
    assert [t.resultsEscaped for t in auditor_of(tmp_path).totals([own, shared])] == [0, 0]


def test_money_follows_each_send_and_a_blind_edit_costs_one_more_request(tmp_path):
    log = DshLog()
    read(log, "cart.py", source("cart", 900))
    for _request in range(3):
        log.reply(usage=(20_000, 10, 5))
    edit(log, "cart.py", source("cart", 900)[450])
    auditor, chosen = auditor_of(tmp_path, log), settings(readMaxResultTokens=1000)
    audit, (result, later) = auditor.audit(chosen), auditor.store.results
    costs, totals = auditor.billing.costs(audit.sessions[0]), audit.totals
    texts = result.text.load()[0], auditor.slim(result, chosen).text
    before, after = (slimtui.count_tokens(text, "deepseek-v4-flash") for text in texts)
    assert totals.money_saved == pytest.approx(costs.per_token[0] * (before - after), rel=1e-3)
    assert totals.money_saved > 0
    extra = costs.one_more_request[later.request]
    assert totals.money_saved - totals.money_saved_net == pytest.approx(extra, rel=1e-3)
    assert totals.bill_share == pytest.approx(totals.money_saved / audit.bill.total, rel=1e-3)


def test_a_share_of_the_bill_is_of_the_bill_without_the_recorded_slimming():
    audit = Auditor(open_store(DEMO)).audit(settings())
    totals = audit.totals
    assert totals.money_recorded > 0
    share = audit.bill.share(totals.money_saved, totals.money_recorded)
    assert totals.bill_share == pytest.approx(share, rel=1e-5)


def test_a_forks_sends_count_for_the_result_that_it_inherited(tmp_path):
    log = DshLog()
    log.step(LONG, command="import")
    log.reply()
    fork = fork_of(log)
    fork.reply()
    fork.reply()
    auditor = auditor_of(tmp_path, log, fork)
    audit, [result] = auditor.audit(settings()), auditor.store.results
    assert audit.predictions == audit.costliest(5) == [auditor.predict(result, settings())]
    assert (audit.predictions[0].sends, audit.totals.results) == (3, 1)
    assert audit.totals.sentTokensSaved == 3 * audit.totals.tokensSaved
    assert audit.results_behind("resultsBounded") == audit.results_in("tool", "bash") == [result]


def test_a_result_whose_log_is_gone_gets_a_message(tmp_path):
    log = DshLog()
    log.step(LONG, command="import")
    [result] = auditor_of(tmp_path, log).store.results
    with pytest.raises(SlimtuiError, match="no longer"):
        Auditor(open_store(DEMO)).slim(result, settings())


def test_breakdowns_and_scopes_add_up_to_the_whole():
    auditor = Auditor(open_store(DEMO))
    audit = auditor.audit(settings())
    groups = [audit.groups(name) for name in ("tool", "type", "session", "outcome", "day")]
    scoped = [auditor.audit(settings(), Scope(session=s.id)).totals for s in audit.sessions]
    for parts in (*([group.totals for group in each] for each in groups), scoped):
        for name in ("results", "sentTokensOut", "nanos_saved", "hiddenTokens", "findings"):
            assert sum(getattr(part, name) for part in parts) == getattr(audit.totals, name)
