"""Claude Code."""

import os
from collections.abc import Collection
lazy from pathlib import Path

from slimtui.agents.base import Agent
from slimtui.agents.claude.folders import SUBAGENTS, session_folder
from slimtui.engines.host import Host
from slimtui.recovery.locations import LIVE_FOLDER, Location, live_location
lazy from slimtui.agents.claude.configuration import ClaudeConfiguration
lazy from slimtui.agents.claude.facts import FACTS
lazy from slimtui.agents.claude.live import ClaudeHost
lazy from slimtui.agents.claude.reader import ClaudeReader
lazy from slimtui.agents.claude.tools import interpret
lazy from slimtui.agents.claude.usage_reader import ClaudeUsageReader
lazy from slimtui.agents.facts import Facts
lazy from slimtui.agents.installing import Configuration
lazy from slimtui.stores.logs.calls import Interpreter


class Claude(Agent):
    name = "claude"
    title = "Claude Code"
    home_variable = "CLAUDE_CONFIG_DIR"
    home_name = ".claude"
    own_files = ("settings.json", ".claude.json", "shell-snapshots", "statsig")
    own_logs = "projects/*/*.jsonl"
    log_folders = ("projects",)
    log_suffixes = (".jsonl", ".jsonl.record")
    other_folders = ("tool-results", "memory")
    host = Host(
        # The output of its REPL has no call in the history.
        needs_whole=lambda tool, _blocks: tool == "repl",
        clears_after_seconds=3600,
        compaction_keeps=5000,
    )

    def supplements(self, log: str) -> list[str]:
        calls = f"{log.removesuffix('.jsonl')}{SUBAGENTS}model-calls{os.sep}calls.jsonl.record"
        return [calls] if os.path.isfile(calls) else []

    def snapshot_location(self, home: str, session_id: str, log_path: str) -> Location:
        """Only in the session's own folder can the model read a file with no prompt."""
        return live_location(home, session_id, session_folder(log_path))

    def snapshot_roots(self, home: Path | None, logs: Collection[str]) -> list[Path]:
        folders = dict.fromkeys(os.path.join(session_folder(log), LIVE_FOLDER) for log in logs)
        return list(map(Path, filter(os.path.isdir, folders)))

    def reader(self) -> type[ClaudeReader]:
        return ClaudeReader

    def usage_reader(self) -> type[ClaudeUsageReader]:
        return ClaudeUsageReader

    def interpreter(self) -> Interpreter:
        return interpret

    def facts(self) -> Facts:
        return FACTS

    def configuration(self, home: Path | None, profile: str | None = None) -> Configuration:
        return ClaudeConfiguration(home) if home else Configuration()

    def live_host(self) -> ClaudeHost:
        return ClaudeHost()
