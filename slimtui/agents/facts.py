"""What levers need to know of an agent, and its logs do not say. Sizes are in tokens."""

from collections.abc import Callable, Mapping
from typing import NamedTuple


class CompactionFacts(NamedTuple):
    """When an agent compacts by itself, what that keeps, and what the summary costs."""

    default_threshold: Callable[[int | None], int | None]
    """In today's release, given the `Session.context_window`; None if that cannot be told."""
    summary_tokens: int = 4000
    restored_tokens: int = 7000
    """What it puts back beside the fixed prefix and the summary, such as prompts or files."""
    recent_tokens: Callable[[int], int] = lambda threshold: 0
    """The latest messages, which it keeps whole, given the threshold."""
    summarises_recent: bool = True
    """Whether the summary's request carries those messages too."""
    uncached_share: float | None = None
    """Set if that request cannot use the cache: its size, as a share of what it summarises."""
    pruning: tuple[int, int] | None = None
    """Set if it first cuts each result above one size down to another, by the plugins' estimate,
    and summarises only if that was not enough."""


class DeferralFacts(NamedTuple):
    """For an agent whose model can load a tool's definition when it needs it."""

    loader: str
    """The tool that does so."""
    essential: tuple[str, ...]
    """Tools that are never deferred, however rare."""
    usual_sizes: Mapping[str, int]
    """Of today's other tools, for logs that hold no definitions."""


class ToolSwitch(NamedTuple):
    """A setting that takes tools out of every request."""

    setting: str
    """As the user would write it."""
    tokens: int
    tools: tuple[str, ...]


class Facts(NamedTuple):
    compaction: CompactionFacts | None = None
    has_cache_lifetime: bool = False
    """Whether a setting chooses how long the cache of its main thread lasts."""
    deferral: DeferralFacts | None = None
    tool_switches: tuple[ToolSwitch, ...] = ()
