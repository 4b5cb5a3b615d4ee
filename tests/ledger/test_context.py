import pytest

from slimtui import count_tokens
from slimtui.agents import get_agent
from slimtui.agents.opening import open_store
from slimtui.engines import get_engine
from slimtui.errors import SlimtuiError
from slimtui.ledger.context.timeline import Timeline, find_session
from slimtui.ledger.predictor import Predictor
from slimtui.ledger.workspace import Workspace
from slimtui.levers.context_audit import AUDIT
from slimtui.levers.selective_context import SELECTIVE, SelectiveContext
from slimtui.report.context.advice import advice, verdict
from slimtui.stores.model import Compaction, Home, Store
from tests.agents.dsh_homes import make_home
from tests.ledger.histories import NO_USAGE, add, report, session_of


@pytest.fixture
def compacted():
    session = session_of(4)
    add(session, "tools", 5000, 0)
    add(session, "summary", 100, 3)
    add(session, "reasoning", 600, 1, 3)
    add(session, "result", 2000, 1, 3)
    add(session, "result", 700, 2)
    add(session, "reply", 9000, 4)
    session.compactions = [Compaction("failed", 2, 0, 0), Compaction("summary", 3, 2600, 100)]
    return session


def test_each_step_is_split_by_what_it_carried(compacted):
    parts = [(s.fixed, s.results, s.reasoning, s.rest) for s in Timeline(compacted).steps]
    assert parts == [
        (5000, 0, 0, 0),
        (5000, 2000, 600, 0),
        (5000, 2700, 600, 0),
        (5000, 700, 0, 100),
    ]


def test_a_step_is_as_large_as_the_provider_reported(compacted):
    report(compacted, (0, 6000, 0), (6000, 2600, 0), (8600, 900, 0), (6000, 800, 0))
    timeline = Timeline(compacted)
    assert [step.size for step in timeline.steps] == [6000, 8600, 9500, 6800]
    assert (timeline.peak.number, timeline.peak.fixed, timeline.peak.unexplained) == (3, 6000, 200)
    assert timeline.billed_tokens(compacted.compactions[1]) == (3500, 800)


def test_the_audit_is_of_one_step_and_the_advice_of_the_whole_session(compacted):
    timeline = Timeline(compacted)
    options = AUDIT.with_values({"contextLimitTokens": 10_000})
    audit = timeline.contents(3, options)
    assert (audit.total, audit.surface, audit.pressure) == (8300, 3300, 83)
    assert list(audit.tokens.values()) == [2000, 700, 600]
    assert list(timeline.contents(4, options).tokens.values()) == [700, 100]
    assert timeline.advice(options) == [
        *(("compact", 1980), ("prune", 1400), ("subagent", None), ("feedback", 2500))
    ]
    assert not timeline.contents(4, options.with_values({"trackCompaction": False})).compactions
    assert not timeline.contents(4, options.with_values({"maxCompactionHistory": 0})).compactions
    with pytest.raises(SlimtuiError, match="has 4 requests"):
        timeline.contents(0, options)


def test_a_session_that_had_to_compact_has_no_room_to_spare(compacted):
    assert "continue" not in dict(Timeline(compacted).advice(AUDIT))
    compacted.compactions = []
    assert "continue" in dict(Timeline(compacted).advice(AUDIT))


def test_a_long_heavy_session_should_be_cleared():
    session = session_of(40)
    report(session, (99_000, 1000, 5))
    assert Timeline(session).advice(AUDIT) == [("clear", 50_000)]


def test_the_advice_names_what_filled_the_session():
    session = session_of(5)
    add(session, "system", 30_000, 0)
    for first in (1, 2, 3):
        add(session, "result", "x" * 72_000, first, 4).result.call.signature = "the same"
    session.compactions = [Compaction("summary", 4, 60_000, 0)]
    timeline = Timeline(session)
    assert (
        "90,000 tokens, at request 4 of 5. It was compacted once"
        in verdict(timeline, AUDIT)[0].text
    )
    said = " ".join(text for text, _tone in advice(timeline, AUDIT, predicted=[81_000] * 5))
    for words in ("67% bash results", "npm test 3 times", "30,000 tokens of system"):
        assert words in said
    assert "9,000 tokens (10.0%) off the peak" in said


def test_selective_context_chooses_from_plain_values():
    noise, options = ["✓ one more test passes\n" * 400], SELECTIVE
    results = [(["1 failed\n", *noise], 9), (noise, 9), (noise, 2), (noise, 3), (noise, 3)]
    assert SelectiveContext().results_to_drop(options, results, 150_000) == [1, 3]
    assert SelectiveContext().results_to_drop(options, results, 149_999) == []


def test_a_session_is_found_by_the_start_of_its_id():
    sessions = [session_of(2, "session-ab1"), session_of(3, "session-ac2"), session_of(9, "ad3")]
    sessions[2].is_subagent = True
    store = Store([Home("dsh")], "store", sessions)
    assert find_session(store, "ab") is find_session(store, "session-ab") is sessions[0]
    assert find_session(store, None) is sessions[1]
    with pytest.raises(SlimtuiError, match="fits 3 sessions"):
        find_session(store, "a")
    with pytest.raises(SlimtuiError, match="session-ab1, session-ac2, ad3"):
        find_session(store, "z")


def test_options_come_from_their_row_and_then_from_set(tmp_path):
    make_home(
        tmp_path, "- insert: [{id: selective-context, config: {minTokens: 5, minAgeTurns: 1}}]"
    )
    assignments = {"selective-context.minTokens": "7", "selective-context.noiseRatioThreshold": "1"}
    workspace = Workspace(
        None, {"": get_agent("dsh").configuration(tmp_path, None)}, {}, assignments
    )
    changes = workspace.plugin_settings(SELECTIVE).changes()
    assert changes == {"minTokens": 7, "minAgeTurns": 1, "noiseRatioThreshold": 1}


@pytest.mark.parametrize("name", ["v4", "v4-forks"])
def test_the_predicted_curve_is_lower_by_the_billed_tokens_saved(shared, name):
    settings = get_engine("token-slimmer").defaults().with_values({"maxResultTokens": 1000})
    store = open_store(shared / "data" / "dsh" / name)
    predictor, saved, expected = Predictor(store), 0, 0
    for session in store.sessions:
        session.requests = [r._replace(usage=NO_USAGE) for r in session.requests]
        timeline = Timeline(session)
        saved += sum(step.size for step in timeline.steps)
        saved -= sum(timeline.predicted(predictor, settings))
        for entry in filter(lambda entry: entry.result, session.entries):
            texts = "\n".join(entry.text.load()), predictor.slim(entry.result, settings).text
            before, after = (count_tokens(text, "deepseek-flash") for text in texts)
            expected += (before - after) * entry.sends
    assert saved == pytest.approx(expected, rel=0.002)
    assert saved > 0
