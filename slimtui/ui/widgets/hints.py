"""The line that names the keys which matter most here."""

from collections.abc import Sequence

from slimtui.i18n import _
from slimtui.ui.actions import Action
from slimtui.ui.keymap import Keymap
from slimtui.ui.lines import GAP, Line, joined, spread, width_of
from slimtui.ui.widgets.panel import Panel

ALWAYS_SHOWN = 3


class Hint:
    def __init__(self, word: str, *actions: Action) -> None:
        self.word, self.actions = word, actions


class Hints(Panel):
    """As many as fit; the last three always show."""

    def __init__(self, keys: Keymap, hints: Sequence[Hint] = ()) -> None:
        super().__init__()
        self._keys, self._hints = keys, hints
        self._progress: float | None = None

    def show(self, hints: Sequence[Hint], progress: float | None) -> None:
        self._hints, self._progress = hints, progress
        self.redraw()

    def draw(self, width: int, height: int) -> list[Line]:
        groups = [self._draw_hint(hint) for hint in self._hints]
        busy: Line = []
        if self._progress is not None:
            busy = [(_("working {share:.0%} ").format(share=self._progress), "warning")]
        while len(groups) > ALWAYS_SHOWN and width_of([*joined(groups, GAP), *busy]) > width - 2:
            del groups[-ALWAYS_SHOWN - 1]
        return [spread([(" ", ""), *joined(groups, GAP)], busy, width)]

    def _draw_hint(self, hint: Hint) -> Line:
        actions = [action for action in hint.actions if self._keys.labels(action)]
        keys = [(f"{self._keys.label(action)} ", f"key {action.link}") for action in actions]
        return [*keys, (hint.word, f"muted {actions[0].link}")] if actions else []
