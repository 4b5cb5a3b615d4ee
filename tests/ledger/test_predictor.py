import json
import random

import pytest

import slimtui
from slimtui.agents.homes import DEMO
from slimtui.agents.opening import open_store
from slimtui.errors import SlimtuiError
from slimtui.ledger.figures import Outcome
from slimtui.ledger.predictor import Predictor
from slimtui.ledger.scope import Scope
from tests.ledger.predictors import chatter, edit, fork_of, predictor_of, read, settings, source
from tests.stores.dsh_log import DshLog

LONG = "\n".join(chatter())


@pytest.mark.parametrize("name", ["v0", "v4", "v4-forks"])
def test_totals_equal_the_plugins(shared, name):
    expected = json.loads((shared / "data/dsh/expected.json").read_bytes())[name]
    predictor = Predictor(open_store(shared / "data/dsh" / name))
    for row in expected["predicted"]:
        budgets = {key: row.pop(key) for key in ("maxResultTokens", "readMaxResultTokens")}
        totals = predictor.forecast(settings(recovery__enabled=False, **budgets)).totals.as_json()
        # The recorded figures count `edit` alone, and these stores have one `str_replace_editor`.
        row["edits"] += name != "v4-forks"
        # They also blame slimming for a read that was compacted before any request carried it.
        row["blindEdits"] -= name == "v0" and row["blindEdits"] > 0
        assert {key: totals[key] for key in row} == row
        assert totals["sessions"] == expected["total"]["sessions"]
        assert totals["requests"] == expected["total"]["requests"]


def test_recovery_reads_are_counted_and_never_slimmed(shared):
    forecast = Predictor(open_store(shared / "data/dsh/slimmed")).forecast(settings())
    assert (forecast.totals.recoveryBypassed, forecast.totals.recoveryUnverified) == (3, 1)
    closed = [
        p for p in forecast.predictions if p.outcome in (Outcome.RECOVERY, Outcome.NO_ORIGINAL)
    ]
    assert len(closed) == 4
    assert all(p.tokens_out == p.tokens_in for p in closed)


@pytest.mark.parametrize("engine", ["token-slimmer", "noise-filter", "focus"])
def test_shortcuts_never_change_a_total(engine):
    """The auditor skips small texts and reuses answers; slimming each text afresh must agree."""
    store, chance = open_store(DEMO), random.Random(engine)
    predictor = Predictor(store)
    budgets = slimtui.engines.get_engine(engine).budgets
    for _ in range(4):
        values = {budget.key: chance.choice(budget.stops) for budget in budgets}
        if engine != "noise-filter":
            values["recovery.enabled"] = False
        for prediction in predictor.forecast(settings(engine).with_values(values)).predictions:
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
    forecast = predictor_of(tmp_path, log).forecast(settings())
    large, small = forecast.predictions
    assert (large.sends, small.sends) == (2, 1)
    assert forecast.totals.sentTokensIn == 2 * large.tokens_in + small.tokens_in
    assert forecast.totals.sentTokensOut == 2 * large.tokens_out + small.tokens_in
    assert forecast.totals.tokensIn == large.tokens_in + small.tokens_in


def test_the_recovery_note_has_its_true_length(tmp_path):
    log = DshLog()
    log.step(LONG, command="import")
    predictor = predictor_of(tmp_path, log)
    text = predictor.slim(predictor.store.results[0], settings()).text
    assert str(tmp_path / "token-slimmer-results" / "s1") in text
    assert "block-0.txt" in text
    bare = predictor.slim(predictor.store.results[0], settings(recovery__enabled=False)).text
    assert "block-0.txt" not in bare


def test_a_repeated_call_escapes_when_asked(tmp_path):
    log = DshLog()
    for command in ("import", "import", "other"):
        log.step(LONG, command=command)
    predictor = predictor_of(tmp_path, log)
    outcomes = [p.outcome for p in predictor.forecast(settings(fullTextOnRepeat=True)).predictions]
    assert outcomes == [Outcome.SLIMMED, Outcome.ESCAPED, Outcome.SLIMMED]
    assert predictor.forecast(settings(fullTextOnRepeat=False)).totals.resultsBounded == 3


def test_a_result_escapes_when_its_snapshot_would_pass_the_quota(tmp_path):
    log = DshLog()
    log.step(LONG, command="first")
    log.step(LONG * 2, command="second")
    chosen = settings(recovery__maxBytes=len(LONG) + 99)
    totals = predictor_of(tmp_path, log).forecast(chosen).totals
    assert (totals.resultsBounded, totals.resultsEscaped) == (1, 1)


def test_money_follows_each_send_and_a_blind_edit_costs_one_more_request(tmp_path):
    log = DshLog()
    read(log, "cart.py", source("cart", 900))
    for _request in range(3):
        log.reply(usage=(20_000, 10, 5))
    edit(log, "cart.py", source("cart", 900)[450])
    predictor, chosen = predictor_of(tmp_path, log), settings(readMaxResultTokens=1000)
    forecast, (result, later) = predictor.forecast(chosen), predictor.store.results
    costs, totals = predictor.billing.costs(forecast.sessions[0]), forecast.totals
    texts = result.text.load()[0], predictor.slim(result, chosen).text
    before, after = (slimtui.count_tokens(text, "deepseek-v4-flash") for text in texts)
    assert totals.money_saved == pytest.approx(costs.per_token[0] * (before - after), rel=1e-3)
    assert totals.money_saved > 0
    extra = costs.one_more_request[later.request]
    assert totals.money_saved - totals.money_saved_net == pytest.approx(extra, rel=1e-3)
    assert totals.bill_share == pytest.approx(totals.money_saved / forecast.bill.total, rel=1e-3)


def test_a_share_of_the_bill_is_of_the_bill_without_the_recorded_slimming():
    forecast = Predictor(open_store(DEMO)).forecast(settings())
    totals = forecast.totals
    assert totals.money_recorded > 0
    share = forecast.bill.share(totals.money_saved, totals.money_recorded)
    assert totals.bill_share == pytest.approx(share, rel=1e-5)


def test_a_forks_sends_count_for_the_result_that_it_inherited(tmp_path):
    log = DshLog()
    log.step(LONG, command="import")
    log.reply()
    fork = fork_of(log)
    fork.reply()
    fork.reply()
    predictor = predictor_of(tmp_path, log, fork)
    forecast, [result] = predictor.forecast(settings()), predictor.store.results
    assert forecast.predictions == forecast.costliest(5) == [predictor.predict(result, settings())]
    assert (forecast.predictions[0].sends, forecast.totals.results) == (3, 1)
    assert forecast.totals.sentTokensSaved == 3 * forecast.totals.tokensSaved
    assert (
        forecast.results_behind("resultsBounded") == forecast.results_in("tool", "bash") == [result]
    )


def test_a_result_whose_log_is_gone_gets_a_message(tmp_path):
    log = DshLog()
    log.step(LONG, command="import")
    [result] = predictor_of(tmp_path, log).store.results
    with pytest.raises(SlimtuiError, match="no longer"):
        Predictor(open_store(DEMO)).slim(result, settings())


def test_breakdowns_and_scopes_add_up_to_the_whole():
    predictor = Predictor(open_store(DEMO))
    forecast = predictor.forecast(settings())
    groups = [forecast.groups(name) for name in ("tool", "type", "session", "outcome")]
    scoped = [predictor.forecast(settings(), Scope(session=s.id)).totals for s in forecast.sessions]
    for parts in (*([group.totals for group in each] for each in groups), scoped):
        for name in ("results", "sentTokensOut", "nanos_saved", "hiddenTokens", "findings"):
            assert sum(getattr(part, name) for part in parts) == getattr(forecast.totals, name)
