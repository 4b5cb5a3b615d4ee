"""What a session's requests carried before any work: tools, instruction files and skills."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import accumulate
from typing import TypedDict

from slimtui.agents.facts import Facts
from slimtui.i18n import _
from slimtui.levers.base import Cost
lazy from slimtui.bill.prompts import entry_size
lazy from slimtui.levers.replay import Replay
lazy from slimtui.tokens import tokens_of

_RARE_SHARE = 0.2
"""A tool is rare if at most this share of the sessions call it."""


class Carried(TypedDict):
    tokens: int
    money: float
    is_skill: bool


class Survey(TypedDict):
    token_cost: float
    """Of one token of the fixed prefix, over all the requests."""
    offered: list[str]
    """The tools that the log defines."""
    deferrable: dict[str, int]
    """The size of each definition."""
    calls: dict[str, int]
    instructions: dict[str, Carried]
    """By the name of the file or skill."""


def survey(logged: Replay) -> Survey | None:
    session = logged.session
    if not any(each.is_counted for each in logged.sent):
        return None
    cost_before = list(accumulate((each.first_token_cost for each in logged.sent), initial=0.0))
    instructions: dict[str, Carried] = {}
    for entry in session.entries:
        if (
            entry.name
            and entry.sends > 0
            and entry.label in ("instructions", "skill", "skill_description")
        ):
            model = session.requests[entry.first].model
            tokens = round(logged.scales[model] * entry_size(entry, model))
            new = Carried(tokens=0, money=0, is_skill=entry.label != "instructions")
            carried = instructions.setdefault(entry.name, new)
            carried["tokens"] = max(carried["tokens"], tokens)
            carried["money"] += tokens * (cost_before[entry.stop] - cost_before[entry.first])
    return Survey(
        token_cost=cost_before[-1],
        offered=[tool.name for tool in session.tools],
        deferrable=dict(deferrable(logged)),
        calls={tool: count for tool, (count, _largest) in session.sizes_by_tool.items()},
        instructions=instructions,
    )


def deferrable(replay: Replay) -> Mapping[str, int]:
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


def rare_tools(surveys: Sequence[Survey]) -> list[str]:
    """Of those that can be deferred."""
    tools = dict.fromkeys(tool for each in surveys for tool in each["deferrable"])
    callers = Counter(tool for each in surveys for tool in each["calls"])
    return [tool for tool in tools if callers[tool] <= _RARE_SHARE * len(surveys)]


def costs(surveys: Sequence[Survey], facts: Facts, option: str) -> list[Cost]:
    """Of each rare tool, with the way to do without it, and each instruction file and skill."""
    found = []
    for tool in rare_tools(surveys):
        having = [each for each in surveys if tool in each["deferrable"]]
        money = sum(each["deferrable"][tool] * each["token_cost"] for each in having)
        tokens = having[-1]["deferrable"][tool]
        found.append(Cost(tool, tokens, money, _calls([tool], surveys), f"--set {option}={tool}"))
    for setting, tokens, tools in facts.tool_switches:
        # A log that defines no tool is taken to have had them all.
        having = [s for s in surveys if not s["offered"] or set(tools).intersection(s["offered"])]
        # A tool that is switched off cannot be loaded, so each call counts against that.
        if having and (calls := _calls(tools, surveys)) <= _RARE_SHARE * len(surveys):
            money = tokens * sum(each["token_cost"] for each in having)
            found.append(Cost(", ".join(tools), tokens, money, calls, setting))
    by_name: dict[str, list[Carried]] = {}
    for each in surveys:
        for name, carried in each["instructions"].items():
            by_name.setdefault(name, []).append(carried)
    for name, uses in by_name.items():
        title = _("skill {name}").format(name=name) if uses[-1]["is_skill"] else _(name)
        found.append(Cost(title, uses[-1]["tokens"], sum(use["money"] for use in uses)))
    return sorted(found, key=lambda cost: -cost.money)


def _calls(tools: Sequence[str], surveys: Sequence[Survey]) -> int:
    return sum(each["calls"].get(tool, 0) for each in surveys for tool in tools)
