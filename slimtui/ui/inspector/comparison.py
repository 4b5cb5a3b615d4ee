"""Original and slimmed in one scroll, with a cursor, folds and the minimap."""

from collections.abc import Callable, Sequence

from textual import events
from textual.message import Message

from slimtui.engines.result import Fate, Slimmed, Span
from slimtui.engines.text.ranges import Ranges, lines_with
from slimtui.report.comparison.rows import ComparisonRow, RowMap
from slimtui.ui.actions import Shared
from slimtui.ui.inspector import minimap
from slimtui.ui.inspector.numbering import NumberedText
from slimtui.ui.inspector.painter import NARROWEST_SPLIT, Painter
from slimtui.ui.inspector.prefix import find_shared_prefix
from slimtui.ui.lines import Line, cut, under_cursor
from slimtui.ui.messages import Perform
from slimtui.ui.preferences import Preferences
from slimtui.ui.widgets.panel import Scroller, clamp

SIDEWAYS_STEP = 16
JUMP_CONTEXT = 3
MOST_LOST_SHOWN = 300
MOST_REVEALED = 40


class Comparison(Scroller):
    class Moved(Message):
        """The cursor's row is another, or is drawn otherwise."""

    def __init__(self, preferences: Preferences) -> None:
        super().__init__("comparison")
        self.preferences = preferences
        self.in_output_order = False
        self.all_unfolded = False
        self.is_blank = False
        """Whether there is nothing to compare."""
        self._heading_height = 1
        self.open_text(NumberedText([""]))

    def open_text(self, text: NumberedText) -> None:
        """Start on another text, which shows as it is until `show` brings its slimming."""
        self.painter = Painter(text, find_shared_prefix(text))
        self.spans: Sequence[Span] = [Span(Fate.KEPT, 0, len(text), 0)]
        self.changed_lines = Ranges()
        """Those whose fate the last change of settings moved."""
        self._omitted = self._referenced = self._revealed = Ranges()
        self._folds_prefix: bool | None = None
        self._rows = RowMap(self.spans)
        self._painted: dict[int, list[Line]] = {}
        self._painted_for: object = None
        self._cursor = self._top = 0
        self._is_jumping = False
        self._wanted_character: int | None = None
        self._in_view: list[int] = []
        """The row on each line of the screen."""
        self.line = 0
        """The original line under the cursor."""

    def show(self, slimmed: Slimmed, before: Slimmed | None) -> None:
        """Show a slimming of the open text, marking what differs from `before`."""
        painter, spans = self.painter, slimmed.spans
        painter.slimmed, old_spans = slimmed, before.spans if before else spans
        if spans is self.spans and old_spans is spans and not self.changed_lines:
            self.repaint()
            return
        self.spans, self._referenced = spans, lines_with(Fate.REFERENCED, spans)
        self._omitted, was_omitted = (lines_with(Fate.OMITTED, s) for s in (spans, old_spans))
        kept, was_kept = (lines_with(Fate.KEPT, s) for s in (spans, old_spans))
        painter.gained, painter.lost = was_omitted - self._omitted, self._omitted - was_omitted
        self.changed_lines = painter.gained | painter.lost | (kept - was_kept) | (was_kept - kept)
        self._rebuild([(self.line, self.line + 1)])

    def repaint(self) -> None:
        """Call after changing the painter."""
        self._painted_for = None
        self.redraw()
        self.send(self.Moved())

    @property
    def row(self) -> ComparisonRow:
        return self._rows[self._cursor]

    def go_to(self, line: int, reveal: int = 0) -> None:
        """Put the cursor on a line, unfolding at least `reveal` lines from there."""
        self.line = clamp(line, 0, len(self.painter.text) - 1)
        if reveal:
            stop = self.line + min(reveal, MOST_REVEALED)
            self._revealed |= [(self.line - JUMP_CONTEXT, stop + JUMP_CONTEXT)]
            self._rebuild()
        self._cursor = self._rows.index_of(self.line)
        self._is_jumping = bool(reveal) or self._cursor not in self._in_view[: -JUMP_CONTEXT - 1]
        self.redraw()
        self.send(self.Moved())

    def show_character(self, character: int) -> None:
        """Scroll sideways, if that is needed to see this character of the cursor's line."""
        self._wanted_character = character
        self.repaint()

    def _shift_to(self, character: int, width: int) -> None:
        painter = self.painter
        column, room = painter.column_of(self.line, character), painter.text_width(width)
        reach = room * max(painter.wrap_to, 1) - SIDEWAYS_STEP
        if not painter.shift <= column < painter.shift + reach:
            painter.shift = 0 if column < reach else column - room // 3

    def toggle_fold(self) -> None:
        span = self.row.span
        if span.fate is Fate.KEPT:
            return
        whole = Ranges([(span.start, span.stop)])
        first, last = self._rows.index_of(span.start), self._rows.index_of(span.stop - 1)
        if last - first < span.stop - 1 - span.start:
            self._revealed |= whole
        else:
            if self.all_unfolded:
                self._revealed = Ranges([(0, len(self.painter.text))])
            self._revealed -= whole
            self.painter.lost -= whole
            self.all_unfolded, self.line = False, span.start
        self._rebuild()

    def toggle_all_folds(self) -> None:
        self.all_unfolded = not self.all_unfolded
        self._revealed = Ranges()
        self._rebuild()

    def toggle_order(self) -> None:
        self.in_output_order = not self.in_output_order
        self._rebuild()

    def toggle_prefix(self) -> None:
        self._folds_prefix = not self.painter.folds_prefix
        self.repaint()

    def shift_left(self) -> None:
        self.painter.shift = max(self.painter.shift - SIDEWAYS_STEP, 0)
        self.repaint()

    def shift_right(self) -> None:
        lines = self.painter.text.lines
        rows = [self._rows[index] for index in self._in_view]
        texts = [text for row in rows for text in (lines[row.line], *row.span.output[:1])]
        # A character may take two cells.
        reach = max((len(text) * (1 if text.isascii() else 2) for text in texts), default=0)
        if self.painter.shift + 2 * SIDEWAYS_STEP < reach:
            self.painter.shift += SIDEWAYS_STEP
            self.repaint()

    def on_mouse_scroll_left(self) -> None:
        self.shift_left()

    def on_mouse_scroll_right(self) -> None:
        self.shift_right()

    def move(self, rows: int) -> None:
        self._cursor = clamp(self._cursor + rows, 0, len(self._rows) - 1)
        self.line = self.row.line
        self.redraw()
        self.send(self.Moved())

    def scroll_rows(self, rows: int) -> None:
        self._top += rows
        self.move(rows)

    def page_rows(self) -> int:
        return max(len(set(self._in_view)) - 1, 1)

    def on_mouse_down(self, event: events.MouseDown) -> None:
        self.on_mouse_move(event)

    def on_mouse_move(self, event: events.MouseMove | events.MouseDown) -> None:
        at = event.get_content_offset(self)
        y = at.y - self._heading_height if at else -1
        if event.button != 1 or not at or y < 0:
            return
        if at.x >= self.size.width - minimap.WIDTH:
            height = self.size.height - self._heading_height - 1
            self.go_to(minimap.lines_at(y, height, len(self.painter.text))[0])
        elif y < len(self._in_view):
            self.move(self._in_view[y] - self._cursor)

    def clicked(self, x: int, y: int, twice: bool) -> None:
        if twice and x < self.size.width - minimap.WIDTH:
            self.send(Perform(Shared.OPEN))

    def draw(self, width: int, height: int) -> list[Line]:
        if self.is_blank:
            return []
        painter, preferences = self.painter, self.preferences
        width -= minimap.WIDTH
        wide = width >= NARROWEST_SPLIT if preferences.layout == "auto" else width > 40
        painter.two_sides = wide and preferences.layout != "single"
        is_chosen = self._folds_prefix is not None
        painter.folds_prefix = (
            bool(self._folds_prefix) if is_chosen else painter.needs_folding(width)
        )
        heading = painter.heading(width)
        self._heading_height, height = len(heading), max(height - len(heading) - 1, 1)
        painter.wrap_to = max(height // 2, 1) if preferences.wrap else 0
        if self._wanted_character is not None:
            self._shift_to(self._wanted_character, width)
            self._wanted_character = None
        conditions = (width, painter.two_sides, painter.wrap_to, painter.shift)
        if conditions != self._painted_for or len(self._painted) > 20 * height:
            self._painted_for, self._painted = conditions, {}

        def painted(index: int) -> list[Line]:
            if index not in self._painted:
                self._painted[index] = painter.paint(self._rows[index], width)
            return self._painted[index]

        self._scroll_to_cursor(lambda index: len(painted(index)), height)
        lines: list[Line] = []
        self._in_view = []
        for index in range(self._top, min(self._top + height, len(self._rows))):
            shown = painted(index)[: height - len(lines)] if len(lines) < height else []
            is_cursor = index == self._cursor
            lines += [under_cursor(line, self.has_focus) if is_cursor else line for line in shown]
            self._in_view += [index] * len(shown)
        lines += [cut([], 0, width)] * (height - len(lines))
        last = self._rows[self._in_view[-1]]
        overview = minimap.draw_minimap(
            painter.slimmed.heat() if painter.slimmed else b"",
            self._omitted,
            self._referenced,
            painter.flagged,
            range(self._rows[self._top].line, last.line + max(last.lines, 1)),
            len(painter.text),
            height,
        )
        body = [line + edge for line, edge in zip(lines, overview, strict=True)]
        signed = (line for index in set(self._in_view) for line in painted(index))
        return [*heading, *body, painter.legend(signed, width)]

    def _scroll_to_cursor(self, height_of: Callable[[int], int], height: int) -> None:
        def top_that_ends_with(index: int) -> int:
            room = height - height_of(index)
            while index and (room := room - height_of(index - 1)) >= 0:
                index -= 1
            return index

        if self._is_jumping:
            self._top, self._is_jumping = self._cursor - height // 3, False
        self._top = clamp(self._top, max(self._cursor - height, 0), self._cursor)
        if sum(map(height_of, range(self._top, self._cursor + 1))) > height:
            self._top = top_that_ends_with(self._cursor)
        if self._top + height > len(self._rows):
            self._top = min(self._top, top_that_ends_with(len(self._rows) - 1))

    def _rebuild(self, also_shown: Sequence[tuple[int, int]] = ()) -> None:
        """Map the rows anew, leaving the cursor on its line and at its height on the screen."""
        spans = sorted(self.spans, key=lambda span: span.at) if self.in_output_order else self.spans
        lost = self.painter.lost if len(self.painter.lost) <= MOST_LOST_SHOWN else Ranges()
        revealed = None if self.all_unfolded else self._revealed | lost | also_shown
        below_top, is_at_start = self._cursor - self._top, not (self._top or self.line)
        self._rows, self._in_view = RowMap(spans, revealed), []
        self._cursor = self._rows.index_of(self.line)
        self._top = 0 if is_at_start else self._cursor - below_top
        self.repaint()
