"""What an engine returns: the slimmed text, and what became of each original line.

Lines are counted from 0 through all blocks, as `"\\n".join(blocks).split("\\n")` gives them.
"""

from abc import ABC, abstractmethod
from bisect import bisect_right
from collections.abc import Iterable, Mapping, Sequence
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple, TypedDict

from slimtui.engines.context import Exchange
from slimtui.engines.original import Original
from slimtui.engines.settings import Settings

MAX_HEAT = 8


class Fate(StrEnum):
    KEPT = "kept"
    OMITTED = "omitted"
    REWRITTEN = "rewritten"
    REFERENCED = "referenced"
    """Left out because the model still has them elsewhere."""


class Target(NamedTuple):
    """Where the lines that a reference stands for are."""

    call_id: str
    """Of an exchange in the context; empty for an earlier place in the same result."""
    start: int
    stop: int
    """Lines of that result's original or, with `is_written`, of the text that the call wrote."""
    is_written: bool = False


class Span(NamedTuple):
    """A run of original lines with one fate. An empty one carries a line that the engine added."""

    fate: Fate
    start: int
    stop: int
    at: int
    """The slimmed line at which this span's output begins."""
    output: tuple[str, ...] = ()
    """What stands for the lines: a marker, a rewriting, or nothing. Empty for kept lines."""
    claim: tuple[int, int] | None = None
    """The first and last line number that the marker names."""
    claims_file_lines: bool = False
    """Whether those are the numbers that a read's lines start with, not positions from 1."""
    target: Target | None = None
    """Set for referenced lines."""


class Reason(StrEnum):
    """The rule that decided a line."""

    WHOLE = "whole"
    ENVELOPE = "envelope"
    FAILURE = "failure"
    OUTLIER = "outlier"
    CONTEXT = "context"
    OPENING = "opening"
    CLOSING = "closing"
    STRUCTURE = "structure"
    SCORE = "score"
    REDUCED = "reduced"
    NO_ROOM = "no-room"
    GIVEN_BACK = "given-back"
    NOISE = "noise"
    SEEN = "seen"
    NEW = "new"


class LineReport(NamedTuple):
    fate: Fate
    reason: Reason
    rule: str
    """The reason as a clause for the user, translated: "among the opening lines"."""
    score: float
    parts: tuple[tuple[str, float], ...]
    """The terms of the score: a translated name and its points."""


class Verdict(NamedTuple):
    """How the result as a whole was treated."""

    content_type: str
    factor: float | None
    budget: int | None
    """The effective budget in tokens, if the engine has one."""
    remark: str
    """Why it was left whole or is over budget, translated; empty if neither."""


class Stats(TypedDict):
    tokensIn: int
    tokensOut: int
    omittedLines: int
    budgetExceeded: bool
    payloadLinesPreserved: int
    payloadGuard: bool


def stats_of(tokens_in: int, tokens_out: int, omitted_lines: int = 0) -> Stats:
    return Stats(
        tokensIn=tokens_in,
        tokensOut=tokens_out,
        omittedLines=omitted_lines,
        budgetExceeded=False,
        payloadLinesPreserved=0,
        payloadGuard=False,
    )


def omitted_lines(spans: Iterable[Span]) -> int:
    return sum(span.stop - span.start for span in spans if span.fate is Fate.OMITTED)


class Slimmed(ABC):
    """One selection from an analysis. Everything but the text and stats is worked out on demand."""

    original: Original
    blocks: list[str]
    changed: bool
    stats: Stats
    is_lossless = False
    """True only if every original line is in the output or stands in the context."""
    exchange: Exchange | None = None
    """Set by `slimtui.slim`, so that the result can be in a later one's context."""

    @property
    def text(self) -> str:
        return "\n".join(self.blocks)

    @property
    def saved_by_step(self) -> Mapping[str, int]:
        """For an engine that works in steps, the tokens that each saved, by its option's key."""
        return {}

    @property
    def references(self) -> list[Span]:
        """The spans that point at another result or call."""
        return [span for span in self.spans if span.target and span.target.call_id]

    def holds_under(self, settings: Settings) -> bool:
        """True only if `settings`, its own with other budgets, would select the same lines."""
        return False

    @property
    def lines(self) -> Sequence[str]:
        return self.original.lines

    @cached_property
    def spans(self) -> Sequence[Span]:
        """Every original line once, in the original order."""
        if self.changed:
            return self._spans()
        return [Span(Fate.KEPT, 0, len(self.lines), 0)] if self.lines else []

    def span_at(self, line: int) -> Span:
        return self.spans[bisect_right(self.spans, line, key=lambda span: span.stop)]

    def _spans(self) -> Sequence[Span]:
        """Of a changed text."""
        raise NotImplementedError

    @property
    @abstractmethod
    def verdict(self) -> Verdict: ...

    @abstractmethod
    def heat(self) -> bytes:
        """Each original line's importance, from 0 to `MAX_HEAT`; the same at every budget."""

    @abstractmethod
    def explain(self, line: int) -> LineReport: ...
