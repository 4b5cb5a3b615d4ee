"""One subject: its title, its comparison, and the reason for the cursor's line."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from textual.app import ComposeResult
from textual.message import Message

from slimtui.engines.result import Fate, Slimmed
from slimtui.engines.settings import Settings
from slimtui.engines.steering import can_steer, own_budget
from slimtui.engines.text.ranges import Ranges
from slimtui.errors import SlimtuiError
from slimtui.i18n import _
from slimtui.report.comparison.subject import Subject, result_subject, text_subject
from slimtui.stores.model import Progress
from slimtui.ui.actions import Handlers, LineAction, Shared
from slimtui.ui.inspector.captions import draw_explanation, draw_subject
from slimtui.ui.inspector.navigation import NavigableComparison
from slimtui.ui.inspector.numbering import NumberedText
from slimtui.ui.inspector.steering import budget_question, keep_question, ways_question
from slimtui.ui.jobs import Jobs
from slimtui.ui.lines import Line
from slimtui.ui.messages import ChangeSettings, Notice, ViewChanged
from slimtui.ui.state import AppState
from slimtui.ui.widgets.hints import Hint
from slimtui.ui.widgets.panel import Component, Note
lazy from slimtui.ledger.findings import Finding
lazy from slimtui.ledger.keep_line import WayToKeep, ways_to_keep
lazy from slimtui.ledger.predictor import ReferencedLines
lazy from slimtui.ledger.tuning import engine_settings
lazy from slimtui.ui.inspector.highlight import Highlighter, highlighter_for

SLIM_PATIENCE = 0.025
DETAIL_PATIENCE = 0.005
LONG_TEXT_LINES = 5000
"""From here on, a text's findings would hold up the key's frame, and so follow it."""


class Viewer(Component):
    DEFAULT_CLASSES = "framed"

    @dataclass(eq=False, repr=False)
    class ReferenceOpened(Message):
        subject: Subject
        line: int
        lines: range
        """All that the reference stands for."""

    def __init__(self, state: AppState, jobs: Jobs, subject: Subject) -> None:
        super().__init__(id="view")
        self._state, self._jobs = state, jobs
        self._title = Note(self._draw_title, "subject")
        self._explanation = Note(self._draw_explanation, "explanation")
        self.comparison = NavigableComparison(state.preferences, jobs)
        self._was_on_dropped_line = False
        self.open(subject)

    def compose(self) -> ComposeResult:
        yield from (self._title, self.comparison, self._explanation)

    def open(self, subject: Subject, lines: Sequence[int] = ()) -> None:
        """Open it at `lines`, or else at its first finding or reference. `show` then slims it."""
        try:
            blocks = subject.load()
        except SlimtuiError as error:
            blocks = [str(error)]
            subject = text_subject(subject.kind, subject.name, blocks)
        self.subject = subject
        self.comparison.is_blank = not subject.kind
        self.findings: Sequence[Finding] = ()
        self._pinned: Slimmed | None = None
        self._slimmed_for: object = None
        self._is_untouched = not lines
        for name in ("slim", "findings", "colours", "ways", "reference"):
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
        if (wanted := (self._settings, state.pinned, state.store)) != self._slimmed_for:
            self._slimmed_for = wanted
            self._slim()

    def handlers(self) -> Handlers:
        found = dict(self.comparison.handlers())
        if self.comparison.row.span.target:
            found[Shared.OPEN] = self._follow_reference
        if self.subject.result:
            found |= {
                LineAction.KEEP_LINE: self._find_ways,
                LineAction.ALWAYS_KEEP: self._ask_pattern,
                LineAction.OWN_BUDGET: self._ask_budget,
            }
        return found

    def hints(self) -> list[Hint]:
        """For the line under the cursor."""
        if not (self._is_on_dropped_line and self.subject.result and can_steer(self._settings)):
            return []
        return [
            Hint(_("always keep"), LineAction.ALWAYS_KEEP),
            Hint(_("own budget"), LineAction.OWN_BUDGET),
        ]

    @property
    def _settings(self) -> Settings:
        result, workspace = self.subject.result, self._state.workspace
        return workspace.settings_for(result) if result else workspace.settings

    @property
    def _is_on_dropped_line(self) -> bool:
        """Omitted, or cut short."""
        row, painter = self.comparison.row, self.comparison.painter
        is_cut = row.span.fate is Fate.REWRITTEN and not painter.is_same(row)
        is_lossless = bool(painter.slimmed and painter.slimmed.is_lossless)
        return (is_cut and not is_lossless) or row.span.fate is Fate.OMITTED

    def on_comparison_moved(self) -> None:
        is_dropped = self._is_on_dropped_line
        if is_dropped != self._was_on_dropped_line:
            self._was_on_dropped_line = is_dropped
            self.send(ViewChanged())
        self._explanation.redraw()

    def _find_ways(self) -> None:
        state, result, line = self._state, self.subject.result, self.comparison.line
        if result is None or not self._is_on_dropped_line:
            self.send(Notice(_("The model has this line already.")))
            return

        def work(progress: Progress) -> list[WayToKeep]:
            engines = engine_settings(state.settings, state.config)
            return ways_to_keep(state.predictor(), result, line, state.settings, engines, progress)

        if not self._jobs.start("ways", work, self._offer_ways, SLIM_PATIENCE):
            self.send(Notice(_("Working out what each way to keep it would cost…")))

    def _offer_ways(self, ways: Sequence[WayToKeep]) -> None:
        if ways:
            self.send(ways_question(ways, self._settings, self._change))
        elif self.comparison.row.span.fate is Fate.OMITTED:
            self.send(Notice(_("No budget and no engine would keep this line.")))
        else:
            self.send(Notice(_("The model has this line already.")))

    def _change(self, settings: Settings) -> None:
        self.send(ChangeSettings(settings))

    def _ask_pattern(self) -> None:
        line = self.comparison.painter.text.lines[self.comparison.line]
        self.send(keep_question(self._settings, line, self._change))

    def _ask_budget(self) -> None:
        if result := self.subject.result:
            self.send(budget_question(self._settings, result.origin, self._change))

    def _follow_reference(self) -> None:
        state, result, row = self._state, self.subject.result, self.comparison.row
        if result:
            self._jobs.start(
                "reference",
                lambda _progress: state.predictor().referenced_lines(result, row.span),
                partial(self._open_referenced, row.line - row.span.start),
                SLIM_PATIENCE,
            )

    def _open_referenced(self, offset: int, found: ReferencedLines | None) -> None:
        if found is None:
            self.send(Notice(_("These lines are not in the log."), "warning"))
            return
        subject = result_subject(found.result, self._state.predictor)
        if found.written is not None:
            name = _("the text that it wrote to {file}").format(file=subject.name)
            subject = text_subject(subject.kind, name, [found.written])
        line = min(found.start + offset, found.stop - 1)
        self.send(self.ReferenceOpened(subject, line, range(found.start, found.stop)))

    def _slim(self) -> None:
        subject, state, settings = self.subject, self._state, self._settings

        def work(progress: Progress) -> tuple[Slimmed, Slimmed | None]:
            slimmed = subject.slim(settings)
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
                    lambda _progress: state.predictor().findings(result, settings),
                    self._show_findings,
                    DETAIL_PATIENCE if len(slimmed.lines) < LONG_TEXT_LINES else 0,
                )
            if earlier is None:
                self._colour(slimmed)

        self._jobs.cancel("findings")
        self._jobs.cancel("ways")
        if not self._jobs.start("slim", work, done, SLIM_PATIENCE):
            self.comparison.repaint()
            self._title.redraw()

    def _colour(self, slimmed: Slimmed) -> None:
        subject, text = self.subject, self.comparison.painter.text

        def prepare(progress: Progress) -> Highlighter:
            return highlighter_for(text, slimmed.verdict.content_type, subject)

        def use(highlighter: Highlighter) -> None:
            self.comparison.painter.colour = highlighter.line
            self.comparison.repaint()

        def use_and_refine(highlighter: Highlighter) -> None:
            use(highlighter)
            self._jobs.start("colours", highlighter.with_context, use)

        self._jobs.start("colours", prepare, use_and_refine, DETAIL_PATIENCE)

    def _show_findings(self, findings: Sequence[Finding]) -> None:
        comparison, placed = self.comparison, [f.lines for f in findings if f.lines]
        if findings or self.findings:
            self.findings = findings
            comparison.painter.flagged = Ranges((n, n + 1) for lines in placed for n in lines)
            comparison.repaint()
        if self._is_untouched and not (comparison.line or comparison.painter.query):
            if placed:
                self.go_to(min(placed, key=lambda lines: lines[0]))
            elif reference := next((span for span in comparison.spans if span.target), None):
                comparison.go_to(reference.start)
        self._is_untouched = False

    def _draw_title(self, width: int) -> list[Line]:
        result, settings, remarks = self.subject.result, self._settings, []
        if result and can_steer(settings) and own_budget(result.origin, settings) is not None:
            words = _("it has a budget of its own, which {key} changes")
            remarks.append(words.format(key=self._state.keys.label(LineAction.OWN_BUDGET)))
        slimmed = self.comparison.painter.slimmed
        return draw_subject(self.subject, slimmed, self._pinned, width, remarks)

    def _draw_explanation(self, width: int) -> list[Line]:
        painter = self.comparison.painter
        if self.comparison.is_blank:
            return []
        row, keys = self.comparison.row, self._state.keys
        can_keep = self._is_on_dropped_line and self.subject.result is not None
        return draw_explanation(painter, row, self.findings, can_keep, keys, width)
