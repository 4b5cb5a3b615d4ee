"""Finding the agents' homes. No log is read."""

import os
from collections.abc import Sequence
from pathlib import Path

from slimtui.agents import all_agents, get_agent
from slimtui.agents.base import Agent, Claim
from slimtui.errors import SlimtuiError
from slimtui.i18n import _
from slimtui.stores.model import Home

DEMO = Path(__file__).resolve().parent.parent / "demo"
MAX_DEPTH = 6


def find_homes(named: Sequence[Path] = (), agent: str | None = None) -> list[Home]:
    """The homes that `--home` and `--agent` mean; with neither, all of the user's.

    With `agent`, a named folder that is no other agent's is taken for its home.
    """
    if not named:
        return usual_homes(agent)
    homes = []
    for path in map(existing, named):
        home = home_of(path)
        if agent and path.is_dir() and not (home and home.agent == agent):
            home = Home(agent, path) if _may_be_of(get_agent(agent), path) else None
        if home and agent in (None, home.agent):
            homes.append(home)
    return list(dict.fromkeys(homes))


def usual_homes(agent: str | None = None) -> list[Home]:
    """Those that are there. That the named agent's or every named one is not, is an error."""
    agents = [get_agent(agent)] if agent else all_agents()
    homes = [Home(a.name, a.usual_home().resolve()) for a in agents if a.usual_home().is_dir()]
    for each in () if homes else agents:
        if agent or each.named_home():
            raise _missing(each.usual_home())
    return homes


def existing(named: Path) -> Path:
    path = Path(os.path.expanduser(named))
    if not (path.is_dir() or path.is_file()):
        raise _missing(path)
    return path.resolve()


def is_home(folder: Path) -> bool:
    return _owner_of(folder) is not None


def home_of(path: Path) -> Home | None:
    """The home that `path` is, or among whose logs it lies."""
    if owner := _owner_of(path):
        return Home(owner.name, path)
    for inner in [path, *path.parents][:MAX_DEPTH]:
        agents = [agent for agent in all_agents() if agent.keeps_logs_in(inner.name)]
        if agents and (owner := _owner_of(inner.parent)) in agents:
            return Home(owner.name, inner.parent)
    return None


def _owner_of(folder: Path) -> Agent | None:
    claims = {agent: agent.claim(folder) for agent in all_agents()}
    best = max(claims, key=claims.__getitem__)
    return None if claims[best] == Claim.NONE else best


def _may_be_of(agent: Agent, folder: Path) -> bool:
    strongest = max(each.claim(folder) for each in all_agents())
    return strongest <= max(agent.claim(folder), Claim.BY_FILES)


def _missing(path: Path) -> SlimtuiError:
    return SlimtuiError(_("there is no folder or log at {path}").format(path=path))
