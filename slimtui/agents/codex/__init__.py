"""Codex CLI."""

from slimtui.agents.base import Agent


class Codex(Agent):
    name = "codex"
    title = "Codex"
    default_engine = "token-slimmer"
    home_variable = "CODEX_HOME"
    home_name = ".codex"
    log_folders = ("sessions", "archived_sessions")
    own_files = ("config.toml", "auth.json", "archived_sessions", "installation_id", "hooks.json")
    own_logs = "sessions/[0-9][0-9][0-9][0-9]/*/*/*.jsonl*"


AGENT = Codex()
