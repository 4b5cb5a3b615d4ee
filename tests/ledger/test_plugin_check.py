from slimtui.agents import get_agent
from slimtui.agents.opening import open_store
from slimtui.ledger.plugin_check import PluginCheck, check_plugin
from slimtui.ledger.predictor import Predictor
from tests.ledger.predictors import settings


def checked(home):
    store = open_store(home)
    predictor, config = Predictor(store), get_agent("dsh").configuration(home)
    return check_plugin(predictor, predictor.forecast(settings()), config)


def test_every_intact_original_reproduces_what_the_plugin_served(shared):
    check = checked(shared / "data/dsh/slimmed")
    assert (check.checked, check.differences, check.problems) == (27, [], [])
    assert check.logged_stats["resultsBounded"] == check.stats["resultsBounded"]
    assert any(event.time and event.fields["surface"] == "activation" for event in check.events)


def test_an_agent_without_plugins_has_nothing_to_check(shared):
    assert checked(shared / "data/codex") == PluginCheck()
