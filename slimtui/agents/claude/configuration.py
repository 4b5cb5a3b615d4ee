"""Claude Code's settings."""

from pathlib import Path

from slimtui.agents.configuration import Configuration


def load(home: Path | None, profile: str | None = None) -> Configuration:
    return Configuration(home)
