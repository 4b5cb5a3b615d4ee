"""A slimmed result as the screens want it: spans, each step's saving, and each line's reason."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import groupby
from operator import eq

from slimtui.engines.once.block import Block, Call
from slimtui.engines.once.envelopes import unwrap
from slimtui.engines.once.gaps import Gap
from slimtui.engines.once.options import (
    COMMON_PREFIXES,
    EDIT_ECHOES,
    EQUAL_LINES,
    LINE_NUMBERS,
    REFERENCES,
    REPEATED_BLOCKS,
    SEARCH_HITS,
)
from slimtui.engines.once.writing import Piece, Written
from slimtui.engines.original import Original
from slimtui.engines.result import Fate, LineReport, Reason, Slimmed, Span, Verdict, stats_of
from slimtui.engines.settings import Settings
from slimtui.engines.steering import budget_for
from slimtui.i18n import N_, _
lazy from slimtui.engines.focus.analysis import FocusAnalysis, FocusSlimmed

ASKED_AGAIN = N_("left whole: the agent asked again for what was left out")
EXEMPT = N_("left whole: a rule of yours exempts it")
LITTLE_TO_GAIN = N_("left whole: there is little to gain")

_REASONS = {
    REFERENCES: (Reason.SEEN, N_("the model already has it, from an earlier call")),
    EDIT_ECHOES: (Reason.SEEN, N_("it only echoes what this call wrote")),
    EQUAL_LINES: (Reason.SEEN, N_("it is the same as the line above")),
    REPEATED_BLOCKS: (Reason.SEEN, N_("the same lines stand higher up in this result")),
    LINE_NUMBERS: (Reason.REDUCED, N_("it is shown as it is in the file, without its number")),
    SEARCH_HITS: (Reason.REDUCED, N_("it is shown under its file's name, without the path")),
    COMMON_PREFIXES: (
        Reason.REDUCED,
        N_("it is shown without the start that all of them share"),
    ),
}


class OnceSlimmed(Slimmed):
    def __init__(
        self,
        written: Sequence[Written],
        call: Call,
        settings: Settings,
        why_whole: str,
        choice: Slimmed | None = None,
    ) -> None:
        """`choice` is what `focus` made of the remaining lines, if they were over the budget."""
        self._written = written
        self._call = call
        self._settings = settings
        self._why_whole = why_whole
        self._choice = choice
        self.blocks = [each.text for each in written]
        self.changed = self.blocks != call.original.texts
        self.original = call.original if written else Original([""])
        self.is_lossless = choice is None
        tokens_in = sum([each.block.tokens for each in written])
        omitted = sum(map(_omitted_lines, written)) if choice else 0
        self.stats = stats_of(tokens_in, sum([each.tokens for each in written]), omitted)

    @property
    def saved_by_step(self) -> Mapping[str, int]:
        if not self.changed:
            return {}
        characters: defaultdict[str, int] = defaultdict(int)
        for block, pieces, text, _tokens in self._written:
            if text != block.served:
                for step, count in block.removed.items():
                    characters[step] += count
                # Most pieces only take numbers off, so that step gets what the others leave.
                rest = len(block.text) - len(unwrap(text)[0])
                for start, stop, output, step, _gap in pieces:
                    if step and step != LINE_NUMBERS:
                        count = _length(block.lines[start:stop]) - _length(output)
                        characters[step] += count
                        rest -= count
                if rest:
                    characters[LINE_NUMBERS] += rest
        # Steps share the tokens as they share the characters. The largest takes up the rounding.
        total = self.stats["tokensIn"] - self.stats["tokensOut"]
        scale = total / (sum(characters.values()) or 1)
        saved = {step: round(count * scale) for step, count in characters.items()}
        if saved:
            saved[max(characters, key=characters.__getitem__)] += total - sum(saved.values())
        return saved

    @property
    def references(self) -> list[Span]:
        """Most results have none, and then need no spans."""
        gaps = (piece.gap for written in self._written for piece in written.pieces)
        return super().references if any(gap and not gap.is_repeat for gap in gaps) else []

    def holds_under(self, settings: Settings) -> bool:
        budget = self._budget(settings)
        if self._why_whole == LITTLE_TO_GAIN:
            return not 0 < budget < self.stats["tokensOut"]
        return budget == self._budget(self._settings)

    def _budget(self, settings: Settings) -> int:
        return budget_for(self._call.origin, settings, self._call.file)

    @cached_property
    def _steps(self) -> dict[Span, str]:
        """Each span, with the step that made it."""
        steps = {}
        offset = at = 0
        for written in self._written:
            of_block = _escaped_spans if written.block.wrapping else _block_spans
            for span, step in of_block(written.block, written):
                target = span.target
                if target and step in (EQUAL_LINES, REPEATED_BLOCKS):
                    target = target._replace(start=target.start + offset, stop=target.stop + offset)
                start, stop = span.start + offset, span.stop + offset
                steps[span._replace(start=start, stop=stop, at=at, target=target)] = step
                at += len(span.output) or stop - start
            offset = stop
        return steps

    def _spans(self) -> list[Span]:
        return list(self._steps)

    @cached_property
    def _ranked(self) -> Slimmed:
        """The whole text as `focus` sees it."""
        return FocusSlimmed(
            FocusAnalysis(self.original.texts, self._call.origin), 0, self._settings
        )

    @property
    def verdict(self) -> Verdict:
        is_whole = not self.changed or self._why_whole != LITTLE_TO_GAIN
        remark = _(self._why_whole) if is_whole and self._why_whole else ""
        budget = self._budget(self._settings)
        kind = self._settings.content_type or self.original.content_type
        return Verdict(kind, None, budget or None, remark)

    def heat(self) -> bytes:
        return self._ranked.heat()

    def explain(self, line: int) -> LineReport:
        span = self.span_at(line)
        step = self._steps.get(span, "")
        report = self._ranked.explain(line)
        is_escaped = any(each.block.wrapping for each in self._written)
        if self._choice and span.fate is not Fate.REFERENCED and not is_escaped:
            return self._choice.explain(line)._replace(fate=span.fate)
        if step in _REASONS:
            reason, rule = _REASONS[step]
        elif span.fate is not Fate.KEPT:
            reason, rule = Reason.REDUCED, N_("it lost only what a terminal needs")
            if span.claim:
                reason, rule = Reason.NO_ROOM, N_("the output in it was cut to the budget")
        elif not self.changed:
            reason, rule = Reason.WHOLE, N_("the text passes whole")
        else:
            reason, rule = self._why_kept(line)
        return report._replace(fate=span.fate, reason=reason, rule=_(rule))

    def _why_kept(self, line: int) -> tuple[Reason, str]:
        index, line = self.original.locate(line)
        block = self._written[index].block
        if block.wrapping or line in block.fixed:
            if block.keeps_ends:
                return Reason.ENVELOPE, N_("it is all that the agent keeps if it prunes")
            return Reason.ENVELOPE, N_("the agent's own notices stay as they are")
        if block.call.has_failed or line in block.failures:
            return Reason.FAILURE, N_("a failure is always shown")
        return Reason.NEW, N_("it is new to the model, or a reference would save too little")


def _length(lines: Sequence[str]) -> int:
    return len("".join(lines)) + len(lines)


def _omitted_lines(written: Written) -> int:
    gaps = (piece.gap for piece in written.pieces)
    return sum(gap.stop - gap.start for gap in gaps if gap and gap.fate is Fate.OMITTED)


def _block_spans(block: Block, written: Written) -> Iterator[tuple[Span, str]]:
    original = block.original.split("\n") if block.removed else block.lines
    for piece in written.pieces:
        if piece.gap:
            yield _gap_span(piece.gap, piece), piece.step
        elif piece.start == piece.stop:
            yield Span(Fate.KEPT, piece.start, piece.stop, 0, tuple(piece.output)), piece.step
        else:
            start = piece.start
            for is_same, run in groupby(map(eq, original[piece.start : piece.stop], piece.output)):
                stop = start + len(list(run))
                if is_same:
                    yield Span(Fate.KEPT, start, stop, 0), ""
                else:
                    output = tuple(piece.output[start - piece.start : stop - piece.start])
                    yield Span(Fate.REWRITTEN, start, stop, 0, output), piece.step
                start = stop


def _gap_span(gap: Gap, piece: Piece) -> Span:
    claim = (gap.first.line, gap.first.line + gap.stop - gap.start - 1)
    output = tuple(piece.output)
    return Span(gap.fate, gap.start, gap.stop, 0, output, claim, gap.first.is_numbered, gap.target)


def _escaped_spans(block: Block, written: Written) -> Iterator[tuple[Span, str]]:
    """All is in one line of JSON, which takes the fate of what was done to the most of it."""
    if written.text == block.served:
        yield Span(Fate.KEPT, 0, 1, 0), ""
        return
    output = (written.text,)
    pieces = sorted(written.pieces, key=lambda piece: piece.start - piece.stop)
    gaps = [piece.gap for piece in pieces if piece.gap and not piece.gap.is_repeat]
    if cut := next((gap for gap in gaps if gap.fate is not Fate.REFERENCED), None):
        yield Span(Fate.REWRITTEN, 0, 1, 0, output, (1, 1)), cut.step
    elif gaps:
        yield Span(Fate.REFERENCED, 0, 1, 0, output, target=gaps[0].target), gaps[0].step
    else:
        yield Span(Fate.REWRITTEN, 0, 1, 0, output), next((p.step for p in pieces if p.step), "")
