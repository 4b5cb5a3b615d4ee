"""What every engine offers."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import NamedTuple

from slimtui.engines.context import NO_CONTEXT, Context, Origin
from slimtui.engines.options import Option
from slimtui.engines.recovery import Quota, SavedBlock, usual_note
from slimtui.engines.result import Slimmed
from slimtui.engines.settings import Settings
from slimtui.i18n import N_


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


TOKEN_BUDGETS = (
    BudgetOption(
        "maxResultTokens",
        N_("budget"),
        (500, 750, 1000, 1250, 1500, 2000, 2500, 3000, 4000, 6000, 8000, 12000, 16000),
    ),
    BudgetOption(
        "readMaxResultTokens",
        N_("read"),
        (1000, 1500, 2000, 3000, 4000, 5000, 6000, 8000, 10000, 12000, 16000, 24000, 32000),
    ),
)


def budget_key(origin: Origin) -> str:
    """The one of `TOKEN_BUDGETS` that acts on such a result."""
    return TOKEN_BUDGETS[origin.tool == "read"].key


class Analysis(ABC):
    """All that can be known of a text without a budget. Safe to share between threads."""

    @abstractmethod
    def select(self, settings: Settings, notes: Sequence[str | None] = ()) -> Slimmed:
        """Slim under `settings`. `notes` holds each block's recovery note, or is empty."""

    def holds_in(self, context: Context, settings: Settings) -> bool:
        """True only if, under `settings` with any budgets, it is also the analysis for `context`,
        which has the same calls as its own but may have been served other texts."""
        return False


class Engine(ABC):
    name: str
    options: tuple[Option, ...]
    budgets = TOKEN_BUDGETS
    presets: tuple[tuple[int, int], ...] = ((4000, 12000), (3000, 8000), (2000, 5000), (1500, 4000))
    """Pairs of values for `budgets`, gentlest first."""
    uses_context = False
    """Whether a result depends on the earlier ones, so that a session is replayed in order."""
    plugin_row: str | None = None
    """The id in cordis.patch.yml of the dsh plugin that it predicts; None for slimtui's own."""
    markers_name_snapshot_lines = False
    """Whether its markers send the agent to the snapshot even with a read's file line numbers."""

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

    def budget_option_for(self, origin: Origin) -> BudgetOption | None:
        """The one budget that acts on such a result; None if both do."""
        return self.budgets[origin.tool == "read"]

    def recognise(self, blocks: Sequence[str]) -> bool:
        """Whether its markers stand where it puts them. Text that quotes one does not count.

        Every logged result is asked, so the usual no must cost no more than a substring search.
        """
        return False

    def markers_in(self, block: str) -> list[str]:
        """What it has put into a block that it recognises."""
        return re.findall("⟪[^⟫\n]*⟫", block)

    def note_in(self, block: str) -> str | None:
        """The note in a block that it wrote, if its notes are not the usual ones."""
        return None

    def recovery_note(self, block: SavedBlock) -> str | None:
        return usual_note(block)

    def select_with_notes(
        self, analysis: Analysis, settings: Settings, notes: Callable[[], Sequence[str | None]]
    ) -> Slimmed:
        """The selection that is served when the original is saved."""
        return analysis.select(settings, notes())

    def serves_repeats_whole(self, settings: Settings) -> bool:
        """Whether a call with the tool and arguments of an earlier one is never slimmed."""
        return False

    def quota(self, settings: Settings) -> Quota | None:
        """None if old snapshots make room for new ones."""
        return None

    def plugin_snapshot_folder(self, settings: Settings, home: str, session: str) -> str | None:
        """Where its plugin would save, given dsh's home and the name of the session's folder."""
        return None
