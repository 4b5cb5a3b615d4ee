"""The list of results: sorted, filtered, and marked with what the settings do to each."""

from collections.abc import Callable, Sequence
from typing import Any

from textual.content import Content

from slimtui.i18n import _
from slimtui.ledger.selection import Selection, within
from slimtui.report.paths import is_about_a_file, short_subject
from slimtui.report.table import Column, Table
from slimtui.report.words import count, plain, short_count, short_id
from slimtui.stores.model import Result
from slimtui.ui.state import AppState
from slimtui.ui.widgets.table_view import Sort, TableView
lazy from slimtui.ledger.figures import Prediction
lazy from slimtui.report.ledger.tables import OUTCOME_NAMES

WIDEST_TOOL = 10


class ResultList(TableView):
    DEFAULT_CLASSES = "framed"

    def __init__(self) -> None:
        super().__init__("results", gap=1)
        self.sort = self.given_order = Sort(0, _("size"), is_falling=True)
        self._listed_for: object = None
        self._listed: Sequence[Result] = ()
        self._predictions: object = None
        self._is_current = False

    def show_results(self, selection: Selection, state: AppState, wanted: Result | None) -> None:
        """The cursor goes to `wanted` if that is among the rows, else to the first."""
        is_new = self._listed_for != (selection, state.scope, state.filter.text)
        if is_new:
            self._listed_for = selection, state.scope, state.filter.text
            self._listed = selection.results
            if state.filter.text:
                self._listed = within(state.scope, selection.results, state.store)
            size = _("results: {count}").format(count=count(len(self._listed)))
            caption = " · ".join(filter(None, (selection.title, state.filter.text, size)))
            self.border_title = Content(plain(caption))
        is_current = state.predicted_for == state.workspace.settings_by_home
        if is_new or state.predictions is not self._predictions or is_current != self._is_current:
            self._predictions, self._is_current = state.predictions, is_current
            self.show([Table("", _columns(state, is_current), self._listed)])
        elif wanted is self.row:
            return
        key = wanted and wanted.key
        found = (index for index, row in enumerate(self.rows if key else ()) if row.key == key)
        self.put_cursor(next(found, 0 if is_new else None))


def _columns(state: AppState, is_current: bool) -> list[Column[Result]]:
    """Figures for earlier settings stay, dimmed, until the new ones have come."""
    store = state.store

    def predicted(read: Callable[[Prediction], Any], pending: object) -> Callable[[Result], Any]:
        return lambda row: read(found) if (found := state.predictions.get(row)) else pending

    def tone(name: str) -> Callable[[Result], str]:
        return lambda _row: name

    def once_current(name: str) -> Callable[[Result], str]:
        return tone(name if is_current else "muted")

    def extra(title: str, value: Callable[[Result], Any]) -> Column[Result]:
        return Column(title, value, optional=True, tone=tone("muted"))

    def size(result: Result) -> int:
        return result.text_stats.tokens

    # A lone file is measured only after it is on the screen.
    measured_later = predicted(lambda p: p.tokens_in, 0)
    agent: Column[Result] = Column(_("agent"), lambda row: row.home.agent, tone=tone("muted"))
    return [
        *[agent] * (len(store.homes) > 1),
        Column(_("tool"), _short_tool, tone=tone("accent")),
        Column(_("size"), measured_later if store.is_plain_text else size, short_count),
        Column(
            _("saving"), predicted(lambda p: p.saving, None), _saving, tone=once_current("good")
        ),
        Column(
            "!",
            predicted(lambda p: len(p.findings), 0),
            lambda number: str(number or ""),
            tone=once_current("bad strong"),
        ),
        Column(
            _("call"),
            lambda row: short_subject(row, row.project),
            stretch=True,
            keeps_end=is_about_a_file,
        ),
        extra(_("type"), predicted(lambda p: p.result.text_stats.content_type, "")),
        extra(_("outcome"), predicted(_outcome, "")),
        extra(_("session"), lambda row: short_id(row.session_id)),
    ]


def _short_tool(result: Result) -> str:
    """Without an MCP server's name: a long one would take the room of every row's call."""
    tool = result.call.tool.rpartition("__")[2]
    return tool if len(tool) <= WIDEST_TOOL else f"{tool[: WIDEST_TOOL - 1]}…"


def _outcome(prediction: Prediction) -> str:
    return _(OUTCOME_NAMES[prediction.outcome])


def _saving(share: float | None) -> str:
    return "…" if share is None else f"{share:.0%}" if share > 0 else "–"
