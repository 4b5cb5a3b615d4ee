"""A tab of pages, each worked out in the background and drawn on one sheet."""

from collections.abc import Callable, Sequence
from functools import partialmethod
from typing import Any

from textual.app import ComposeResult
from textual.widget import Widget

from slimtui.i18n import _
from slimtui.report.words import plain
from slimtui.stores.model import Progress
from slimtui.ui.ink import Line, spread, width_of
from slimtui.ui.widgets.panel import Note, Tab
from slimtui.ui.widgets.sheet import Sheet, SheetPart

Builder = Callable[[Progress], Sequence[SheetPart]]
PATIENCE = 0.015


class PagedTab(Tab):
    PAGES: Sequence[str] = ()

    def __init__(self) -> None:
        super().__init__()
        self.page = 0
        self.sheet = Sheet(moved=self.row_moved)
        self._bar = Note(self._draw_bar)
        self._built_for: object = None
        self._shown_page = -1

    def above(self) -> Sequence[Widget]:
        """What stays in view on every page."""
        return ()

    def page_names(self) -> list[str]:
        return [_(name) for name in self.PAGES]

    def builder(self) -> Builder:
        """The work for the current page. It runs on a thread, so it takes its inputs along."""
        raise NotImplementedError

    def inputs(self) -> object:
        """All that the current page depends on."""
        bench = self.bench
        return bench.workspace, bench.settings, bench.scope

    def open_row(self, row: Any) -> object:
        raise NotImplementedError

    def row_moved(self) -> None:
        """The cursor has moved, or other rows have come."""

    def compose(self) -> ComposeResult:
        yield from self.above()
        yield self._bar
        yield self.sheet

    def take_focus(self, other: bool = False) -> None:
        self.screen.set_focus(self.sheet)

    def sync(self) -> None:
        self._bar.redraw()
        page = self.page
        if (wanted := (page, self.inputs())) == self._built_for:
            return
        self._built_for = wanted

        def show(parts: Sequence[SheetPart]) -> None:
            self.sheet.show(parts, None if page == self._shown_page else 0)
            self._shown_page = page
            self._bar.redraw()
            self.row_moved()

        is_shown = self.slimtui.jobs.start(type(self).__name__, self.builder(), show, PATIENCE)
        if not is_shown and page != self._shown_page:
            self.sheet.show([_("Working it out…")], 0)

    async def on_sheet_chosen(self, event: Sheet.Chosen) -> None:
        await self.slimtui.attempt(lambda: self.open_row(event.row))

    def do_page(self, number: str) -> None:
        self.page = int(number) % len(self.PAGES)
        self.slimtui.main.sync()

    def _step_page(self, way: int) -> None:
        self.do_page(str(self.page + way))

    do_next_page = do_right = partialmethod(_step_page, 1)
    do_previous_page = do_left = partialmethod(_step_page, -1)

    def _draw_bar(self, width: int) -> list[Line]:
        names: Line = [
            (f" {name} ", f"{'title resting' if number == self.page else 'muted'} @page:{number}")
            for number, name in enumerate(self.page_names())
        ]
        text = plain(self.bench.filter.text)
        narrowed: Line = [(f" {text[:30]} ", "badge @filter")] * bool(text)
        first = 0
        while first < self.page and width_of(names[first : self.page + 2] + narrowed) >= width - 1:
            first += 1
        rule: list[Line] = [] if self.is_cramped else [[("─" * width, "faint")]]
        return [spread(names[first:], narrowed, width), *rule]
