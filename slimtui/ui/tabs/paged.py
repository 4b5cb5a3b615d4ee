"""A tab of pages, each worked out in the background and shown in one table view."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from textual.app import ComposeResult
from textual.message import Message
from textual.widget import Widget

from slimtui.i18n import _
from slimtui.report.table import Table
from slimtui.report.words import plain
from slimtui.stores.model import Progress
from slimtui.ui.actions import AppAction, Handlers, PageAction, Shared
from slimtui.ui.jobs import Jobs
from slimtui.ui.lines import Line, spread, width_of
from slimtui.ui.messages import Failed, ViewChanged
from slimtui.ui.state import AppState
from slimtui.ui.widgets.panel import Panel
from slimtui.ui.widgets.tab import Tab
from slimtui.ui.widgets.table_view import TableView, ViewSection

Builder = Callable[[Progress], Sequence[ViewSection]]
PATIENCE = 0.015


class PageBar(Panel):
    @dataclass(eq=False, repr=False)
    class Chosen(Message):
        page: int

    def __init__(self) -> None:
        super().__init__()
        self._names: Sequence[str] = ()
        self._page, self._filter = 0, ""

    def show(self, names: Sequence[str], page: int, filter_text: str) -> None:
        self._names, self._page, self._filter = names, page, plain(filter_text)
        self.redraw()

    def get_content_height(self, container: object, viewport: object, width: int) -> int:
        return 1 if self.is_cramped else 2

    def link_clicked(self, link: str) -> None:
        self.send(self.Chosen(int(link)))

    def draw(self, width: int, height: int) -> list[Line]:
        page = self._page
        names: Line = [
            (f" {name} ", f"{'title resting' if number == page else 'muted'} @{number}")
            for number, name in enumerate(self._names)
        ]
        badge = [(f" {self._filter[:30]} ", f"badge {AppAction.FILTER.link}")] * bool(self._filter)
        first = 0
        while first < page and width_of(names[first : page + 2] + badge) >= width - 1:
            first += 1
        return [spread(names[first:], badge, width), [("─" * width, "faint")]]


class PagedTab(Tab):
    PAGES: Sequence[str] = ()

    def __init__(self, state: AppState, jobs: Jobs) -> None:
        super().__init__(state, jobs)
        self.page = 0
        self.table = TableView()
        self._bar = PageBar()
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
        return (
            self.state.store,
            self.state.config,
            self.state.workspace.settings_by_home,
            self.state.scope,
        )

    def open_row(self, row: Any) -> None:
        raise NotImplementedError

    def first_row(self) -> int:
        """The row for the cursor when the page has been built; with 0 it stays where it is."""
        return 0

    def row_changed(self) -> None:
        """The cursor has moved, or other rows have come."""

    def compose(self) -> ComposeResult:
        yield from (*self.above(), self._bar, self.table)

    def on_mount(self) -> None:
        if self.display:
            self.take_focus()

    def take_focus(self, other: bool = False) -> None:
        self.screen.set_focus(self.table)

    def show(self, state: AppState) -> None:
        self.state = state
        self.show_bar()
        page = self.page
        if (wanted := (page, self.inputs(), state.filter.text)) == self._built_for:
            return
        self._built_for = wanted

        def done(parts: Sequence[ViewSection]) -> None:
            self.table.show(parts, None if page == self._shown_page else 0)
            self.table.put_cursor(self.first_row() or None)
            self._shown_page = page
            self.row_changed()

        is_empty = state.scope.keys is not None and not state.scope.keys
        build: Builder = (lambda _progress: [state.no_match]) if is_empty else self.builder()
        work = partial(_without_zero_columns, build)
        is_shown = self.jobs.start(type(self).__name__, work, done, PATIENCE)
        if not is_shown and page != self._shown_page:
            self._shown_page = -1
            self.table.show([_("Working it out…")], 0)
            self.row_changed()

    def show_bar(self) -> None:
        self._bar.show(self.page_names(), self.page, self.state.filter.text)

    def turn_to(self, page: int) -> None:
        self.page, self.table.sort = page % len(self.page_names()), None
        self.show(self.state)
        self.send(ViewChanged())

    def handlers(self) -> Handlers:
        onward, back = partial(self.turn_to, self.page + 1), partial(self.turn_to, self.page - 1)
        return {
            **self.table.handlers(),
            PageAction.NEXT_PAGE: onward,
            PageAction.PREVIOUS_PAGE: back,
            Shared.RIGHT: onward,
            Shared.LEFT: back,
        }

    def on_page_bar_chosen(self, message: PageBar.Chosen) -> None:
        self.turn_to(message.page)

    def on_table_view_moved(self) -> None:
        self.row_changed()

    def on_table_view_chosen(self, message: TableView.Chosen) -> None:
        try:
            self.open_row(message.row)
        except Exception as error:
            self.send(Failed(error))


def _without_zero_columns(build: Builder, progress: Progress) -> list[ViewSection]:
    """A table that has nothing but zeros keeps them, since they are its answer."""
    parts = list(build(progress))
    for position, part in enumerate(parts):
        if isinstance(part, Table):
            shorter = part.without_zero_columns()
            parts[position] = shorter if any(column.show for column in shorter.columns) else part
    return parts
