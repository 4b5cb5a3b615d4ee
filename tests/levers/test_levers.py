import pytest

from slimtui.agents import get_agent
from slimtui.errors import SlimtuiError
from slimtui.levers import Choice, parse_values
from slimtui.stores.model import ToolDefinition
from slimtui.tokens import text_features
from tests.ledger.histories import add
from tests.levers.sessions import (
    HIT,
    ONCE,
    OUTPUT,
    WRITE_1H,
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


def saved(session, **values):
    return simulator_of(session).estimate(Choice(values)).saved


def evidence_of(name, *sessions):
    return simulator_of(*sessions).evidence(lever_named(name), get_agent(sessions[0].home.agent))


def paused(**options):
    return session_with([100_000, 100_000, 100_000], [0, 600, 7200], **options)


def calling(tool, request, name="s"):
    session = growing(30_000, name=name)
    add(session, "result", "text", request + 1).result.call.tool = tool
    return session


def test_an_hour_survives_a_pause_and_costs_more_to_write():
    gain = 100_000 * (WRITE_5M - HIT) - 200_000 * (WRITE_1H - WRITE_5M)
    assert saved(paused(), cacheLifetime="1h") == pytest.approx(gain)
    assert saved(paused(hours=True), cacheLifetime="5m") == pytest.approx(-gain)


@pytest.mark.parametrize("seed", range(10))
def test_the_lifetime_that_a_session_had_changes_nothing(seed):
    session = random_session(seed)
    lifetime = "1h" if session.requests[0].usage.write_1h else "5m"
    assert saved(session, cacheLifetime=lifetime) == pytest.approx(0)


def test_the_lifetime_leaves_subagents_and_other_agents_alone():
    subagent = paused()
    subagent.is_subagent = True
    assert (
        saved(subagent, cacheLifetime="1h") == saved(paused(agent="codex"), cacheLifetime="1h") == 0
    )


def test_expired_caches_are_priced():
    (note,) = lever_named("cacheLifetime").notes(evidence_of("cacheLifetime", paused()))
    assert f"(2) cost ${200_000 * (WRITE_5M - HIT):.2f}," in note


def test_a_provider_without_a_cache_has_no_lifetime_to_choose_and_none_that_expired():
    session = session_with([100_000] * 20, [600] * 20)
    session.requests = [r._replace(usage=r.usage._replace(write_5m=0)) for r in session.requests]
    assert saved(session, cacheLifetime="1h") == 0
    assert lever_named("cacheLifetime").notes(evidence_of("cacheLifetime", session)) == []


def test_five_minutes_are_advised_to_someone_on_an_hour_who_never_pauses():
    sessions = [growing(60_000, hours=True, name=str(number)) for number in range(5)]
    assert advice_for("cacheLifetime", *sessions[1:]) is None
    for in_force in ({}, {"cacheLifetime": "1h"}):
        advice = advice_for("cacheLifetime", *sessions, **in_force)
        assert advice.choice.values == {"cacheLifetime": "5m"}


def test_a_lifetime_is_not_advised_once_the_latest_session_has_it():
    old = session_with([100_000] * 20, [600] * 20)
    assert advice_for("cacheLifetime", old).choice.values == {"cacheLifetime": "1h"}
    assert advice_for("cacheLifetime", old, session_with([9000], [10**6], True, name="new")) is None
    assert advice_for("cacheLifetime", old, cacheLifetime="1h") is None


def test_a_deferred_tool_is_saved_until_one_more_request_loads_it():
    assert saved(growing(30_000), deferTools=("Workflow",)) == pytest.approx(
        1432 * (WRITE_5M + 5 * HIT)
    )
    loading = 24_000 * HIT + 100 * OUTPUT
    found = saved(calling("Workflow", 2), deferTools=("Workflow",))
    assert found == pytest.approx(1432 * (WRITE_5M + HIT) - 1432 * (WRITE_5M - HIT) - loading)


def test_only_rare_tools_are_advised_and_only_on_enough_sessions():
    sessions = [calling("AskUserQuestion" if n < 2 else "Bash", 1, str(n)) for n in range(5)]
    tools = advice_for("deferTools", *sessions).choice.values["deferTools"]
    assert "Workflow" in tools and "AskUserQuestion" not in tools
    assert advice_for("deferTools", *sessions[1:]) is None
    assert advice_for("deferTools", *sessions, deferTools=tools) is None


def test_subagents_that_lack_a_tool_do_not_make_it_rare():
    sessions = [calling("Workflow" if n < 3 else "Bash", 1, str(n)) for n in range(20)]
    for session in sessions[5:]:
        session.is_subagent = True
    assert "Workflow" not in advice_for("deferTools", *sessions).choice.values["deferTools"]


def test_a_saving_on_tools_that_the_log_does_not_define_says_so():
    def harm(session):
        found = simulator_of(session).estimate(choice(deferTools=("Workflow",)))
        return found.saved > 0, "today's tool list" in lever_named("deferTools").harm(found)

    session = growing(30_000)
    assert harm(session) == (True, True)
    features = text_features(["a tool " * 99])
    session.tools = [ToolDefinition(name, features) for name in ("Workflow", "ToolSearch")]
    assert harm(session) == (True, False)


def test_logged_tools_are_deferred_only_where_the_model_can_load_them():
    def listed(*tools):
        session = growing(30_000)
        session.tools = [ToolDefinition(name, text_features(["a tool " * 99])) for name in tools]
        return [
            cost.name
            for cost in lever_named("deferTools").costs(evidence_of("deferTools", session))
        ]

    assert listed("Write", "mcp__rare", "ToolSearch") == ["mcp__rare"]
    assert listed("Write", "mcp__rare") == []


def test_unused_rows_instruction_files_and_skills_are_named_with_their_cost():
    session = growing(30_000, agent="dsh")
    add(session, "result", "text", 1).result.call.tool = "bash"
    add(session, "instructions", 2000, 0).name = "AGENTS.md"
    add(session, "skill", 100, 4).name = "review"
    costs = {c.name: c for c in lever_named("deferTools").costs(evidence_of("deferTools", session))}
    assert costs["workflow"].remedy == "- {id: tool-workflow, disabled: true}"
    assert costs["AGENTS.md"].money == pytest.approx(2000 * (WRITE_5M + 5 * HIT))
    assert costs["skill review"].money == pytest.approx(100 * 2 * HIT)
    assert "bash" not in costs


def test_what_an_engine_saved_is_not_saved_again_by_compacting():
    session = session_with([20_000, *[130_000] * 50])
    add(session, "result", "text", 1)
    simulator = simulator_of(session, texts=GivenTexts({0: 40_000}, money=1.25))
    engine, compacting = Choice(engine=ONCE), choice(compactAt=100_000)
    assert simulator.estimate(compacting).saved > 0
    assert simulator.estimate(engine).saved == pytest.approx(1.25)
    assert simulator.estimate(engine | compacting).saved == pytest.approx(1.25)


def test_selective_context_counts_once_enabled_and_passes_over_what_was_slimmed():
    session = growing(200_000, agent="dsh")
    session.requests = [each._replace(turn=n) for n, each in enumerate(session.requests)]
    add(session, "result", "✓ one more test passes\n" * 400, 1)
    simulator = simulator_of(session, texts=GivenTexts({0: 500}))
    tuned = Choice({"selective-context.pressureThresholdTokens": 0})
    enabled = tuned | Choice({"selective-context.enabled": True})
    assert simulator.estimate(tuned).saved == 0
    assert simulator.estimate(enabled).saved > 0
    assert simulator.estimate(enabled).harm["resultsDropped"] == 1
    assert simulator.estimate(enabled | Choice(engine=ONCE)).harm["resultsDropped"] == 0


class Remembering(dict):
    load = dict.get
    save = dict.__setitem__


def test_saved_figures_need_no_request():
    session = growing(300_000)
    session.cache = Remembering()
    simulator = simulator_of(session)
    curve = curve_of(simulator, lever_named("compactAt"))
    simulator.save()
    session.requests = None
    assert curve_of(simulator_of(session), lever_named("compactAt")) == curve


@pytest.mark.parametrize("text", ['["A", "mcp__b-c"]', "A,mcp__b-c", "[A, mcp__b-c,A]"])
def test_tools_are_named_with_or_without_quotes(text):
    assert parse_values({"deferTools": text, "maxResultTokens": "9"}) == {
        "deferTools": ("A", "mcp__b-c")
    }


@pytest.mark.parametrize(
    "typed",
    [
        {"compactAt": "0"},
        {"compactAt": "many"},
        {"cacheLifetime": "2h"},
        {"deferTools": "{a;b}"},
        {"selective-context.size": "1"},
    ],
)
def test_a_bad_value_is_refused(typed):
    with pytest.raises(SlimtuiError, match=next(iter(typed)).rpartition(".")[2]):
        parse_values(typed)
