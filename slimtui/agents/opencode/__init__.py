"""OpenCode, versions 1 and 2. Its home is the folder of its database."""

import os
from collections.abc import Collection, Sequence
lazy from pathlib import Path

from slimtui.agents.base import Agent
from slimtui.agents.live_host import LiveHost
from slimtui.agents.opencode.database import CLEARED, OpenCodeDatabase
from slimtui.engines.host import Host, Spill
from slimtui.i18n import _
from slimtui.recovery.locations import LIVE_FOLDER, Location, live_location
lazy from slimtui.agents.facts import CompactionFacts, Facts
lazy from slimtui.agents.installing import Configuration
lazy from slimtui.agents.opencode.configuration import OpenCodeConfiguration
lazy from slimtui.agents.opencode.reader import OpenCodeReader, OpenCodeUsageReader
lazy from slimtui.agents.opencode.tools import interpret
lazy from slimtui.stores.logs.calls import Interpreter

_READABLE = "tool-output"
"""Only here may version 1's model read a file outside the project without a prompt."""
_CUT_BEFORE_PLUGINS = ("read", "bash", "grep", "glob", "edit", "write", "webfetch")


def _was_cut_after_plugins(tool: str, blocks: Sequence[str]) -> bool:
    """Such a text is seen only in the database, and was served whole."""
    return tool not in _CUT_BEFORE_PLUGINS and any("ull output saved to" in text for text in blocks)


class OpenCodeHost(LiveHost):
    def was_pruned(self, blocks: Sequence[str]) -> bool:
        return list(blocks) == [CLEARED]

    def snapshot_folders(self, home: str) -> list[Path]:
        return [folder for folder in [Path(home, _READABLE, LIVE_FOLDER)] if folder.is_dir()]


class OpenCode(Agent):
    name = "opencode"
    title = "OpenCode"
    home_variable = "OPENCODE_DB"
    home_name = ".local/share/opencode"
    own_logs = "opencode*.db"
    database = OpenCodeDatabase()
    host = Host(
        numbered_tools=("read",),
        needs_whole=_was_cut_after_plugins,
        passes_failures=True,
        spill=Spill(over_bytes=51_200, over_lines=2000, exempt_tools=_CUT_BEFORE_PLUGINS),
        puts_lines_back=True,
    )

    def usual_home(self) -> Path:
        return Path(os.environ.get("XDG_DATA_HOME") or "~/.local/share", "opencode").expanduser()

    def log_roots(self, home: Path) -> list[Path]:
        named = [home / self.named_home()] if self.named_home() and self._is_usual(home) else []
        return list(dict.fromkeys([*super().log_roots(home), *filter(Path.is_file, named)]))

    def problems_in(self, home: Path) -> list[str]:
        if not any(home.glob("storage/session/*/*.json")):
            return []
        problem = _("{folder} is OpenCode's old JSON storage, which slimtui does not read")
        return [problem.format(folder=home / "storage")]

    def snapshot_location(self, home: str, session_id: str, log_path: str) -> Location:
        return live_location(home, session_id, os.path.join(home, _READABLE))

    def snapshot_roots(self, home: Path | None, logs: Collection[str]) -> list[Path]:
        return [home / _READABLE / LIVE_FOLDER] if home else []

    def reader(self) -> type[OpenCodeReader]:
        return OpenCodeReader

    def usage_reader(self) -> type[OpenCodeUsageReader]:
        return OpenCodeUsageReader

    def interpreter(self) -> Interpreter:
        return interpret

    def facts(self) -> Facts:
        """As observed in 2.2.5. Version 1 summarises a flattened copy, outside the cache."""
        return Facts(
            CompactionFacts(
                default_threshold=lambda _window: None,
                restored_tokens=0,
                recent_tokens=lambda _threshold: 15_000,
            )
        )

    def configuration(self, home: Path | None, profile: str | None = None) -> Configuration:
        if home and (folder := self._settings_folder(home)):
            return OpenCodeConfiguration(home, folder, self.log_roots(home))
        refusal = _("OpenCode's settings are not known for this folder; name {home} instead")
        return Configuration(home, refusal=refusal.format(home=self.usual_home()))

    def live_host(self) -> OpenCodeHost:
        return OpenCodeHost()

    def _is_usual(self, home: Path) -> bool:
        return home.resolve() == self.usual_home().resolve()

    def _settings_folder(self, home: Path) -> Path | None:
        """None for a copy of the database, which must not lead to the user's own settings."""
        if self._is_usual(home):
            usual = Path(os.environ.get("XDG_CONFIG_HOME") or "~/.config", "opencode")
            return Path(os.environ.get("OPENCODE_CONFIG_DIR") or usual).expanduser()
        is_a_users = home.absolute().match(self.home_name)
        return home.absolute().parents[2] / ".config" / "opencode" if is_a_users else None
