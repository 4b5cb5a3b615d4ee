"""What the live process must know of the agent that it runs in."""

from collections.abc import Sequence
from typing import Any

Request = dict[str, Any]
"""One message from a shim, which adds its agent's own fields."""


class LiveHost:
    """`Agent.live_host` gives one."""

    def session_id(self, request: Request) -> str:
        """The id under which the session's log will be read."""
        return str(request["session"])

    def was_pruned(self, blocks: Sequence[str]) -> bool:
        """Whether the agent has cut or cleared an earlier result since it was served."""
        return False

    def must_pass(self, request: Request) -> bool:
        """Whether the agent needs this result as it is."""
        return False

    def other_slimmers(self, request: Request) -> list[str]:
        """The running plugins that slim results too."""
        return []
