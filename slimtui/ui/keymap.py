"""Which keys perform which action, with the user's keys.toml laid over the defaults."""

from collections.abc import Mapping, Sequence

lazy from textual.keys import Keys, format_key, key_to_character

from slimtui.errors import SlimtuiError
from slimtui.folders import user_folder
from slimtui.i18n import _
from slimtui.ui.actions import ACTIONS, Action
from slimtui.ui.preferences import read_toml

_LABELS = {
    "up": "↑",
    "down": "↓",
    "left": "←",
    "right": "→",
    "escape": "Esc",
    "pageup": "PageUp",
    "pagedown": "PageDown",
}
_SPELLINGS = {label.lower(): name for name, label in _LABELS.items()} | {
    "control": "ctrl",
    "return": "enter",
    "pgup": "pageup",
    "pgdn": "pagedown",
    "del": "delete",
    "ins": "insert",
}
_AFTER_CTRL = {
    "\\": "backslash",
    "]": "right_square_bracket",
    "^": "circumflex_accent",
    "_": "underscore",
    "space": "@",
}
_SENT_AS_ANOTHER_KEY = ("ctrl+h", "ctrl+i", "ctrl+m")


class Keymap:
    """A key is one character, or Textual's name for it. A key that the user gave to one action is
    taken from the others."""

    def __init__(
        self, remapped: Mapping[Action, Sequence[str]] | None = None, problems: Sequence[str] = ()
    ) -> None:
        self.problems = problems
        """Each key of keys.toml that cannot work, and why."""
        remapped = remapped or {}
        taken = {key for keys in remapped.values() for key in keys}
        self._keys = {
            action: remapped.get(action, [key for key in action.default_keys if key not in taken])
            for action in ACTIONS.values()
        }

    def actions(self, key: str) -> list[Action]:
        return [action for action, keys in self._keys.items() if key in keys]

    def labels(self, action: Action) -> list[str]:
        return [_label(key) for key in self._keys[action]]

    def label(self, action: Action) -> str:
        """The key to name in a sentence; for an action without one, its title in the palette."""
        return next(iter(self.labels(action)), f"“{_(action.title)}”")


def load_keymap() -> Keymap:
    path = user_folder("config") / "keys.toml"
    remapped: dict[Action, list[str]] = {}
    problems = []
    for name, keys in (read_toml(path) if path.exists() else {}).items():
        if name not in ACTIONS or not isinstance(keys, str):
            message = _("{path}: {action} must be an action's id, set to a string of keys")
            raise SlimtuiError(message.format(path=path, action=name))
        usable = []
        for key in keys.split():
            try:
                usable.append(parse_key(key))
            except SlimtuiError as error:
                problems.append(f"{path}: {name}: {error}")
        # An action none of whose keys can work keeps its usual ones.
        if usable or not keys.split():
            remapped[ACTIONS[name]] = usable
    return Keymap(remapped, problems)


def parse_key(text: str) -> str:
    """A key as the help spells it, or as Textual does, in any case."""
    if len(text) == 1 and text.isprintable():
        return _SPELLINGS.get(text, text)
    *held, last = (_SPELLINGS.get(part, part) for part in text.lower().split("+"))
    if held == ["shift"] and len(last) == 1 and last.isalpha():
        return last.upper()
    if held == ["ctrl"]:
        last = _AFTER_CTRL.get(last, last)
    key = "+".join([*sorted(held), last])
    if key in _SENT_AS_ANOTHER_KEY:
        message = _("{key} cannot work: terminals send it as Backspace, Tab or Enter")
        raise SlimtuiError(message.format(key=text))
    is_alt_letter = sorted(held) in (["alt"], ["alt", "shift"]) and len(last) == 1
    if key in {known.value for known in Keys} or (is_alt_letter and last.isalnum()):
        return key
    if not held and len(character := key_to_character(key) or format_key(key)) == 1:
        return character
    message = _("{key} is no key that a terminal sends; write one like g, F10 or Ctrl+G")
    raise SlimtuiError(message.format(key=text))


def _label(key: str) -> str:
    if len(key) == 1:
        return key
    return "+".join(_LABELS.get(part, part.capitalize()) for part in key.split("+"))
