"""One subject: its title, its comparison, and the reason for the cursor's line."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from textual.app import ComposeResult

from slimtui.engines.ranges import Ranges
from slimtui.engines.result import Slimmed
from slimtui.errors import SlimtuiError
from slimtui.report.subject import Subject, text_subject
from slimtui.stores.model import Progress
from slimtui.ui.actions import Action, Handler
from slimtui.ui.inspector.captions import draw_explanation, draw_subject
from slimtui.ui.inspector.navigation import NavigableComparison
from slimtui.ui.inspector.numbering import NumberedText
from slimtui.ui.jobs import Jobs
from slimtui.ui.lines import Line
from slimtui.ui.state import AppState
from slimtui.ui.widgets.panel import Component, Note

if TYPE_CHECKING:
    from slimtui.ledger.findings import Finding
    from slimtui.ui.inspector.highlight import Highlighter

SLIM_PATIENCE = 0.025
DETAIL_PATIENCE = 0.005


class Viewer(Component):
    DEFAULT_CLASSES = "framed"

    def __init__(self, state: AppState, jobs: Jobs, subject: Subject) -> None:
        super().__init__(id="view")
        self._state, self._jobs = state, jobs
        self._title = Note(self._draw_title, "subject")
        self._explanation = Note(self._draw_explanation, "explanation")
        self.comparison = NavigableComparison(state.preferences, jobs)
        self.open(subject)

    def compose(self) -> ComposeResult:
        yield from (self._title, self.comparison, self._explanation)

    def open(self, subject: Subject, lines: Sequence[int] = ()) -> None:
        """Open it at `lines`, or else at its first finding. `show` then slims it."""
        try:
            blocks = subject.load()
        except SlimtuiError as error:
            blocks = [str(error)]
            subject = text_subject(subject.kind, subject.name, blocks)
        self.subject = subject
        self.findings: Sequence[Finding] = ()
        self._pinned: Slimmed | None = None
        self._slimmed_for: object = None
        self._opens_at_finding = not lines
        for name in ("slim", "findings", "colours"):
            self._jobs.cancel(name)
        self.comparison.open_text(NumberedText("\n".join(blocks).split("\n"), subject.is_read))
        self.go_to(lines)

    def go_to(self, lines: Sequence[int]) -> None:
        if lines:
            self.comparison.go_to(lines[0], reveal=lines[-1] + 1 - lines[0])

    def show(self, state: AppState) -> None:
        self._state = state
        if state.preferences != self.comparison.preferences:
            self.comparison.preferences = state.preferences
            self.comparison.repaint()
        if (wanted := (state.settings, state.pinned, state.store)) != self._slimmed_for:
            self._slimmed_for = wanted
            self._slim()

    def handler(self, action: Action) -> Handler | None:
        return self.comparison.handler(action)

    def on_comparison_moved(self) -> None:
        self._explanation.redraw()

    def _slim(self) -> None:
        subject, state = self.subject, self._state

        def work(progress: Progress) -> tuple[Slimmed, Slimmed | None]:
            slimmed = subject.slim(state.settings)
            pinned = subject.slim(state.pinned) if state.pinned else None
            # All of this is computed on demand, and would otherwise hold up a frame.
            _warm = slimmed.spans, slimmed.heat(), slimmed.explain(0), pinned and pinned.spans
            return slimmed, pinned

        def done(answer: tuple[Slimmed, Slimmed | None]) -> None:
            slimmed, self._pinned = answer
            earlier = self.comparison.painter.slimmed
            self.comparison.show(slimmed, self._pinned or earlier)
            self._title.redraw()
            if result := subject.result:
                self._jobs.start(
                    "findings",
                    lambda _progress: state.auditor().findings(result, state.settings),
                    self._show_findings,
                    DETAIL_PATIENCE,
                )
            if earlier is None:
                self._colour(slimmed)

        self._jobs.cancel("findings")
        if not self._jobs.start("slim", work, done, SLIM_PATIENCE):
            self.comparison.repaint()
            self._title.redraw()

    def _colour(self, slimmed: Slimmed) -> None:
        subject, text = self.subject, self.comparison.painter.text

        def prepare(progress: Progress) -> "Highlighter":
            from slimtui.ui.inspector.highlight import highlighter_for

            return highlighter_for(text, slimmed.verdict.content_type, subject)

        def use(highlighter: "Highlighter") -> None:
            self.comparison.painter.colour = highlighter.line
            self.comparison.repaint()

        def use_and_refine(highlighter: "Highlighter") -> None:
            use(highlighter)
            self._jobs.start("colours", highlighter.with_context, use)

        self._jobs.start("colours", prepare, use_and_refine, DETAIL_PATIENCE)

    def _show_findings(self, findings: "Sequence[Finding]") -> None:
        comparison, placed = self.comparison, [f.lines for f in findings if f.lines]
        if findings or self.findings:
            self.findings = findings
            comparison.painter.flagged = Ranges((n, n + 1) for lines in placed for n in lines)
            comparison.repaint()
        if self._opens_at_finding and placed and not (comparison.line or comparison.painter.query):
            self.go_to(min(placed, key=lambda lines: lines[0]))
        self._opens_at_finding = False

    def _draw_title(self, width: int) -> list[Line]:
        return draw_subject(self.subject, self.comparison.painter.slimmed, self._pinned, width)

    def _draw_explanation(self, width: int) -> list[Line]:
        painter = self.comparison.painter
        if painter.slimmed is None:
            return [[("─" * width, "faint")]]
        row = self.comparison.row
        return draw_explanation(painter.slimmed, painter.text, row, self.findings, width)
