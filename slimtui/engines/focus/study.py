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
from slimtui.engines.focus.ranking import Ranking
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
    if forced == "diff" or (not forced and is_diff(finder)):
        return rank_diff(finder)
    sample = "\n".join([line[:300] for line in finder.lines[:_SAMPLE_LINES]])
    kind = forced or content_type(sample)
    failures = find_failures(finder)
    if kind == "code" or (not forced and kind in ("text", "table", "diff")):
        outline = outline_of(finder, block.path)
        if forced or (
            len(outline) > 4 * len(failures)
            and (block.is_read or len(outline) > len(finder.lines) / 60)
        ):
            return rank_source(finder, outline)
    likeness = Likeness(finder)
    if (
        (kind in ("json", "table", "search")
        and len(failures) < 3)
        or (not failures and likeness.routine_share > 0.5)
    ):
        return rank_listing(finder, failures, likeness, kind)
    return rank_output(finder, failures, likeness, block.text)
