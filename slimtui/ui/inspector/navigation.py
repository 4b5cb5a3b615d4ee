"""The comparison's keys: jumping, searching, copying and changing its layout."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from slimtui.engines.result import Fate, Span
from slimtui.errors import SlimtuiError
from slimtui.i18n import _
from slimtui.ui.actions import Handlers, Shared, TextAction
from slimtui.ui.inspector import jumps
from slimtui.ui.inspector.comparison import Comparison
from slimtui.ui.inspector.numbering import NumberedText
from slimtui.ui.jobs import Jobs
from slimtui.ui.messages import Ask, ChangePreferences, Copy, Notice
from slimtui.ui.preferences import Preferences

JUMP_PATIENCE = 0.02


class NavigableComparison(Comparison):
    def __init__(self, preferences: Preferences, jobs: Jobs) -> None:
        self._jobs = jobs
        super().__init__(preferences)

    def open_text(self, text: NumberedText) -> None:
        super().open_text(text)
        self._errors: list[int] | None = None
        self._jobs.cancel("jump")

    def handlers(self) -> Handlers:
        return {
            **super().handlers(),
            Shared.LEFT: self.shift_left,
            Shared.RIGHT: self.shift_right,
            Shared.OPEN: self.toggle_fold,
            Shared.COPY: self._copy_row,
            TextAction.NEXT_OMISSION: partial(self._step_omission, 1),
            TextAction.PREVIOUS_OMISSION: partial(self._step_omission, -1),
            TextAction.NEXT_ERROR: partial(self._step_error, 1),
            TextAction.PREVIOUS_ERROR: partial(self._step_error, -1),
            TextAction.NEXT_CHANGE: self._next_change,
            TextAction.SEARCH: self._ask_search,
            TextAction.NEXT_MATCH: partial(self._find, self.line + 1, 1),
            TextAction.PREVIOUS_MATCH: partial(self._find, self.line - 1, -1),
            TextAction.GO_TO_LINE: self._ask_line,
            TextAction.FOLD_ALL: self.toggle_all_folds,
            TextAction.PREFIX: self.toggle_prefix,
            TextAction.WRAP: self._toggle_wrap,
            TextAction.LAYOUT: self._toggle_layout,
            TextAction.ORDER: self.toggle_order,
            TextAction.COPY_SLIMMED: self._copy_slimmed,
            TextAction.COPY_ORIGINAL: lambda: self.send(Copy("\n".join(self.painter.text.lines))),
        }

    def search(self, text: str, is_quiet: bool = False) -> None:
        """Mark the matches and go to the next. An empty text ends the search."""
        self.painter.query = jumps.search_pattern(text, ignore_case=is_quiet) if text else None
        self.repaint()
        self._find(self.line, 1, is_quiet)

    def _jump(self, positions: Sequence[int], way: int, if_none: str, reveal: int = 1) -> None:
        line = jumps.next_of(positions, self.line, way)
        if line is None:
            self.send(Notice(if_none))
        else:
            self.go_to(line, reveal)

    def _step_omission(self, way: int) -> None:
        starts = [span.start for span in self.spans if _leaves_lines_out(span)]
        self._jump(starts, way, _("Nothing is omitted from this result."), reveal=0)

    def _next_change(self) -> None:
        starts = [start for start, _stop in self.changed_lines]
        self._jump(starts, 1, _("The last change moved no line of this result."))

    def _step_error(self, way: int) -> None:
        def go(errors: list[int]) -> None:
            self._errors = errors
            self._jump(errors, way, _("No line of this result looks like an error."))

        if self._errors is not None:
            go(self._errors)
        elif slimmed := self.painter.slimmed:
            self._jobs.start("jump", lambda _p: jumps.error_lines(slimmed), go, JUMP_PATIENCE)

    def _ask_search(self) -> None:
        help = _("Omitted lines are searched too. Case counts only if you type a capital.")
        self.send(Ask(_("Search this result"), self.search, help=help))

    def _find(self, start: int, way: int, is_quiet: bool = False) -> None:
        lines, pattern = self.painter.text.lines, self.painter.query

        def go(found: tuple[int, int] | None) -> None:
            if found:
                self.go_to(found[0], reveal=1)
                self.show_character(found[1])
            elif not is_quiet:
                self.send(Notice(_("No line of this result matches."), "warning"))

        if pattern:
            work = partial(jumps.next_match, lines, pattern, start, way)
            self._jobs.start("jump", work, go, JUMP_PATIENCE)

    def _ask_line(self) -> None:
        def accept(text: str) -> None:
            if not (text.isdecimal() and len(text) < 12):
                raise SlimtuiError(_("{text} is not a line number").format(text=text))
            self.go_to(self.painter.text.index_of(int(text)), reveal=1)

        self.send(Ask(_("Go to a line"), accept))

    def _toggle_wrap(self) -> None:
        self.painter.shift = 0
        self.send(ChangePreferences(replace(self.preferences, wrap=not self.preferences.wrap)))

    def _toggle_layout(self) -> None:
        layout = "single" if self.painter.two_sides else "split"
        self.send(ChangePreferences(replace(self.preferences, layout=layout)))

    def _copy_row(self) -> None:
        """The cursor's line; on a fold, the whole omission."""
        span, line, count, offset = self.row
        start, stop = (span.start, span.stop) if count > 1 else (line, line + 1)
        lines = self.painter.text.lines[start:stop] if count else [span.output[offset]]
        self.send(Copy("\n".join(lines)))

    def _copy_slimmed(self) -> None:
        if self.painter.slimmed:
            self.send(Copy(self.painter.slimmed.text))


def _leaves_lines_out(span: Span) -> bool:
    if span.fate is Fate.REWRITTEN:
        return len(span.output) < span.stop - span.start
    return span.fate is not Fate.KEPT and span.start < span.stop
