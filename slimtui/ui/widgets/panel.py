"""The base of every widget here: it draws lines of ink, and only those in view."""

from collections.abc import Callable
from typing import TYPE_CHECKING, cast

from textual import events
from textual.geometry import Size
from textual.strip import Strip
from textual.widget import Widget

from slimtui.engines.base import BudgetOption
from slimtui.ui.ink import Line, clicked_action, cut, segments

if TYPE_CHECKING:
    from slimtui.ui.app import SlimtuiApp
    from slimtui.ui.bench import Bench

Hint = tuple[str, str]
"""Action ids, space-separated, and a word for them."""


class Part(Widget):
    """A widget that knows the app's state."""

    @property
    def slimtui(self) -> "SlimtuiApp":
        return cast("SlimtuiApp", self.app)

    @property
    def bench(self) -> "Bench":
        return self.slimtui.bench

    @property
    def is_cramped(self) -> bool:
        """Whether the terminal is too short to spend lines on frames and margins."""
        return self.app.size.height < 30


class Tab(Part):
    DEFAULT_CLASSES = "tab"

    def sync(self) -> None:
        """Show the bench's state. It is called often, so it does only what has changed."""
        raise NotImplementedError

    def hints(self) -> list[Hint]:
        raise NotImplementedError

    def take_focus(self, other: bool = False) -> None:
        """Focus the main pane or, with `other`, the one that is not focused."""
        raise NotImplementedError

    def stand_in(self) -> Widget:
        """The widget that gets the actions for which the focused one has no use."""
        return self

    def dial(self) -> BudgetOption | None:
        """The dial that acts on what is in view."""
        return None


class Panel(Part):
    ALLOW_SELECT = False
    GROUND = "text"

    def __init__(self, id: str | None = None) -> None:
        super().__init__(id=id)
        self.auto_links = False
        self._lines: list[Line] = []
        self._strips: dict[int, Strip] = {}
        self._drawn_for: object = None

    def draw(self, width: int, height: int) -> list[Line]:
        raise NotImplementedError

    def redraw(self) -> None:
        """Draw again, and repaint only the lines that differ."""
        before = self._lines
        if self._drawn_for != self._conditions():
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
            width = self.size.width
            line = cut(self._lines[y], 0, width)
            self._strips[y] = Strip(segments(line, self.slimtui.palette, self.GROUND), width)
        return self._strips[y]

    def on_focus(self) -> None:
        self.call_later(self.redraw)

    def on_blur(self) -> None:
        self.call_later(self.redraw)

    async def on_click(self, event: events.Click) -> None:
        at = event.get_content_offset(self)
        if at is None or at.y >= len(self._lines):
            return
        if action := clicked_action(self._lines[at.y], at.x):
            await self.slimtui.perform(action, self)
        else:
            self.clicked(at.x, at.y, event.chain > 1)

    def clicked(self, x: int, y: int, twice: bool) -> None:
        """A click on text that names no action."""

    def _conditions(self) -> object:
        return self.size, self.slimtui.palette

    def _draw_all(self) -> list[Line]:
        width, height = self.size
        lines = self.draw(width, height)[:height] if width and height else []
        return lines + [[] for _ in range(height - len(lines))]


class Note(Panel):
    """The lines that a function draws; with `height: auto`, as tall as they are."""

    def __init__(self, drawing: Callable[[int], list[Line]], id: str | None = None) -> None:
        super().__init__(id)
        self._drawing = drawing

    def draw(self, width: int, height: int) -> list[Line]:
        return self._drawing(width)

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        return len(self._drawing(width))

    def redraw(self) -> None:
        super().redraw()
        width, height = self.size
        if width and self.styles.is_auto_height and len(self._drawing(width)) != height:
            self.refresh(layout=True)


class Scroller(Panel, can_focus=True):
    """A panel with a cursor that moves through more rows than it can show."""

    WHEEL_ROWS = 3

    def move(self, rows: int) -> None:
        raise NotImplementedError

    def roll(self, rows: int) -> None:
        """Move the view, and the cursor with it."""
        raise NotImplementedError

    def do_down(self) -> None:
        self.move(1)

    def do_up(self) -> None:
        self.move(-1)

    def do_page_down(self) -> None:
        self.roll(self.page_rows())

    def do_page_up(self) -> None:
        self.roll(-self.page_rows())

    def do_top(self) -> None:
        self.move(-(2**40))

    def do_bottom(self) -> None:
        self.move(2**40)

    def page_rows(self) -> int:
        return max(self.size.height - 2, 1)

    def on_mouse_scroll_down(self) -> None:
        self.roll(self.WHEEL_ROWS)

    def on_mouse_scroll_up(self) -> None:
        self.roll(-self.WHEEL_ROWS)


def clamp(value: int, lowest: int, highest: int) -> int:
    return max(lowest, min(value, highest))
