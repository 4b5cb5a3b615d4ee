"""The list of results: sorted, filtered, and marked with what the settings do to each."""

from collections.abc import Callable, Sequence
from typing import Any

from slimtui.i18n import N_, _
from slimtui.ledger.selection import Selection
from slimtui.report.table import Column, Table
from slimtui.report.words import short_count, short_id
from slimtui.stores.model import Result
from slimtui.ui.widgets.sheet import Sheet

SORTS = {
    "size": N_("size"),
    "saving": N_("saving"),
    "findings": N_("findings"),
    "tool": N_("tool"),
    "type": N_("type"),
    "outcome": N_("outcome"),
    "session": N_("session"),
    "subject": N_("call"),
}
_LARGEST_FIRST = ("size", "saving", "findings")
_FOLLOW_SETTINGS = ("saving", "findings", "outcome")


class ResultList(Sheet):
    def __init__(self, selection: Selection, moved: Callable[[], None]) -> None:
        super().__init__("results", gap=1, moved=moved)
        self.selection = selection
        self.rows: Sequence[Result] = selection.results
        self._sort, self._reversed = "size", False
        self._listed_for: object = None
        self._shown: list[str] = []

    @property
    def caption(self) -> str:
        size = _("results: {count}").format(count=f"{len(self.rows):,}")
        words = (self.selection.title, self.bench.filter.text, size)
        return " · ".join(filter(None, words))

    def sync(self, wanted: Result | None) -> None:
        """Bring the rows up to date, with the cursor on `wanted` if that is among them."""
        bench = self.bench
        predicted = bench.audit if self._sort in _FOLLOW_SETTINGS else bench.audit is None
        conditions = (self.selection, bench.scope, self._sort, self._reversed, id(predicted))
        if conditions != self._listed_for:
            self._listed_for, self.rows = conditions, self._arrange()
        elif wanted is self.row:
            self.redraw()
            return
        place = next((i for i, row in enumerate(self.rows) if wanted and row.key == wanted.key), 0)
        self.show([Table("", self._columns(), self.rows)], place)

    def sort(self, name: str = "", reverse: bool = False) -> None:
        """By `name`, else by the next column; or the same way, reversed."""
        names = list(SORTS)
        if reverse or name == self._sort:
            self._reversed = not self._reversed
        else:
            self._sort = name or names[(names.index(self._sort) + 1) % len(names)]
            self._reversed = False

    def column_name(self, index: int) -> str:
        return self._shown[index]

    def _arrange(self) -> Sequence[Result]:
        scope, rows = self.bench.scope, self.selection.results
        if self.bench.filter.text:
            ids = {s.id for s in self.bench.store.sessions if scope.has_session(s)}
            rows = [row for row in rows if row.session_id in ids and scope.has_result(row)]
        if self._sort == "size":
            return rows[::-1] if self._reversed else rows
        falling = (self._sort in _LARGEST_FIRST) != self._reversed
        return sorted(rows, key=self._values()[self._sort], reverse=falling)

    def _values(self) -> dict[str, Callable[[Result], Any]]:
        bench = self.bench

        def predicted(read: Callable[[Any], Any], pending: object) -> Callable[[Result], Any]:
            return lambda row: read(p) if (p := bench.predictions.get(row)) else pending

        # A lone file is measured only after it is on the screen.
        is_lone = bench.store.agent == "file"
        return {
            "tool": lambda row: row.call.tool,
            "size": predicted(lambda p: p.tokens_in, 0)
            if is_lone
            else lambda r: r.text_stats.tokens,
            "saving": predicted(lambda p: p.saving, -1),
            "findings": predicted(lambda p: len(p.findings), 0),
            "subject": lambda row: row.call.subject,
            "type": predicted(lambda p: p.result.text_stats.content_type, ""),
            "outcome": predicted(lambda p: p.outcome, ""),
            "session": lambda row: short_id(row.session_id),
        }

    def _columns(self) -> list[Column[Result]]:
        values = self._values()
        arrow = "↓" if (self._sort in _LARGEST_FIRST) != self._reversed else "↑"
        titles = {name: _(title) for name, title in SORTS.items()} | {"findings": "!"}
        titles[self._sort] += arrow

        def column(
            name: str, show: Callable[[Any], str] | None, tone: str, **more: bool
        ) -> Column[Result]:
            return Column(titles[name], values[name], show, tone=lambda _row: tone, **more)

        columns = {
            "tool": column("tool", None, "accent"),
            "size": column("size", short_count, ""),
            "saving": column(
                "saving", lambda s: f"{s:.0%}" if s > 0 else "…" if s else "–", "good"
            ),
            "findings": column("findings", lambda n: str(n or ""), "bad strong"),
            "subject": column("subject", None, "", stretch=True),
        }
        for name in ("type", "outcome", "session"):
            columns[name] = column(name, None, "muted", optional=name != self._sort)
        self._shown = list(columns)
        return list(columns.values())
