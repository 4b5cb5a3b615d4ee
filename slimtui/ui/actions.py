"""Every action and its keys. Routing, hints, help, the palette and the docs come from this list.

A widget names those that it answers in its `handlers`. The members of `Shared` mean something else
in each pane.
"""

from collections.abc import Callable, Mapping
from enum import Enum

from slimtui.i18n import N_

Handler = Callable[[], object]


class Action(Enum):
    def __init__(self, keys: str, title: str) -> None:
        self.default_keys = keys.split()
        self.title = title

    @property
    def id(self) -> str:
        """Its name in keys.toml."""
        return self.name.lower()

    @property
    def link(self) -> str:
        """The role of a piece of text that performs it when clicked."""
        return f"@{self.id}"


type Handlers = Mapping[Action, Handler]


class SettingsAction(Action):
    BUDGET_UP = "+ =", N_("Raise this result's budget, or the value in view")
    BUDGET_DOWN = "-", N_("Lower this result's budget, or the value in view")
    OTHER_UP = ">", N_("Raise the other budget")
    OTHER_DOWN = "<", N_("Lower the other budget")
    PRESET_1 = "1", N_("Preset 1, the gentlest; in the Ledger's ranked list, its first item")
    PRESET_2 = "2", N_("Preset 2")
    PRESET_3 = "3", N_("Preset 3")
    PRESET_4 = "4", N_("Preset 4, the tightest")
    OPTIONS = "o f7", N_("Show or hide all options")
    ENGINE = "m f8", N_("Switch engine")
    INTENT = "i", N_("Switch analysis intent, which doubles the budgets")
    UNDO = "u ctrl+z", N_("Undo the last change of settings")
    RESET = "0", N_("Reset to the configured settings")
    PIN = "p", N_("Pin the settings as A, or unpin")


class AgentAction(Action):
    APPLY = "a ctrl+s", N_("Write these settings to the agent's config")
    UNDO_APPLY = "U", N_("Undo the last apply")
    ON = "I ctrl+o", N_("Switch slimming on in your agent, with these settings")
    OFF = "X", N_("Switch slimming off in your agent")
    STATUS = "H", N_("Show whether slimming is on and working, and what it has saved")
    PROFILE = "@", N_("Choose the profile")


class TextAction(Action):
    NEXT_OMISSION = "]", N_("Next omission or reference")
    PREVIOUS_OMISSION = "[", N_("Previous omission or reference")
    NEXT_ERROR = "e", N_("Next error")
    PREVIOUS_ERROR = "E", N_("Previous error")
    NEXT_CHANGE = "d", N_("Next line that the last change moved")
    SEARCH = "/", N_("Search this result")
    NEXT_MATCH = "n", N_("Next match")
    PREVIOUS_MATCH = "N", N_("Previous match")
    GO_TO_LINE = ":", N_("Go to a line")
    FOLD_ALL = "z", N_("Unfold or fold all omissions")
    PREFIX = "^", N_("Show or fold the start that most lines share")
    WRAP = "w", N_("Wrap long lines, or scroll sideways")
    LAYOUT = "v", N_("Side by side or one column")
    ORDER = "O", N_("Original or slimmed order of lines")
    COPY_SLIMMED = "Y", N_("Copy the slimmed text")
    COPY_ORIGINAL = "ctrl+y", N_("Copy the original")


class InspectAction(Action):
    NEXT_FINDING = "f !", N_("Next finding")
    PREVIOUS_FINDING = "F", N_("Previous finding")
    NEXT_RESULT = ". ctrl+down", N_("Next result")
    PREVIOUS_RESULT = ", ctrl+up", N_("Previous result")
    LIST = "L", N_("Show or hide the list of results")


class LineAction(Action):
    KEEP_LINE = "K", N_("Choose a way to keep this line, cheapest first")
    ALWAYS_KEEP = "M", N_("Always keep lines like this")
    OWN_BUDGET = "B", N_("Set a budget, or none, for this tool or command")


class SortAction(Action):
    SORT = "s", N_("Sort by the next column")
    REVERSE = "S", N_("Reverse the sort")


class PageAction(Action):
    NEXT_PAGE = "]", N_("Next page of the tab")
    PREVIOUS_PAGE = "[", N_("Previous page of the tab")


class TuneAction(Action):
    RECOMMENDED = "r *", N_("Take the recommended settings")
    BETTER_ENGINE = "R", N_("Take the engine that beats every budget of this one")
    LIMIT = "t", N_("Set the recommendation's limit or target")


class ContextAction(Action):
    NEXT_SESSION = ". ctrl+down", N_("Next session, or compaction")
    PREVIOUS_SESSION = ", ctrl+up", N_("Previous session, or compaction")
    CACHED_VARIANT = "c", N_("Assume that the provider cached its reasoning, or not")


class Move(Action):
    DOWN = "down j", N_("Down")
    UP = "up k", N_("Up")
    PAGE_DOWN = "pagedown space", N_("Page down")
    PAGE_UP = "pageup b", N_("Page up")
    TOP = "home g", N_("To the top")
    BOTTOM = "end G", N_("To the bottom")


class Shared(Action):
    LEFT = "left h", N_("Left")
    RIGHT = "right l", N_("Right")
    OPEN = "enter", N_("Open a row or a reference; fold or unfold")
    COPY = "y ctrl+c", N_("Copy the line, the omission or the snippet")


class AppAction(Action):
    BACK = "escape backspace", N_("Back, or clear the search or filter")
    NEXT_PANE = "tab shift+tab", N_("Other pane")
    TAB_INSPECT = "f2", N_("Inspect tab")
    TAB_LEDGER = "f3", N_("Ledger tab")
    TAB_FINDINGS = "f4", N_("Findings tab")
    TAB_TUNE = "f5", N_("Tune tab")
    TAB_CONTEXT = "f6", N_("Context tab")
    COMPACTION = "D", N_("See what a compaction dropped")
    NEXT_TAB = "}", N_("Next tab")
    PREVIOUS_TAB = "{", N_("Previous tab")
    FILTER = "\\ ctrl+f", N_("Filter the results, or search the text of all")
    AGENT = "#", N_("Choose the agent whose settings are shown")
    EXPORT = "x", N_("Export this comparison, or the audit, as HTML")
    PROBLEMS = "P", N_("Show what could not be read")
    THEME = "T f9", N_("Next theme")
    ASCII = "A", N_("Draw with ASCII only, or not")
    PALETTE = "ctrl+p", N_("Command palette")
    HELP = "? f1", N_("Help")
    QUIT = "q ctrl+q", N_("Quit")


GROUPS: dict[str, tuple[Action, ...]] = {
    N_("Settings"): (*SettingsAction,),
    N_("Your agent"): (*AgentAction,),
    N_("Inspect"): (*InspectAction, *LineAction, *TextAction),
    N_("Tune and Context"): (*TuneAction, *ContextAction),
    N_("Moving"): (*Move, *Shared, *PageAction, *SortAction),
    N_("Everywhere"): (*AppAction,),
}
ACTIONS = {action.id: action for group in GROUPS.values() for action in group}
