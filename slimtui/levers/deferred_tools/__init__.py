"""`deferTools`: leave rare tools out of every request, until the model asks for one."""

import re
from typing import ClassVar

from slimtui.engines.options import Option, Value
from slimtui.i18n import N_, _
from slimtui.levers.base import (
    LEAST_SHARE,
    Choice,
    Cost,
    Estimate,
    Evidence,
    Inputs,
    Lever,
    Present,
)
from slimtui.levers.deferred_tools.survey import Survey, costs, deferrable, rare_tools, survey
lazy from slimtui.agents.base import Agent
lazy from slimtui.levers.replay import Replay

KEY = "deferTools"
_LEAST_SESSIONS = 5
"""In fewer, a tool that was not called may still be a common one."""
_LOADING_OUTPUT = 100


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
    caveat = N_("Where a log does not hold the tools' definitions, today's are assumed.")

    def applies_to(self, agent: Agent) -> bool:
        return agent.facts().deferral is not None

    def survey(self, logged: Replay) -> Survey | None:
        return survey(logged)

    def predict(self, replay: Replay, inputs: Inputs) -> Replay:
        session, sent, sizes = replay.session, replay.sent, deferrable(replay)
        deferred = set(_tools(inputs.choice)).intersection(sizes)
        if not deferred:
            return replay
        first_calls: dict[str, int] = {}
        for result in session.results if deferred.intersection(session.sizes_by_tool) else ():
            if result.call.tool in deferred:
                first_calls.setdefault(result.call.tool, min(result.request, len(sent) - 1))
        removed = [sum(sizes[tool] for tool in deferred)] * len(sent)
        loads = []
        for tool, index in first_calls.items():
            removed[index:] = [tokens - sizes[tool] for tokens in removed[index:]]
            if (request := sent[index]).is_counted:
                cached = max(request.size - sizes[tool], 0)
                loads.append(request._replace(hit=cached, output=_LOADING_OUTPUT))
        smaller = replay.without(removed)
        return smaller.changed(smaller.sent, sum(each.cost for each in loads), toolLoads=len(loads))

    def advise(self, evidence: Evidence[Survey], present: Present) -> Choice | None:
        if len(evidence.surveys) < _LEAST_SESSIONS:
            return None
        tools = dict.fromkeys([*_tools(present.choice), *rare_tools(evidence.surveys)])
        choice = Choice({KEY: tuple(tools)})
        return choice if evidence.gain(choice, present) >= LEAST_SHARE else None

    def assignments(self, choice: Choice) -> list[str]:
        return [f"{KEY}={','.join(_tools(choice))}"]

    def action(self, choice: Choice) -> str:
        return _("Defer rare tools: {count}").format(count=len(_tools(choice)))

    def harm(self, estimate: Estimate) -> str:
        if loads := estimate.harm.get("toolLoads"):
            return _("hides nothing; requests to load a tool: {count:,.0f}").format(count=loads)
        return super().harm(estimate)

    def costs(self, evidence: Evidence[Survey]) -> list[Cost]:
        return costs(evidence.surveys, evidence.agent.facts(), KEY)


def _tools(choice: Choice | None) -> tuple[str, ...]:
    tools = choice.values[KEY] if choice else ()
    assert isinstance(tools, tuple)
    return tools
