"""Codex CLI."""

from slimtui.agents.base import Agent


class Codex(Agent):
    name = "codex"
    title = "Codex"
    default_engine = "once"
    home_variable = "CODEX_HOME"
    home_name = ".codex"
    own_files = ("config.toml", "auth.json", "archived_sessions", "installation_id")
    own_logs = "sessions/[0-9][0-9][0-9][0-9]/*/*/*.jsonl*"
    log_folders = ("sessions", "archived_sessions")
    log_suffixes = (".jsonl", ".jsonl.zst")

    def current_logs(self, paths: list[str], is_own_root: bool) -> list[str]:
        """Codex compresses an idle rollout, and for a moment both are there."""
        plain = set(paths)
        return [path for path in paths if not (path.endswith(".zst") and path[:-4] in plain)]


AGENT = Codex()
