"""Choose the ranking that suits each block, once for all budgets."""

from collections.abc import Sequence
from functools import cached_property
from itertools import chain

from slimtui.engines.content_type import content_type
from slimtui.engines.failures import find_failures
from slimtui.engines.focus.block import Block
from slimtui.engines.focus.diff import is_diff, rank_diff
from slimtui.engines.focus.likeness import Likeness
from slimtui.engines.focus.listing import rank_listing
from slimtui.engines.focus.output import rank_output
from slimtui.engines.focus.ranking import Failures, Ranking
from slimtui.engines.focus.selection import Ranked
from slimtui.engines.focus.source import outline_of, rank_source
from slimtui.engines.measure import tokens

_SAMPLE_LINES = 200


class Study:
    """What is known of a result without a budget. Each part is worked out once, when first asked."""

    def __init__(self, texts: Sequence[str], is_read: bool) -> None:
        self.texts = list(texts)
        self._is_read = is_read
        self._ranked: dict[str | None, Ranked] = {}

    @cached_property
    def tokens(self) -> int:
        return sum(map(tokens, self.texts))

    @cached_property
    def content_type(self) -> str:
        return content_type(max(self.texts, key=len, default=""))

    @cached_property
    def _blocks(self) -> list[Block]:
        return [Block(text, self._is_read) for text in self.texts or [""]]

    @cached_property
    def lines(self) -> list[str]:
        return list(chain.from_iterable(block.lines for block in self._blocks))

    def ranked(self, forced_type: str | None) -> Ranked:
        # Threads that race here do the same work twice, and either answer serves.
        if forced_type not in self._ranked:
            rankings = [_rank_block(block, forced_type) for block in self._blocks]
            self._ranked[forced_type] = Ranked(self._blocks, rankings, self.lines)
        return self._ranked[forced_type]


def _rank_block(block: Block, forced: str | None) -> Ranking:
    if not block.body:
        return Ranking(0)
    finder = block.content()
    lines = finder.lines
    if forced == "diff" or (not forced and is_diff(finder)):
        return rank_diff(finder)
    kind = forced or content_type("\n".join([line[:300] for line in lines[:_SAMPLE_LINES]]))
    found = find_failures(finder)
    if kind == "code" or (not forced and kind in ("text", "table", "diff")):
        outline = (
            outline_of(finder, block.path) if forced or block.is_read or len(found) < 3 else []
        )
        if forced or len(outline) > max(4 * len(found), 0 if block.is_read else len(lines) / 60):
            return rank_source(finder, outline, () if block.is_read else found)
    likeness = Likeness(finder)
    failures = Failures(lines, found, likeness)
    is_data = kind in ("json", "table", "search") and len(found) < 3
    if is_data or (not found and likeness.routine_share > 0.5):
        return rank_listing(finder, failures, likeness, kind)
    return rank_output(finder, failures, likeness, block.red_lines())
