"""All that slimtui knows of one agent, behind one object.

An agent's folder imports its reader, tools and settings lazily, since a running agent waits for
every import.
"""

import os
from collections.abc import Collection, Sequence
from enum import IntEnum
from typing import Any
lazy from fnmatch import fnmatch
lazy from glob import iglob
lazy from pathlib import Path

from slimtui.agents.live_host import LiveHost
from slimtui.engines.context import CallDetails, Origin
from slimtui.engines.host import Host
from slimtui.recovery.locations import LIVE_FOLDER, Location, live_location
lazy from slimtui.agents.facts import Facts
lazy from slimtui.agents.installing import Configuration
lazy from slimtui.stores.databases import SessionDatabase
lazy from slimtui.stores.logs.builder import SessionBuilder
lazy from slimtui.stores.logs.calls import Interpreter, describe_call


class Claim(IntEnum):
    """How surely a folder is an agent's home."""

    NONE = 0
    POSSIBLE = 1
    """It has a folder for logs, under a name that other agents use too."""
    BY_FILES = 2
    BY_PLACE = 3
    BY_LOGS = 4


class Agent:
    name: str
    """As `--agent` takes it."""
    title: str
    default_engine = "once"
    hosts_plugins = False
    """Whether the plugins that some engines predict run in it."""
    home_variable: str
    home_name: str
    """Of its home in the user's folder."""
    own_files: tuple[str, ...] = ()
    """What its home may hold before there is any session, and no other agent's does."""
    own_logs: str
    """A glob pattern, from its home, for logs that are no other agent's."""
    log_folders: tuple[str, ...] = ()
    log_suffixes: tuple[str, ...] = (".jsonl",)
    other_folders: tuple[str, ...] = ()
    """Folders that may lie among its logs, and hold none."""
    database: SessionDatabase | None = None
    """Set if it keeps its sessions in SQLite files in its home, and not in logs."""
    host = Host()
    """What it does with results after they are served."""

    def named_home(self) -> str:
        return os.environ.get(self.home_variable, "").strip()

    def usual_home(self) -> Path:
        return Path(os.path.expanduser(self.named_home() or f"~/{self.home_name}"))

    def claim(self, folder: Path) -> Claim:
        if not os.path.isdir(folder):
            return Claim.NONE
        if any(iglob(self.own_logs, root_dir=folder)):
            return Claim.BY_LOGS
        if folder.match(self.home_name) or folder.resolve() == self.usual_home().resolve():
            return Claim.BY_PLACE
        if any(os.path.lexists(folder / name) for name in self.own_files):
            return Claim.BY_FILES
        has_folder = any(os.path.isdir(folder / name) for name in self.log_folders)
        return Claim.POSSIBLE if has_folder else Claim.NONE

    def keeps_logs_in(self, name: str) -> bool:
        """Whether the file or folder of this name in its home holds logs."""
        return name in self.log_folders or self.is_database(name)

    def is_database(self, name: str) -> bool:
        return self.database is not None and fnmatch(name, self.database.file_pattern)

    def log_roots(self, home: Path) -> list[Path]:
        """Folders of logs, and databases."""
        databases = sorted(home.glob(self.database.file_pattern)) if self.database else []
        return [*(home / name for name in self.log_folders), *databases]

    def problems_in(self, home: Path) -> list[str]:
        """What it has there that slimtui does not read, such as sessions in an old format."""
        return []

    def current_logs(self, paths: list[str], is_own_root: bool) -> list[str]:
        """Of the sorted `paths` in one folder, those that it has not replaced or does not count."""
        return paths

    def supplements(self, log: str) -> list[str]:
        """The files that complete one log, where there are any."""
        return []

    def snapshot_location(self, home: str, session_id: str, log_path: str) -> Location:
        """Where an engine that runs inside it saves originals."""
        return live_location(home, session_id)

    def snapshot_roots(self, home: Path | None, logs: Collection[str]) -> list[Path]:
        """The folders that may hold the originals of these logs, the usual one first."""
        return [home / LIVE_FOLDER] if home else []

    def reader(self) -> type[SessionBuilder]:
        raise NotImplementedError

    def usage_reader(self) -> type[SessionBuilder] | None:
        """A quick one for the bill alone, made with `UsageOnly`. Without it the bill waits."""
        return None

    def interpreter(self) -> Interpreter:
        """The function that tells what a call of one of its tools means."""
        raise NotImplementedError

    def facts(self) -> Facts:
        return Facts()

    def live_host(self) -> LiveHost:
        return LiveHost()

    @property
    def runs_engines(self) -> bool:
        """Whether a result can be slimmed inside it."""
        return type(self).live_host is not Agent.live_host

    def describe_call(
        self,
        call_id: str,
        tool: str,
        arguments: dict[str, Any] | str,
        cwd: str,
        blocks: Sequence[str],
        failed: bool,
    ) -> tuple[Origin, CallDetails]:
        """A call and its result as the engines see them, exactly as its log will be read."""
        origin, details, _meaning = describe_call(
            self.interpreter(), call_id, tool, arguments, cwd, blocks, failed
        )
        return origin, details

    def configuration(self, home: Path | None, profile: str | None = None) -> Configuration:
        """The settings in force in `home`, and the ways to change them."""
        return Configuration(home)
