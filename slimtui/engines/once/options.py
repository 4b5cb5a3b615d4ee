"""`once`'s options. Each step has one, under whose key its saving is reported."""

from functools import lru_cache

from slimtui.engines.base import TOKEN_BUDGETS
from slimtui.engines.options import Option
from slimtui.engines.recovery import RECOVERY_OPTIONS
from slimtui.engines.settings import Settings
from slimtui.engines.steering import STEERING_OPTIONS
from slimtui.i18n import N_

REFERENCES = "references"
LINE_NUMBERS = "lineNumbers"
SEARCH_HITS = "searchHits"
EDIT_ECHOES = "editEchoes"
EQUAL_LINES = "equalLines"
REPEATED_BLOCKS = "repeatedBlocks"
COLOUR_CODES = "colourCodes"
REDRAWS = "redraws"
COMMON_PREFIXES = "commonPrefixes"
ANCHOR_EVERY = "anchorEvery"
MIN_SAVED = "minSavedTokens"

# Below both, a text has no room for a marker, and there are many such texts.
_FEWEST_LINES = 4
_FEWEST_CHARACTERS = 300

OPTIONS = (
    Option(
        "maxResultTokens",
        0,
        N_("Cut what remains of any result but a read to this many tokens. 0 cuts nothing."),
    ),
    Option(
        "readMaxResultTokens",
        0,
        N_("Cut what remains of a file read to this many tokens. 0 cuts nothing."),
    ),
    Option(REFERENCES, True, N_("Replace lines that the model already has with a reference.")),
    Option(LINE_NUMBERS, True, N_("Number a file's lines now and then, not every one.")),
    Option(SEARCH_HITS, True, N_("Group search hits under their file, and name a folder once.")),
    Option(EDIT_ECHOES, True, N_("Do not echo the text that an edit or write has just sent.")),
    Option(EQUAL_LINES, True, N_("Give a run of equal lines once, with a count.")),
    Option(REPEATED_BLOCKS, True, N_("Give a block of lines that recurs in one result once.")),
    Option(COLOUR_CODES, True, N_("Remove colour codes from a command's output.")),
    Option(REDRAWS, True, N_("Keep only the last frame of a progress bar.")),
    Option(
        COMMON_PREFIXES,
        False,
        N_("Say once what many lines start with, such as the folder in a list of paths."),
    ),
    Option(
        ANCHOR_EVERY,
        50,
        N_("The most lines of a file between two line numbers."),
        minimum=5,
        trials=(20, 100),
    ),
    Option(
        MIN_SAVED,
        10,
        N_("A result that would shrink by fewer tokens passes unchanged."),
        minimum=1,
        trials=(100,),
    ),
    *STEERING_OPTIONS,
    *RECOVERY_OPTIONS,
)


def is_short(lines: int, characters: int) -> bool:
    return lines < _FEWEST_LINES and characters < _FEWEST_CHARACTERS


@lru_cache(maxsize=64)
def steps_in(settings: Settings) -> Settings:
    """The settings that act before any budget."""
    return settings.with_values({budget.key: 0 for budget in TOKEN_BUDGETS})
