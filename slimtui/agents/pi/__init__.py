"""pi."""

import os
lazy from pathlib import Path

from slimtui.agents.base import Agent
from slimtui.agents.live_host import LiveHost
from slimtui.engines.host import Host
lazy from slimtui.agents.facts import CompactionFacts, Facts
lazy from slimtui.agents.installing import Configuration
lazy from slimtui.agents.live_protocol import NewResult
lazy from slimtui.agents.pi.configuration import PiConfiguration
lazy from slimtui.agents.pi.reader import PiReader, PiUsageReader
lazy from slimtui.agents.pi.settings import moved_sessions
lazy from slimtui.agents.pi.tools import interpret
lazy from slimtui.stores.logs.calls import Interpreter


class PiHost(LiveHost):
    def must_pass(self, result: NewResult) -> bool:
        """With `--no-session` there is no log, and no original may stay either."""
        return not result.log


class Pi(Agent):
    name = "pi"
    title = "pi"
    home_variable = "PI_CODING_AGENT_DIR"
    home_name = ".pi/agent"
    own_files = ("models.json", "models-store.json", "extensions")
    own_logs = "sessions/--*--/*.jsonl"
    log_folders = ("sessions",)
    host = Host(numbered_tools=(), puts_lines_back=True)

    def log_roots(self, home: Path) -> list[Path]:
        is_usual = home.resolve() == self.usual_home().resolve()
        named = os.environ.get("PI_CODING_AGENT_SESSION_DIR", "") if is_usual else ""
        return [*super().log_roots(home), *moved_sessions(home, named)]

    def reader(self) -> type[PiReader]:
        return PiReader

    def usage_reader(self) -> type[PiUsageReader]:
        return PiUsageReader

    def interpreter(self) -> Interpreter:
        return interpret

    def facts(self) -> Facts:
        """As observed in 1.12.0. Its default threshold is what the logs show already."""
        return Facts(
            CompactionFacts(
                default_threshold=lambda _window: None,
                restored_tokens=0,
                recent_tokens=lambda _threshold: 20_000,
                summarises_recent=False,
                # Results are cut to 2,000 characters: 0.6 and 0.8 were left of two long sessions.
                uncached_share=0.7,
            )
        )

    def configuration(self, home: Path | None, profile: str | None = None) -> Configuration:
        return PiConfiguration(home) if home else Configuration()

    def live_host(self) -> PiHost:
        return PiHost()
