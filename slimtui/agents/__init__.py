"""One folder for each agent: its homes, logs, tools and settings."""

from importlib import import_module

from slimtui.agents.base import Agent
lazy from slimtui.stores.model import Store

AGENT_NAMES = ("dsh", "claude", "codex")
"""In the order in which their homes are tried. The first also stands in for a plain text."""


def get_agent(name: str) -> Agent:
    agent: Agent = import_module(f"{__name__}.{name}").AGENT
    return agent


def all_agents() -> list[Agent]:
    return list(map(get_agent, AGENT_NAMES))


def agent_of(store: Store) -> Agent:
    return get_agent(AGENT_NAMES[0] if store.is_plain_text else store.agent)
