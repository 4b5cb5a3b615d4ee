"""The bases of the widgets here. A panel draws lines of styled text, and only those in view."""

from collections.abc import Callable
from functools import partial

from textual import events
from textual.geometry import Size
from textual.message import Message
from textual.strip import Strip
from textual.widget import Widget

from slimtui.ui.actions import ACTIONS, Handlers, Move
from slimtui.ui.lines import Line, cut, link_at, segments
from slimtui.ui.messages import Failed, Perform
from slimtui.ui.themes.textual_theme import palette_of

ROOMY_HEIGHT = 30


class Component(Widget):
    def handlers(self) -> Handlers:
        """What each action does here and now."""
        return {}

    def send(self, message: Message) -> None:
        # Textual stops a message at the widget during whose handler it was made.
        self.post_message(message.set_sender(self))

    @property
    def is_cramped(self) -> bool:
        """Whether the terminal is too short to spend lines on frames and margins."""
        return self.app.size.height < ROOMY_HEIGHT


class Panel(Component):
    ALLOW_SELECT = False
    BASE_ROLE = "text"

    def __init__(self, id: str | None = None) -> None:
        super().__init__(id=id)
        self.auto_links = False
        self._lines: list[Line] = []
        self._strips: dict[int, Strip] = {}
        self._drawn_for: object = None
        self._is_redraw_due = False

    def draw(self, width: int, height: int) -> list[Line]:
        raise NotImplementedError

    def redraw(self) -> None:
        """Draw again soon: once, however often one key asks for it."""
        if not self._is_redraw_due:
            self._is_redraw_due = self.call_later(self.redraw_now)

    def redraw_now(self) -> None:
        """Only the lines that differ are repainted."""
        self._is_redraw_due = False
        before = self._lines
        if not self._drawn_for or self._drawn_for != self._conditions():
            # A hidden panel has no size, and would get its old lines back with the old size.
            self._drawn_for = None
            self.refresh()
            return
        self._lines = self._draw_all()
        for y, (old, new) in enumerate(zip(before, self._lines, strict=True)):
            if old != new:
                self._strips.pop(y, None)
                self.refresh(self.size.region.translate((0, y)).crop_size((self.size.width, 1)))

    def render_line(self, y: int) -> Strip:
        if self._drawn_for != (conditions := self._conditions()):
            self._drawn_for, self._lines, self._strips = conditions, self._draw_all(), {}
        if y not in self._strips:
            width, palette = self.size.width, palette_of(self.app.current_theme)
            line = cut(self._lines[y], 0, width)
            self._strips[y] = Strip(segments(line, palette, self.BASE_ROLE), width)
        return self._strips[y]

    def on_focus(self) -> None:
        self.redraw()

    def on_blur(self) -> None:
        self.redraw()

    def on_click(self, event: events.Click) -> None:
        at = event.get_content_offset(self)
        if at is None or at.y >= len(self._lines):
            return
        link = link_at(self._lines[at.y], at.x)
        if link is None:
            self.clicked(at.x, at.y, event.chain > 1)
        elif link in ACTIONS:
            self.send(Perform(ACTIONS[link]))
        else:
            self.link_clicked(link)

    def clicked(self, x: int, y: int, twice: bool) -> None:
        """A click on text that is no link."""

    def link_clicked(self, link: str) -> None:
        """A click on a link of this panel's own, which names no action."""

    def _conditions(self) -> object:
        return self.size, palette_of(self.app.current_theme)

    def _draw_all(self) -> list[Line]:
        width, height = self.size
        try:
            lines = self.draw(width, height)[:height] if width and height else []
        except Exception as error:
            lines = []
            self.send(Failed(error))
        return lines + [[] for _ in range(height - len(lines))]


Drawing = Callable[[int], list[Line]]
"""Lines for a width."""


class Note(Panel):
    """The lines of a drawing; with `height: auto`, as tall as they are."""

    def __init__(self, drawing: Drawing, id: str | None = None) -> None:
        super().__init__(id)
        self._drawing = drawing

    def draw(self, width: int, height: int) -> list[Line]:
        return self._drawing(width)

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        return len(self._drawing(width))

    def redraw_now(self) -> None:
        super().redraw_now()
        width, height = self.size
        # While it is hidden it has no width, and would come back with its old height.
        if self.styles.is_auto_height and (not width or len(self._drawing(width)) != height):
            self.refresh(layout=True)


class Scroller(Panel, can_focus=True):
    """A panel with a cursor that moves through more rows than it can show."""

    WHEEL_ROWS = 3

    def move(self, rows: int) -> None:
        raise NotImplementedError

    def scroll_rows(self, rows: int) -> None:
        """Move the view, and the cursor with it."""
        raise NotImplementedError

    def page_rows(self) -> int:
        return max(self.size.height - 2, 1)

    def handlers(self) -> Handlers:
        return {
            Move.DOWN: partial(self.move, 1),
            Move.UP: partial(self.move, -1),
            Move.PAGE_DOWN: partial(self.scroll_rows, self.page_rows()),
            Move.PAGE_UP: partial(self.scroll_rows, -self.page_rows()),
            Move.TOP: partial(self.move, -(2**40)),
            Move.BOTTOM: partial(self.move, 2**40),
        }

    def on_mouse_scroll_down(self) -> None:
        self.scroll_rows(self.WHEEL_ROWS)

    def on_mouse_scroll_up(self) -> None:
        self.scroll_rows(-self.WHEEL_ROWS)


def clamp(value: int, lowest: int, highest: int) -> int:
    return max(lowest, min(value, highest))
