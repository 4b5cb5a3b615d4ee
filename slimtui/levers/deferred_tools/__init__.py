"""`deferTools`: leave rare tools out of every request, until the model asks for one."""

import re
from collections.abc import Mapping, Sequence
from itertools import accumulate
from typing import ClassVar, NamedTuple

from slimtui.engines.options import Option, Value
from slimtui.i18n import N_, _
from slimtui.levers.base import Choice, Cost, Estimate, Evidence, Inputs, Lever
lazy from slimtui.agents.base import Agent
lazy from slimtui.bill.prompts import entry_size
lazy from slimtui.levers.replay import Replay
lazy from slimtui.tokens import tokens_of

KEY = "deferTools"
_LEAST_SESSIONS = 5
"""In fewer, a tool that was not called may still be a common one."""
_RARE_SHARE = 0.2
"""A tool is rare if at most this share of the sessions that have it call it."""
_LOADING_OUTPUT = 100
_KINDS = {"instructions": "file", "skill": "skill", "skill_description": "skill"}
"""By `Entry.label`."""


class Survey(NamedTuple):
    calls: dict[str, int]
    carried: dict[tuple[str, str], tuple[int, float]]
    """The tokens and the cost of each tool, switch, file and skill, by that kind and its name."""


class _ToolNames(Option):
    def parse(self, text: str) -> Value:
        """Commas are enough, since Windows PowerShell takes the quotes out of JSON."""
        if not re.fullmatch(r"""[\w.:\s,'"\[\]-]*""", text):
            return self.check(text)
        return self.check(list(dict.fromkeys(re.findall(r"[\w.:-]+", text))))


class DeferTools(Lever[Survey]):
    name = KEY
    title = N_("Defer rare tools")
    options = (_ToolNames(KEY, (), N_("Tools that the model loads only when it needs them.")),)
    harms: ClassVar = {"toolLoads": N_("requests to load a tool")}
    caveat = N_(
        "Where a log does not list its tools, today's are assumed. An older release may not have "
        "sent them."
    )

    def applies_to(self, agent: Agent) -> bool:
        return agent.facts().deferral is not None

    def survey(self, logged: Replay) -> Survey | None:
        session = logged.session
        if not any(each.is_counted for each in logged.sent):
            return None
        cost_before = list(accumulate((each.first_token_cost for each in logged.sent), initial=0.0))
        sizes = {("tool", tool): tokens for tool, tokens in _deferrable(logged).items()}
        for setting, tokens, tools in logged.facts.tool_switches:
            # A log that defines no tool is taken to have had them all.
            if not session.tools or any(tool.name in tools for tool in session.tools):
                sizes["switch", setting] = tokens
        carried = {key: (tokens, tokens * cost_before[-1]) for key, tokens in sizes.items()}
        for entry in session.entries:
            if entry.name and entry.sends > 0 and entry.label in _KINDS:
                model, key = session.requests[entry.first].model, (_KINDS[entry.label], entry.name)
                tokens = round(logged.scales[model] * entry_size(entry, model))
                most, money = carried.get(key, (0, 0))
                money += tokens * (cost_before[entry.stop] - cost_before[entry.first])
                carried[key] = max(most, tokens), money
        calls = {tool: count for tool, (count, _largest) in session.sizes_by_tool.items()}
        return Survey(calls, carried)

    def predict(self, replay: Replay, inputs: Inputs) -> Replay:
        session, sent, sizes = replay.session, replay.sent, _deferrable(replay)
        deferred = set(_tools(inputs.choice)).intersection(sizes)
        if not deferred:
            return replay
        removed, loads = [sum(sizes[tool] for tool in deferred)] * len(sent), []
        for tool in sorted(deferred.intersection(session.sizes_by_tool)):
            first_call = next(each.request for each in session.results if each.call.tool == tool)
            index = min(first_call, len(sent) - 1)
            removed[index:] = [tokens - sizes[tool] for tokens in removed[index:]]
            if (request := sent[index]).is_counted:
                cached = max(request.size - sizes[tool], 0)
                loads.append(request._replace(hit=cached, output=_LOADING_OUTPUT).cost)
        assumed = 0 if session.tools else sum(each.is_counted for each in sent)
        smaller = replay.without(removed, toolLoads=len(loads), requestsAssumed=assumed)
        return smaller.changed(smaller.sent, sum(loads))

    def advise(self, evidence: Evidence[Survey]) -> Choice | None:
        rare = [
            tool
            for (kind, tool), having in _carriers(evidence.surveys).items()
            if kind == "tool" and len(having) >= _LEAST_SESSIONS and _is_rare(tool, having)
        ]
        choice = Choice({KEY: tuple(dict.fromkeys([*_tools(evidence.in_force), *rare]))})
        return choice if evidence.is_worth(choice) else None

    def assignments(self, choice: Choice) -> list[str]:
        return [f"{KEY}={','.join(_tools(choice))}"]

    def action(self, choice: Choice) -> str:
        return _("Load rarely used tools on demand ({count})").format(count=len(_tools(choice)))

    def harm(self, estimate: Estimate) -> str:
        words = [super().harm(estimate)]
        if loads := estimate.harm.get("toolLoads"):
            words.append(_("{count:,.0f} more requests to load one").format(count=loads))
        if estimate.harm.get("requestsAssumed"):
            words.append(_("assumes today's tool list"))
        return "; ".join(words)

    def costs(self, evidence: Evidence[Survey]) -> list[Cost]:
        """Of each rare tool, with the way to do without it, and each instruction file and skill."""
        switched = {each.setting: each.tools for each in evidence.agent.facts().tool_switches}
        found = []
        for (kind, name), having in _carriers(evidence.surveys).items():
            tokens, _latest_cost = having[-1].carried[kind, name]
            money = sum(each.carried[kind, name][1] for each in having)
            tools = switched.get(name, (name,))
            calls = sum(each.calls.get(tool, 0) for each in having for tool in tools)
            if kind == "tool" and _is_rare(name, having):
                found.append(Cost(name, tokens, money, calls, f"--set {KEY}={name}"))
            # A tool that is switched off cannot be loaded, so each call counts against that.
            elif kind == "switch" and calls <= _RARE_SHARE * len(having):
                found.append(Cost(", ".join(tools), tokens, money, calls, name))
            elif kind in ("file", "skill"):
                title = _("skill {name}").format(name=name) if kind == "skill" else _(name)
                found.append(Cost(title, tokens, money))
        return sorted(found, key=lambda cost: -cost.money)


def _tools(choice: Choice | None) -> tuple[str, ...]:
    tools = choice.values[KEY] if choice else ()
    assert isinstance(tools, tuple)
    return tools


def _deferrable(replay: Replay) -> Mapping[str, int]:
    """The size of each definition that the model could load when it needs it."""
    session, facts = replay.session, replay.facts.deferral
    if not (facts and session.requests):
        return {}
    if not session.tools:
        return {} if session.is_subagent else facts.usual_sizes
    model = session.requests[-1].model
    scale = replay.scales[model]
    sizes = {tool.name: round(scale * tokens_of(tool.features, model)) for tool in session.tools}
    if sizes.pop(facts.loader, None) is None:
        return {}
    return {tool: size for tool, size in sizes.items() if tool not in facts.essential}


def _carriers(surveys: Sequence[Survey]) -> dict[tuple[str, str], list[Survey]]:
    found: dict[tuple[str, str], list[Survey]] = {}
    for each in surveys:
        for key in each.carried:
            found.setdefault(key, []).append(each)
    return found


def _is_rare(tool: str, having: Sequence[Survey]) -> bool:
    return sum(tool in each.calls for each in having) <= _RARE_SHARE * len(having)
