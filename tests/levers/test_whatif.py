import pytest

from slimtui.bill.price_list import Rates
from slimtui.bill.prices import Prices
from slimtui.engines import get_engine
from slimtui.levers import all_what_ifs
from slimtui.levers.rewriting import History, try_out
from slimtui.report.whatif import what_ifs_table
from slimtui.stores.model import Usage
from tests.ledger.histories import add, billing_of, session_of

THOUGHT = "\n\n".join(["think " * 60] * 10)
NOISE = "✓ one more test passes\n" * 400
HIT, MISS = 0.04e-6, 2e-6
PRICES = Prices({"deepseek*": Rates(hit=0.04, miss=2)}, "¥", "2027-01-02", currency="¥")


def what_ifs_of(session, provider_cached=False, **options):
    slimmer = get_engine("token-slimmer").defaults()
    found = all_what_ifs(slimmer, lambda defaults: defaults.with_values(options))
    try_out(found, [session], billing_of(session, prices=PRICES), provider_cached)
    return {what_if.name: what_if for what_if in found}


def pause_before(session, index):
    session.requests[index:] = [r._replace(time=r.time + 600) for r in session.requests[index:]]


def test_77_tokens_against_733_need_467_steps_and_lose():
    session = session_of(17)
    add(session, "system", 5000, 0)
    add(session, "reasoning", 110, 0)
    add(session, "reply", 700, 0)
    add(session, "result", 900, 1)
    replay = History(session, billing_of(session, prices=PRICES))
    for index in replay.requests():
        if index == 1:
            replay.rewrite({1: 33})
    (rewrite,) = replay.rewrites
    assert (rewrite.removed, rewrite.rebilled) == (77, 733)
    assert (rewrite.payback, rewrite.steps_left) == (467, 16)
    assert rewrite.net == pytest.approx(77 * 16 * HIT - 733 * (MISS - HIT))


def test_new_reasoning_counts_once_and_gains_unless_the_provider_cached_it():
    session = session_of(6)
    add(session, "reasoning", THOUGHT, 1)
    add(session, "reply", 50, 1)
    add(session, "result", 900, 1)
    add(session, "reasoning", 8000, 2)
    add(session, "reasoning", THOUGHT, 6)
    plain, cached = what_ifs_of(session), what_ifs_of(session, provider_cached=True)
    assert [len(what_if.cuts) for what_if in plain.values()] == [0, 0, 1, 1, 0, 1]
    removed = plain["newest"].removed
    assert plain["newest"].net == pytest.approx(removed * (MISS + 4 * HIT))
    assert cached["newest"].rebilled == session.entries[0].tokens - removed + 50
    table = what_ifs_table([cached["newest"]], PRICES, True)
    assert table.columns[-1].cell(table.rows[0]).startswith("loss ")


def test_a_cold_cache_is_free_to_rewrite_unless_the_log_shows_it_warm():
    session = session_of(8)
    add(session, "reasoning", THOUGHT, 1)
    add(session, "reasoning", THOUGHT, 2, 3)
    add(session, "reasoning", THOUGHT, 7)
    pause_before(session, 2)
    pause_before(session, 5)
    found = what_ifs_of(session)
    assert [(r.step, len(r.cuts), r.rebilled) for r in found["cold"].rewrites] == [(3, 2, 0)]
    assert [r.step for r in found["auto"].rewrites] == [2, 3, 8]
    session.requests[2] = session.requests[2]._replace(usage=Usage(1000, 10, 5))
    assert what_ifs_of(session)["cold"].rebilled > 0


def test_a_forks_inherited_reasoning_is_not_new():
    session = session_of(3)
    add(session, "reasoning", THOUGHT, 0).inherited = True
    assert len(what_ifs_of(session)["all"].cuts) == 0


def test_selective_context_drops_old_noise_oldest_first_while_under_pressure():
    session = session_of(10)
    add(session, "result", NOISE + "1 failed", 1)
    add(session, "result", NOISE + "something else\n" * 30, 1)
    add(session, "result", NOISE[:7900], 1)
    noisy = [add(session, "result", NOISE, 1) for _ in range(4)]
    surface = sum(entry.tokens for entry in session.entries)
    threshold = surface - 2 * noisy[0].tokens
    found = what_ifs_of(session, pressureThresholdTokens=threshold, maxDropPerStep=1)
    rewrites = found["selective-context"].rewrites
    assert [(r.step, r.cuts[0].entry) for r in rewrites] == list(
        zip((4, 5, 6), noisy[:3], strict=True)
    )
    assert (rewrites[0].rebilled, rewrites[0].steps_left) == (3 * noisy[0].tokens, 7)
    assert found["selective-context"].net < 0
    assert not what_ifs_of(session, pressureThresholdTokens=surface + 1)[
        "selective-context"
    ].rewrites


def test_a_cache_that_a_compaction_broke_is_not_charged_again():
    session = session_of(6)
    add(session, "summary", 10, 4)
    add(session, "prompt", 10, 0, 4)
    add(session, "result", NOISE, 1)
    add(session, "reply", 500, 2)
    found = what_ifs_of(session, pressureThresholdTokens=0, minAgeTurns=4)["selective-context"]
    assert (len(found.cuts), found.rebilled) == (1, 0)


def test_a_model_without_rates_gives_tokens_but_no_money():
    session = session_of(3)
    session.requests = [request._replace(model="unlisted") for request in session.requests]
    add(session, "reasoning", THOUGHT, 1)
    newest = what_ifs_of(session)["newest"]
    assert (newest.sent_saved > 0, newest.net, newest.rewrites[0].payback) == (True, None, None)
    assert "no rates" in what_ifs_table([newest], PRICES, False).note
