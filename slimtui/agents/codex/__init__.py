"""Codex CLI."""

lazy from pathlib import Path

from slimtui.agents.base import Agent
from slimtui.agents.codex.folders import LOG_FOLDERS
lazy from slimtui.agents.codex.configuration import CodexConfiguration
lazy from slimtui.agents.codex.facts import FACTS
lazy from slimtui.agents.codex.reader import CodexReader
lazy from slimtui.agents.codex.tools import interpret
lazy from slimtui.agents.codex.usage_reader import CodexUsageReader
lazy from slimtui.agents.facts import Facts
lazy from slimtui.agents.installing import Configuration
lazy from slimtui.stores.logs.calls import Interpreter


class Codex(Agent):
    name = "codex"
    title = "Codex"
    home_variable = "CODEX_HOME"
    home_name = ".codex"
    own_files = ("config.toml", "auth.json", "archived_sessions", "installation_id")
    own_logs = "sessions/[0-9][0-9][0-9][0-9]/*/*/*.jsonl*"
    log_folders = LOG_FOLDERS
    log_suffixes = (".jsonl", ".jsonl.zst")

    def current_logs(self, paths: list[str], is_own_root: bool) -> list[str]:
        """Codex compresses an idle rollout, and for a moment both are there."""
        plain = set(paths)
        return [path for path in paths if not (path.endswith(".zst") and path[:-4] in plain)]

    def reader(self) -> type[CodexReader]:
        return CodexReader

    def usage_reader(self) -> type[CodexUsageReader]:
        return CodexUsageReader

    def interpreter(self) -> Interpreter:
        return interpret

    def facts(self) -> Facts:
        return FACTS

    def configuration(self, home: Path | None, profile: str | None = None) -> Configuration:
        return CodexConfiguration(home) if home else Configuration()
