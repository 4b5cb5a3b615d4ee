"""What the model still has when a result arrives, in the same form for every agent.

It holds nothing that a running agent could not tell, so a replayed log gives the same context.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple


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


class Exchange:
    """An earlier call with its result. It never changes, so an engine may index it once."""

    def __init__(self, origin: Origin, call: CallDetails, blocks: Sequence[str]) -> None:
        self.origin = origin
        self.call = call
        self.blocks = blocks
        """As the model has them: slimmed, if they were."""
        self.index: Any = None
        """Where an engine keeps what it has worked out of them."""


class Context(NamedTuple):
    call: CallDetails = CallDetails()
    """The call whose result is being slimmed."""
    earlier: Sequence[Exchange] = ()
    """Oldest first, with the parallel calls that have been answered already."""


NO_CONTEXT = Context()
