"""What stands out in a column of values. Each function gives places with their surprise."""

from collections import Counter
from collections.abc import Hashable, Sequence
from heapq import nlargest
from itertools import combinations
from math import gcd
from typing import TypeVar

T = TypeVar("T")

SAMPLE = 32
_MOST_OUTLIERS = 4
MOST_CATEGORIES = 8
_MOST_PAIRED = 3


def sample_of(column: Sequence[T], size: int = SAMPLE) -> Sequence[T]:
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
    return {
        place: size / counts[value] / len(counts)
        for place, value in enumerate(column)
        if value in rare
    }


def rare_pairs(columns: Sequence[Sequence[Hashable]]) -> dict[int, float]:
    """Rows with two values that are each common, but that hardly ever go together."""
    categories = [each for each in columns if 1 < len(set(sample_of(each))) <= MOST_CATEGORIES]
    categories.sort(key=lambda column: len(set(sample_of(column))))
    if len(categories) < 2:
        return {}
    counted = [(column, Counter(column)) for column in categories[:_MOST_PAIRED]]
    found: dict[int, float] = {}
    for (left, left_counts), (right, right_counts) in combinations(counted, 2):
        size = len(left)
        surprises = {
            pair: surprise
            for pair, count in Counter(zip(left, right, strict=True)).items()
            if count <= max(3, size // 100)
            and (surprise := left_counts[pair[0]] * right_counts[pair[1]] / size / count) >= 4
        }
        if 0 < len(surprises) <= _MOST_OUTLIERS:
            pairs = enumerate(zip(left, right, strict=True))
            found |= {place: surprises[pair] for place, pair in pairs if pair in surprises}
    return found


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
