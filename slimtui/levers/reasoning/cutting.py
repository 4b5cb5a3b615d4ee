"""What token-slimmer would cut from a block of reasoning. The plugin only ever reports it."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate
from math import floor

from slimtui.engines.result import MAX_HEAT, Fate, LineReport, Reason, Slimmed, Span, Verdict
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
        self._text = text
        self._budget: int = settings["reasoning.budgetTokens"]
        size = tokens(text)
        self._head, self._tail, self._by_paragraph = text, "", False
        self.changed = is_over_budget(size, settings)
        self.blocks = [text]
        if self.changed:
            self._cut(size, settings["reasoning.headRatio"])
        size_out = tokens(self.blocks[0]) if self.changed else size
        omitted = sum(span.stop - span.start for span in self.spans if span.fate is Fate.OMITTED)
        self.stats = {
            "tokensIn": size,
            "tokensOut": size_out,
            "omittedLines": omitted,
            "budgetExceeded": 0 < self._budget < size_out,
            "payloadLinesPreserved": 0,
            "payloadGuard": False,
        }

    def _cut(self, size: int, ratio: float) -> None:
        room = self._budget - MARKER_COST
        paragraphs = [piece for piece in _PARAGRAPH_BREAK.split(self._text) if piece]
        if len(paragraphs) >= 3:
            head_room = floor(room * ratio)
            leading = _fitting(paragraphs, head_room)
            trailing = _fitting(paragraphs[len(leading) :][::-1], room - head_room)[::-1]
            if leading or trailing:
                self._by_paragraph = True
                self._head = "".join(f"{piece}\n\n" for piece in leading)
                self._tail = "".join(f"\n\n{piece}" for piece in trailing)
        if not self._by_paragraph:
            keep = max(1, floor(units(self._text) * (room / size)))
            head = floor(keep * ratio)
            data = self._text.encode("utf-16-le", "surrogatepass")
            self._head = data[: 2 * head].decode("utf-16-le", "surrogatepass")
            self._tail = data[2 * (head - keep) :].decode("utf-16-le", "surrogatepass")
        self.blocks = [self._head + MARKER + self._tail]

    @cached_property
    def lines(self) -> Sequence[str]:
        return self._text.split("\n")

    @cached_property
    def spans(self) -> Sequence[Span]:
        total = len(self.lines)
        if not self.changed:
            return [Span(Fate.KEPT, 0, total, 0)]
        output = self.blocks[0].split("\n")
        first = last = self._head.count("\n")
        if self._by_paragraph:
            # The blank lines around the marker are the cutter's own.
            first, last = first - bool(self._head), last + bool(self._tail)
        leading = _matched(self.lines, output[:first])
        trailing = _matched(self.lines[::-1], output[:last:-1])
        start = leading[-1] + 1 if leading else 0
        stop = total - 1 - trailing[-1] if trailing else total
        # Cut by length, the marker shares its line with what is left of two others.
        middle = Fate.OMITTED if self._by_paragraph else Fate.REWRITTEN
        after = [total - 1 - line for line in reversed(trailing)]
        return [
            *_kept_spans(leading, 0, start, 0),
            Span(middle, start, stop, first, tuple(output[first : last + 1])),
            *_kept_spans(after, stop, total, last + 1),
        ]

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
        span = self.spans[bisect_right(self.spans, line, key=lambda span: span.stop)]
        if not self.changed:
            reason, rule = Reason.WHOLE, _("the block is left whole")
        elif span.output:
            reason, rule = Reason.NO_ROOM, _("in the middle, which the budget has no room for")
        elif span.fate is not Fate.KEPT:
            reason, rule = Reason.REDUCED, _("a spare blank line between paragraphs")
        elif span.at < self._head.count("\n"):
            reason, rule = Reason.OPENING, _("in the opening of the reasoning")
        else:
            reason, rule = Reason.CLOSING, _("in the closing of the reasoning")
        return LineReport(span.fate, reason, rule, 0, ())


def _fitting(paragraphs: list[str], room: int) -> list[str]:
    """The first paragraphs, up to the one that does not fit."""
    for count, spent in enumerate(accumulate(tokens(piece) + 2 for piece in paragraphs)):
        if spent > room:
            return paragraphs[:count]
    return paragraphs


def _matched(lines: Sequence[str], kept: list[str]) -> list[int]:
    """Where each kept line stands in `lines`; only spare blank lines lie between them."""
    places, index = [], 0
    for line in kept:
        index = lines.index(line, index) + 1
        places.append(index - 1)
    return places


def _kept_spans(places: list[int], start: int, stop: int, at: int) -> list[Span]:
    """Spans for the lines from `start` to `stop`, of which those at `places` stay."""
    spans: list[Span] = []
    kept = set(places)
    for line in range(start, stop):
        fate = Fate.KEPT if line in kept else Fate.REWRITTEN
        if spans and spans[-1].fate is fate:
            spans[-1] = spans[-1]._replace(stop=line + 1)
        else:
            spans.append(Span(fate, line, line + 1, at))
        at += fate is Fate.KEPT
    return spans
