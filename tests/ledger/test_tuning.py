import pytest

from slimtui.agents.homes import DEMO
from slimtui.agents.opening import open_store
from slimtui.errors import SlimtuiError
from slimtui.ledger import tuning
from slimtui.ledger.auditor import Auditor
from slimtui.ledger.scope import WHOLE_STORE
from slimtui.ledger.tuning import Goal
from slimtui.report.tune import caveats
from tests.ledger.audits import auditor_of, settings
from tests.stores.dsh_log import DshLog

PAIRS = [(4000, 12000), (2000, 5000), (1000, 2000)]


@pytest.fixture
def swept():
    return tuning.sweep(Auditor(open_store(DEMO)), settings(), settings(), WHOLE_STORE, PAIRS)


def test_each_point_equals_its_own_audit(swept):
    for point in swept.points.values():
        assert point.totals == Auditor(open_store(DEMO)).audit(point.settings).totals


@pytest.mark.parametrize("limit", [0, 99])
def test_no_allowed_pair_saves_more_than_the_recommended(swept, limit):
    advice = tuning.recommend(swept, Goal(limit))
    allowed = [
        point
        for point in swept.points.values()
        if point.totals.blindEdits <= limit
        and point.totals.otherFindings <= swept.configured.totals.otherFindings
    ]
    assert advice.met
    assert advice.point in allowed
    assert advice.point.totals.sentTokensOut == min(p.totals.sentTokensOut for p in allowed)


def test_a_target_is_reached_or_said_to_be_missed(swept):
    reached = tuning.recommend(swept, Goal(target=0.3))
    assert reached.met
    assert reached.point.totals.sent_saving >= 0.3
    missed = tuning.recommend(swept, Goal(target=0.99))
    assert (missed.met, missed.point.pair) == (False, (1000, 2000))


def test_a_store_with_nothing_to_slim_keeps_its_settings_and_says_so(tmp_path):
    log = DshLog()
    log.step("ok", command="true")
    swept = tuning.sweep(auditor_of(tmp_path, log), settings(), settings(), WHOLE_STORE)
    assert tuning.recommend(swept, Goal()).point.settings == settings()
    assert len(caveats(swept)) == 2


def test_trials_change_one_option_each():
    trials = list(tuning.trials(Auditor(open_store(DEMO)), settings(), WHOLE_STORE))
    assert {"payloadLineGuardChars", "headBudgetRatio"} <= {trial.key for trial in trials}
    assert all(trial.point.settings.changes() == {trial.key: trial.value} for trial in trials)


@pytest.mark.parametrize("text", ["40", "40%", "0.4"])
def test_a_target_is_a_percentage_or_a_share(text):
    assert tuning.parse_target(text) == 0.4


@pytest.mark.parametrize("text", ["2000", "a/b", "1/2,", "-1/5", ",".join(["1/2"] * 65)])
def test_bad_pairs_are_refused(text):
    with pytest.raises(SlimtuiError, match="pairs like"):
        tuning.parse_pairs(text)
