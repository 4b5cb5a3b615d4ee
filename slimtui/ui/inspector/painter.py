"""Turns the rows of a comparison into styled lines, for the app and for printing."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import accumulate
lazy from difflib import SequenceMatcher

from slimtui.engines.result import Fate, Slimmed
from slimtui.engines.text.ranges import Ranges
from slimtui.i18n import _
from slimtui.report.comparison.rows import ComparisonRow
from slimtui.report.comparison.signs import FATE_SIGNS, HEAT_BARS, SIGNS, sign_of
from slimtui.report.words import count, plain
from slimtui.ui.actions import Shared, TextAction
from slimtui.ui.inspector.numbering import NumberedText
from slimtui.ui.inspector.prefix import SharedPrefix
from slimtui.ui.lines import (
    HEAT_SCALE,
    Line,
    Piece,
    cut,
    fit,
    fit_end,
    legend,
    marked,
    split,
    tint,
    width_of,
)

NARROWEST_SPLIT = 92
LONG_LINE = 10_000
"""Past this, only a window of a line is looked at, and sideways steps count characters."""
DIVIDER: Piece = (" │ ", "faint")
LONGEST_COMPARED = 2000
SPANS_SAMPLED = 200
SIGN_CELLS = 5
"""What the left gutter has beside the number: the marks of a finding and a change, heat, a sign."""
FOLD: Piece = ("…", "marker")
_FLAG: Piece = ("!", "bad strong")
_ORIGINAL_ROLES = {Fate.OMITTED: "omitted", Fate.REFERENCED: "referenced_text"}
_OUTPUT_ROLES = {Fate.REFERENCED: "referenced", Fate.REWRITTEN: "rewritten"}


@dataclass(eq=False, repr=False)
class Painter:
    text: NumberedText
    prefix: SharedPrefix | None = None
    slimmed: Slimmed | None = None
    """None while the text is still being scored."""
    colour: Callable[[int], Line] | None = None
    flagged: Ranges = field(default_factory=Ranges)
    gained: Ranges = field(default_factory=Ranges)
    lost: Ranges = field(default_factory=Ranges)
    pointed_at: range = range(0)
    """The lines that the reference which led here stands for."""
    query: re.Pattern[str] | None = None
    two_sides: bool = True
    wrap_to: int = 0
    """The most lines that a row may wrap to; 0 cuts it instead."""
    shift: int = 0
    folds_prefix: bool = False

    def needs_folding(self, width: int) -> bool:
        """Whether lines would be cut with their shared prefix, and the engine leaves it on."""
        prefix = self.prefix
        if prefix is None or prefix.usual_width <= self.text_width(width):
            return False
        return not any(
            span.fate is Fate.REWRITTEN
            and len(span.output) >= span.stop - span.start > 0
            and prefix.text in self.text.lines[span.start]
            and prefix.text not in span.output[0]
            for span in (self.slimmed.spans[:SPANS_SAMPLED] if self.slimmed else ())
        )

    def heading(self, width: int) -> list[Line]:
        stats = self.slimmed.stats if self.slimmed else None

        def label(name: str, tokens: int | None) -> Line:
            figure = "…" if tokens is None else _("{count} tokens").format(count=count(tokens))
            return [(name, "title"), (f" {figure}", "muted")]

        left = [(" ", ""), *label(_("ORIGINAL"), stats["tokensIn"] if stats else None)]
        right = label(_("SLIMMED"), stats["tokensOut"] if stats else None)
        left_width, right_width = self._halves(width)
        sizes = (
            [*fit(left, left_width), DIVIDER, *fit(right, right_width)]
            if self.two_sides
            else fit([*left, ("  →  ", "muted"), *right], width)
        )
        if not (self.prefix and self.folds_prefix):
            return [sizes]
        key: Line = [(" ", ""), FOLD, (f" {_('stands for')} ", "muted")]
        shared = fit_end(self.prefix.text, "muted", width - width_of(key))
        return [tint([*key, *shared], TextAction.PREFIX.link), sizes]

    def paint(self, row: ComparisonRow, width: int) -> list[Line]:
        if not self.two_sides:
            output = [] if self.is_same(row) else self._output(row, width)
            return output + self._original(row, width)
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

    def legend(self, painted: Iterable[Line], width: int) -> Line:
        """What the signs beside these lines mean."""
        drawn = {piece for line in painted for piece in line}
        names = {
            (f"{sign.glyph} ", sign.tone): _(sign.name) for sign in SIGNS.values() if sign.tone
        }
        names = {
            _FLAG: _("finding"),
            **names,
            ("+", "good"): _("now kept"),
            ("-", "bad"): _("now dropped"),
        }
        keys = [
            ([(g.strip(), tone)], name) for (g, tone), name in names.items() if (g, tone) in drawn
        ]
        if any("removed" in roles for _text, roles in drawn):
            keys.append(([("abc", "removed")], _("removed")))
        return legend([*keys, (HEAT_SCALE, _("importance"))], width)

    def text_width(self, width: int) -> int:
        """How many cells of an original line are in view."""
        gutter = self.text.digits + 1 + SIGN_CELLS
        return (self._halves(width)[0] if self.two_sides else width) - gutter

    def column_of(self, index: int, character: int) -> int:
        """Where a character of an original line is drawn, counted from the start of the text."""
        line, body = self.text.lines[index], self.text.body(index)
        character -= len(line) - len(body)
        if len(body) > LONG_LINE:
            return character
        return width_of(self._decorated([(plain(body[: max(character, 0)]), "")]))

    def _halves(self, width: int) -> tuple[int, int]:
        """Both sides get the same room for text."""
        right = (width - len(DIVIDER[0]) - SIGN_CELLS) // 2
        return width - len(DIVIDER[0]) - right, right

    def is_same(self, row: ComparisonRow) -> bool:
        """Whether the model gets the row's line as it is, with or without its number."""
        if row.lines != 1 or row.output_line is None:
            return False
        return row.span.fate is Fate.KEPT or row.span.output[row.offset] == self.text.body(row.line)

    def _original(self, row: ComparisonRow, width: int) -> list[Line]:
        if not row.lines:
            return []
        start, stop = row.line, row.line + row.lines
        heat = self.slimmed.heat() if self.slimmed else b""
        level = next(
            (n for n in range(len(HEAT_BARS) - 1, 0, -1) if heat.find(n, start, stop) >= 0), 0
        )
        change, change_roles = self._change(start, stop)
        is_flagged = self.flagged.touches(start, stop)
        gutter: Line = [
            _FLAG if is_flagged else (" ", ""),
            (change, "bad" if change == "-" else "good"),
            self._number(
                None if row.lines > 1 else self.text.number(start), self._loses_number(row)
            ),
            (HEAT_BARS[level], f"heat{level}"),
        ]
        if row.lines > 1:
            label = _("⋯ {count} more lines").format(count=count(row.lines))
            roles = f"{_OUTPUT_ROLES.get(row.span.fate, 'marker')} {Shared.OPEN.link}"
            return [fit([*gutter, ("  ", ""), (label, roles)], width)]
        sign = FATE_SIGNS.get(row.span.fate)
        if self.slimmed and not sign:
            sign = sign_of(self.slimmed.explain(start))
        gutter.append((f"{sign.glyph} ", sign.tone) if sign else ("  ", ""))
        roles = _ORIGINAL_ROLES.get(row.span.fate, "")
        if is_flagged and row.span.fate is Fate.OMITTED:
            roles += " bad"
        text = self._original_text(start, roles, self._removed_from(row))
        return self._beside(gutter, text, width, change_roles)

    def _loses_number(self, row: ComparisonRow) -> bool:
        return self.text.has_own_numbers and row.span.fate is Fate.REWRITTEN and self.is_same(row)

    def _removed_from(self, row: ComparisonRow) -> Iterator[tuple[int, int]]:
        """The runs of characters that the rewritten line which faces the row's own lacks."""
        span, body = row.span, self.text.body(row.line)
        is_faced = span.fate is Fate.REWRITTEN and len(span.output) >= span.stop - span.start
        if not is_faced or self.is_same(row):
            return
        own, other = (
            re.findall(r"[A-Za-z0-9_]+| +|.", plain(text[:LONGEST_COMPARED]))
            for text in (body, span.output[row.offset])
        )
        starts = [0, *accumulate(map(len, own))]
        for edit, start, stop, *_other in SequenceMatcher(None, own, other).get_opcodes():
            if edit in ("delete", "replace"):
                yield starts[start], starts[stop]

    def _output(self, row: ComparisonRow, width: int) -> list[Line]:
        if row.output_line is None:
            return []
        if not self.slimmed:
            return [cut([], 0, width)]
        number: int | None = row.output_line + 1
        if self.text.has_own_numbers:
            is_kept = row.span.fate is Fate.KEPT and row.lines
            number = self.text.number(row.line) if is_kept else None
        gutter = [self._number(number)]
        if not self.two_sides:
            gutter = [self._number(None), (" " * SIGN_CELLS, "")]
        if self.is_same(row):
            change_roles = self._change(row.line, row.line + 1)[1]
            return self._beside(gutter, self._original_text(row.line, ""), width, change_roles)
        is_added = row.span.start == row.span.stop
        roles = "marker" if is_added else _OUTPUT_ROLES.get(row.span.fate, "marker")
        return self._beside(gutter, self._plain_text(row.span.output[row.offset], roles), width, "")

    def _number(self, number: int | None, is_removed: bool = False) -> Piece:
        text = f"{'' if number is None else number:>{self.text.digits}} "
        return text, "removed" if is_removed and number else "muted"

    def _change(self, start: int, stop: int) -> tuple[str, str]:
        if start in self.pointed_at:
            return "▸", "gained"
        if self.gained.touches(start, stop):
            return "+", "gained"
        return ("-", "lost") if self.lost.touches(start, stop) else (" ", "")

    def _original_text(
        self, index: int, roles: str, removed: Iterable[tuple[int, int]] = ()
    ) -> Line:
        body = self.text.body(index)
        if roles or len(body) > LONG_LINE:
            return self._plain_text(body, roles)
        line = self.colour(index) if self.colour else [(plain(body), "")]
        return self._shifted(self._decorated(marked(line, removed, lambda text: (text, "removed"))))

    def _plain_text(self, text: str, roles: str) -> Line:
        if len(text) <= LONG_LINE:
            return self._shifted(self._decorated([(plain(text), roles)]))
        reach = max(LONG_LINE, 400 * self.wrap_to)
        return self._decorated([(plain(text[self.shift : self.shift + reach]), roles)])

    def _shifted(self, line: Line) -> Line:
        if not self.shift:
            return line
        return [("◂", "muted"), *cut(line, self.shift + 1, width_of(line) - self.shift - 1)]

    def _decorated(self, line: Line) -> Line:
        """With the search's matches marked, and the prefix folded where it holds none."""
        whole = "".join(text for text, _roles in line)
        hits = Ranges(match.span() for match in self.query.finditer(whole)) if self.query else ()
        if hits:
            line = marked(line, hits, lambda text: (text, "match"))
        if self.prefix and self.folds_prefix and whole.startswith(self.prefix.text):
            fold = 0, len(self.prefix.text)
            line = (
                line if hits and hits.touches(*fold) else marked(line, [fold], lambda _text: FOLD)
            )
        return line

    def _beside(self, gutter: Line, text: Line, width: int, roles: str) -> list[Line]:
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
