"""What stands out in a column of values. Each function gives places with their surprise."""

from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from heapq import nlargest
from itertools import combinations, compress
from math import gcd
from operator import itemgetter
from typing import Any

SAMPLE = 32
_MOST_OUTLIERS = 4
MOST_CATEGORIES = 8
_MOST_PAIRED = 3


def sample_of[T](column: Sequence[T], size: int = SAMPLE) -> Sequence[T]:
    """About `size` values, at a step that does not fall in with records of a few lines each."""
    step = max(len(column) // size, 1)
    while gcd(step, 30) > 1:
        step += 1
    return column[:: step if len(column) // step >= size // 2 else 1]


def is_repetitive(sample: Sequence[Hashable]) -> bool:
    return 2 * len(set(sample)) <= len(sample)


def rare_values(column: Sequence[Hashable]) -> dict[int, float]:
    """Values that a column seldom has, if there are few such."""
    size = len(column)
    if column[0] == column[-1] and column.count(column[0]) == size:
        return {}
    counts = Counter(column)
    seldom = max(1, size // 150, min(size // 40, 3) * (len(counts) <= MOST_CATEGORIES))
    rare = {value for value, count in counts.items() if count <= seldom}
    if not 0 < len(rare) <= max(1, min(size // 20, 2 * (len(counts) - len(rare)) + 2)):
        return {}
    places = compress(range(size), map(rare.__contains__, column))
    return {place: size / counts[column[place]] / len(counts) for place in places}


def rare_pairs(columns: Sequence[Sequence[Hashable]]) -> dict[int, float]:
    """Rows with two values that are each common, but that hardly ever go together."""
    if len(columns) < 2:
        return {}
    sized = [(len(set(sample_of(column))), column) for column in columns]
    sized.sort(key=itemgetter(0))
    categories = [column for size, column in sized if 1 < size <= MOST_CATEGORIES][:_MOST_PAIRED]
    if len(categories) < 2:
        return {}
    # One pass counts the rows; values and pairs are then counted over the few distinct ones.
    rows = Counter(zip(*categories, strict=True))
    size = len(categories[0])
    found: dict[int, float] = {}
    for first, second in combinations(range(len(categories)), 2):
        left, right = categories[first], categories[second]
        left_counts, right_counts = _totals(rows, first), _totals(rows, second)
        surprises = {
            pair: surprise
            for pair, count in _totals(rows, first, second).items()
            if count <= max(3, size // 100)
            and (surprise := left_counts[pair[0]] * right_counts[pair[1]] / size / count) >= 4
        }
        if 0 < len(surprises) <= _MOST_OUTLIERS:
            pairs = enumerate(zip(left, right, strict=True))
            found |= {place: surprises[pair] for place, pair in pairs if pair in surprises}
    return found


def _totals(rows: Mapping[tuple[Hashable, ...], int], *columns: int) -> dict[Any, int]:
    """How many rows have each value of one column, or each tuple of the values of several."""
    totals: dict[Any, int] = {}
    for key, count in zip(map(itemgetter(*columns), rows), rows.values(), strict=True):
        totals[key] = totals.get(key, 0) + count
    return totals


def outliers(numbers: Sequence[float]) -> dict[int, float]:
    """Numbers far from the others. Times and sizes have long tails upward, but not downward."""
    usual = sorted(sample_of(numbers))
    margin = max(1, len(usual) // 12)
    low, high = usual[margin], usual[-1 - margin]
    spread = max(high - low, abs(usual[len(usual) // 2]) / 25) or 1
    floor, ceiling = low - 0.75 * spread, high + 2.5 * spread
    if floor <= min(numbers) and max(numbers) <= ceiling:
        return {}
    far = {
        place: (low - number) / 0.75 / spread if number < low else (number - high) / 2.5 / spread
        for place, number in enumerate(numbers)
        if not floor <= number <= ceiling
    }
    return {place: far[place] for place in nlargest(_MOST_OUTLIERS, far, far.__getitem__)}
