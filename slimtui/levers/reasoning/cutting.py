"""What token-slimmer would cut from a block of reasoning. The plugin only ever reports it."""

import re
from collections.abc import Sequence
from itertools import accumulate, takewhile
from math import floor

from slimtui.engines.original import Original
from slimtui.engines.result import (
    MAX_HEAT,
    Fate,
    LineReport,
    Reason,
    Slimmed,
    Span,
    Verdict,
    omitted_lines,
    stats_of,
)
from slimtui.engines.settings import Settings
from slimtui.engines.text.measure import tokens, units
from slimtui.i18n import _

MARKER = "⟪[… reasoning elided by token-slimmer]⟫"
MARKER_COST = tokens(MARKER) + 4
_PARAGRAPH_BREAK = re.compile(r"\n{2,}")


def is_over_budget(size: int, settings: Settings) -> bool:
    """Whether a block of `size` tokens gets cut. A budget with no room beside the marker is off."""
    budget: int = settings["reasoning.budgetTokens"]
    return size > budget > MARKER_COST


class CutReasoning(Slimmed):
    """A block under token-slimmer's `reasoning.*` settings: its two ends around a marker."""

    def __init__(self, text: str, settings: Settings) -> None:
        self._text, self.original = text, Original([text])
        self._budget: int = settings["reasoning.budgetTokens"]
        size = tokens(text)
        self._head = self._tail = ""
        self.changed = is_over_budget(size, settings)
        self.blocks = [text]
        if self.changed:
            self._cut(size, settings["reasoning.headRatio"])
        size_out = tokens(self.blocks[0]) if self.changed else size
        self.stats = stats_of(size, size_out, omitted_lines(self.spans))
        self.stats["budgetExceeded"] = 0 < self._budget < size_out

    def _cut(self, size: int, ratio: float) -> None:
        room = self._budget - MARKER_COST
        paragraphs = [piece for piece in _PARAGRAPH_BREAK.split(self._text) if piece]
        head_room = floor(room * ratio)
        leading = _fitting(paragraphs, head_room)
        trailing = _fitting(paragraphs[len(leading) :][::-1], room - head_room)[::-1]
        if len(paragraphs) >= 3 and (leading or trailing):
            self._head = "".join(f"{piece}\n\n" for piece in leading)
            self._tail = "".join(f"\n\n{piece}" for piece in trailing)
        else:
            keep = max(1, floor(units(self._text) * (room / size)))
            head = floor(keep * ratio)
            data = self._text.encode("utf-16-le", "surrogatepass")
            self._head = data[: 2 * head].decode("utf-16-le", "surrogatepass")
            self._tail = data[2 * (head - keep) :].decode("utf-16-le", "surrogatepass")
        self.blocks = [self._head + MARKER + self._tail]

    def _spans(self) -> Sequence[Span]:
        """The lines at either end that the output has too, and all that lies between."""
        lines, output = self.lines, self.blocks[0].split("\n")
        start = _shared(lines, output[: self._head.count("\n")])
        ending = _shared(lines[start:][::-1], output[::-1][: self._tail.count("\n")])
        stop, middle = len(lines) - ending, output[start : len(output) - ending]
        fate = Fate.OMITTED if "".join(middle) == MARKER else Fate.REWRITTEN
        spans = (
            Span(Fate.KEPT, 0, start, 0),
            Span(fate, start, stop, start, tuple(middle)),
            Span(Fate.KEPT, stop, len(lines), start + len(middle)),
        )
        return [span for span in spans if span.output or span.start < span.stop]

    @property
    def verdict(self) -> Verdict:
        remark = ""
        if self._budget <= MARKER_COST:
            remark = _("left whole: reasoning.budgetTokens leaves no room beside the marker")
        elif not self.changed:
            remark = _("left whole: within reasoning.budgetTokens")
        return Verdict("reasoning", None, self._budget, remark)

    def heat(self) -> bytes:
        """Nearness to either end, which is all that the cutter goes by."""
        last = max(len(self.lines) - 1, 1)
        return bytes(
            round(MAX_HEAT * abs(2 * index - last) / last) if line else 0
            for index, line in enumerate(self.lines)
        )

    def explain(self, line: int) -> LineReport:
        span = self.span_at(line)
        if not self.changed:
            reason, rule = Reason.WHOLE, _("the block is left whole")
        elif span.output:
            reason, rule = Reason.NO_ROOM, _("in the middle, which the budget has no room for")
        elif span.start:
            reason, rule = Reason.CLOSING, _("in the closing of the reasoning")
        else:
            reason, rule = Reason.OPENING, _("in the opening of the reasoning")
        return LineReport(span.fate, reason, rule, 0, ())


def _fitting(paragraphs: list[str], room: int) -> list[str]:
    """The first paragraphs, up to the one that does not fit."""
    for count, spent in enumerate(accumulate(tokens(piece) + 2 for piece in paragraphs)):
        if spent > room:
            return paragraphs[:count]
    return paragraphs


def _shared(lines: Sequence[str], others: Sequence[str]) -> int:
    """How many they have in common from their start."""
    return sum(takewhile(bool, map(str.__eq__, lines, others)))
