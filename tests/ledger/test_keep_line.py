from slimtui.agents.opening import open_store
from slimtui.engines.result import Fate
from slimtui.ledger.keep_line import what_would_keep
from slimtui.ledger.predictor import Predictor
from slimtui.report.tune import keeper_sentence
from tests.ledger.predictors import chatter, predictor_of, read, settings, source
from tests.stores.dsh_log import DshLog


def fate(predictor, result, line, chosen):
    return next(s.fate for s in predictor.slim(result, chosen).spans if s.start <= line < s.stop)


def test_the_smallest_round_budget_that_keeps_the_line_is_named(tmp_path):
    log = DshLog()
    read(log, "cart.py", source("cart", 900))
    predictor, now = predictor_of(tmp_path, log), settings("focus", readMaxResultTokens=1000)
    [result] = predictor.store.results
    keeper = what_would_keep(predictor, result, 450, now, [settings("once")])
    value = keeper.settings["readMaxResultTokens"]
    assert keeper.settings.changes(now) == {"readMaxResultTokens": value}
    assert fate(predictor, result, 450, keeper.settings) is Fate.KEPT
    less = now.with_values({"readMaxResultTokens": value - (100 if value <= 10_000 else 1000)})
    assert fate(predictor, result, 450, less) is Fate.OMITTED
    assert keeper_sentence(keeper, now) == (
        f"readMaxResultTokens={value} would keep this line; it is 1000 now. So would: once."
    )
    assert what_would_keep(predictor, result, 450, keeper.settings) is None


def test_where_no_budget_keeps_the_line_an_engine_is_named(tmp_path):
    log = DshLog()
    log.step("\n".join(chatter(at_300="data " + "lorem ipsum " * 60)), command="import")
    predictor, now = predictor_of(tmp_path, log), settings(genericMaxLineChars=300)
    [result] = predictor.store.results
    assert what_would_keep(predictor, result, 300, now) is None
    keeper = what_would_keep(predictor, result, 300, now, [now, settings("once")])
    assert (keeper.settings, keeper.budget) == (settings("once"), None)


def test_every_dropped_failure_of_a_real_store_can_be_brought_back(shared):
    predictor, now = Predictor(open_store(shared / "data/dsh/slimmed")), settings()
    found = [f for f in predictor.forecast(now).findings if f.kind == "dropped-failure"][::4]
    assert found
    for finding in found:
        keeper = what_would_keep(predictor, finding.result, finding.shown, now)
        assert fate(predictor, finding.result, finding.shown, keeper.settings) is not Fate.OMITTED
