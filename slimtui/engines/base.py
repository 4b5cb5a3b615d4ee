"""What every engine offers."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import NamedTuple

from slimtui.engines.context import NO_CONTEXT, Context, Origin
from slimtui.engines.options import Option
from slimtui.engines.result import Slimmed
from slimtui.engines.settings import Settings


class TextStats(NamedTuple):
    """The few facts about a text that a store keeps, so that most texts need not be loaded."""

    tokens: int
    """The sum over the blocks."""
    units: int
    """The length in UTF-16 code units."""
    lines: int
    blocks: int
    content_type: str
    """Of the largest block."""
    longest_line: int
    longest_blank_run: int
    padded_blanks: bool = True
    """Whether a blank line may hold spaces or a CR."""


class BudgetOption(NamedTuple):
    """One of the two options that the budget keys and the tuner move."""

    key: str
    label: str
    stops: tuple[int, ...]
    """Values worth stopping at, rising."""


class Analysis(ABC):
    """All that can be known of a text without a budget. Safe to share between threads."""

    @abstractmethod
    def select(self, settings: Settings, notes: Sequence[str | None] = ()) -> Slimmed:
        """Slim under `settings`. `notes` holds each block's recovery note, or is empty."""


class Engine(ABC):
    name: str
    options: tuple[Option, ...]
    budgets: tuple[BudgetOption, BudgetOption]
    presets: tuple[tuple[int, int], ...]
    """Pairs of dial values, gentlest first."""
    uses_context = False
    """Whether a result depends on the earlier ones, so that a session is replayed in order."""

    def defaults(self) -> Settings:
        return Settings(self.name, self.options)

    @abstractmethod
    def analyse(
        self, blocks: Sequence[str], origin: Origin, context: Context = NO_CONTEXT
    ) -> Analysis:
        """Returns at once: the work is done when a selection first needs it, and kept."""

    @abstractmethod
    def leaves_whole(self, text_stats: TextStats, origin: Origin, settings: Settings) -> bool:
        """True only if `select` would surely change nothing and raise no counter."""

    @abstractmethod
    def budget_option_for(self, origin: Origin) -> BudgetOption | None:
        """The one dial that acts on such a result; None if both do."""
