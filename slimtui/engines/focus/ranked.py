"""All blocks' lines in one order of merit, with what each costs."""

from array import array
from bisect import bisect_right
from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate

from slimtui.engines.focus import markers
from slimtui.engines.focus.rankings.ranking import ENVELOPE, SKIPPED, Ranking, zeros
from slimtui.engines.focus.text_block import TextBlock
from slimtui.engines.steering import matching_lines
from slimtui.engines.text.line_finder import LONG_LINE
from slimtui.engines.text.measure import weigh
lazy from slimtui.engines.focus.long_line import LongLine

# Costs are in eighteenths of a token, in which a narrow character (1 / 3.6) is a whole number.
TOKEN = 18
CHARACTER = 5
_HEAT_STEPS = (-7.0, -5.5, -4.0, -2.0, 0.0, 2.0, 4.0, 7.0)
_MOST_SHORT_FORMS = 500


def cost_of(line: str) -> int:
    """What `line` and a line feed add to a text."""
    wide, narrow = (0, len(line)) if line.isascii() else weigh(line)
    return TOKEN * wide + CHARACTER * (narrow + 1)


class RankedLines:
    """Lines are counted through all the blocks. What a selection asks is kept for the next."""

    def __init__(
        self, blocks: Sequence[TextBlock], rankings: Sequence[Ranking], lines: list[str]
    ) -> None:
        self.blocks = blocks
        self.rankings = rankings
        self.starts = [0, *accumulate(len(block.lines) for block in blocks)]
        self.lines = lines
        self.scores = zeros(len(lines))[:0]
        self._reasons = bytearray()
        for block, ranking in zip(blocks, rankings, strict=True):
            above, below = block.body.start, len(block.lines) - block.body.stop
            for part in ([ENVELOPE] * above, ranking.scores, [ENVELOPE] * below):
                self.scores.extend(part)
            self._reasons += bytes(above) + ranking.reasons + bytes(below)
        self.failure_count = sum(ranking.failures.count for ranking in rankings)
        self.tidied: dict[int, tuple[str, tuple[str, ...]]] = {}
        """The lines met so far that go out changed, and what each lost."""
        self._tidy_costs: dict[int, int] = {}
        self._needs: dict[int, Sequence[int]] = {}
        self._wanted: dict[tuple[str, ...], list[int]] = {}
        self._long_lines: dict[int, LongLine] = {}
        self._short_forms: dict[tuple[int, int], str | None] = {}

    def in_body(self, line: int) -> tuple[Ranking, int] | None:
        """The ranking of a line and its place there, unless it is part of an envelope."""
        block = bisect_right(self.starts, line) - 1
        place, body = line - self.starts[block], self.blocks[block].body
        return (self.rankings[block], place - body.start) if place in body else None

    @cached_property
    def best_first(self) -> Sequence[int]:
        """The lines worth keeping."""
        lines = [line for line, reason in enumerate(self._reasons) if reason != SKIPPED]
        lines.sort(key=self.scores.__getitem__, reverse=True)
        return array("i", lines)

    def needs(self, line: int) -> Sequence[int]:
        needs = self._needs.get(line)
        if needs is None:
            needs = ()
            if found := self.in_body(line):
                ranking, place = found
                needs = ranking.structure.needs(place)
                if needs and line != place:
                    needs = [other + line - place for other in needs]
            self._needs[line] = needs
        return needs

    def wanted(self, patterns: tuple[str, ...]) -> list[int]:
        """The lines that match the user's patterns, as a terminal shows them."""
        if patterns not in self._wanted:
            self._wanted[patterns] = [
                start + block.body.start + line
                for start, block in zip(self.starts, self.blocks, strict=False)
                if patterns and block.body
                for line in matching_lines(patterns, block.content_lines())
            ]
        return self._wanted[patterns]

    def is_blank(self, line: int) -> bool:
        """As a terminal shows it. One in an envelope does not count."""
        if self.tidy_cost(line) > 20 * CHARACTER or self.scores[line] >= ENVELOPE:
            return False
        return not (self.tidied[line][0] if line in self.tidied else self.lines[line]).strip()

    def raw_cost(self, line: int) -> int:
        return cost_of(self.lines[line])

    def tidy_cost(self, line: int) -> int:
        cost = self._tidy_costs.get(line)
        if cost is None:
            text = self.lines[line]
            if self.may_drop:
                index = bisect_right(self.starts, line) - 1
                block, place = self.blocks[index], line - self.starts[index]
                if block.droppable and (tidied := block.tidied(place))[1]:
                    self.tidied[line] = tidied
                    text = tidied[0]
            cost = self._tidy_costs[line] = cost_of(text)
        return cost

    def short_form(self, line: int, room: int) -> str | None:
        """What can stand for a long line within `room`."""
        if (line, room) in self._short_forms:
            return self._short_forms[line, room]
        if line not in self._long_lines:
            # Positions in a short form are those of the original, so tidying must not move them.
            self._long_lines[line] = LongLine(self.lines[line])
        text = self._long_lines[line].within(room // CHARACTER, lambda text: cost_of(text) <= room)
        if len(self._short_forms) < _MOST_SHORT_FORMS:
            self._short_forms[line, room] = text
        return text

    @cached_property
    def size(self) -> int:
        return sum(len(block.text) for block in self.blocks)

    @cached_property
    def long_lines(self) -> int:
        return sum(map(LONG_LINE.__lt__, map(len, self.lines)))

    @cached_property
    def heat(self) -> bytes:
        return bytes([bisect_right(_HEAT_STEPS, score) for score in self.scores])

    @cached_property
    def may_drop(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(name for block in self.blocks for name in block.droppable))

    @cached_property
    def marker_cost(self) -> int:
        """The cost of the longest plain marker."""
        files = [block.file_lines(block.body.stop - 1, block.body.stop) for block in self.blocks]
        highest = max(
            [len(block.lines) for block in self.blocks] + [each[1] for each in files if each]
        )
        return cost_of(
            markers.omission(highest, highest + 1, any(block.is_read for block in self.blocks))
        )
