import json

import pytest

from slimtui.agents.dsh.cordis import load_config
from slimtui.agents.opening import open_store
from slimtui.engines import get_engine
from slimtui.errors import SlimtuiError
from slimtui.ledger.auditor import Auditor
from slimtui.ledger.context import Timeline, find_session
from slimtui.ledger.context_options import AUDIT, SELECTIVE, row_settings
from slimtui.ledger.workspace import Workspace
from slimtui.stores.model import Compaction, Store, Usage
from tests.agents.dsh_homes import make_home
from tests.ledger.histories import add, session_of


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
    parts = [(step.results, step.reasoning, step.rest) for step in Timeline(compacted).steps]
    assert parts == [(0, 0, 5000), (2000, 600, 5000), (2700, 600, 5000), (700, 0, 5100)]


def test_the_audit_sees_only_its_own_step(compacted):
    timeline = Timeline(compacted)
    options = AUDIT.with_values({"contextLimitTokens": 10_000})
    before, after = timeline.audit(3, options), timeline.audit(4, options)
    assert (before.total, before.surface, before.pressure) == (8300, 3300, 83)
    assert [entry.tokens for entry in before.largest] == [2000, 700, 600]
    assert before.advice == [("compact", 1980), ("prune", 1400), ("subagent", None)]
    assert (len(after.compactions), after.advice) == (2, [("feedback", 2500)])
    assert not timeline.audit(4, options.with_values({"trackCompaction": False})).compactions
    assert not timeline.audit(4, options.with_values({"maxCompactionHistory": 0})).compactions
    with pytest.raises(SlimtuiError, match="has 4 requests"):
        timeline.audit(0, options)


def test_reported_usage_sets_the_pressure_of_a_long_session():
    session = session_of(40)
    session.requests[-1] = session.requests[-1]._replace(usage=Usage(99_000, 1000, 5))
    timeline = Timeline(session)
    assert timeline.audit(40, AUDIT).advice == [("clear", 50_000)]
    assert timeline.audit(39, AUDIT).advice == [("continue", None)]


def test_a_session_is_found_by_the_start_of_its_id():
    sessions = [session_of(2, "session-ab1"), session_of(3, "session-ac2"), session_of(9, "ad3")]
    sessions[2].is_subagent = True
    store = Store("dsh", None, "store", sessions)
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
    workspace = Workspace(None, load_config(tmp_path), None, assignments)
    changes = row_settings(workspace, SELECTIVE).changes()
    assert changes == {"minTokens": 7, "minAgeTurns": 1, "noiseRatioThreshold": 1}


@pytest.mark.parametrize("name", ["v4", "v4-forks"])
def test_the_curves_add_up_to_the_plugins_figures(shared, name):
    expected = json.loads((shared / "data" / "dsh" / "expected.json").read_text())
    row = expected[name]["predicted"][0]
    budgets = {key: row[key] for key in ("maxResultTokens", "readMaxResultTokens")}
    defaults = get_engine("token-slimmer").defaults()
    settings = defaults.with_values(budgets | {"recovery.enabled": False})
    store = open_store(shared / "data" / "dsh" / name)
    saved = 0
    for timeline in map(Timeline, store.sessions):
        saved += sum(step.size for step in timeline.steps)
        saved -= sum(timeline.predicted(Auditor(store), settings))
    assert saved == row["sentTokensIn"] - row["sentTokensOut"]
