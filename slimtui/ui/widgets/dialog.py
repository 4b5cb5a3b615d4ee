"""The base of what lies over the tabs. It is no screen, which Textual would repaint in full."""

from dataclasses import dataclass

from textual.message import Message

from slimtui.ui.actions import Handler
from slimtui.ui.widgets.panel import Component


class Dialog(Component):
    DEFAULT_CLASSES = "dialog"

    @dataclass(eq=False, repr=False)
    class Closed(Message):
        dialog: Dialog
        then: Handler | None

    def key_handler(self, key: str) -> Handler | None:
        """For keys that are no action. Any that this and `handlers` leave go to the focus."""
        return None

    def close(self, then: Handler | None = None) -> None:
        self.send(self.Closed(self, then))

    def take_focus(self) -> None:
        for child in self.children:
            if child.can_focus:
                self.screen.set_focus(child)

    def on_mount(self) -> None:
        self.take_focus()
