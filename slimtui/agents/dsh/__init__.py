"""DeepSeek Harness."""

import os
import re
from collections.abc import Collection, Sequence
lazy from pathlib import Path

from slimtui.agents.base import Agent
from slimtui.engines.host import Host, Prune, Spill
lazy from slimtui.agents.dsh.configuration import load
lazy from slimtui.agents.dsh.facts import FACTS
lazy from slimtui.agents.dsh.live import DshHost
lazy from slimtui.agents.dsh.reader import DshReader, DshUsageReader
lazy from slimtui.agents.dsh.roots import configured_roots
lazy from slimtui.agents.dsh.tools import interpret
lazy from slimtui.agents.facts import Facts
lazy from slimtui.agents.installing import Configuration
lazy from slimtui.stores.logs.calls import Interpreter

_LOG_NAME = r"session(?:\.v([1-9][0-9]*))?\.jsonl(?:\.zstd)?"
_CUT_LIST = r"\AFound \d+ of \d+ matches|\n\n\(Showing \d+ of \d+ paths"
_SPILLED = r"\(Omitted \d+ bytes\. Full formatted result stored at: .*\)\s*\Z"


def _needs_whole(tool: str, blocks: Sequence[str]) -> bool:
    """grep and glob save a list that they cut only if no plugin has replaced their text.

    A spilled text is seen only in a log, and was served whole.
    """
    is_cut_list = tool in ("grep", "glob") and any(re.search(_CUT_LIST, each) for each in blocks)
    return is_cut_list or any(re.search(_SPILLED, block[-2000:]) for block in blocks)


class Dsh(Agent):
    name = "dsh"
    title = "DeepSeek Harness"
    default_engine = "token-slimmer"
    hosts_plugins = True
    home_variable = "DSH_HOME"
    home_name = ".dsh"
    own_files = ("profiles", "cordis.patch.yml")
    own_logs = "sessions/*/*/session*.jsonl*"
    log_folders = ("sessions",)
    log_suffixes = (".jsonl", ".jsonl.zstd")
    other_folders = ("token-slimmer-results",)
    host = Host(
        needs_whole=_needs_whole,
        # Its limit of 50,000 bytes, or 12,500 tokens, counts the blocks' framing too.
        spill=Spill(over_bytes=49_500, exempt_tools=("read",)),
        prune=Prune(over=8192, head=4096, tail=1024),
        compaction_keeps=119_000,
        puts_lines_back=True,
    )

    def log_roots(self, home: Path) -> list[Path]:
        return [*super().log_roots(home), *configured_roots(home).sessions]

    def current_logs(self, paths: list[str], is_own_root: bool) -> list[str]:
        """Continuing an old session writes all of it again in the newest format."""
        names = {path: re.fullmatch(_LOG_NAME, os.path.basename(path)) for path in paths}
        ranked = sorted((int(name[1] or 0), path) for path, name in names.items() if name)
        newest = set({os.path.dirname(path): path for _format, path in ranked}.values())
        keeps_others = not (newest and is_own_root)
        return [path for path in paths if path in newest or (keeps_others and not names[path])]

    def snapshot_roots(self, home: Path | None, logs: Collection[str]) -> list[Path]:
        return configured_roots(home).snapshots if home else []

    def reader(self) -> type[DshReader]:
        return DshReader

    def usage_reader(self) -> type[DshUsageReader]:
        return DshUsageReader

    def interpreter(self) -> Interpreter:
        return interpret

    def facts(self) -> Facts:
        return FACTS

    def configuration(self, home: Path | None, profile: str | None = None) -> Configuration:
        return load(home, profile)

    def live_host(self) -> DshHost:
        return DshHost()
