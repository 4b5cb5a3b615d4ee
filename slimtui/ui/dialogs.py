"""Screens that lie over the app: a line to type in, and a page to read or confirm."""

from collections.abc import Callable, Sequence

from textual.app import ComposeResult
from textual.containers import Vertical
from textual.screen import ModalScreen
from textual.widgets import Input

from slimtui.errors import SlimtuiError
from slimtui.i18n import _
from slimtui.report.words import plain
from slimtui.ui.chrome import Hints
from slimtui.ui.ink import Line, paragraph
from slimtui.ui.keyed import KeyedScreen
from slimtui.ui.widgets.panel import Hint, Note
from slimtui.ui.widgets.sheet import Sheet, SheetPart


class Prompt(ModalScreen[None]):
    """Asks for a line. It stays open, showing why, while `accept` raises `SlimtuiError`."""

    BINDINGS = [("escape", "dismiss")]

    def __init__(
        self, title: str, accept: Callable[[str], object], value: str = "", help: str = ""
    ) -> None:
        super().__init__()
        self._title, self._accept, self._value, self._help = title, accept, value, help
        self._error = ""

    def compose(self) -> ComposeResult:
        with Vertical(classes="dialog"):
            yield Note(self._heading)
            field = Input(plain(self._value), compact=True)
            field.cursor_blink = False
            yield field

    def _heading(self, width: int) -> list[Line]:
        lines = paragraph(self._title, width, "title")
        for text, roles in ((self._help, "muted"), (self._error, "bad")):
            lines += paragraph(text, width, roles) if text else []
        return lines

    def on_input_submitted(self, event: Input.Submitted) -> None:
        try:
            self._accept(event.value.strip())
        except SlimtuiError as error:
            self._error = str(error)
            self.query_one(Note).redraw()
        else:
            self.dismiss()


class Page(KeyedScreen, ModalScreen[None]):
    """Something to read. With `confirm`, Enter agrees to it; with `copied`, it can be copied."""

    def __init__(
        self,
        title: str,
        parts: Sequence[SheetPart],
        confirm: tuple[str, Callable[[], object]] | None = None,
        copied: str = "",
    ) -> None:
        super().__init__()
        self._title, self._parts, self._confirm, self._copied = title, parts, confirm, copied

    def compose(self) -> ComposeResult:
        with Vertical(classes="dialog"):
            yield Note(lambda width: paragraph(f" {self._title}\n", width, "title"))
            yield Reader()
            yield Hints(self._hints)

    def on_mount(self) -> None:
        self.query_one(Reader).show(self._parts)

    def _hints(self) -> list[Hint]:
        return [
            *([("open", self._confirm[0])] if self._confirm else []),
            *([("copy", _("copy the snippet"))] if self._copied else []),
            ("up down", _("scroll")),
            ("back", _("cancel") if self._confirm else _("close")),
        ]

    def do_open(self) -> None:
        self.dismiss()
        if self._confirm:
            self._confirm[1]()

    def do_copy(self) -> None:
        if self._copied:
            self.slimtui.copy(self._copied)

    def do_back(self) -> None:
        self.dismiss()

    do_quit = do_help = do_back


class Reader(Sheet):
    """A sheet that only scrolls."""

    HAS_CURSOR = False
    do_open = None  # type: ignore[assignment]  # Enter belongs to the page.
