"""A result as the plugin serves it, and where each original line went."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import cached_property

from slimtui.engines.result import Fate, Span, Stats
from slimtui.engines.text.measure import tokens, units
from slimtui.engines.token_slimmer.block import ResultBlock
from slimtui.engines.token_slimmer.body import BARE_MARKER, Body, Gap
from slimtui.engines.token_slimmer.bounding import BoundedBody

_LEGEND = (
    BARE_MARKER + " marks {count} block(s) whose share of this result's token budget could not"
    " afford a description: their lines were omitted, not emptied. The original holds them."
)


class ServedBlocks:
    """It depends on the outcomes alone, so budgets with the same outcomes share one.

    There are no outcomes when slimming is off.
    """

    def __init__(self, blocks: Sequence[ResultBlock], outcomes: Sequence[BoundedBody]) -> None:
        self.blocks = blocks
        self.outcomes = outcomes
        texts = [
            _assemble(block, outcome) for block, outcome in zip(blocks, outcomes, strict=False)
        ]
        marked_texts = [outcome.marked for outcome in outcomes if outcome.marked]
        self.rewritten = any(
            text is not block.text for text, block in zip(texts, blocks, strict=False)
        )
        self.changed = self.rewritten and sum(map(units, texts)) < sum(b.units for b in blocks)
        self.legend = ""
        tokens_in = tokens_out = sum(block.tokens for block in blocks)
        omitted = 0
        if self.changed:
            if bare := sum(marked.text == BARE_MARKER for marked in marked_texts):
                self.legend = _LEGEND.format(count=bare)
                texts[-1] += "\n" + self.legend
            tokens_out = sum(map(tokens, texts))
            omitted = sum(gap.stop - gap.start for marked in marked_texts for gap in marked.gaps)
        self.texts = texts if self.changed else [block.text for block in blocks]
        self.stats = Stats(
            tokensIn=tokens_in,
            tokensOut=tokens_out,
            omittedLines=omitted,
            budgetExceeded=any(outcome.exceeded for outcome in outcomes),
            payloadLinesPreserved=sum(outcome.body.reduction.preserved for outcome in outcomes),
            payloadGuard=any(outcome.guard_line is not None for outcome in outcomes),
        )

    @cached_property
    def spans(self) -> list[Span]:
        """Of a changed text."""
        spans: list[Span] = []
        start = at = 0
        for fate, size, output, claim, file_lines in self._pieces():
            if fate is Fate.KEPT and not size:
                continue
            if fate is Fate.KEPT and spans and spans[-1].fate is Fate.KEPT:
                spans[-1] = spans[-1]._replace(stop=start + size)
            else:
                spans.append(Span(fate, start, start + size, at, output, claim, file_lines))
            start += size
            at += size if fate is Fate.KEPT else len(output)
        return spans

    def _pieces(self) -> Iterator[_Piece]:
        for block, outcome in zip(self.blocks, self.outcomes, strict=True):
            yield _kept(block.prefix.count("\n"))
            yield from _body_pieces(outcome.body, outcome.marked.gaps if outcome.marked else [])
            yield _kept(block.suffix.count("\n"))
        if self.legend:
            yield Fate.REWRITTEN, 0, (self.legend,), None, False


_Piece = tuple[Fate, int, tuple[str, ...], tuple[int, int] | None, bool]
"""A span before it is placed: its fate, its number of original lines, its output and its claim."""


def _assemble(block: ResultBlock, outcome: BoundedBody) -> str:
    text = (outcome.marked or outcome.body.lines).text
    return block.text if text is block.source.text else block.prefix + text + block.suffix


def _kept(size: int) -> _Piece:
    return Fate.KEPT, size, (), None, False


def _body_pieces(body: Body, gaps: list[Gap]) -> Iterator[_Piece]:
    """An original line that was split at its CRs goes with the first part of it that stays."""
    places, altered = body.reduction.places, body.reduction.altered
    size = len(body.lines)
    line = done = 0
    for gap in [*gaps, None]:
        stop = gap.start if gap else size
        between = altered and altered[bisect_left(altered, line) : bisect_left(altered, stop)]
        for rewritten in _runs(between) if between else ():
            yield _kept(rewritten.start - line)
            done += rewritten.start - line
            end = (places[rewritten.stop] + 1) // 2
            yield Fate.REWRITTEN, end - done, tuple(body.lines[at] for at in rewritten), None, False
            line, done = rewritten.stop, end
        yield _kept(stop - line)
        done += stop - line
        if gap:
            end = max(done, places[gap.stop] // 2)
            yield Fate.OMITTED, end - done, (gap.marker,), gap.claim, body.numbered
            line, done = gap.stop, end


def _runs(lines: Sequence[int]) -> Iterator[range]:
    start = 0
    for index in range(1, len(lines) + 1):
        if index == len(lines) or lines[index] != lines[index - 1] + 1:
            yield range(lines[start], lines[index - 1] + 1)
            start = index
