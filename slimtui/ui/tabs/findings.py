"""The Findings tab: each finding, with the hidden lines beside the step that needed them."""

from collections.abc import Sequence
from functools import lru_cache

from textual.app import ComposeResult

from slimtui.engines.base import BudgetOption
from slimtui.errors import SlimtuiError
from slimtui.i18n import N_, _
from slimtui.ledger.findings import Finding, Kind
from slimtui.report.findings import CAVEAT, KIND_NAMES, call_name, findings_table, sentence
from slimtui.report.words import plain
from slimtui.stores.model import Progress, Result
from slimtui.ui.ink import Line, fit, paragraph
from slimtui.ui.tabs.paged import Builder, PagedTab
from slimtui.ui.widgets.panel import Hint, Note
from slimtui.ui.widgets.sheet import SheetPart

LINES_SHOWN = 4


class FindingsTab(PagedTab):
    PAGES = (N_("all"), *KIND_NAMES.values())

    _counts: Sequence[int] = ()

    def page_names(self) -> list[str]:
        counts: Sequence[object] = self._counts or ["…"] * len(self.PAGES)
        return [f"{name} {n}" for name, n in zip(super().page_names(), counts, strict=True)]

    def compose(self) -> ComposeResult:
        self._detail = Note(self._draw_detail)
        yield from super().compose()
        yield self._detail

    def hints(self) -> list[Hint]:
        return [
            ("open", _("go to the lines")),
            ("left right", _("kind")),
            ("budget_up budget_down", _("budget")),
            ("filter", _("filter")),
            ("engine", _("engine")),
        ]

    def dial(self) -> BudgetOption | None:
        finding = self.sheet.row
        return self.bench.engine.budget_option_for(finding.result.origin) if finding else None

    def builder(self) -> Builder:
        bench, kind = self.bench, [None, *Kind][self.page]
        settings, scope = bench.settings, bench.scope

        def build(progress: Progress) -> Sequence[SheetPart]:
            findings = bench.auditor().audit(settings, scope, progress).findings
            table = findings_table([f for f in findings if kind in (None, f.kind)], is_brief=True)
            self._counts = [len(findings), *(sum(f.kind is k for f in findings) for k in Kind)]
            return [table if table.rows else _("These settings give no finding here.")]

        return build

    def row_moved(self) -> None:
        self._detail.redraw()
        self.slimtui.main.sync_chrome()

    async def open_row(self, row: Finding) -> None:
        await self.slimtui.main.show_tab("inspect")
        self.slimtui.main.inspector.show_finding(row)

    def _draw_detail(self, width: int) -> list[Line]:
        finding: Finding | None = self.sheet.row
        lines = paragraph(sentence(finding), width - 2, "strong") if finding else []
        shown = LINES_SHOWN // 2 if self.is_cramped else LINES_SHOWN
        if finding:
            try:
                hidden, needed = _hidden_side(finding), _later_side(finding)
            except SlimtuiError as error:
                hidden, needed = [[(plain(str(error)), "bad")]], []
            half = (width - 5) // 2 if needed else width - 2
            for y in range(shown + 1):
                left, right = (side[y] if y < len(side) else [] for side in (hidden, needed))
                divider = (" │ " * bool(needed), "faint")
                lines.append([*fit(left, half), divider, *fit(right, half)])
        lines += [] if self.is_cramped else paragraph(_(CAVEAT), width - 2, "muted")
        return [[("─" * width, "faint")], *([(" ", ""), *line] for line in lines)]


def _hidden_side(finding: Finding) -> list[Line]:
    texts = _lines_of(finding.result) if finding.lines else []
    return [
        [(plain(call_name(finding.result)), "title")],
        *(
            [(f"{n + 1:>5} ", "muted"), (plain(texts[n][:400]), "bad")]
            for n in finding.lines[:LINES_SHOWN]
        ),
    ]


@lru_cache(maxsize=1)
def _lines_of(result: Result) -> list[str]:
    return "\n".join(result.text.load()).split("\n")


def _later_side(finding: Finding) -> list[Line]:
    later = finding.later
    if later is None:
        return []
    edits = later.call.edits() if later.call.edits else []
    aimed = next((e.old_text for e in edits if finding.needed in e.old_text), finding.needed).split(
        "\n"
    )
    start = next((i for i, text in enumerate(aimed) if finding.needed in text), 0)
    title = _("step {step}: {call}").format(step=later.request + 1, call=call_name(later))
    return [[(plain(title), "title")], *([(plain(text[:400]), "")] for text in aimed[start:])]


TAB = FindingsTab
