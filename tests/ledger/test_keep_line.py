from slimtui.agents.opening import open_store
from slimtui.engines.result import Fate
from slimtui.ledger.keep_line import ways_to_keep
from slimtui.ledger.predictor import Predictor
from tests.ledger.predictors import chatter, predictor_of, read, settings, source
from tests.stores.dsh_log import DshLog
from tests.ui.shop import Conversation


def fate(predictor, result, line, chosen):
    return next(s.fate for s in predictor.slim(result, chosen).spans if s.start <= line < s.stop)


def test_the_cheapest_way_comes_first_and_a_general_budget_last(tmp_path):
    talk = Conversation("make", 12, "Build it")
    talk.call("Bash", "\n".join(chatter(900)), command="make all")
    talk.call("Bash", "\n".join(chatter(800)), command="npm test")
    talk.save(tmp_path)
    predictor, now = Predictor(open_store(tmp_path)), settings("focus", maxResultTokens=500)
    result = predictor.store.results[0]
    line = next(s.start for s in predictor.slim(result, now).spans if s.fate is Fate.OMITTED) + 9
    ways = {w.reach: w for w in ways_to_keep(predictor, result, line, now, [settings("once")])}
    assert set(ways) == {"lines", "calls", "budget"}
    assert [way.price for way in ways.values()] == sorted(way.price for way in ways.values())
    assert ways["calls"].price < ways["budget"].price
    for way in ways.values():
        assert fate(predictor, result, line, way.settings) is Fate.KEPT
        assert way.after == predictor.forecast(way.settings).totals
        assert ways_to_keep(predictor, result, line, way.settings) == []


def test_a_budget_is_the_smallest_round_one_that_keeps_the_line(tmp_path):
    log = DshLog()
    read(log, "cart.py", source("cart", 900))
    predictor, now = predictor_of(tmp_path, log), settings("focus", readMaxResultTokens=1000)
    [result] = predictor.store.results
    [way] = (way for way in ways_to_keep(predictor, result, 450, now) if way.reach == "budget")
    value = way.settings["readMaxResultTokens"]
    assert way.settings.changes(now) == {"readMaxResultTokens": value}
    assert fate(predictor, result, 450, way.settings) is Fate.KEPT
    less = now.with_values({"readMaxResultTokens": value - (100 if value <= 10_000 else 1000)})
    assert fate(predictor, result, 450, less) is Fate.OMITTED


def test_where_no_budget_keeps_the_line_an_engine_is_named(tmp_path):
    log = DshLog()
    log.step("\n".join(chatter(at_300="data " + "lorem ipsum " * 60)), command="import")
    predictor, now = predictor_of(tmp_path, log), settings(genericMaxLineChars=300)
    [result] = predictor.store.results
    assert ways_to_keep(predictor, result, 300, now) == []
    [way] = ways_to_keep(predictor, result, 300, now, [now, settings("once")])
    assert (way.settings, way.reach) == (settings("once"), "engine")


def test_every_dropped_failure_of_a_real_store_can_be_brought_back(shared):
    predictor, now = Predictor(open_store(shared / "data/dsh/slimmed")), settings()
    found = [f for f in predictor.forecast(now).findings if f.kind == "dropped-failure"][::4]
    assert found
    for finding in found:
        way, *_dearer = ways_to_keep(predictor, finding.result, finding.shown, now)
        assert fate(predictor, finding.result, finding.shown, way.settings) is not Fate.OMITTED
