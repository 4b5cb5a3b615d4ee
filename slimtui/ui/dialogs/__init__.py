"""What lies over the tabs: a line to type in, a list to pick from, and a page to read."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from textual.app import ComposeResult
from textual.binding import Binding
from textual.fuzzy import FuzzySearch
from textual.widgets import Input

from slimtui.errors import SlimtuiError
from slimtui.i18n import _
from slimtui.report.table import Column, Table
from slimtui.report.words import plain
from slimtui.ui.actions import Action, AppAction, Handler, Handlers, Move, Shared
from slimtui.ui.keymap import Keymap
from slimtui.ui.lines import Line, paragraph
from slimtui.ui.messages import Ask, Choice, Copy
from slimtui.ui.widgets.dialog import Dialog
from slimtui.ui.widgets.hints import Hint, Hints
from slimtui.ui.widgets.panel import Note
from slimtui.ui.widgets.table_view import TableView, ViewSection

PICKER_FRAME = 6
"""The lines of a picker that are not choices."""


class Field(Input):
    # Ordinary bindings would queue up behind the keys that were typed after them.
    BINDINGS = [
        replace(binding, priority=True) for binding in Binding.make_bindings(Input.BINDINGS)
    ]

    def __init__(self, value: str = "") -> None:
        super().__init__(plain(value), compact=True)
        self.cursor_blink = False


class Prompt(Dialog):
    def __init__(self, question: Ask) -> None:
        super().__init__()
        self._question, self._error = question, ""
        self._heading, self._field = Note(self._draw_heading), Field(question.value)

    def compose(self) -> ComposeResult:
        yield from (self._heading, self._field)

    def key_handler(self, key: str) -> Handler | None:
        return {"enter": self._submit, "escape": self.close}.get(key)

    def _submit(self) -> None:
        try:
            self._question.accept(self._field.value.strip())
        except SlimtuiError as error:
            self._error = str(error)
            self._heading.redraw()
        else:
            self.close()

    def _draw_heading(self, width: int) -> list[Line]:
        lines = paragraph(self._question.title, width, "title")
        for text, roles in ((self._question.help, "muted"), (self._error, "bad")):
            lines += paragraph(text, width, roles) if text else []
        return lines


class ChoiceList(TableView, can_focus=False):
    IS_SORTABLE = False


class Picker(Dialog):
    """Choices that typing narrows."""

    _MOVES = {
        "up": Move.UP,
        "down": Move.DOWN,
        "pageup": Move.PAGE_UP,
        "pagedown": Move.PAGE_DOWN,
        "enter": Shared.OPEN,
    }

    def __init__(self, title: str, choices: Sequence[Choice]) -> None:
        super().__init__()
        self._title, self._choices = title, choices
        self._list, self._search = ChoiceList(), FuzzySearch()
        self.styles.height = len(choices) + PICKER_FRAME
        self._narrow("")

    def compose(self) -> ComposeResult:
        heading = Note(lambda width: paragraph(self._title, width, "title"))
        yield from (heading, Field(), self._list)

    def key_handler(self, key: str) -> Handler | None:
        if key in self._MOVES:
            return self._list.handlers().get(self._MOVES[key])
        return self.close if key == "escape" else None

    def on_input_changed(self, event: Input.Changed) -> None:
        self._narrow(event.value.strip())

    def on_table_view_chosen(self, event: TableView.Chosen) -> None:
        self.close(event.row.handler)

    def _narrow(self, query: str) -> None:
        def score(choice: Choice) -> tuple[bool, float]:
            is_whole = query.casefold() in choice.title.casefold()
            return is_whole, 1 if is_whole else self._search.match(query, choice.title)[0]

        rows = sorted((c for c in self._choices if score(c)[1]), key=score, reverse=True)
        columns: list[Column[Choice]] = [
            Column("", lambda choice: choice.title, stretch=True),
            Column("", lambda choice: choice.detail, tone=lambda _choice: "accent"),
        ]
        self._list.show([Table("", columns, rows) if rows else _("Nothing matches.")], 0)


class Reader(TableView):
    HAS_CURSOR = IS_COMPACT = False


class Content(NamedTuple):
    parts: Sequence[ViewSection]
    confirm: Choice | None = None
    """What Enter agrees to."""
    snippet: str = ""
    """What can be copied."""
    numbered: Sequence[Handler] = ()
    """What the digits do."""


class Page(Dialog):
    """Something to read or to confirm. Enter does nothing until the content is there."""

    def __init__(self, keys: Keymap, title: str, content: Content | None = None) -> None:
        super().__init__()
        self._title = title
        self._reader, self._hints = Reader(), Hints(keys)
        self.show(content)

    def compose(self) -> ComposeResult:
        yield Note(lambda width: paragraph(f" {self._title}\n", width, "title"))
        yield from (self._reader, self._hints)

    def show(self, content: Content | None) -> None:
        self._content = content
        parts, confirm, snippet, _numbered = content or Content([_("Working it out…")])
        self._reader.show(parts)
        hints = [
            *([Hint(confirm.title, Shared.OPEN)] if confirm else []),
            *([Hint(_("copy the snippet"), Shared.COPY)] if snippet else []),
            Hint(_("scroll"), Move.UP, Move.DOWN),
            Hint(_("cancel") if confirm else _("close"), AppAction.BACK),
        ]
        self._hints.show(hints, None)

    def key_handler(self, key: str) -> Handler | None:
        numbered = self._content.numbered if self._content else ()
        return {str(number): each for number, each in enumerate(numbered, 1)}.get(key)

    def handlers(self) -> Handlers:
        found: dict[Action, Handler] = dict(self._reader.handlers())
        found |= dict.fromkeys((AppAction.BACK, AppAction.QUIT, AppAction.HELP), self.close)
        if content := self._content:
            found[Shared.OPEN] = partial(self.close, content.confirm and content.confirm.handler)
        if content and content.snippet:
            found[Shared.COPY] = partial(self.send, Copy(content.snippet))
        return found
