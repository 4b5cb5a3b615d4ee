"""Every action and its keys. Bindings, hints, help, the palette and the docs come from this list.

An action is carried out by the method `do_<id>` of the focused widget or the nearest one around it.
"""

from collections.abc import Mapping
from typing import NamedTuple

from slimtui.i18n import N_


class Action(NamedTuple):
    id: str
    keys: str
    """Characters or Textual's key names, with spaces between."""
    title: str


GROUPS: dict[str, tuple[Action, ...]] = {
    N_("Settings"): (
        Action("budget_up", "+ =", N_("Raise this result's budget")),
        Action("budget_down", "-", N_("Lower this result's budget")),
        Action("other_up", ">", N_("Raise the other budget")),
        Action("other_down", "<", N_("Lower the other budget")),
        Action("preset_1", "1", N_("Preset 1, the gentlest")),
        Action("preset_2", "2", N_("Preset 2")),
        Action("preset_3", "3", N_("Preset 3")),
        Action("preset_4", "4", N_("Preset 4, the tightest")),
        Action("options", "o f7", N_("Show or hide all options")),
        Action("engine", "m f8", N_("Switch engine")),
        Action("intent", "i", N_("Switch analysis intent")),
        Action("undo", "u ctrl+z", N_("Undo the last change of settings")),
        Action("reset", "0", N_("Reset to the configured settings")),
        Action("pin", "p", N_("Pin the settings as A, or unpin")),
        Action("apply", "a ctrl+s", N_("Apply the settings to cordis.patch.yml")),
        Action("undo_apply", "U", N_("Undo the last apply")),
    ),
    N_("Inspect"): (
        Action("next_omission", "]", N_("Next omission")),
        Action("previous_omission", "[", N_("Previous omission")),
        Action("next_error", "e", N_("Next error")),
        Action("previous_error", "E", N_("Previous error")),
        Action("next_finding", "f !", N_("Next finding")),
        Action("previous_finding", "F", N_("Previous finding")),
        Action("next_change", "d", N_("Next line that the last change moved")),
        Action("search", "/", N_("Search this result")),
        Action("next_match", "n", N_("Next match")),
        Action("previous_match", "N", N_("Previous match")),
        Action("go_to_line", ":", N_("Go to a line")),
        Action("next_result", ". ctrl+down", N_("Next result")),
        Action("previous_result", ", ctrl+up", N_("Previous result")),
        Action("fold_all", "z", N_("Unfold or fold all omissions")),
        Action("wrap", "w", N_("Wrap long lines, or scroll sideways")),
        Action("layout", "v", N_("Side by side or one column")),
        Action("order", "O", N_("Original or slimmed order of lines")),
        Action("list", "L", N_("Show or hide the list of results")),
        Action("sort", "s", N_("Sort by the next column")),
        Action("reverse", "S", N_("Reverse the sort")),
        Action("copy", "y ctrl+c", N_("Copy the line, the omission or the snippet")),
        Action("copy_slimmed", "Y", N_("Copy the slimmed text")),
        Action("copy_original", "ctrl+y", N_("Copy the original")),
    ),
    N_("Tune and Context"): (
        Action("recommended", "r *", N_("Take the recommended settings")),
        Action("limit", "t", N_("Set the recommendation's limit or target")),
        Action("next_page", "]", N_("Next page of the tab")),
        Action("previous_page", "[", N_("Previous page of the tab")),
        Action("next_session", ". ctrl+down", N_("Next session")),
        Action("previous_session", ", ctrl+up", N_("Previous session")),
        Action("cached_variant", "c", N_("Assume that the provider cached its reasoning, or not")),
    ),
    N_("Moving"): (
        Action("down", "down j", N_("Down")),
        Action("up", "up k", N_("Up")),
        Action("left", "left h", N_("Left")),
        Action("right", "right l", N_("Right")),
        Action("page_down", "pagedown space", N_("Page down")),
        Action("page_up", "pageup b", N_("Page up")),
        Action("top", "home g", N_("To the top")),
        Action("bottom", "end G", N_("To the bottom")),
        Action("open", "enter", N_("Open, fold or unfold")),
        Action("back", "escape", N_("Back, or clear the search or filter")),
        Action("next_pane", "tab shift+tab", N_("Other pane")),
    ),
    N_("Everywhere"): (
        Action("tab_inspect", "f2", N_("Inspect tab")),
        Action("tab_ledger", "f3", N_("Ledger tab")),
        Action("tab_findings", "f4", N_("Findings tab")),
        Action("tab_tune", "f5", N_("Tune tab")),
        Action("tab_context", "f6", N_("Context tab")),
        Action("next_tab", "}", N_("Next tab")),
        Action("previous_tab", "{", N_("Previous tab")),
        Action("filter", "\\ ctrl+f", N_("Filter the results")),
        Action("export", "x", N_("Export this comparison, or the audit, as HTML")),
        Action("problems", "P", N_("Show what could not be read")),
        Action("theme", "T f9", N_("Next theme")),
        Action("ascii", "A", N_("Draw with ASCII only, or not")),
        Action("palette", "ctrl+p", N_("Command palette")),
        Action("help", "? f1", N_("Help")),
        Action("quit", "q ctrl+q", N_("Quit")),
    ),
}
ACTIONS = {action.id: action for group in GROUPS.values() for action in group}

_SHOWN_AS = {"up": "↑", "down": "↓", "left": "←", "right": "→", "escape": "Esc"}


def keymap(remapped: Mapping[str, str]) -> dict[str, list[str]]:
    """Each action's keys. A key that the user gave to one action is taken from the others."""
    taken = {key for keys in remapped.values() for key in keys.split()}
    own = {a.id: [key for key in a.keys.split() if key not in taken] for a in ACTIONS.values()}
    return own | {action: keys.split() for action, keys in remapped.items()}


def key_label(key: str) -> str:
    if len(key) == 1:
        return key
    return "+".join(_SHOWN_AS.get(part, part.capitalize()) for part in key.split("+"))
