"""The list of results: sorted, filtered, and marked with what the settings do to each."""

import time
from collections.abc import Callable, Mapping, Sequence
from itertools import takewhile
from typing import Any

from textual.content import Content

from slimtui.i18n import _
from slimtui.ledger.selection import Selection, within
from slimtui.report.paths import is_about_a_file, short_subject
from slimtui.report.table import Column, Table
from slimtui.report.words import count, plain, short_count, short_id
from slimtui.stores.model import Progress, Result, Store
from slimtui.ui.jobs import Jobs
from slimtui.ui.state import AppState
from slimtui.ui.widgets.table_view import Sort, TableView
lazy from slimtui.ledger.figures import Prediction
lazy from slimtui.report.ledger.tables import OUTCOME_NAMES

WIDEST_TOOL = 10
EARLY_SECONDS = 0.15


class ResultList(TableView):
    DEFAULT_CLASSES = "framed"

    def __init__(self, jobs: Jobs) -> None:
        super().__init__("results", gap=1)
        self.sort = self.given_order = Sort(0, _("size"), is_falling=True)
        self._jobs = jobs
        self._listed_for: object = None
        self._listed: Sequence[Result] = ()
        self._predictions: object = None
        self._settings: object = None
        self._early: dict[Result, Prediction] = {}
        """For rows in view, while the whole store's predictions are still to come."""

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
        if (
            is_new
            or state.predictions is not self._predictions
            or state.workspace.settings_by_home != self._settings
        ):
            if state.workspace.settings_by_home != self._settings:
                self._early = {}
            self._predictions, self._settings = state.predictions, state.workspace.settings_by_home
            self._show_table(state)
        elif wanted is self.row:
            return
        key = wanted and wanted.key
        positions = (
            position for position, row in enumerate(self.rows if key else ()) if row.key == key
        )
        self.put_cursor(next(positions, 0 if is_new else None))
        self.predict_rows_in_view(state)

    def predict_rows_in_view(self, state: AppState) -> None:
        """A few at a time, so that the first figures come soon."""
        height = self.app.size.height
        near = self.rows[max(self.cursor - height, 0) : self.cursor + height]
        is_current = state.predicted_for == state.workspace.settings_by_home
        missing = [] if is_current else [row for row in near if row not in self._early]

        def work(progress: Progress) -> dict[Result, Prediction]:
            found: dict[Result, Prediction] = {}
            stop = time.monotonic() + EARLY_SECONDS
            for result in takewhile(lambda _row: not found or time.monotonic() < stop, missing):
                progress(0, 1)
                found[result] = state.predictor().predict(
                    result, state.workspace.settings_for(result)
                )
            return found

        def done(found: dict[Result, Prediction]) -> None:
            self._early |= found
            self._show_table(state)
            self.predict_rows_in_view(state)

        if missing and not state.store.is_plain_text:
            self._jobs.start("rows", work, done)
        else:
            self._jobs.cancel("rows")

    def _show_table(self, state: AppState) -> None:
        """Figures for earlier settings stay, dimmed, until the new ones have come."""
        current = (
            state.predictions
            if state.predicted_for == state.workspace.settings_by_home
            else self._early
        )
        columns = _columns(current, state.predictions, state.store)
        self.show([Table("", columns, self._listed)])


def _columns(
    current: Mapping[Result, Prediction],
    earlier: Mapping[Result, Prediction],
    store: Store,
) -> list[Column[Result]]:
    def predicted(read: Callable[[Prediction], Any], pending: object) -> Callable[[Result], Any]:
        return lambda row: read(p) if (p := current.get(row) or earlier.get(row)) else pending

    def once_current(name: str) -> Callable[[Result], str]:
        return lambda row: name if row in current else "muted"

    def tone(name: str) -> Callable[[Result], str]:
        return lambda _row: name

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
    """A long name, as of an MCP tool, would take the room of every row's call."""
    tool = result.call.tool
    return tool if len(tool) <= WIDEST_TOOL else f"…{tool[1 - WIDEST_TOOL :]}"


def _outcome(prediction: Prediction) -> str:
    return _(OUTCOME_NAMES[prediction.outcome])


def _saving(share: float | None) -> str:
    return "…" if share is None else f"{share:.0%}" if share > 0 else "–"
