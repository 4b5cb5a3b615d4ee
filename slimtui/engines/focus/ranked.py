"""All blocks' lines in one order of merit, with what each costs."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate

from slimtui.engines.focus import markers
from slimtui.engines.focus.ranking import ENVELOPE, Ranking
from slimtui.engines.focus.text_block import TextBlock
from slimtui.engines.lazy import lazy
from slimtui.engines.measure import weigh

# Costs are in eighteenths of a token, in which a narrow character (1 / 3.6) is a whole number.
TOKEN = 18
CHARACTER = 5
_HEAT_STEPS = (-7.0, -5.5, -4.0, -2.0, 0.0, 2.0, 4.0, 7.0)


def cost_of(line: str) -> int:
    """What `line` and a line feed add to a text."""
    wide, narrow = (0, len(line)) if line.isascii() else weigh(line)
    return TOKEN * wide + CHARACTER * (narrow + 1)


class RankedLines:
    """Lines are counted through all the blocks."""

    def __init__(
        self, blocks: Sequence[TextBlock], rankings: Sequence[Ranking], lines: list[str]
    ) -> None:
        self.blocks = blocks
        self.rankings = rankings
        self.starts = [0, *accumulate(len(block.lines) for block in blocks)]
        self.lines = lines
        self.scores: list[float] = []
        self.failure_heads: set[int] = set()
        for block, ranking in zip(blocks, rankings, strict=True):
            self.scores += [ENVELOPE] * block.body.start
            self.failure_heads.update(len(self.scores) + each.head for each in ranking.failures)
            self.scores += ranking.scores
            self.scores += [ENVELOPE] * (len(block.lines) - block.body.stop)
        self.order = sorted(range(len(self.lines)), key=self.scores.__getitem__, reverse=True)
        self.tidied: dict[int, tuple[str, tuple[str, ...]]] = {}
        """The lines met so far that go out changed, and what each lost."""
        self._tidy_costs: dict[int, int] = {}

    def locate(self, line: int) -> tuple[int, int]:
        """The block of a line, and its place there."""
        block = bisect_right(self.starts, line) - 1
        return block, line - self.starts[block]

    def raw_cost(self, line: int) -> int:
        return cost_of(self.lines[line])

    def tidy_cost(self, line: int) -> int:
        cost = self._tidy_costs.get(line)
        if cost is None:
            text = self.lines[line]
            if self.may_drop:
                block, place = self.locate(line)
                if self.blocks[block].droppable and (tidied := self.blocks[block].tidied(place))[1]:
                    self.tidied[line] = tidied
                    text = tidied[0]
            cost = self._tidy_costs[line] = cost_of(text)
        return cost

    @lazy
    def heat(self) -> bytes:
        return bytes([bisect_right(_HEAT_STEPS, score) for score in self.scores])

    @lazy
    def may_drop(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(name for block in self.blocks for name in block.droppable))

    @lazy
    def marker_cost(self) -> int:
        """The cost of the longest plain marker."""
        files = [block.file_lines(block.body.stop - 1, block.body.stop) for block in self.blocks]
        highest = max(
            [len(block.lines) for block in self.blocks] + [each[1] for each in files if each]
        )
        return cost_of(
            markers.omission(highest, highest + 1, any(block.is_read for block in self.blocks))
        )
