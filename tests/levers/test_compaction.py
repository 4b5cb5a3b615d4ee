from dataclasses import replace

import pytest

from slimtui.agents import get_agent
from slimtui.agents.facts import Facts
from slimtui.agents.installing import Configuration
from slimtui.stores.model import Compaction
from tests.ledger.histories import add
from tests.levers.sessions import (
    HIT,
    OUTPUT,
    WRITE_5M,
    GivenTexts,
    advice_for,
    choice,
    curve_of,
    growing,
    lever_named,
    random_session,
    session_with,
    simulator_of,
)

SEEDS = range(25)


def sizes_under(session, threshold):
    replay = simulator_of(session).replay(session, choice(compactAt=threshold))
    return [each.size for each in replay.sent], replay.compactions


def test_a_compaction_pays_for_its_summary_the_new_cache_and_reading_again():
    session = session_with([20_000, 100_000, 110_000, 115_000])
    restart = 20_000 + 11_000 + 18_000
    assert sizes_under(session, 100_000) == ([20_000, 100_000, restart, restart + 5000], (2,))
    summary = 4000 * OUTPUT - 100 * OUTPUT
    new_cache = 20_000 * HIT + (restart - 20_000) * WRITE_5M + 100 * OUTPUT
    reading = 2 * (restart * HIT + 100 * OUTPUT)
    found = simulator_of(session).estimate(choice(compactAt=100_000))
    assert found.saved == pytest.approx((110_000 - restart) * HIT - summary - new_cache - reading)
    assert found.least_saved == pytest.approx(found.saved - (found.bill - found.saved) / 4)
    assert found.harm == {"compactions": 1, "minutes": pytest.approx(80 / 60)}


def test_dsh_keeps_its_latest_messages():
    sizes, (at, *_later) = sizes_under(growing(400_000, agent="dsh"), 300_000)
    assert sizes[at] == pytest.approx(20_000 + 4000 + 18_000 + 0.175 * 300_000, rel=0.01)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_threshold_that_no_prompt_passes_changes_nothing(seed):
    session = random_session(seed)
    peak = max(request.usage.input for request in session.requests)
    found = simulator_of(session).estimate(choice(compactAt=peak))
    assert (found.saved, found.least_saved, found.harm) == (0, 0, {})


@pytest.mark.parametrize("seed", SEEDS)
def test_no_prompt_passes_the_threshold_or_its_logged_size(seed):
    session = random_session(seed)
    sent = simulator_of(session).replay(session, choice(compactAt=100_000)).sent
    for each, logged in zip(sent, session.requests, strict=True):
        assert 0 <= each.hit <= each.size <= min(logged.usage.input, 100_000)


@pytest.mark.parametrize("seed", SEEDS)
def test_later_requests_never_affect_earlier_decisions(seed):
    session = random_session(seed)
    count = len(session.requests) // 2 + 1
    start = replace(session, requests=session.requests[:count])
    every = choice(compactAt=90_000, cacheLifetime="1h", deferTools=("Workflow",))
    whole, early = (simulator_of(each).replay(each, every) for each in (session, start))
    assert early.sent == whole.sent[:count]
    assert early.compactions == tuple(at for at in whole.compactions if at < count)


@pytest.mark.parametrize("seed", SEEDS)
def test_the_savings_of_two_periods_add_up(seed):
    session = random_session(seed)
    simulator, middle = simulator_of(session), (session.started + session.ended) / 2
    every = choice(compactAt=90_000, cacheLifetime="5m", deferTools=("Workflow",))
    first = simulator.within([session], until=middle).estimate(every)
    second = simulator.within([session], since=middle).estimate(every)
    whole = simulator.estimate(every)
    assert first.saved + second.saved == pytest.approx(whole.saved)
    for key, amount in whole.harm.items():
        assert first.harm[key] + second.harm[key] == pytest.approx(amount)


def test_a_summary_that_would_free_nothing_is_not_made():
    assert sizes_under(growing(48_000), 10_000)[1] == ()


def test_a_forks_history_is_not_taken_for_its_prefix():
    parent, fork = growing(30_000), session_with([150_000, 160_000], name="fork")
    fork.parent_id = parent.id
    replay = simulator_of(parent, fork).replay(fork, choice(compactAt=100_000))
    assert replay.sent[0].size == 20_000 + 11_000 + 18_000


def test_an_edit_is_at_risk_when_a_summary_comes_between_it_and_its_read():
    session = growing(120_000, step=10_000)
    for first in (2, 5, 10, 11):
        add(session, "result", "text", first)
    before_it, across_it, after_it = (1, 0), (2, 0), (3, 2)
    for edits, count in (([before_it, after_it], 0), ([across_it], 1)):
        simulator = simulator_of(session, texts=GivenTexts(edits=edits))
        assert simulator.estimate(choice(compactAt=100_000)).harm["editsAtRisk"] == count


def test_an_edit_is_safe_where_the_agent_keeps_the_read_among_its_latest_messages():
    session = growing(120_000, step=10_000, agent="dsh")
    for first in (2, 9, 10):
        add(session, "result", "text", first)
    for read, count in ((0, 1), (1, 0)):
        simulator = simulator_of(session, texts=GivenTexts(edits=[(2, read)]))
        assert simulator.estimate(choice(compactAt=109_000)).harm["editsAtRisk"] == count


def test_a_summary_that_cannot_use_the_cache_pays_for_its_input(monkeypatch):
    def saved():
        session = session_with([20_000, 110_000, 110_000])
        return simulator_of(session).estimate(choice(compactAt=100_000)).saved

    cached, agent = saved(), get_agent("claude")
    facts = Facts(agent.facts().compaction._replace(uncached_share=0.5))
    monkeypatch.setattr(agent, "facts", lambda: facts)
    assert saved() - cached == pytest.approx(20_000 * HIT + 45_000 * WRITE_5M)


def test_a_compacted_prompt_leaves_the_dearer_rates_of_long_prompts():
    session = session_with([20_000, 250_000, 250_000])
    session.requests = [each._replace(model="claude-sonnet-4-5") for each in session.requests]
    last = simulator_of(session).replay(session, choice(compactAt=100_000)).sent[-1]
    assert last.cost == pytest.approx(last.size * 0.3e-6 + 100 * 15e-6)


def test_a_long_prompt_is_replayed_at_its_dearer_rates():
    session = session_with([20_000, 250_000, 250_000])
    session.requests = [each._replace(model="claude-sonnet-4-5") for each in session.requests]
    logged = simulator_of(session).replay(session, choice())
    assert logged.sent[-1].cost == pytest.approx(250_000 * 0.6e-6 + 100 * 22.5e-6)
    assert logged.cost == pytest.approx(logged.bill)


def compacting_at_its_peak(trigger):
    cycle = range(50_000, 192_001, 2000)
    session = session_with([20_000, *cycle, *cycle, *cycle[:9]])
    starts = (1 + len(cycle), 1 + 2 * len(cycle))
    session.compactions = [Compaction("summary", at, 0, 4000, trigger=trigger) for at in starts]
    return session


def test_an_added_compaction_takes_the_place_of_the_automatic_one_after_it():
    found = simulator_of(compacting_at_its_peak("auto")).estimate(choice(compactAt=190_000))
    assert found.harm["compactions"] == 0
    assert found.least_saved == found.saved == pytest.approx(0, abs=0.1 * found.bill)
    manual = simulator_of(compacting_at_its_peak("manual")).estimate(choice(compactAt=190_000))
    assert manual.harm["compactions"] == 2


@pytest.mark.parametrize("threshold", range(100_000, 200_000, 10_000))
def test_a_context_that_outlives_a_real_compaction_stays_under_the_threshold(threshold):
    session = compacting_at_its_peak("auto")
    for each in simulator_of(session).replay(session, choice(compactAt=threshold)).sent:
        assert 0 <= each.hit <= each.size <= threshold


def test_dsh_prunes_large_results_first_and_summarises_once_none_is_left():
    session = growing(140_000, step=10_000, agent="dsh")
    add(session, "result", 31_422, 3).result = add(session, "result", "text", 3).result
    replay = simulator_of(session).replay(session, choice(compactAt=100_000))
    assert [each.size // 1000 for each in replay.sent[8:12]] == [100, 80, 90, 100]
    assert (replay.sent[9].hit, replay.compactions) == (20_000, (12,))
    assert replay.harm["prunings"] == 1


def compacting(name):
    """It keeps 25,000 tokens, takes 30 seconds, and then grows twice as fast."""
    sizes = [*range(20_000, 60_000, 1000), *range(45_000, 95_000, 2000)]
    session = session_with(sizes, name=name)
    session.compactions = [Compaction("summary", 40, 0, 2500, seconds=30)]
    return session


def test_the_price_comes_from_real_compactions_once_there_are_enough():
    def price(count):
        simulator = simulator_of(*(compacting(str(number)) for number in range(count)))
        found = simulator.evidence(lever_named("compactAt"), get_agent("claude")).calibration
        return found.summary, found.kept, found.read_again, found.seconds, found.measured_on

    assert price(7) == (4000, 11_000, 18_000, 80, 0)
    assert price(8) == (2500, 25_000, 20_000, 30, 8)


def test_the_highest_threshold_with_four_fifths_of_the_best_gain_is_advised():
    session = growing(500_000)
    advice = advice_for("compactAt", session)
    curve = curve_of(simulator_of(session), advice.lever)
    best = max(point.estimate.saved for point in curve)
    good = [p.choice.values["compactAt"] for p in curve if p.estimate.saved >= 0.8 * best]
    assert advice.choice.values == {"compactAt": max(good)}
    assert min(point.choice.values["compactAt"] for point in curve) == 100_000
    assert 0 < advice.over_default.share < advice.estimate.share


def test_the_advice_is_never_a_higher_threshold_than_the_agent_has_by_default():
    session = session_with([20_000, *[900_000] * 300])
    assert advice_for("compactAt", session) is None
    session = session_with([20_000, *[250_000] * 150, *[900_000] * 300])
    assert advice_for("compactAt", session).choice.values == {"compactAt": 240_000}


def test_nothing_is_advised_for_a_small_gain_or_once_it_is_in_force():
    small = session_with([20_000, *[130_000] * 14])
    assert 0.05 < simulator_of(small).estimate(choice(compactAt=100_000)).share < 0.15
    assert advice_for("compactAt", small) is None
    session = growing(500_000)
    assert (
        advice_for("compactAt", session, **advice_for("compactAt", session).choice.values) is None
    )
    assert advice_for("compactAt", session, compactAt=450_000)


def test_a_threshold_that_is_set_is_what_the_advice_is_measured_against():
    session = growing(500_000)
    advice = advice_for("compactAt", session, compactAt=450_000)
    now = simulator_of(session).estimate(choice(compactAt=450_000))
    assert advice.over_default.saved == pytest.approx(advice.estimate.saved - now.saved)


def test_nothing_is_advised_where_it_cannot_be_set():
    simulator, lever = simulator_of(growing(500_000)), lever_named("compactAt")
    assert simulator.advice(lever, get_agent("claude"), Configuration()) is None


def test_a_request_without_usage_is_passed_over():
    session = growing(200_000)
    silent = session.requests[50]
    session.requests[50] = silent._replace(usage=silent.usage._replace(hit=None, miss=None))
    sizes, compactions = sizes_under(session, 100_000)
    assert (sizes[50], compactions) == (0, sizes_under(growing(200_000), 100_000)[1])
