"""A result's lines with the numbers that are shown beside them."""

from collections.abc import Sequence

from slimtui.engines.text.plain import line_number, without_line_numbers

LINES_SAMPLED = 40


class NumberedText:
    """A read brings its own numbers, which move to the gutter. Other lines count from 1."""

    def __init__(self, lines: Sequence[str], is_read: bool = False) -> None:
        self.lines = lines
        sample = lines[:LINES_SAMPLED] if is_read else ()
        own = [number for number in map(line_number, sample) if number is not None]
        self.has_own_numbers = 2 * len(own) > len(sample)
        highest = len(lines) + (own[0] if self.has_own_numbers else 0)
        self.digits = max(len(str(highest)), 3)

    def __len__(self) -> int:
        return len(self.lines)

    def number(self, index: int) -> int | None:
        """None for a line that the agent put around a read."""
        return line_number(self.lines[index]) if self.has_own_numbers else index + 1

    def label(self, index: int) -> int:
        """What a sentence calls the line."""
        return self.number(index) or index + 1

    def body(self, index: int) -> str:
        line = self.lines[index]
        return without_line_numbers(line) if self.has_own_numbers else line

    def index_of(self, number: int) -> int:
        """The first line with this number or a higher one, else the last."""
        if not self.has_own_numbers:
            return min(number, len(self)) - 1
        found = (index for index in range(len(self)) if (self.number(index) or 0) >= number)
        return next(found, len(self) - 1)
