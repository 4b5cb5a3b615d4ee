"""An engine that uses the context gets what a running agent would give it."""

import random

import pytest

from slimtui.engines import get_engine
from slimtui.engines.result import Fate
from slimtui.ledger.findings import Kind
from slimtui.ledger.replay import session as replay
from tests.ledger.predictors import (
    compact,
    edit,
    fork_of,
    predictor_of,
    prune,
    read,
    settings,
    source,
    write,
)
from tests.ledger.random_sessions import RandomSession
from tests.stores.dsh_log import DshLog

ONCE = settings("once")
CART = source("cart", 160)


@pytest.fixture
def contexts(monkeypatch):
    """By call id, the earlier exchanges of each time that the result was slimmed."""
    seen, slim_result = {}, replay.slim_result

    def watched(blocks, origin, chosen, context, *rest, **named):
        seen.setdefault(context.call.id, []).append(list(context.earlier))
        return slim_result(blocks, origin, chosen, context, *rest, **named)

    monkeypatch.setattr(replay, "slim_result", watched)
    return seen


def earlier_ids(predictor, contexts):
    predictor.forecast(ONCE)
    return {call: [each.call.id for each in earlier] for call, [earlier] in contexts.items()}


def references(predictor, result):
    return [s for s in predictor.slim(result, ONCE).spans if s.fate is Fate.REFERENCED]


def test_the_context_follows_pruning_compaction_forks_and_subagents(tmp_path, contexts):
    text = "\n".join(CART)
    log = DshLog()
    first = log.prompt("Go.")
    pruned = log.step(text, call_id="a", command="a")
    log.step(text, call_id="b", command="b")
    prune(log, pruned)
    last = log.step(text, call_id="c", command="c")
    fork = fork_of(log)
    fork.step(text, call_id="in fork", command="d")
    compact(log, first, last)
    log.step(text, call_id="d", command="d")
    subagent = DshLog("sub", parentSession="s1", createdAt=1_790_000_950_000)
    subagent.step(text, call_id="in subagent", command="e")
    assert earlier_ids(predictor_of(tmp_path, log, fork, subagent), contexts) == {
        "a": [],
        "b": ["a"],
        "c": ["a", "b"],
        "d": [],
        "in fork": ["a", "b", "c"],
        "in subagent": [],
    }


def test_a_parallel_call_sees_the_siblings_that_were_answered_before_it(tmp_path, contexts):
    session = RandomSession(random.Random(1))
    session.both()
    first, second = earlier_ids(predictor_of(tmp_path, session.log), contexts).items()
    assert (first[1], second[1]) == ([], [first[0]])


def test_the_context_holds_what_was_served_and_a_fork_has_its_parents(tmp_path, contexts):
    log = DshLog()
    original = read(log, "cart.py", CART)
    edit(log, "cart.py", CART[9])
    read(log, "cart.py", CART)
    prune(log, original)
    log.reply()
    fork = fork_of(log)
    fork.step("ok " * 99, call_id="next", command="true")
    predictor = predictor_of(tmp_path, log, fork)
    predictor.forecast(ONCE)
    again = predictor.store.sessions[0].results[2]
    [[pruned, edited, reread]] = contexts["next"]
    assert (pruned.blocks, pruned.is_pruned) == (["[pruned]"], True)
    assert edited.call.changes[0].old_text == CART[9]
    assert reread.blocks == predictor.slim(again, ONCE).blocks != again.text.load()


def test_asking_in_any_order_replays_the_session_once(tmp_path, contexts):
    predictor = predictor_of(tmp_path, RandomSession(random.Random(4)).grow(40))
    for result in sorted(predictor.store.results, key=lambda r: -r.text_stats.tokens):
        predictor.slim(result, ONCE)
    # Once for the later results' context, and once when it is asked for.
    assert {len(times) for times in contexts.values()} == {1, 2}


def test_a_session_larger_than_the_memory_is_still_replayed_once(tmp_path, contexts):
    predictor = predictor_of(tmp_path, RandomSession(random.Random(4)).grow(40))
    predictor.inputs.replay.loaded.__init__(most_tokens=3000)
    assert len(list(predictor.slim_each(predictor.store.results[::-1], ONCE))) == len(contexts)
    assert {len(times) for times in contexts.values()} == {1}


def test_a_reference_leads_to_the_lines_that_it_stands_for(tmp_path):
    log = DshLog()
    read(log, "cart.py", CART)
    write(log, "bill.py", source("bill", 160))
    read(log, "cart.py", CART)
    read(log, "bill.py", source("bill", 160))
    predictor = predictor_of(tmp_path, log)
    first, written, *later = predictor.store.results
    for result, expected in zip(later, (first, written), strict=True):
        span = references(predictor, result)[0]
        found = predictor.referenced_lines(result, span)
        lines = (found.written or found.result.text.load()[0]).split("\n")[found.start : found.stop]
        own = result.text.load()[0].split("\n")[span.start : span.stop]
        assert found.result is expected
        assert [line.split(": ")[-1] for line in lines] == [line.split(": ")[-1] for line in own]


@pytest.mark.parametrize("is_pruned", [False, True])
@pytest.mark.usefixtures("lines_stay_lost")
def test_a_reference_that_outlives_its_target_is_a_finding_and_blinds_an_edit(tmp_path, is_pruned):
    log = DshLog()
    target = read(log, "cart.py", CART)
    log.step("ok", command="true")
    read(log, "cart.py", CART)
    log.reply()
    if is_pruned:
        prune(log, target)
    edit(log, "cart.py", CART[150])
    predictor = predictor_of(tmp_path, log)
    forecast, (first, _other, second, _edit) = predictor.forecast(ONCE), predictor.store.results
    assert forecast.totals.hiddenTokens == 0
    assert [(f.kind, f.result) for f in forecast.findings] == is_pruned * [
        (Kind.BLIND_EDIT, second),
        (Kind.STALE_REFERENCE, second),
    ]
    assert [f.later for f in forecast.findings[1:]] == is_pruned * [first]


def test_a_compaction_that_takes_both_leaves_no_stale_reference(tmp_path):
    log = DshLog()
    first = read(log, "cart.py", CART)
    log.step("ok", command="true")
    compact(log, first, read(log, "cart.py", CART))
    log.reply()
    assert predictor_of(tmp_path, log).forecast(ONCE).findings == []


def test_the_steps_add_up_to_the_saving(tmp_path):
    forecast = predictor_of(tmp_path, RandomSession(random.Random(5)).grow(30)).forecast(ONCE)
    assert {"references", "lineNumbers"} <= set(forecast.saved_by_step)
    assert set(forecast.saved_by_step) <= set(get_engine("once").defaults().options)
    assert sum(forecast.saved_by_step.values()) == forecast.totals.sentTokensSaved


@pytest.mark.usefixtures("lines_stay_lost")
def test_a_prune_spares_a_result_that_slimming_brought_under_its_size(tmp_path):
    log, lines = DshLog(), source("cart", 195)
    target = read(log, "cart.py", lines)
    read(log, "cart.py", lines)
    prune(log, target)
    log.reply()
    predictor = predictor_of(tmp_path, log)
    assert references(predictor, predictor.store.results[1])
    assert predictor.forecast(ONCE).totals.staleReferences == 0
