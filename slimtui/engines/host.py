"""What an agent does with results after slimtui has served them. Each agent declares its own."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

# One step can add several results, and an agent's token counts are not the provider's.
_STEP_TOKENS = 25_000
_MISCOUNT = 1.5


class Spill(NamedTuple):
    """A result over either size is cut before the model sees it."""

    over_bytes: int
    over_lines: int | None = None
    exempt_tools: tuple[str, ...] = ()


class Prune(NamedTuple):
    """A result over a size may later be cut to its two ends. All three are in characters."""

    over: int
    head: int
    tail: int


class Host(NamedTuple):
    """The default takes nothing away."""

    numbered_tools: tuple[str, ...] = ("read", "edit", "write", "str_replace_editor")
    """Its own tools that print a number before each line of a file."""
    needs_whole: Callable[[str, Sequence[str]], bool] = lambda _tool, _blocks: False
    """From a tool and its text: whether the agent must get that result back as it is."""
    passes_failures: bool = False
    """Whether a failed call's text goes to the model without reaching the shim."""
    spill: Spill | None = None
    prune: Prune | None = None
    clears_after_seconds: float | None = None
    """After so long a pause, old results may be cleared without any sign."""
    compaction_keeps: int = 0
    """The most tokens of the latest messages that outlive a compaction. With 0, references
    are not held back before one."""
    compacts_at: int | None = None
    """The prompt size at which it compacts in this session, if that is known."""
    puts_lines_back: bool = False
    """Whether its shim sends a result with references whole, after a compaction or prune."""

    def spills(self, tool: str, blocks: Sequence[str]) -> bool:
        if self.spill is None or tool in self.spill.exempt_tools:
            return False
        data, most_lines = "\n".join(blocks).encode(errors="replace"), self.spill.over_lines
        is_too_long = most_lines is not None and data.count(b"\n") >= most_lines
        return is_too_long or len(data) > self.spill.over_bytes

    def share_sent(self, tool: str, size: int) -> float:
        """How much of a result of so many characters the agent would have sent by itself."""
        if self.spill is None or tool in self.spill.exempt_tools:
            return 1
        return min(1, self.spill.over_bytes / max(size, 1))

    def may_prune(self, blocks: Sequence[str]) -> bool:
        return self.prune is not None and sum(map(len, blocks)) > self.prune.over

    def may_outlive_earlier(self, prompt_tokens: int) -> bool:
        """Whether the next compaction may keep what follows such a prompt, and not the prompt."""
        if not self.compaction_keeps or self.compacts_at is None:
            return False
        return prompt_tokens + _STEP_TOKENS + _MISCOUNT * self.compaction_keeps >= self.compacts_at
