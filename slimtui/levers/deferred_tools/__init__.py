"""`deferTools`: leave rare tools out of every request, until the model asks for one."""

from collections import Counter
from collections.abc import Mapping
from typing import ClassVar, TypedDict

from slimtui.agents.facts import facts_of
from slimtui.engines.options import Option
from slimtui.i18n import N_, _
from slimtui.levers.base import LEAST_SHARE, Choice, Cost, Estimate, Evidence, Inputs, Lever, gain
lazy from slimtui.agents.base import Agent
lazy from slimtui.levers.replay import Replay
lazy from slimtui.tokens import tokens_of

KEY = "deferTools"
_LEAST_SESSIONS = 5
"""In fewer, a tool that was not called may still be a common one."""
_RARE_SHARE = 0.2
"""Of the sessions."""
_LOADING_OUTPUT = 100


class Survey(TypedDict):
    token_cost: float
    """Of one token of the fixed prefix, over all the requests."""
    offered: dict[str, int]
    """The size of each tool's definition."""
    calls: dict[str, int]


class DeferTools(Lever[Survey]):
    name = KEY
    title = N_("Defer rare tools")
    options = (Option(KEY, (), N_("Tools that the model loads only when it needs them.")),)
    harms: ClassVar = {"toolLoads": N_("requests to load a tool")}
    caveat = N_("Where a log does not hold the tools' definitions, today's are assumed.")

    def applies_to(self, agent: Agent) -> bool:
        return bool(facts_of(agent.name).deferrable_tools)

    def survey(self, logged: Replay) -> Survey | None:
        session, tokens = logged.session, 1000
        if not any(each.is_counted for each in logged.sent):
            return None
        return Survey(
            token_cost=(logged.cost - logged.without([tokens] * len(logged.sent)).cost) / tokens,
            offered=dict(_offered(logged)),
            calls={tool: count for tool, (count, _largest) in session.sizes_by_tool.items()},
        )

    def predict(self, replay: Replay, inputs: Inputs) -> Replay:
        session, sent = replay.session, replay.sent
        offered = _offered(replay)
        deferred = {tool for tool in _tools(inputs.choice) if tool in offered}
        if not (deferred and sent):
            return replay
        first_calls: dict[str, int] = {}
        for result in session.results if deferred.intersection(session.sizes_by_tool) else ():
            if result.call.tool in deferred:
                first_calls.setdefault(result.call.tool, min(result.request, len(sent) - 1))
        removed = [
            sum(offered[tool] for tool in deferred if index < first_calls.get(tool, len(sent)))
            for index in range(len(sent))
        ]
        loads = [sent[index] for index in first_calls.values() if sent[index].is_counted]
        loading = sum(each._replace(hit=each.size, output=_LOADING_OUTPUT).cost for each in loads)
        smaller = replay.without(removed)
        return smaller.changed(smaller.sent, loading, toolLoads=len(loads))

    def advise(self, evidence: Evidence[Survey], in_force: Choice | None) -> Choice | None:
        surveys = evidence.surveys
        if len(surveys) < _LEAST_SESSIONS:
            return None
        callers = Counter(tool for each in surveys for tool in each["calls"])
        rare = [
            tool
            for tool in facts_of(evidence.agent.name).deferrable_tools
            if callers[tool] <= _RARE_SHARE * len(surveys)
            and evidence.estimate(Choice({KEY: (tool,)})).saved > 0
        ]
        choice = Choice({KEY: tuple(dict.fromkeys([*_tools(in_force), *rare]))})
        return choice if gain(evidence, choice, in_force) >= LEAST_SHARE else None

    def action(self, choice: Choice) -> str:
        return _("Defer rare tools: {count}").format(count=len(_tools(choice)))

    def harm(self, estimate: Estimate) -> str:
        if loads := estimate.harm.get("toolLoads"):
            return _("hides nothing; requests to load a tool: {count:,.0f}").format(count=loads)
        return super().harm(estimate)

    def costs(self, evidence: Evidence[Survey]) -> list[Cost]:
        facts, surveys = facts_of(evidence.agent.name), evidence.surveys
        costs = []
        for tool in facts.deferrable_tools:
            if having := [each for each in surveys if tool in each["offered"]]:
                money = sum(each["offered"][tool] * each["token_cost"] for each in having)
                calls = sum(each["calls"].get(tool, 0) for each in surveys)
                remedy = f"--set {KEY}={tool}"
                costs.append(Cost(tool, having[-1]["offered"][tool], money, calls, remedy))
        for setting, tokens, tools in facts.tool_switches:
            # A log that names no tool is taken to have had them all.
            having = [s for s in surveys if not s["offered"] or s["offered"].keys() & tools]
            if having:
                money = tokens * sum(each["token_cost"] for each in having)
                calls = sum(each["calls"].get(tool, 0) for each in surveys for tool in tools)
                costs.append(Cost(", ".join(tools), tokens, money, calls, setting))
        return sorted(costs, key=lambda cost: -cost.money)


def _tools(choice: Choice | None) -> tuple[str, ...]:
    tools = choice.values[KEY] if choice else ()
    assert isinstance(tools, tuple)
    return tools


def _offered(replay: Replay) -> Mapping[str, int]:
    session = replay.session
    if session.tools and session.requests:
        model = session.requests[-1].model
        return {tool.name: round(tokens_of(tool.features, model)) for tool in session.tools}
    return {} if session.is_subagent else replay.facts.deferrable_tools
