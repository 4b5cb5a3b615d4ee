"""Logs whose right values are known from elsewhere."""

import pytest

from slimtui.agents.opening import open_store
from tests.stores.views import DATA, sent_tokens

CASES = {
    "claude-1h-write": {"hour": 1_000_000},
    "claude-advisor": {"usage": (2200, 10_500, 760), "last size": 1500},
    "claude-glued": {"requests": 1},
    "claude-kept-tail": {"sent": 2000},
    "claude-new-chain": {"sent": 1000},
    "claude-one-id": {"requests": 5, "usage": (3200, 2700, 90)},
    "codex-compaction-resumed": {"usage": (3400, 6500, 860)},
    "codex-fork-counts-only": {"requests": 3, "usage": (2200, 1500, 60)},
    "codex-rollback": {"sent": 1000},
    "dsh-flat-rows": {"requests": 1, "results": 1},
    "dsh-no-cache-field": {"usage": (900, 1100, 20)},
    "dsh-stock-events": {"requests": 1},
    "dsh-str-replace-editor": {"reads": 1, "edits": 1},
}


def figures(store):
    requests = [request for session in store.sessions for request in session.requests]
    side = [request for session in store.sessions for request in session.side_requests]
    sums = tuple(map(sum, zip(*(request.usage[:6] for request in requests + side), strict=True)))
    return {
        "requests": len(requests),
        "results": len(store.results),
        "usage": sums[:3],
        "hour": sums[4],
        "last size": requests[-1].usage.hit + requests[-1].usage.miss,
        "sent": sent_tokens(store),
        "reads": sum(len(result.call.reads) for result in store.results),
        "edits": sum(result.call.changes is not None for result in store.results),
    }


@pytest.mark.parametrize("name", CASES)
def test_a_case_has_its_right_values_and_no_warning(name):
    store = open_store(DATA / "cases" / name)
    assert CASES[name].items() <= figures(store).items()
    assert not (store.problems or store.gaps or any(s.skipped_rows for s in store.sessions))


@pytest.mark.parametrize(
    ("agent", "sessions", "requests", "results"), [("claude", 4, 261, 291), ("codex", 2, 28, 23)]
)
def test_recorded_stores(shared, agent, sessions, requests, results):
    store = open_store(shared / "data" / agent)
    assert (store.homes[0].agent, len(store.sessions), len(store.results)) == (
        agent,
        sessions,
        results,
    )
    usage = [request.usage for session in store.sessions for request in session.requests]
    assert len(usage) == requests and all(None not in each[:6] for each in usage)
    assert not any(session.skipped_rows or session.gaps for session in store.sessions)


@pytest.mark.parametrize("name", ["claude-2.1.80", "codex-0.146"])
def test_newer_rows_are_known_by_their_content(shared, name):
    store = open_store(shared / f"data/shapes/{name}.jsonl")
    assert store.homes[0].agent == name.split("-")[0]
    assert store.results and store.sessions[0].compactions
    assert not store.sessions[0].skipped_rows
