"""Claude Code."""

from slimtui.agents.base import Agent


class Claude(Agent):
    name = "claude"
    title = "Claude Code"
    default_engine = "token-slimmer"
    home_variable = "CLAUDE_CONFIG_DIR"
    home_name = ".claude"
    log_folders = ("projects",)
    own_files = ("settings.json", ".claude.json", "CLAUDE.md", "shell-snapshots", "statsig")
    own_logs = "projects/*/*.jsonl"


AGENT = Claude()
