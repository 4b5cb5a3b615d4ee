"""Finding the logs in a home or a folder."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from slimtui.agents import all_agents, get_agent
from slimtui.agents.base import Agent, Claim
from slimtui.agents.homes import DEMO, MAX_DEPTH, existing, home_of, usual_homes
from slimtui.errors import SlimtuiError
from slimtui.i18n import _
from slimtui.recovery.locations import LIVE_FOLDER
from slimtui.stores.cached_log import LogReading
from slimtui.stores.databases import file_of
from slimtui.stores.files import stamp_of
from slimtui.stores.model import Home, Store
from slimtui.stores.records import Stamp


class Layout(NamedTuple):
    """What a home, a folder of logs or one log consists of at one moment."""

    path: Path
    homes: list[Home]
    """The home that it is or lies in, as its owner's and then as any other's that it may be."""
    log_roots: list[Path]
    logs: dict[str, Stamp]
    snapshot_roots: list[Path]
    problems: list[str]

    @property
    def is_home(self) -> bool:
        return any(home.folder == self.path for home in self.homes)

    def home_of(self, agent: str) -> Home:
        return next((home for home in self.homes if home.agent == agent), Home(agent))


def locate(reading: LogReading, named: Sequence[Path], agent: str | None) -> list[Layout]:
    """What `--home` and `--agent` mean: else all the usual homes, or the demo if none has a log."""
    if named:
        return [survey(reading, path) for path in dict.fromkeys(map(existing, named))]
    homes = usual_homes(agent)
    folders = dict.fromkeys(home.folder for home in homes if home.folder)
    layouts = [survey(reading, folder) for folder in folders]
    is_asked_for = agent or any(get_agent(home.agent).named_home() for home in homes)
    has_logs = any(layout.logs or layout.problems for layout in layouts)
    return layouts if is_asked_for or has_logs else [survey(reading, DEMO)]


def holds_logs(store: Store, path: Path) -> bool:
    """Whether `path` lies where the store's logs are kept."""
    roots = [root for home in store.homes if home.folder for root in _log_folders(home.folder)]
    roots += [root for root in store.log_roots if root not in store.paths or root.is_file()]
    return any(map(path.resolve().is_relative_to, roots))


def survey(reading: LogReading, path: Path) -> Layout:
    home = home_of(path)
    folder, owner = (home.folder, get_agent(home.agent)) if home else (None, None)
    own_roots = owner.log_roots(folder) if owner and folder else []
    roots = list(dict.fromkeys([*own_roots, *_log_folders(path)])) if path == folder else [path]
    problems = owner.problems_in(path) if owner and path == folder else []
    logs: dict[str, Stamp] = {}
    for root in roots:
        for log in _logs_at(root, owner if root in own_roots else None, problems):
            try:
                if keeper := _database_keeper(log, owner if root in own_roots else None):
                    logs |= reading.sessions_in(log, keeper.name)
                else:
                    logs[log] = stamp_of(os.stat(log))
            except (OSError, SlimtuiError) as error:
                problems.append(skipped(log, error))
    agents = [owner] if owner else all_agents()
    snapshot_roots = [root for agent in agents for root in agent.snapshot_roots(folder, logs)]
    others = [a for a in all_agents() if folder and a is not owner and a.claim(folder) > Claim.NONE]
    homes = [home, *(Home(agent.name, folder) for agent in others)] if home else []
    return Layout(path, homes, roots, logs, snapshot_roots, problems)


def _database_keeper(path: str, owner: Agent | None) -> Agent | None:
    """The owner of a home may name a database as it likes."""
    if owner and owner.database and not path.endswith(owner.log_suffixes):
        return owner
    name = os.path.basename(path)
    return next((agent for agent in all_agents() if agent.is_database(name)), None)


def skipped(path: str, error: Exception) -> str:
    cause = error.strerror if isinstance(error, OSError) else error
    return _("{path} is skipped: {cause}").format(path=file_of(path), cause=cause)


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
            if entry.is_dir():
                if depth and _may_hold_logs(entry, linked):
                    yield from _walk(entry.path, depth - 1, problems, linked)
            elif (
                entry.name.endswith(suffixes) or _database_keeper(entry.name, None)
            ) and entry.is_file():
                yield entry.path


def _may_hold_logs(folder: os.DirEntry[str], linked: set[str]) -> bool:
    if folder.is_symlink():
        target = os.path.join(os.path.realpath(folder.path), "")
        if target in linked or folder.path.startswith(target):
            return False
        linked.add(target)
    if folder.name in ("node_modules", LIVE_FOLDER) or folder.name.startswith("."):
        return False
    return not any(folder.name in agent.other_folders for agent in all_agents())


def _log_folders(home: Path) -> list[Path]:
    return [home / name for agent in all_agents() for name in agent.log_folders]
