"""The base of the main screen: keys, dialogs, notices, and failures that end nothing."""

import os
from functools import partial

from textual.notifications import SeverityLevel
from textual.screen import Screen
from textual.widget import Widget

from slimtui.errors import SlimtuiError, describe
from slimtui.i18n import _
from slimtui.report.words import count, plain_lines
from slimtui.ui import messages
from slimtui.ui.actions import Handler, Handlers
from slimtui.ui.keymap import Keymap
from slimtui.ui.widgets.dialog import Dialog
lazy from slimtui.ui.clipboard import copy

LONGEST_NOTICE = 2000


class ActionScreen(Screen[None], inherit_bindings=False):
    def __init__(self, keys: Keymap) -> None:
        super().__init__()
        self.keys = keys
        self.dialog: Dialog | None = None
        self._focused_before: Widget | None = None

    def own_handlers(self) -> Handlers:
        raise NotImplementedError

    def handlers(self) -> Handlers:
        """What each action does here and now."""
        return self.dialog.handlers() if self.dialog else self.own_handlers()

    def key_handler(self, key: str) -> Handler | None:
        if self.dialog:
            # A job's answer may have moved the focus beneath it.
            self.dialog.take_focus()
            if handler := self.dialog.key_handler(key):
                return handler
        return next(filter(None, map(self.handlers().get, self.keys.actions(key))), None)

    def attempt(self, handler: Handler) -> None:
        """Report a failure and carry on, so that the user's settings are not lost to it."""
        try:
            handler()
        except Exception as error:
            self.show_error(error)

    def show_error(self, error: Exception) -> None:
        if os.environ.get("SLIMTUI_DEBUG") and not isinstance(error, SlimtuiError | OSError):
            self.call_later(partial(_raise, error))
        else:
            self.show_notice(describe(error), "error")

    def show_notice(self, message: str, severity: SeverityLevel = "information") -> None:
        self.app.clear_notifications()
        text = plain_lines(message[:LONGEST_NOTICE])
        self.app.notify(text, severity=severity, timeout=3 + len(text) / 25, markup=False)

    def open_dialog(self, dialog: Dialog) -> None:
        # A job's answer can come when another dialog has opened.
        if self.dialog is None:
            self.dialog, self._focused_before = dialog, self.focused
            self.mount(dialog)
            self.post_message(messages.ViewChanged())

    def on_dialog_closed(self, message: Dialog.Closed) -> None:
        if message.dialog is self.dialog:
            self.dialog = None
            if message.dialog.has_focus_within:
                self.set_focus(self._focused_before)
            message.dialog.remove()
            self.post_message(messages.ViewChanged())
            if message.then:
                self.attempt(message.then)

    def on_perform(self, message: messages.Perform) -> None:
        if handler := self.handlers().get(message.action):
            self.attempt(handler)

    def on_notice(self, message: messages.Notice) -> None:
        self.show_notice(message.text, message.severity)

    def on_failed(self, message: messages.Failed) -> None:
        self.show_error(message.error)

    def on_copy(self, message: messages.Copy) -> None:
        copy(self.app, message.text)
        self.show_notice(_("Copied {count} characters.").format(count=count(len(message.text))))


def _raise(error: Exception) -> None:
    raise error
