"""What the model still has when a result arrives, in the same form for every agent.

It holds nothing that a running agent could not tell, so a replayed log gives the same context.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

from slimtui.engines.host import Host


class Origin(NamedTuple):
    """The call that produced a text, in dsh's tool names: `read`, `bash`, `pwsh`…"""

    tool: str = "bash"
    command: str = ""
    is_error: bool = False


class FileChange(NamedTuple):
    """One place that a successful edit or write changed. A write has no old text."""

    path: str
    old_text: str
    new_text: str


class CallDetails(NamedTuple):
    """What else is known of a call, for engines that look at the context."""

    id: str = ""
    signature: str = ""
    """Equal for calls with the same tool and arguments; empty if they are not known."""
    subject: str = ""
    """The command, path or pattern, cut to one short line."""
    path: str | None = None
    """The file that a read reads, spelled so that equal files compare equal."""
    changes: Sequence[FileChange] = ()
    time: float | None = None
    """When its result arrived, in seconds since the epoch."""


class Exchange:
    """An earlier call with its result. It never changes, so an engine may index it once."""

    def __init__(
        self, origin: Origin, call: CallDetails, blocks: Sequence[str], is_pruned: bool = False
    ) -> None:
        self.origin = origin
        self.call = call
        self.blocks = blocks
        """As the model has them: slimmed, if they were."""
        self.is_pruned = is_pruned
        """Whether the blocks are only what the agent has left of the result."""
        self.index: Any = None
        """Where an engine keeps what it has worked out of them."""


class Context(NamedTuple):
    call: CallDetails = CallDetails()
    """The call whose result is being slimmed."""
    earlier: Sequence[Exchange] = ()
    """Oldest first, with the parallel calls that have been answered already."""
    host: Host = Host()
    prompt_tokens: int = 0
    """The reported size of the request that made the call, cached tokens included."""


NO_CONTEXT = Context()
