"""Finding the agents' homes, and the logs in them."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from slimtui.agents import all_agents
from slimtui.agents.base import Agent, Claim
from slimtui.errors import SlimtuiError
from slimtui.i18n import _
from slimtui.recovery.locations import LIVE_FOLDER
from slimtui.stores.files import stamp_of
from slimtui.stores.model import Store
from slimtui.stores.records import Stamp

DEMO = Path(__file__).resolve().parent.parent / "demo"
MAX_DEPTH = 6


class Layout(NamedTuple):
    """What a store consists of at one moment."""

    home: Path | None
    owner: Agent | None
    """The agent whose home that is."""
    log_roots: list[Path]
    logs: dict[str, Stamp]
    snapshot_roots: list[Path]
    problems: list[str]


def named_place(home: Path | None) -> Path | None:
    """`home`, else one that the environment chooses. One that is not there is an error."""
    chosen = (agent.named_home() for agent in all_agents() if agent.variable_chooses_store)
    if not (named := home or next(filter(None, chosen), None)):
        return None
    place = Path(os.path.expanduser(named))
    if not (place.is_dir() or place.is_file()):
        raise SlimtuiError(_("there is no folder or log at {path}").format(path=place))
    return place.resolve()


def is_home(folder: Path) -> bool:
    return owner_of(folder) is not None


def owner_of(folder: Path) -> Agent | None:
    """The agent whose home `folder` is."""
    claims = {agent: agent.claim(folder) for agent in all_agents()}
    best = max(claims, key=claims.__getitem__)
    return None if claims[best] == Claim.NONE else best


def home_of(place: Path) -> Path | None:
    """The home that `place` is, or in whose log folders it lies."""
    return _owned_home(place)[1]


def _owned_home(place: Path) -> tuple[Agent, Path] | tuple[None, None]:
    if owner := owner_of(place):
        return owner, place
    for folder in [place, *place.parents][:MAX_DEPTH]:
        owner = owner_of(folder.parent) if folder.name in _log_folders() else None
        if owner and folder.name in owner.log_folders:
            return owner, folder.parent
    return None, None


def find_home(home: Path | None) -> tuple[Agent, Path] | None:
    """The agent's home that `--home` means, or the user's own. No log is read."""
    if place := named_place(home):
        agent, found = _owned_home(place)
        return (agent, found) if agent and found else None
    present = _usual_homes()
    return next((each for each in present if survey(each[1]).logs), next(iter(present), None))


def locate(home: Path | None) -> tuple[Path, Layout]:
    """What `--home` means: else the first of the usual homes with a log, else the demo."""
    if place := named_place(home):
        return place, survey(place)
    for _agent, usual in _usual_homes():
        layout = survey(usual)
        if layout.logs or layout.problems:
            return usual, layout
    return DEMO, survey(DEMO)


def _usual_homes() -> list[tuple[Agent, Path]]:
    homes = ((agent, agent.usual_home()) for agent in all_agents())
    return [(agent, home.resolve()) for agent, home in homes if os.path.isdir(home)]


def holds_logs(store: Store, path: Path) -> bool:
    """Whether `path` lies where the store's logs are kept."""
    roots = [h.folder / name for h in store.homes if h.folder for name in _log_folders()]
    roots += [root for root in store.log_roots if root != store.place or root.is_file()]
    return any(map(path.resolve().is_relative_to, roots))


def survey(place: Path) -> Layout:
    owner, home = _owned_home(place)
    own_roots = owner.log_roots(home) if owner and home else []
    problems: list[str] = []
    roots = [place]
    if place == home:
        roots = list(dict.fromkeys([*own_roots, *(home / name for name in _log_folders())]))
    paths = []
    for root in roots:
        paths += _logs_at(root, owner if root in own_roots else None, problems)
    logs = {}
    for path in paths:
        try:
            logs[path] = stamp_of(os.stat(path))
        except OSError as error:
            problems.append(skipped(path, error))
    agents = [owner] if owner else all_agents()
    snapshot_roots = [root for agent in agents for root in agent.snapshot_roots(home, logs)]
    return Layout(home, owner, roots, logs, snapshot_roots, problems)


def skipped(path: str | Path, error: Exception) -> str:
    cause = error.strerror if isinstance(error, OSError) else error
    return _("{path} is skipped: {cause}").format(path=path, cause=cause)


def _logs_at(root: Path, owner: Agent | None, problems: list[str]) -> list[str]:
    if os.path.isfile(root):
        log = str(root)
        return [log, *(path for agent in all_agents() for path in agent.supplements(log))]
    paths = sorted(_walk(str(root), MAX_DEPTH, problems, set()))
    for agent in all_agents():
        paths = agent.current_logs(paths, agent is owner)
    return paths


def _walk(folder: str, depth: int, problems: list[str], linked: set[str]) -> Iterator[str]:
    try:
        with os.scandir(folder) as listing:
            entries = list(listing)
    except FileNotFoundError, NotADirectoryError:
        return
    except OSError as error:
        problems.append(skipped(folder, error))
        return
    suffixes = tuple(suffix for agent in all_agents() for suffix in agent.log_suffixes)
    for entry in entries:
        with suppress(OSError):
            if entry.name.endswith(suffixes) and entry.is_file():
                yield entry.path
            elif depth and entry.is_dir() and _may_hold_logs(entry, linked):
                yield from _walk(entry.path, depth - 1, problems, linked)


def _may_hold_logs(folder: os.DirEntry[str], linked: set[str]) -> bool:
    if folder.is_symlink():
        target = os.path.join(os.path.realpath(folder.path), "")
        if target in linked or folder.path.startswith(target):
            return False
        linked.add(target)
    if folder.name in ("node_modules", LIVE_FOLDER) or folder.name.startswith("."):
        return False
    return not any(folder.name in agent.other_folders for agent in all_agents())


def _log_folders() -> list[str]:
    return [name for agent in all_agents() for name in agent.log_folders]
