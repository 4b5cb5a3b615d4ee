"""The lines with a number far from the others in its column."""

import re
from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import reduce
from itertools import accumulate, chain, compress, count
from math import inf, isfinite, sqrt
from operator import add, mul

_SMALLEST_COLUMN = 8

# The patterns run on lower-case text with `=` for `:` and plain spaces around every piece and LF.
# Their classes are spelled out, as `re` tests a plain set much faster than a mix with `\w`.
_SIMPLIFY = bytes.maketrans(b":\t\r\v\f", b"=    ").lower()
_LEADING_SIGNS = rb"[\0-\x08\x0e-\x1f!-*,./;<>-@\[-^`{-\x7f]*+"
_TRAILING_SIGNS = rb"[\0-\x08\x0e-\x1f!-$&-*,/;-@\[-^`{-\x7f]*+"
_NUMBER = rb"([+-]?+[0-9]++(?:\.[0-9]++|))(?:(?= )|[a-z%]{0,4}+" + _TRAILING_SIGNS + b"(?= ))"
_BARE_OR_LF = rb" (?=[^ a-z])(?:\n|%b%b)" % (_LEADING_SIGNS, _NUMBER)
# Starting from the `=` is quick; the look-behind passes over times of day.
_LABELLED = rb"=(?<!=[0-9][0-9]=)" + _NUMBER
_LABEL = _LEADING_SIGNS + rb"([a-z_][a-z0-9_.-]*+)"

_Column = tuple[list[int], list[float]]
"""Lines, and the value that each gives."""


class Numbers:
    """The numbers of a text, by column. Give it the `ascii_view` of each slab, in order."""

    def __init__(self) -> None:
        self._labelled: dict[bytes, _Column] = defaultdict(lambda: ([], []))
        self._bare = array("d")
        self._bare_counts: list[int] = []

    @property
    def lines_read(self) -> int:
        return len(self._bare_counts)

    def read(self, view: bytes) -> None:
        text = b" %b " % view.translate(_SIMPLIFY).replace(b"\n", b" \n ")
        self._read_labelled(text)
        found = re.findall(_BARE_OR_LF, text)
        self._bare.fromlist(list(map(float, filter(None, found))))
        self._bare_counts += map(len, bytes(map(bool, found)).split(b"\0"))

    def outlier_lines(self) -> set[int]:
        found: set[int] = set()
        starts = list(accumulate(self._bare_counts, initial=0))
        if not isfinite(sum(self._bare)):
            for line in compress(count(), self._bare_counts):
                if inf in map(abs, self._bare[starts[line] : starts[line + 1]]):
                    found.add(line)
        for column in chain(self._labelled.values(), self._bare_columns(starts)):
            found |= _outliers(*column)
        return found

    def _read_labelled(self, text: bytes) -> None:
        is_label = re.compile(_LABEL).fullmatch
        line, previous = self.lines_read, 0
        for number in re.finditer(_LABELLED, text):
            at = number.start()
            if label := is_label(text, text.rindex(b" ", 0, at) + 1, at):
                line += text.count(b"\n", previous, at)
                previous = at
                lines, values = self._labelled[label[1]]
                lines.append(line)
                values.append(float(number[1]))

    def _bare_columns(self, starts: list[int]) -> Iterator[_Column]:
        values, counts = self._bare, self._bare_counts
        lines = list(compress(count(), counts))
        column = 0
        while len(lines) >= _SMALLEST_COLUMN:
            yield lines, [values[starts[line] + column] for line in lines]
            column += 1
            lines = [line for line in lines if counts[line] > column]


def _outliers(lines: list[int], values: list[float]) -> set[int]:
    total = _total(values)
    if not isfinite(total) and not all(finite := list(map(isfinite, values))):
        too_large = {line for line, fits in zip(lines, finite, strict=True) if not fits}
        return too_large | _outliers(list(compress(lines, finite)), list(compress(values, finite)))
    size = len(values)
    if size < _SMALLEST_COLUMN:
        return set()
    mean = total / size
    distances = [value - mean for value in values]
    limit = 2 * sqrt(_total(map(mul, distances, distances)) / size)
    if not limit:
        return set()
    found = set(compress(lines, [each > limit or each < -limit for each in distances]))
    return found if len(found) <= size / 8 else set()


def _total(values: Iterable[float]) -> float:
    """Added from left to right, as in Node. `sum` rounds differently."""
    return reduce(add, values, 0.0)
