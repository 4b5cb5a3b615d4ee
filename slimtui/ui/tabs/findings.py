"""The Findings tab: each finding, with the hidden lines beside the step that needed them."""

from collections.abc import Sequence
from functools import lru_cache, partial
from itertools import zip_longest

from textual.app import ComposeResult

from slimtui.engines.base import BudgetOption
from slimtui.errors import SlimtuiError
from slimtui.i18n import _
from slimtui.ledger.figures import Totals
from slimtui.ledger.findings import Finding, Kind
from slimtui.report.charts import Sentence
from slimtui.report.comparison.subject import is_read, result_subject
from slimtui.report.findings import CAVEAT, KIND_NAMES, call_name, findings_table, sentence
from slimtui.report.ledger.strip import PENDING
from slimtui.report.paths import from_project
from slimtui.report.words import count, plain
from slimtui.stores.model import Home, Progress, Result
from slimtui.ui.actions import AppAction, SettingsAction, Shared, SortAction
from slimtui.ui.inspector.numbering import NumberedText
from slimtui.ui.jobs import Jobs
from slimtui.ui.lines import Line, fit, indented, paragraph
from slimtui.ui.messages import InspectSubject, ViewChanged
from slimtui.ui.state import AppState
from slimtui.ui.tabs.paged import PATIENCE, Builder, PagedTab
from slimtui.ui.widgets.hints import Hint
from slimtui.ui.widgets.panel import Note, clamp
from slimtui.ui.widgets.table_view import ViewSection

FEWEST_LINES = 3
OTHER_LINES = 8
"""Of the tab, beside the list's rows and the evidence."""
LONGEST_SHOWN = 400


class FindingsTab(PagedTab):
    def __init__(self, state: AppState, jobs: Jobs) -> None:
        super().__init__(state, jobs)
        self._detail = Note(self._draw_detail)
        self._counts: dict[Kind, int] | None = None
        """Of the kinds that have a page: those that occur, and the one in view."""

    def page_names(self) -> list[str]:
        counts = self._counts
        everything = f"{_('all')} {PENDING if counts is None else count(sum(counts.values()))}"
        return [everything, *(f"{_(KIND_NAMES[k])} {count(n)}" for k, n in (counts or {}).items())]

    @property
    def _kind(self) -> Kind | None:
        return [None, *(self._counts or ())][self.page]

    def compose(self) -> ComposeResult:
        yield from super().compose()
        yield self._detail

    def hints(self) -> list[Hint]:
        return [
            Hint(_("go to the lines"), Shared.OPEN),
            Hint(_("kind"), Shared.LEFT, Shared.RIGHT),
            Hint(_("budget"), SettingsAction.BUDGET_UP, SettingsAction.BUDGET_DOWN),
            Hint(_("engine"), SettingsAction.ENGINE),
            Hint(_("filter"), AppAction.FILTER),
            Hint(_("sort"), SortAction.SORT),
        ]

    def home_in_view(self) -> Home | None:
        return finding.result.home if (finding := self.table.row) else None

    def active_budget(self) -> BudgetOption | None:
        finding = self.table.row
        return self.state.engine.budget_option_for(finding.result.origin) if finding else None

    def show(self, state: AppState) -> None:
        super().show(state)
        totals = partial(_totals, state)
        self.jobs.update("counts", self.inputs(), totals, self._show_counts, PATIENCE)

    def builder(self) -> Builder:
        state, kind = self.state, self._kind

        def build(progress: Progress) -> Sequence[ViewSection]:
            forecast = state.forecast_in_scope(progress)
            findings = [finding for finding in forecast.findings if kind in (None, finding.kind)]
            if not (findings or forecast.totals.hiddenTokens):
                nothing = _("These settings hide nothing, so nothing was missed.")
                offer = _("{key} tries an engine that cuts, and lists here what it would lose.")
                offer = offer.format(key=state.keys.label(SettingsAction.ENGINE))
                return [[Sentence(nothing, "good"), Sentence(offer, "muted")]]
            if not findings:
                return [_("These settings give no finding here.")]
            return [findings_table(findings, is_brief=True)]

        return build

    def on_resize(self) -> None:
        self._detail.redraw()

    def row_changed(self) -> None:
        self._detail.redraw()
        self.send(ViewChanged())

    def open_row(self, row: Finding) -> None:
        self.send(InspectSubject(result_subject(row.result, self.state.predictor), row.lines))

    def _show_counts(self, totals: Totals) -> None:
        shown = self._kind
        self._counts = {k: totals.count_of(k) for k in Kind if totals.count_of(k) or k is shown}
        self.page = [None, *self._counts].index(shown)
        self.show(self.state)

    def _draw_detail(self, width: int) -> list[Line]:
        finding: Finding | None = self.table.row
        if finding is None:
            return []
        # It takes the lines that a short list leaves free.
        spare = self.size.height - len(self.table.rows) - OTHER_LINES
        shown = max(spare, FEWEST_LINES if self.is_cramped else self.size.height // 5)
        try:
            hidden, needed = _hidden_side(finding, shown), _later_side(finding, shown)
        except SlimtuiError as error:
            hidden, needed = [[(plain(str(error)), "bad")]], []
        half = (width - 5) // 2 if needed else width - 2
        lines = paragraph(sentence(finding), width - 2, "strong")
        for _y, left, right in zip_longest(range(shown + 1), hidden, needed):
            divider = (" │ " * bool(needed), "faint")
            lines.append([*fit(left or [], half), divider, *fit(right or [], half)])
        lines += [] if self.is_cramped else paragraph(_(CAVEAT), width - 2, "muted")
        return [[("─" * width, "faint")], *indented(lines)]


def _totals(state: AppState, progress: Progress) -> Totals:
    return state.forecast_in_scope(progress).totals


def _hidden_side(finding: Finding, most: int) -> list[Line]:
    """The finding's lines among their neighbours; if it has none, the start of the result."""
    text, own = _text_of(finding.result), set(finding.lines)
    first = finding.shown or next(iter(finding.lines), 0)
    start = clamp(first - most // 3, 0, len(text) - most)
    lines: list[Line] = [[(plain(call_name(finding.result)), "title")]]
    for index in range(start, min(start + most, len(text))):
        body = plain(from_project(text.body(index)[:LONGEST_SHOWN], finding.result.project))
        tone = "bad" if index in own else "muted" if own else ""
        lines.append([(f"{text.label(index):>5} ", "muted"), (body, tone)])
    return lines


@lru_cache(maxsize=1)
def _text_of(result: Result) -> NumberedText:
    return NumberedText("\n".join(result.text.load()).split("\n"), is_read(result))


def _later_side(finding: Finding, most: int) -> list[Line]:
    """What the other call aimed at, or else what it returned."""
    later, needed = finding.later, finding.needed
    if later is None:
        return []
    texts = [*(change.old_text for change in later.details().changes), later.call.subject]
    aimed_at = next((text for text in texts if needed in text), needed) if needed else ""
    lines = (aimed_at or "\n".join(later.text.load())).split("\n")
    start = next((index for index, text in enumerate(lines) if needed in text), 0)
    title = _("request {step}: {call}").format(step=later.request + 1, call=call_name(later))
    shown = lines[start : start + most]
    return [[(plain(title), "title")], *([(plain(text[:LONGEST_SHOWN]), "")] for text in shown)]
