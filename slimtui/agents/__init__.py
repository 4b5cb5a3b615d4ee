"""One folder for each agent, and what they share: opening their homes, and running in them."""

from functools import cache

from slimtui.agents.base import Agent
lazy from slimtui.agents.claude import Claude
lazy from slimtui.agents.codex import Codex
lazy from slimtui.agents.dsh import Dsh
lazy from slimtui.agents.opencode import OpenCode
lazy from slimtui.agents.pi import Pi


@cache
def _by_name() -> dict[str, Agent]:
    """In the order in which they are listed."""
    return {agent.name: agent for agent in (Dsh(), Claude(), Codex(), Pi(), OpenCode())}


def register_agent(agent: Agent) -> None:
    """Add an agent from outside. Other processes help to read its logs if they can import it."""
    _by_name()[agent.name] = agent


def unregister_agent(name: str) -> None:
    del _by_name()[name]


def all_agents() -> list[Agent]:
    return list(_by_name().values())


def agent_names() -> list[str]:
    return list(_by_name())


def get_agent(name: str) -> Agent:
    """The first agent stands in for none, as with a plain text."""
    return _by_name()[name] if name else all_agents()[0]
