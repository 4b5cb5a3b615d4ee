"""The comparison's keys for jumping, searching, copying and changing its layout."""

from collections.abc import Sequence
from functools import partialmethod

from slimtui.engines.result import Fate, Slimmed
from slimtui.errors import SlimtuiError
from slimtui.i18n import N_, _
from slimtui.ui.inspector import jumps
from slimtui.ui.inspector.comparison import Comparison

JUMP_PATIENCE = 0.02
MOST_REVEALED = 40


class Navigable(Comparison):
    def open_text(self, lines: Sequence[str]) -> None:
        super().open_text(lines)
        self._errors: list[int] | None = None
        self._visit: Sequence[int] = ()

    def show(self, slimmed: Slimmed, before: Slimmed | None) -> None:
        super().show(slimmed, before)
        self.visit(self._visit)

    def visit(self, lines: Sequence[int]) -> None:
        """Go to these lines and unfold them, as soon as the text has been slimmed."""
        self._visit = () if self.painter.slimmed else lines
        if lines and self.painter.slimmed:
            self.go_to(lines[0], min(lines[-1] + 1 - lines[0], MOST_REVEALED))

    def _jump(self, places: Sequence[int], way: int, none: str, reveal: int = 1) -> None:
        line = jumps.next_of(places, self.line, way)
        if line is None:
            self.slimtui.tell(_(none))
        else:
            self.go_to(line, reveal)

    def _step_omission(self, way: int) -> None:
        starts = [s.start for s in self.spans if s.fate is not Fate.KEPT and s.start < s.stop]
        self._jump(starts, way, N_("Nothing is omitted from this result."), reveal=0)

    do_next_omission = partialmethod(_step_omission, 1)
    do_previous_omission = partialmethod(_step_omission, -1)

    def do_next_change(self) -> None:
        starts = sorted(start for start, _stop in (*self.painter.gained, *self.painter.lost))
        self._jump(starts, 1, N_("The last change moved no line of this result."))

    def _step_error(self, way: int) -> None:
        def go(errors: list[int]) -> None:
            self._errors = errors
            self._jump(errors, way, N_("No line of this result looks like an error."))

        if self._errors is not None:
            go(self._errors)
        elif slimmed := self.painter.slimmed:
            self.slimtui.jobs.start(
                "jump", lambda _p: jumps.error_lines(slimmed), go, JUMP_PATIENCE
            )

    do_next_error = partialmethod(_step_error, 1)
    do_previous_error = partialmethod(_step_error, -1)

    def do_search(self) -> object:
        def accept(text: str) -> None:
            self.painter.query = jumps.search_pattern(text) if text else None
            self.repaint()
            self._find(self.line, 1)

        help = _("Omitted lines are searched too. Case counts only if you type a capital.")
        return self.slimtui.ask(_("Search this result"), accept, help=help)

    def do_next_match(self) -> None:
        self._find(self.line + 1, 1)

    def do_previous_match(self) -> None:
        self._find(self.line - 1, -1)

    def _find(self, start: int, way: int) -> None:
        lines, pattern = self.painter.lines, self.painter.query

        def go(found: tuple[int, int] | None) -> None:
            if found is None:
                self.slimtui.tell(_("No line of this result matches."), "warning")
            else:
                self.go_to(found[0], reveal=1)
                self.shift_to(found[1])

        if pattern:
            self.slimtui.jobs.start(
                "jump",
                lambda progress: jumps.next_match(lines, pattern, start, way, progress),
                go,
                JUMP_PATIENCE,
            )

    def do_go_to_line(self) -> object:
        def accept(text: str) -> None:
            if not (text.isdecimal() and len(text) < 12):
                raise SlimtuiError(_("{text} is not a line number").format(text=text))
            self.go_to(int(text) - 1, reveal=1)

        return self.slimtui.ask(_("Go to a line"), accept)

    def do_wrap(self) -> None:
        self.slimtui.prefer(wrap=not self.slimtui.preferences.wrap)
        self.painter.shift = 0
        self.repaint()

    def do_layout(self) -> None:
        self.slimtui.prefer(layout="single" if self.painter.two_sides else "split")
        self.repaint()

    def do_copy(self) -> None:
        """The cursor's line; on a fold, the whole omission."""
        span, line, lines, offset = self.row
        start, stop = (span.start, span.stop) if lines > 1 else (line, line + 1)
        self.slimtui.copy(
            "\n".join(self.painter.lines[start:stop]) if lines else span.output[offset]
        )

    def do_copy_original(self) -> None:
        self.slimtui.copy("\n".join(self.painter.lines))

    def do_copy_slimmed(self) -> None:
        if self.painter.slimmed:
            self.slimtui.copy(self.painter.slimmed.text)
