"""Turns the rows of a comparison into lines of ink, for the app and for printing."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from slimtui.engines.ranges import Ranges
from slimtui.engines.result import Fate, Slimmed
from slimtui.i18n import _
from slimtui.report.rows import Row
from slimtui.report.signs import HEAT_BARS, SIGNS
from slimtui.report.words import count, plain
from slimtui.ui.ink import Line, Piece, cut, fit, split, tint, width_of

NARROWEST_SPLIT = 92
LONG_LINE = 10_000
"""Past this, only a window of a line is looked at, and sideways steps count characters."""
DIVIDER: Piece = (" │ ", "faint")


@dataclass(slots=True)
class Painter:
    lines: Sequence[str]
    slimmed: Slimmed | None = None
    """None while the text is still being scored."""
    colour: Callable[[int], Line] | None = None
    flagged: Ranges = field(default_factory=Ranges)
    gained: Ranges = field(default_factory=Ranges)
    lost: Ranges = field(default_factory=Ranges)
    query: re.Pattern[str] | None = None
    two_sides: bool = True
    wrap_to: int = 0
    """The most lines that a row may wrap to; 0 cuts it instead."""
    shift: int = 0

    def heading(self, width: int) -> Line:
        stats = self.slimmed.stats if self.slimmed else None

        def label(name: str, tokens: int | None) -> Line:
            figure = "…" if tokens is None else _("{count} tokens").format(count=count(tokens))
            return [(name, "title"), (f" {figure}", "muted")]

        left = [(" ", ""), *label(_("ORIGINAL"), stats["tokensIn"] if stats else None)]
        right = label(_("SLIMMED"), stats["tokensOut"] if stats else None)
        if not self.two_sides:
            return fit([*left, ("  →  ", "muted"), *right], width)
        left_width, right_width = self._halves(width)
        return [*fit(left, left_width), DIVIDER, *fit(right, right_width)]

    def paint(self, row: Row, width: int) -> list[Line]:
        if not self.two_sides:
            is_same = row.span.fate is Fate.KEPT and row.lines
            return ([] if is_same else self._output(row, width)) + self._original(row, width)
        left_width, right_width = self._halves(width)
        left, right = self._original(row, left_width), self._output(row, right_width)
        filler = [("╱" * right_width, "faint")] if not right else cut([], 0, right_width)
        return [
            [
                *(left[y] if y < len(left) else cut([], 0, left_width)),
                DIVIDER,
                *(right[y] if y < len(right) else filler),
            ]
            for y in range(max(len(left), len(right)))
        ]

    def text_width(self, width: int) -> int:
        """How many cells of an original line are in view."""
        return (self._halves(width)[0] if self.two_sides else width) - self._digits - 6

    @property
    def _digits(self) -> int:
        return max(len(str(len(self.lines))), 3)

    def _halves(self, width: int) -> tuple[int, int]:
        # The left gutter is five cells wider; this leaves both sides the same room for text.
        right = (width - len(DIVIDER[0]) - 5) // 2
        return width - len(DIVIDER[0]) - right, right

    def _original(self, row: Row, width: int) -> list[Line]:
        if not row.lines:
            return []
        start, stop = row.line, row.line + row.lines
        heat = self.slimmed.heat() if self.slimmed else b""
        level = next(
            (n for n in range(len(HEAT_BARS) - 1, 0, -1) if heat.find(n, start, stop) >= 0), 0
        )
        change, change_roles = self._change(start, stop)
        gutter: Line = [
            ("!" if self.flagged.touches(start, stop) else " ", "bad strong"),
            (change, "good" if change == "+" else "bad"),
            (f"{'' if row.lines > 1 else start + 1:>{self._digits}} ", "muted"),
            (HEAT_BARS[level], f"heat{level}"),
        ]
        if row.lines > 1:
            label = _("⋯ {count} more lines").format(count=count(row.lines))
            return [fit([*gutter, ("  ", ""), (label, "marker @open")], width)]
        sign = SIGNS[self.slimmed.explain(start).reason] if self.slimmed else None
        gutter.append((f"{sign.glyph} ", sign.tone) if sign else ("  ", ""))
        roles = "" if row.span.fate is Fate.KEPT else "omitted"
        return self._lay(gutter, self._text(start, roles), width, change_roles)

    def _output(self, row: Row, width: int) -> list[Line]:
        if row.output_line is None:
            return []
        if not self.slimmed:
            return [cut([], 0, width)]
        number = f"{row.output_line + 1:>{self._digits}} "
        gutter = [(number if self.two_sides else " " * (self._digits + 6), "muted")]
        if row.span.fate is Fate.KEPT and row.lines:
            change_roles = self._change(row.line, row.line + 1)[1]
            return self._lay(gutter, self._text(row.line, ""), width, change_roles)
        roles = "marker" if row.span.fate is Fate.OMITTED or not row.lines else "builtin"
        return self._lay(gutter, self._window(row.span.output[row.offset], roles), width, "")

    def _change(self, start: int, stop: int) -> tuple[str, str]:
        if self.gained.touches(start, stop):
            return "+", "gained"
        return ("-", "lost") if self.lost.touches(start, stop) else (" ", "")

    def _text(self, index: int, roles: str) -> Line:
        if self.colour and not roles and len(self.lines[index]) <= LONG_LINE:
            return self._shifted(self._matches(self.colour(index)))
        return self._window(self.lines[index], roles)

    def _window(self, text: str, roles: str) -> Line:
        if len(text) <= LONG_LINE:
            return self._shifted(self._matches([(plain(text), roles)]))
        reach = max(LONG_LINE, 400 * self.wrap_to)
        return self._matches([(plain(text[self.shift : self.shift + reach]), roles)])

    def _shifted(self, line: Line) -> Line:
        return cut(line, self.shift, width_of(line) - self.shift) if self.shift else line

    def _matches(self, line: Line) -> Line:
        whole = "".join(text for text, _roles in line) if self.query else ""
        if not self.query or not self.query.search(whole):
            return line
        hits = Ranges(match.span() for match in self.query.finditer(whole))
        marked: Line = []
        start = 0
        for text, roles in line:
            stop = start + len(text)
            for gap_start, gap_stop in (*hits.gaps(start, stop), (stop, stop)):
                marked += [(whole[start:gap_start], "match"), (whole[gap_start:gap_stop], roles)]
                start = gap_stop
        return marked

    def _lay(self, gutter: Line, text: Line, width: int, roles: str) -> list[Line]:
        indent = width_of(gutter)
        room = width - indent
        if self.wrap_to:
            reach = min(width_of(text), room * (self.wrap_to + 1))
            lines = split(cut(text, 0, reach), room)
            if len(lines) > self.wrap_to:
                lines[self.wrap_to - 1 :] = [lines[self.wrap_to - 1] + lines[self.wrap_to]]
        else:
            lines = [text]
        wrapped: Line = [("↪ ".rjust(indent), "faint")]
        return [
            [*(wrapped if y else gutter), *tint(fit(line, room), roles)]
            for y, line in enumerate(lines)
        ]
