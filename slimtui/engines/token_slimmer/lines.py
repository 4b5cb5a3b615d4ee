"""A text as lines, with what the plugin knows of each. Nothing here depends on a budget."""

from array import array
from collections import Counter
from collections.abc import Sequence
from functools import cache, cached_property
from itertools import accumulate, compress, count
from operator import not_

from slimtui.engines.result import MAX_HEAT
from slimtui.engines.text.measure import ascii_view, slabs, tokens, tokens_for, units, weigh
from slimtui.engines.token_slimmer.errors import error_lines
from slimtui.engines.token_slimmer.outliers import Numbers
from slimtui.engines.token_slimmer.scoring import BLANK, Rule, score_lines

CONTEXT_LINES = 2

# The bits of a line's protection.
NEIGHBOUR, OUTLIER, ERROR = 1, 2, 4


class Lines:
    """Each fact is worked out on first use and kept in an array, as many texts stay cached."""

    def __init__(self, text: str) -> None:
        self.text = text
        self._scores: dict[tuple[Rule, ...], Sequence[int]] = {}

    def __len__(self) -> int:
        return self._count

    def __getitem__(self, line: int) -> str:
        return self.text[self.starts[line] : self.starts[line + 1] - 1]

    @cached_property
    def _count(self) -> int:
        return self.text.count("\n") + 1

    @cached_property
    def weight(self) -> tuple[int, int]:
        return weigh(self.text)

    @cached_property
    def tokens(self) -> int:
        return tokens_for(*self.weight)

    @cached_property
    def starts(self) -> Sequence[int]:
        """Where each line starts, and where one more would."""
        return self._measures[0]

    @cached_property
    def costs(self) -> Sequence[int]:
        return self._measures[1]

    @cached_property
    def _measures(self) -> tuple[Sequence[int], Sequence[int]]:
        starts, costs = array("I", [0]), array("I")
        for slab in slabs(self.text):
            lines = slab.split("\n")
            lengths = list(map(len, lines))
            line_costs = list(map(_narrow_cost, lengths))
            if self.weight != (0, len(self.text)):
                for line in compress(count(), map(not_, map(str.isascii, lines))):
                    line_costs[line] = tokens(lines[line]) + 1
            costs.fromlist(line_costs)
            end = starts[-1]
            starts.fromlist([end := end + length + 1 for length in lengths])
        return starts, costs

    @cached_property
    def _cost_sums(self) -> Sequence[int]:
        return array("I", accumulate(self.costs, initial=0))

    def tokens_between(self, start: int, stop: int) -> int:
        """The tokens of these lines, counted one by one."""
        return self._cost_sums[stop] - self._cost_sums[start] - (stop - start)

    def longer_than(self, limit: int) -> list[int]:
        """The lines of more than `limit` units."""
        # Such a line costs at least as much as an ASCII line of that length.
        least = _narrow_cost(limit)
        costly = [line for line, cost in enumerate(self.costs) if cost >= least]
        return [line for line in costly if units(self[line]) > limit]

    @cached_property
    def protection(self) -> bytes:
        """Each line's bits; 0 for a line that is not protected."""
        errors: list[int] = []
        numbers = Numbers()
        for view in map(ascii_view, slabs(self.text)):
            errors += map(numbers.lines_read.__add__, error_lines(view))
            numbers.read(view)
        outliers = numbers.outlier_lines()
        # With a margin at each end, the neighbours of every line exist.
        bits = bytearray(len(self) + 2 * CONTEXT_LINES)
        context = bytes([NEIGHBOUR]) * (2 * CONTEXT_LINES + 1)
        for line in (*errors, *outliers):
            bits[line : line + len(context)] = context
        for bit, lines in ((ERROR, errors), (OUTLIER, outliers)):
            for line in lines:
                bits[line + CONTEXT_LINES] |= bit
        return bytes(bits[CONTEXT_LINES:-CONTEXT_LINES])

    @cached_property
    def protected(self) -> Sequence[int]:
        return array("I", compress(count(), self.protection))

    @cached_property
    def protected_cost(self) -> int:
        return sum(compress(self.costs, self.protection))

    def scores(self, rules: tuple[Rule, ...]) -> Sequence[int]:
        if rules not in self._scores:
            self._scores[rules] = score_lines(self.text, rules)
        return self._scores[rules]

    def heat(self, rules: tuple[Rule, ...]) -> bytes:
        """Errors, then outliers, at the top; the other lines spread by rank below them."""
        scores = self.scores(rules)
        tally = Counter(scores)
        scored = len(scores) - tally.pop(BLANK, 0)
        level, below = {BLANK: 0}, 0
        for score, lines in sorted(tally.items()):
            level[score] = 1 + int((MAX_HEAT - 2) * (below + lines / 2) / scored)
            below += lines
        heat = bytearray(map(level.__getitem__, scores))
        for line in self.protected:
            if self.protection[line] & (ERROR | OUTLIER):
                heat[line] = MAX_HEAT if self.protection[line] & ERROR else MAX_HEAT - 1
        return bytes(heat)


@cache
def _narrow_cost(length: int) -> int:
    return tokens_for(0, length) + 1
