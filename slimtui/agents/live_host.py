"""What the live process must know of the agent that it runs in."""

from collections.abc import Sequence
from pathlib import Path

from slimtui.recovery.locations import LIVE_FOLDER
lazy from slimtui.agents.live_protocol import InSession, NewResult, Summary

NODE_HOST = Path(__file__).with_name("node_host.mjs")
"""Installed beside link.mjs, for a shim that runs on Node or Bun."""
RESTORING = NODE_HOST.with_name("restoring.mjs")
"""Likewise, for one that puts lines back after a compaction."""


class LiveHost:
    """An agent's `live_host` gives one to each live process."""

    def session_id(self, message: InSession) -> str:
        """The id under which the session's log will be read."""
        return message.session

    def was_pruned(self, blocks: Sequence[str]) -> bool:
        """Whether the agent has cut or cleared an earlier result since it was served."""
        return False

    def result_times(self, message: InSession) -> dict[str, float]:
        """When the session's earlier results came, by call, where the engines need to know."""
        return {}

    def with_cache_state(self, asked: Summary) -> Summary:
        """With what the log tells of the cache, where the shim could not."""
        return asked

    def must_pass(self, result: NewResult) -> bool:
        """Whether the agent needs this result as it is, or its session is to leave no trace."""
        return False

    def other_slimmers(self, result: NewResult) -> list[str]:
        """The running plugins that slim results too."""
        return []

    def snapshot_folders(self, home: str) -> list[Path]:
        """All that hold originals saved in this home, found without any log."""
        return [folder for folder in [Path(home, LIVE_FOLDER)] if folder.is_dir()]

    def with_moved_originals(self, argument: str, home: str) -> str:
        """A call's argument, with the new path of each original that the agent has moved."""
        return argument

    def shows_file(self, read: str, path: str, read_at: float) -> bool:
        """Whether the file is still as the result of a read at that time showed it."""
        return False
