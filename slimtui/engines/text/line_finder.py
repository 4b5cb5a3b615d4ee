"""A quick way to find the lines that hold any of some phrases."""

from array import array
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import accumulate
from typing import NamedTuple

lazy from ahocorasick_rs import BytesAhoCorasick, MatchKind

LONG_LINE = 500

_LOWER_CASE = bytes(range(256)).lower()
_LINES_AT_A_TIME = 8192
"""Bounds the memory of a search's hits. Up to so many lines, lists are used: they are quicker."""


class _Search(NamedTuple):
    phrases: "BytesAhoCorasick"
    is_exact: bool
    may_overlap: bool
    """One line's closing line feed opens the next."""


class LineFinder:
    """A text indexed for many searches, each of which costs little more than its hits.

    Only the start of a very long line is indexed, which bounds the work that any line can cause.
    """

    def __init__(self, lines: Sequence[str]) -> None:
        self.sizes = sizes = [len(line) + 1 for line in lines]
        """Each whole line's length, with its line feed."""
        if is_clipped := max(sizes) > 2 * LONG_LINE:
            lines = [line[:LONG_LINE] for line in lines]
        self.lines = lines
        text = "\n".join(["", *lines, ""])
        self._is_ascii = text.isascii()
        self._exact = text.encode("utf-8", "surrogatepass")
        del text
        if not self._is_ascii:
            sizes = [
                len(line if line.isascii() else line.encode("utf-8", "surrogatepass")) + 1
                for line in lines
            ]
        elif is_clipped:
            sizes = [len(line) + 1 for line in lines]
        ends = accumulate(sizes)
        self.ends: Sequence[int] = list(ends) if len(sizes) < _LINES_AT_A_TIME else array("q", ends)
        """Where each line ends in `folded`."""
        self.folded = self._exact.translate(_LOWER_CASE)
        """In lower case, as UTF-8, between two line feeds."""

    def has(self, phrases: str) -> bool:
        """Whether `holding` would find a line."""
        return any(self._in_batches(phrases, self.folded))

    def holding(self, phrases: str, folded: bytes | None = None) -> Sequence[int]:
        """The lines with any of `phrases`, which `|` separates, in order.

        A phrase's case counts only if it has a capital. A line feed at its start or end stands
        for the start or end of the line. `folded` is a translation of `self.folded` to search.
        """
        found = array("i")
        for lines in self._in_batches(phrases, folded or self.folded):
            found.extend(sorted(lines))
        return found

    def _in_batches(self, phrases: str, folded: bytes) -> Iterator[set[int]]:
        ends, start = self.ends, 0
        for first in range(0, len(ends), _LINES_AT_A_TIME):
            stop = ends[min(first + _LINES_AT_A_TIME, len(ends)) - 1]
            yield {
                bisect_right(ends, start + at)
                for search, is_exact, may_overlap in _searches(phrases, self._is_ascii)
                for _phrase, at, _end in search.find_matches_as_indexes(
                    memoryview(self._exact if is_exact else folded)[start : stop + 1], may_overlap
                )
            }
            start = stop


@cache
def _searches(phrases: str, ascii_only: bool) -> list[_Search]:
    groups: dict[tuple[bool, bool], list[bytes]] = {}
    for each in phrases.encode().split(b"|"):
        if each.isascii() or not ascii_only:
            groups.setdefault((each != each.lower(), each.endswith(b"\n")), []).append(each)
    return [
        _Search(
            BytesAhoCorasick(group, MatchKind.Standard if may_overlap else MatchKind.LeftmostFirst),
            is_exact,
            may_overlap,
        )
        for (is_exact, may_overlap), group in groups.items()
    ]
