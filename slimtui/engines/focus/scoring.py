"""Choose the ranking that suits each block, once for all budgets."""

from collections.abc import Sequence
from itertools import chain

from slimtui.engines.content_type import content_type
from slimtui.engines.failures import find_failures
from slimtui.engines.focus.diff import is_diff, rank_diff
from slimtui.engines.focus.listing import rank_listing
from slimtui.engines.focus.output import rank_output
from slimtui.engines.focus.ranked import RankedLines
from slimtui.engines.focus.ranking import Ranking
from slimtui.engines.focus.repeats import Failures
from slimtui.engines.focus.similar import SimilarLines
from slimtui.engines.focus.source import outline_of, rank_source
from slimtui.engines.focus.text_block import TextBlock
from slimtui.engines.lazy import lazy
from slimtui.engines.measure import tokens

_SAMPLE_LINES = 60


class ScoredResult:
    """What is known of a result without a budget. Each part is worked out on first use."""

    def __init__(self, texts: Sequence[str], is_read: bool) -> None:
        self.texts = list(texts)
        self._is_read = is_read
        self._ranked: dict[str | None, RankedLines] = {}

    @lazy
    def tokens(self) -> int:
        return sum(map(tokens, self.texts))

    @lazy
    def content_type(self) -> str:
        return content_type(max(self.texts, key=len, default=""))

    @lazy
    def _blocks(self) -> list[TextBlock]:
        return [TextBlock(text, self._is_read) for text in self.texts or [""]]

    @lazy
    def lines(self) -> list[str]:
        return list(chain.from_iterable(block.lines for block in self._blocks))

    def ranked(self, forced_type: str | None) -> RankedLines:
        # Threads that race here do the same work twice, and either answer serves.
        if forced_type not in self._ranked:
            rankings = [_rank_block(block, forced_type) for block in self._blocks]
            self._ranked[forced_type] = RankedLines(self._blocks, rankings, self.lines)
        return self._ranked[forced_type]


def _rank_block(block: TextBlock, forced: str | None) -> Ranking:
    if not block.body:
        return Ranking(0)
    finder = block.content()
    lines = finder.lines
    if forced == "diff" or (not forced and is_diff(finder)):
        return rank_diff(finder)
    kind = forced or _kind_of("\n".join(lines[:_SAMPLE_LINES]))
    found = find_failures(finder)
    if forced == "code" or (not forced and _is_source(block, lines, kind, len(found))):
        return rank_source(finder, outline_of(lines, block.path), () if block.is_read else found)
    similar = SimilarLines(finder)
    failures = Failures(finder, found, similar)
    is_data = kind in ("json", "table", "search") and len(found) < 3
    if is_data or not found:
        return rank_listing(finder, failures, similar, kind)
    return rank_output(finder, failures, similar, block.red_lines())


def _kind_of(opening: str) -> str:
    # The start of an array of objects is no valid JSON, so `content_type` would not know it.
    is_array = opening.startswith("[") and opening[1:].lstrip().startswith("{")
    return "json" if is_array else content_type(opening)


def _is_source(block: TextBlock, lines: Sequence[str], kind: str, failures: int) -> bool:
    """Whether the text is a program or a document. A failing run may quote some of either."""
    if kind in ("log", "search", "json"):
        return False
    if block.is_read:
        outline = len(outline_of(lines, block.path))
        return outline > max(failures, len(lines) / 200) or (kind == "code" and failures < 3)
    sample = lines[:: len(lines) // (5 * _SAMPLE_LINES) + 1]
    return failures < 3 and len(outline_of(sample)) > max(4 * failures, len(sample) / 60)
