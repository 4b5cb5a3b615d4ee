"""What an engine did to one result, reduced to what the ledger needs."""

from bisect import bisect_right
from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate
from operator import sub
from typing import NamedTuple

from slimtui.engines import get_engine
from slimtui.engines.result import Fate, Slimmed, Span
from slimtui.engines.settings import Settings
from slimtui.engines.text.ranges import Ranges, lines_with
from slimtui.ledger.figures import Outcome
from slimtui.ledger.findings import Evidence, Kind
from slimtui.ledger.replay.lines import contents, line_sizes
from slimtui.ledger.sums.records import Sizes
from slimtui.recovery.base import saves_snapshots
from slimtui.runtime import Bypass, SlimResult
from slimtui.tokens import Features, text_features

_OUTCOME_OF = {
    Bypass.SNAPSHOT_READ: Outcome.RECOVERY,
    Bypass.REPEATED_CALL: Outcome.ESCAPED,
    Bypass.NOT_SAVED: Outcome.ESCAPED,
}
_SEARCHED_LINES = 200
"""Of a rewritten run. Past this, a line that is no line of the rewriting counts as shortened."""


class Losses(NamedTuple):
    omitted: Ranges = Ranges()
    shortened: Ranges = Ranges()
    """Rewritten lines of which only a part is left…"""
    rewriting: str = ""
    """…somewhere in this."""
    shortened_tokens: int = 0
    wrong_marker: Evidence | None = None


_NO_LOSSES = Losses()
_UNCHANGED = Sizes(Outcome.UNCHANGED.value)


class Change:
    def __init__(
        self, served: SlimResult, blocks: Sequence[str], features: Features, settings: Settings
    ) -> None:
        """`blocks` and `features` are those of the original."""
        slimmed, engine = served.slimmed, get_engine(settings.engine)
        self.losses, self.gone = _NO_LOSSES, _NO_LOSSES.omitted
        if slimmed.changed and not slimmed.is_lossless:
            points_at_snapshot = engine.markers_name_snapshot_lines and saves_snapshots(settings)
            self.losses = _losses(slimmed, blocks, points_at_snapshot)
            self.gone = self.losses.omitted | self.losses.shortened
        self.references = slimmed.references if slimmed.changed and engine.uses_context else []
        self.sizes = _sizes(served, features, bool(self.references))
        self.characters = sum(map(len, slimmed.blocks))
        self.is_nothing = self.sizes == _UNCHANGED

    @cached_property
    def not_shown(self) -> Ranges:
        """The lines that do not stand in this result, wherever else they may."""
        return self.gone | ((span.start, span.stop) for span in self.references)


def _sizes(served: SlimResult, features: Features, has_references: bool) -> Sizes:
    slimmed = served.slimmed
    if served.bypass:
        return Sizes(_OUTCOME_OF[served.bypass].value)
    stats = slimmed.stats
    whole = Outcome.GUARDED if stats["payloadGuard"] else Outcome.UNCHANGED
    return Sizes(
        (Outcome.SLIMMED if slimmed.changed else whole).value,
        stats["tokensIn"] - stats["tokensOut"],
        stats["omittedLines"],
        stats["payloadLinesPreserved"],
        stats["payloadGuard"],
        stats["budgetExceeded"],
        tuple(map(sub, features, text_features(slimmed.blocks))) if slimmed.changed else (),
        tuple(slimmed.saved_by_step.items()) if slimmed.changed else (),
        has_references,
    )


def _losses(slimmed: Slimmed, blocks: Sequence[str], points_at_snapshot: bool) -> Losses:
    spans = slimmed.spans
    rewritten = [span for span in spans if span.fate is Fate.REWRITTEN and span.start < span.stop]
    # `slimmed.lines` would stay with the cached analysis, and double its size.
    lines = "\n".join(blocks).split("\n") if rewritten else []
    shortened: list[int] = []
    outputs: list[str] = []
    lost_tokens = 0
    for span in rewritten:
        if cut := _shortened_lines(span, lines):
            shortened += cut
            outputs += span.output
            sizes = line_sizes("\n".join(lines[span.start : span.stop]))
            lost = sum(sizes) - sum(line_sizes("\n".join(span.output)))
            # A marker can be longer than what it stands for.
            lost_tokens += max(min(lost, sum(sizes[line - span.start] for line in cut)), 1)
    return Losses(
        lines_with(Fate.OMITTED, spans),
        Ranges((line, line + 1) for line in shortened),
        "\n".join(outputs),
        lost_tokens,
        _wrong_marker(spans, blocks, points_at_snapshot),
    )


def _shortened_lines(span: Span, lines: Sequence[str]) -> list[int]:
    output = "\n".join(span.output)
    shown = {"", *contents(output), *map(str.strip, span.output)}
    original = enumerate(contents("\n".join(lines[span.start : span.stop])), span.start)
    changed = [(line, content) for line, content in original if content not in shown]
    searched = [line for line, content in changed[:_SEARCHED_LINES] if content not in output]
    return searched + [line for line, _content in changed[_SEARCHED_LINES:]]


def _wrong_marker(
    spans: Sequence[Span], blocks: Sequence[str], points_at_snapshot: bool
) -> Evidence | None:
    """The first marker whose range is not where the snapshot has its lines."""
    starts = [0, *accumulate(block.count("\n") + 1 for block in blocks)]
    for span in spans:
        # A file's own line numbers are right as long as they lead back to the file.
        if span.claim and (points_at_snapshot or not span.claims_file_lines):
            first = starts[bisect_right(starts, span.start) - 1]
            if span.claim != (span.start - first + 1, span.stop - first):
                line = min(span.start, starts[-1] - 1)
                named = "{}-{}".format(*span.claim)
                return Evidence(Kind.WRONG_MARKER.value, (line,), line, needed=named)
    return None
