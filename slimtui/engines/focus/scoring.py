"""A result's lines and their ranking, worked out once for all budgets."""

from collections.abc import Sequence
from functools import cached_property
from itertools import chain

from slimtui.engines.focus.ranked import RankedLines
from slimtui.engines.focus.rankings.choose_ranking import rank_block
from slimtui.engines.focus.text_block import TextBlock
from slimtui.engines.text.content_type import content_type
from slimtui.engines.text.measure import tokens


class ScoredResult:
    """What is known of a result without a budget. Each part is worked out on first use."""

    def __init__(self, texts: Sequence[str], is_read: bool) -> None:
        self.texts = list(texts)
        self._is_read = is_read
        self._ranked: dict[str | None, RankedLines] = {}

    @cached_property
    def tokens(self) -> int:
        return sum(map(tokens, self.texts))

    @cached_property
    def content_type(self) -> str:
        return content_type(max(self.texts, key=len, default=""))

    @cached_property
    def _blocks(self) -> list[TextBlock]:
        return [TextBlock(text, self._is_read) for text in self.texts or [""]]

    @cached_property
    def lines(self) -> list[str]:
        if len(self._blocks) == 1:
            return self._blocks[0].lines
        return list(chain.from_iterable(block.lines for block in self._blocks))

    def ranked(self, forced_type: str | None) -> RankedLines:
        # Threads that race here do the same work twice, and either answer serves.
        if forced_type not in self._ranked:
            rankings = [rank_block(block, forced_type) for block in self._blocks]
            self._ranked[forced_type] = RankedLines(self._blocks, rankings, self.lines)
        return self._ranked[forced_type]
