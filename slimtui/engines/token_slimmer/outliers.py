"""The lines with a number far from the others in its column."""

import re
from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import reduce
from itertools import accumulate, chain, compress, count
from math import inf, sqrt
from operator import add, mul

_SMALLEST_COLUMN = 8

# The patterns run on lower-case text with `=` for `:` and a plain space before every piece.
_SIMPLIFY = bytes.maketrans(b":\t\r\v\f", b"=    ").lower()
_LEAD = rb"[^\w\s=+-]*+"
_NUMBER = rb"([+-]?+\d++(?:\.\d++)?+)[a-z%]{0,4}+[^\w\s%.+-]*+(?!\S)"
_BARE = b" " + _LEAD + _NUMBER
# Starting from the `=` is quick; the look-behind passes over times of day.
_LABELLED = rb"=(?<!=\d\d=)" + _NUMBER
_LABEL = _LEAD + rb"([a-z_][\w.-]*+)"


def outlier_lines(views: Iterable[bytes]) -> set[int]:
    """The outliers of a text, given as the `ascii_view` of each of its slabs."""
    bare = array("d")
    bare_counts: list[int] = []
    labelled: dict[bytes, tuple[list[int], list[float]]] = defaultdict(lambda: ([], []))
    for view in views:
        text = b" " + view.translate(_SIMPLIFY).replace(b"\n", b"\n ")
        for label, line, value in _labelled_values(text, len(bare_counts)):
            lines, values = labelled[label]
            lines.append(line)
            values.append(value)
        rows = list(map(re.compile(_BARE).findall, text.split(b"\n")))
        bare.extend(map(float, chain.from_iterable(rows)))
        bare_counts += map(len, rows)

    found: set[int] = set()
    ends = list(accumulate(bare_counts, initial=0))
    if inf in bare or -inf in bare:
        rows_with_numbers = compress(count(), bare_counts)
        found.update(
            line for line in rows_with_numbers if inf in map(abs, bare[ends[line] : ends[line + 1]])
        )
    for column in chain(labelled.values(), _bare_columns(bare, bare_counts, ends)):
        found |= _outliers(*column)
    return found


def _labelled_values(text: bytes, line: int) -> Iterator[tuple[bytes, int, float]]:
    is_label = re.compile(_LABEL).fullmatch
    previous = 0
    for number in re.finditer(_LABELLED, text):
        at = number.start()
        if label := is_label(text, text.rindex(b" ", 0, at) + 1, at):
            line += text.count(b"\n", previous, at)
            previous = at
            yield label[1], line, float(number[1])


def _bare_columns(
    values: Sequence[float], counts: list[int], starts: list[int]
) -> Iterator[tuple[list[int], list[float]]]:
    lines = list(compress(count(), counts))
    column = 0
    while len(lines) >= _SMALLEST_COLUMN:
        yield lines, [values[starts[line] + column] for line in lines]
        column += 1
        lines = [line for line in lines if counts[line] > column]


def _outliers(lines: list[int], values: list[float]) -> set[int]:
    low, high = min(values), max(values)
    if low == -inf or high == inf:
        finite = [abs(value) < inf for value in values]
        too_large = {line for line, fits in zip(lines, finite, strict=True) if not fits}
        if not any(finite):
            return too_large
        return too_large | _outliers(list(compress(lines, finite)), list(compress(values, finite)))
    size = len(values)
    if size < _SMALLEST_COLUMN:
        return set()
    # Not `sum`, which rounds differently from Node's loop since Python 3.12.
    mean = reduce(add, values) / size
    distances = [abs(value - mean) for value in values]
    limit = 2 * sqrt(reduce(add, map(mul, distances, distances)) / size)
    if not 0 < limit < max(high - mean, mean - low):
        return set()
    found = set(compress(lines, map(limit.__lt__, distances)))
    return found if len(found) <= size / 8 else set()
