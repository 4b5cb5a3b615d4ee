"""A figure from the cache, from memory or from another process equals a cold one."""

import pickle
import random

import pytest

from slimtui.agents.opening import open_store, refresh
from slimtui.bill.prices import load_prices
from slimtui.engines import ENGINE_NAMES, get_engine
from slimtui.ledger import cache_keys, inputs
from slimtui.ledger.findings import PREDICTED_KINDS
from slimtui.ledger.predictor import Predictor
from slimtui.ledger.replay import session as replay
from slimtui.ledger.scope import WHOLE_STORE, Scope
from slimtui.ledger.tuning import with_pair
from slimtui.ledger.worker import Worker
from slimtui.stores.model import SessionCache
from tests.ledger.predictors import chatter, fork_of, predictor_of, prune, read, settings, source
from tests.ledger.random_sessions import RandomSession
from tests.stores.dsh_log import DshLog

PAIRS = [(0, 0), (300, 400), (300, 1200), (900, 400)]


def cold(home, **options):
    store = open_store(home)
    for session in store.sessions:
        session.cache = SessionCache()
    return Predictor(store, **options)


def figures(predictor, chosen, scope=WHOLE_STORE):
    def plain(finding):
        return finding._replace(
            result=finding.result.key, later=finding.later and finding.later.key
        )

    forecast = predictor.forecast(chosen, scope)
    return (
        forecast.totals,
        [forecast.groups(name) for name in ("tool", "type", "session", "outcome")],
        forecast.saved_by_step,
        [p._replace(result=p.result.key, findings=()) for p in forecast.predictions],
        [p._replace(result=p.result.key) for p in forecast.costliest(5)],
        list(map(plain, forecast.findings)),
    )


@pytest.fixture
def slimmed(monkeypatch):
    """The engine of every result that is slimmed."""
    calls, slim_result = [], replay.slim_result

    def counted(blocks, origin, chosen, *rest, **named):
        calls.append(chosen.engine)
        return slim_result(blocks, origin, chosen, *rest, **named)

    monkeypatch.setattr(replay, "slim_result", counted)
    return calls


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("engine", ENGINE_NAMES)
@pytest.mark.usefixtures("lines_stay_lost")
def test_a_growing_store_always_gives_what_a_cold_one_does(tmp_path, engine, seed):
    chance = random.Random(f"{engine} {seed}")
    many = [with_pair(settings(engine), pair) for pair in PAIRS]
    sessions = [RandomSession(chance)]
    following = predictor_of(tmp_path, sessions[0].grow(6))
    for round_ in range(5):
        if round_ == 2:
            sessions.append(RandomSession(chance, fork_of(sessions[0].log)))
        for session in sessions:
            session.grow(chance.randrange(6)).save(tmp_path, compressed=False)
        following = Predictor(refresh(following.store), following)
        warm = chance.choice([following, Predictor(open_store(tmp_path))])
        if chance.random() < 0.6:
            assert warm.totals(many) == [cold(tmp_path).totals([each])[0] for each in many]
        chosen = chance.choice(many[:2])
        scope = chance.choice([WHOLE_STORE, Scope(since=1_790_000_020)])
        expected = figures(cold(tmp_path), chosen, scope)
        assert figures(warm, chosen, scope) == expected
        assert figures(Predictor(open_store(tmp_path)), chosen, scope) == expected


@pytest.mark.usefixtures("lines_stay_lost")
def test_a_reference_goes_stale_after_its_rows_were_kept(tmp_path):
    log = DshLog()
    target = read(log, "cart.py", source("cart", 160))
    log.step("ok", command="true")
    read(log, "cart.py", source("cart", 160))
    counts = []
    for step in (log.reply, lambda: prune(log, target), log.reply, log.reply):
        step()
        counts.append(predictor_of(tmp_path, log).forecast(settings("once")).totals.staleReferences)
    assert counts == [0, 0, 1, 1]


@pytest.mark.usefixtures("lines_stay_lost")
def test_the_random_sessions_give_every_kind_of_finding(tmp_path):
    predictor = predictor_of(tmp_path, RandomSession(random.Random(1)).grow(60))
    many = [settings(maxResultTokens=300, readMaxResultTokens=400), settings("once")]
    assert {f.kind for each in many for f in predictor.forecast(each).findings} == set(
        PREDICTED_KINDS
    )


@pytest.mark.parametrize("engine", ["focus", "once"])
def test_a_second_run_slims_nothing(tmp_path, engine, slimmed):
    many = [with_pair(settings(engine), pair) for pair in PAIRS]
    predictor_of(tmp_path, RandomSession(random.Random(2)).grow(12)).totals(many)
    assert slimmed
    slimmed.clear()
    again = Predictor(open_store(tmp_path))
    again.totals(many)
    assert "replay" not in vars(again.inputs)
    assert again.forecast(many[1]).findings
    assert slimmed == []


@pytest.mark.parametrize("engine", ["focus", "once"])
def test_new_rows_of_a_followed_log_cost_only_their_own_slimming(tmp_path, engine, slimmed):
    chosen, log = settings(engine), DshLog()
    for number in range(10):
        read(log, f"{number}.py", source(f"part{number}", 600))
    log.reply()
    first = predictor_of(tmp_path, log)
    first.forecast(chosen)
    slimmed.clear()
    log.step("ok", command="true")
    log.save(tmp_path, compressed=False)
    grown = Predictor(refresh(first.store), first)
    assert grown.forecast(chosen).totals.results == 11
    assert len(slimmed) <= 1


def test_budgets_that_cut_nothing_share_one_replay(tmp_path, slimmed):
    predictor = predictor_of(tmp_path, RandomSession(random.Random(2)).grow(12))
    predictor.totals([with_pair(settings("once"), (n, n)) for n in (0, 50_000, 90_000)])
    assert 0 < len(slimmed) <= len(predictor.store.results)


def test_other_prices_and_other_code_are_never_answered_from_the_cache(
    tmp_path, monkeypatch, slimmed
):
    log = DshLog()
    log.step("\n".join(chatter()), command="import")
    log.reply(usage=(110, 7000, 5))
    usual = predictor_of(tmp_path, log).forecast(settings()).totals
    table = tmp_path / "prices.toml"
    rates = '[models."deepseek*"]\nhit = 5\nmiss = 50\noutput = 9'
    table.write_text(f'currency = "USD"\ndate = "2027-01-01"\n{rates}')
    slimmed.clear()
    dear = Predictor(open_store(tmp_path), prices=load_prices(table)).forecast(settings()).totals
    assert slimmed == []
    assert dear == cold(tmp_path, prices=load_prices(table)).forecast(settings()).totals
    assert dear.money_saved > 10 * usual.money_saved
    slimmed.clear()
    monkeypatch.setattr(inputs, "code_key", lambda: cache_keys.code_key() + 1)
    Predictor(open_store(tmp_path)).forecast(settings())
    assert slimmed


@pytest.mark.parametrize("is_deleted", [True, False])
def test_a_fork_is_worked_out_again_when_its_parent_is_deleted_or_redacted(tmp_path, is_deleted):
    log = DshLog()
    log.prompt("Go.")
    read(log, "cart.py", source("cart", 160))
    log.step("ok", command="true")
    read(log, "cart.py", source("cart", 160))
    fork = fork_of(log)
    read(fork, "cart.py", source("cart", 160))
    fork.reply()
    predictor_of(tmp_path, log, fork).forecast(settings("once"))
    parent = log.save(tmp_path, compressed=False)
    parent.write_bytes(parent.read_bytes().replace(b"price_of", b"redacted", 150))
    if is_deleted:
        parent.unlink()
    assert figures(Predictor(open_store(tmp_path)), settings("once")) == figures(
        cold(tmp_path), settings("once")
    )


@pytest.mark.parametrize("engine", ["token-slimmer", "once"])
def test_what_a_worker_leaves_is_found(tmp_path, engine, slimmed):
    chosen = get_engine(engine).defaults().with_intent_and_type(True, "log")
    predictor = predictor_of(tmp_path, RandomSession(random.Random(3)).grow(10))
    batches = dict.fromkeys(predictor.store.homes, cache_keys.Batch([chosen]))
    pickle.loads(pickle.dumps(Worker(predictor.inputs, batches, WHOLE_STORE)))("s1")
    slimmed.clear()
    totals = predictor.forecast(chosen).totals
    assert slimmed == []
    assert totals == cold(tmp_path).forecast(chosen).totals
