"""Where Codex keeps its rollouts."""

LOG_FOLDERS = ("sessions", "archived_sessions")
