import pytest

from slimtui.agents.homes import DEMO
from slimtui.agents.opening import open_store
from slimtui.errors import SlimtuiError
from slimtui.ledger.predictor import Predictor
from slimtui.ledger.selection import parse_filter, select
from tests.ledger.predictors import settings


@pytest.mark.parametrize(
    ("text", "test"),
    [
        ("tool:PWSH,read", lambda p: p.result.call.tool in ("pwsh", "read")),
        (
            "type：log",
            lambda p: p.result.text_stats.content_type == "log",
        ),
        ("outcome:slimmed saving<=50%", lambda p: p.outcome == "slimmed" and p.saving <= 0.5),
        ("size>9k", lambda p: p.tokens_in > 9000),
        ("findings>0", lambda p: p.findings),
        ('"pytest -v"', lambda p: "pytest -v" in p.result.call.subject),
    ],
)
def test_a_filter_lets_through_what_it_says(text, test):
    predictions = Predictor(open_store(DEMO)).forecast(settings()).predictions
    passed = list(filter(parse_filter(text).passes, predictions))
    assert passed == list(filter(test, predictions))
    assert 0 < len(passed) < len(predictions)


@pytest.mark.parametrize(
    ("text", "phrases", "tests"),
    [
        ("text:nil pointer", ("nil pointer",), 0),
        ("pytest text:nil pointer tool:bash make", ("nil pointer",), 3),
        ('text:"nil pointer" pytest', ("nil pointer",), 1),
        ("text:a b text:c", ("a b", "c"), 0),
    ],
)
def test_a_text_runs_on_to_the_next_term(text, phrases, tests):
    parsed = parse_filter(text)
    assert (parsed.phrases, len(parsed.tests)) == (phrases, tests)


@pytest.mark.parametrize("text", ['"open', "size>big", "since:soon"])
def test_a_bad_filter_is_refused(text):
    with pytest.raises(SlimtuiError):
        parse_filter(text)


@pytest.mark.parametrize("tool", [None, "pwsh", "READ", "edit"])
@pytest.mark.parametrize("count", [None, 1, 3])
def test_results_are_chosen_largest_first(tool, count):
    store = open_store(DEMO)
    own = [r for r in store.results if tool is None or r.call.tool == tool.lower()]
    expected = sorted(own, key=lambda r: -r.text_stats.tokens)[: tool and count]
    chosen = select(store, tool, count).results
    assert (len(chosen), chosen[0], chosen[:1]) == (len(expected), expected[0], expected[:1])
    assert list(chosen) == expected
