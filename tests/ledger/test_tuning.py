import pytest

from slimtui.agents.homes import DEMO
from slimtui.agents.installing import Configuration
from slimtui.agents.opening import open_store
from slimtui.errors import SlimtuiError
from slimtui.ledger import tuning
from slimtui.ledger.figures import Totals
from slimtui.ledger.findings import PREDICTED_KINDS, Kind
from slimtui.ledger.predictor import Predictor
from slimtui.ledger.scope import WHOLE_STORE
from slimtui.ledger.tuning import Goal, Point, Sweep
from slimtui.report.tune import caveats, reason
from slimtui.stores.model import no_progress
from tests.demo_session import copy_recorded_demo
from tests.ledger.predictors import edit, predictor_of, read, settings, source
from tests.stores.dsh_log import DshLog

PAIRS = [(4000, 12000), (2000, 5000), (1000, 2000)]


@pytest.fixture
def demo(tmp_path):
    return open_store(copy_recorded_demo(tmp_path / "demo"))


@pytest.fixture
def swept(demo):
    return tuning.sweep(Predictor(demo), settings(), settings(), WHOLE_STORE, PAIRS)


def test_each_point_equals_its_own_audit(swept, demo):
    for point in swept.points.values():
        assert point.totals == Predictor(demo).forecast(point.settings).totals


@pytest.mark.parametrize("limit", [0, 99])
def test_no_allowed_pair_saves_more_than_the_recommended(swept, limit):
    advice = tuning.recommend(swept, Goal(limit))
    allowed = [
        point
        for point in swept.points.values()
        if point.totals.blindEdits <= limit
        and set(tuning.added_findings(point.totals, swept.configured.totals)) <= {Kind.BLIND_EDIT}
    ]
    assert advice.met
    assert advice.point in allowed
    assert advice.point.totals.sentTokensOut == min(p.totals.sentTokensOut for p in allowed)


def test_no_kind_of_finding_rises_under_the_recommendation(shared):
    predictor = Predictor(open_store(shared / "data/dsh/slimmed"))
    swept = tuning.sweep(predictor, settings(), settings(), WHOLE_STORE)
    before, masked = swept.configured.totals, swept.points[1000, 32000].totals
    assert masked.droppedFailures > before.droppedFailures
    assert masked.wrongMarkers < before.wrongMarkers
    advice = tuning.recommend(swept, Goal())
    assert advice.met
    assert all(advice.point.totals.count_of(k) <= before.count_of(k) for k in PREDICTED_KINDS)


def point(engine, saved, hidden, pair=(4000, 12000), **findings):
    totals = Totals(nanos_billed=100, nanos_saved=saved, sentTokensSaved=saved, hiddenTokens=hidden)
    return Point(tuning.with_pair(settings(engine), pair), totals._replace(**findings))


def sweep_of(*points):
    return Sweep(([], []), {each.pair: each for each in points}, points[0])


def test_fewer_findings_of_one_kind_make_up_for_no_other():
    now = point("focus", 1, 1, wrongMarkers=9)
    more = point("focus", 5, 5, (1000, 1000), droppedHunks=1)
    assert tuning.recommend(sweep_of(now, more), Goal()).point == now


@pytest.mark.parametrize(("saved", "is_worth_it"), [(51, False), (60, True)])
def test_settings_that_hide_nothing_are_not_left_for_a_trifle(saved, is_worth_it):
    now, cutting = point("once", 50, 0, (0, 0)), point("once", saved, 1, (8000, 0))
    advice = tuning.recommend(sweep_of(now, cutting), Goal())
    assert (advice.point, advice.met) == (cutting if is_worth_it else now, True)


@pytest.mark.parametrize(
    ("other", "is_better"),
    [
        (point("once", 5, 0), True),
        (point("once", 2, 0), False),
        (point("once", 9, 11), True),
        (point("once", 9, 11, droppedHunks=1), False),
        (point("once", 9, 0, staleReferences=1), True),
        (point("once", 5, 8), False),
        (point("once", 9, 8), True),
        (point("once", 9, 0, blindEdits=1), False),
        (point("once", 9, 0, nanos_to_fetch=8), False),
    ],
)
def test_an_engine_is_better_if_every_budget_saves_less_or_hides_more(other, is_better):
    swept = sweep_of(
        point("focus", 2, 10),
        point("focus", 6, 7, (1000, 1000), usedLater=1),
        point("focus", 20, 50, (500, 500), blindEdits=9),
    )
    advice = tuning.recommend(swept, Goal(), [swept.configured, other])
    assert advice.better_engine == (other if is_better else None)
    assert ("once beats every budget of focus" in reason(advice, swept, Goal())) == is_better


def test_each_engine_is_compared_under_its_own_settings(tmp_path):
    log = DshLog()
    read(log, "cart.py", source("cart", 900))
    log.reply()
    predictor, current = predictor_of(tmp_path, log), settings(readMaxResultTokens=1000)
    points = tuning.compare_engines(predictor, current, Configuration(), WHOLE_STORE, no_progress)
    by_engine = {each.settings.engine: each for each in points}
    assert points[0].settings == current
    assert by_engine["focus"].totals == predictor.forecast(settings("focus")).totals


def test_an_engine_that_uses_the_context_is_tried_at_few_pairs_and_without_a_limit(tmp_path):
    log = DshLog()
    read(log, "cart.py", source("cart", 900))
    edit(log, "cart.py", source("cart", 900)[450])
    once = settings("once")
    swept = tuning.sweep(predictor_of(tmp_path, log), once, once, WHOLE_STORE)
    curve = swept.curve(1, (0, 0))
    assert len(swept.points) < 15
    assert curve[-1].pair == (0, 0)
    assert curve[0].totals.hiddenTokens > curve[-1].totals.hiddenTokens == 0
    assert tuning.recommend(swept, Goal()).point.totals.blindEdits == 0


def test_a_target_is_reached_or_said_to_be_missed(swept):
    reached = tuning.recommend(swept, Goal(target=0.3))
    assert reached.met
    assert reached.point.totals.sent_saving >= 0.3
    missed = tuning.recommend(swept, Goal(target=0.99))
    assert (missed.met, missed.point.pair) == (False, (1000, 2000))


def test_a_store_with_nothing_to_slim_keeps_its_settings_and_says_so(tmp_path):
    log = DshLog()
    log.step("ok", command="true")
    swept = tuning.sweep(predictor_of(tmp_path, log), settings(), settings(), WHOLE_STORE)
    assert tuning.recommend(swept, Goal()).point.settings == settings()
    assert len(caveats(swept)) == 2


def test_trials_change_one_option_each():
    trials = list(tuning.trials(Predictor(open_store(DEMO)), settings(), WHOLE_STORE))
    assert {"payloadLineGuardChars", "headBudgetRatio"} <= {trial.key for trial in trials}
    assert all(trial.point.settings.changes() == {trial.key: trial.value} for trial in trials)


@pytest.mark.parametrize("text", ["40", "40%", "0.4"])
def test_a_target_is_a_percentage_or_a_share(text):
    assert tuning.parse_target(text) == 0.4


@pytest.mark.parametrize("text", ["2000", "a/b", "1/2,", "-1/5", ",".join(["1/2"] * 65)])
def test_bad_pairs_are_refused(text):
    with pytest.raises(SlimtuiError, match="pairs like"):
        tuning.parse_pairs(text)
