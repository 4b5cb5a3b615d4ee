"""DeepSeek Harness."""

from slimtui.agents.base import Agent


class Dsh(Agent):
    name = "dsh"
    title = "DeepSeek Harness"
    default_engine = "token-slimmer"
    home_variable = "DSH_HOME"
    home_name = ".dsh"
    log_folders = ("sessions",)
    own_files = ("profiles", "cordis.patch.yml")
    own_logs = "sessions/*/*/session*.jsonl*"


AGENT = Dsh()
