"""A text's lines by what they say, so that a line is known again in another result."""

import re
from array import array
from functools import cached_property, lru_cache
from itertools import chain

from slimtui.engines.text.measure import UNITS_PER_TOKEN, weigh
from slimtui.engines.text.plain import plain_text
from slimtui.engines.text.ranges import Ranges

# A read's line number, or a search hit's path and number.
_LINE_LABEL = re.compile(r"\n *+(?:\d++(?:→|\t|[:|-]|  )|(?:[A-Za-z]:)?[^\s:]++:\d++:)")


def contents(text: str) -> list[str]:
    """Each line without its colours, its place in a file and its padding."""
    return list(map(str.strip, _LINE_LABEL.sub("\n", f"\n{plain_text(text)}").split("\n")[1:]))


def line_sizes(text: str) -> list[int]:
    """Each line's tokens, rounded to the nearest so that they add up to about the text's."""
    lines = text.split("\n")
    if weigh(text)[0]:
        return [round(wide + (other + 1) / UNITS_PER_TOKEN) for wide, other in map(weigh, lines)]
    return list(map(_narrow_size, map(len, lines)))


@lru_cache(maxsize=1024)
def _narrow_size(length: int) -> int:
    return round((length + 1) / UNITS_PER_TOKEN)


class Lines:
    def __init__(self, text: str, is_output: bool = True) -> None:
        """Only a tool's output has colours and line numbers."""
        self.text = text
        self._is_output = is_output

    @cached_property
    def hashes(self) -> array[int]:
        """Of each line's content. They hold only within this process."""
        lines = contents(self.text) if self._is_output else map(str.strip, self.text.split("\n"))
        return array("q", list(map(hash, lines)))

    @cached_property
    def sizes(self) -> array[int]:
        return array("q", line_sizes(self.text))

    @cached_property
    def _size_by_content(self) -> tuple[dict[int, int], int]:
        found: dict[int, int] = {}
        for content, size in zip(self.hashes, self.sizes, strict=True):
            found[content] = found.get(content, 0) + size
        return found, sum(self.sizes)

    def tokens_missing(self, omitted: Ranges, shown: set[int]) -> int:
        """Of the `omitted` lines whose content is not `shown`. After the first call it takes no
        time for those lines, so that a new budget is as quick on a huge text as on a small one."""
        by_content, total = self._size_by_content
        missing = total - sum(by_content[content] for content in by_content.keys() & shown)
        edges = [0, *chain.from_iterable(omitted), len(self.sizes)]
        others = chain.from_iterable(map(range, edges[::2], edges[1::2]))
        return missing - sum(self.sizes[line] for line in others if self.hashes[line] not in shown)

    def holding(self, part: str) -> list[tuple[int, str]]:
        """The number and text of each line that has `part`."""
        text, found = self.text, []
        number = counted = 0
        while (at := text.find(part, counted)) >= 0:
            number += text.count("\n", counted, at)
            counted = text.find("\n", at) % (len(text) + 1)
            found.append((number, text[text.rfind("\n", 0, at) + 1 : counted]))
        return found
