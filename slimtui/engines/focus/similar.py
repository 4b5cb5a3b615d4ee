"""Group lines that have one form, and find the values that stand out within a group.

Lines have one form when they have the same separators and the same number of fields between them.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from heapq import nlargest, nsmallest
from itertools import pairwise

from slimtui.engines.plain import LineFinder

_SEPARATORS = b",;:=\"'|()[]{}<>"
_DIGITS = b"0123456789"
_TO_SPACES = bytes.maketrans(_SEPARATORS, b" " * len(_SEPARATORS))
_NOT_SEPARATORS = bytes(set(range(256)) - set(_SEPARATORS + b"\n"))
_NOT_NUMERIC = bytes(set(range(256)) - set(_DIGITS + b".- "))

_MOSTLY = 0.7
_SMALLEST_GROUP = 16
# A huge group is compared a part at a time, so that its fields are never all in memory.
_WINDOW = 2048
_SAMPLE = 24


class SimilarLines:
    def __init__(self, finder: LineFinder) -> None:
        count = len(finder.lines)
        self.routine = bytearray(count)
        """For each line, whether it is one of many alike with nothing to set it apart."""
        self.rare: dict[int, float] = {}
        """Lines with a value that their column seldom has, and how surprising it is."""
        self.outliers: dict[int, float] = {}
        """Lines with a number far from its column's others, and how far."""
        self.skeletons = finder.folded.translate(None, _NOT_SEPARATORS).split(b"\n")[1:-1]
        self.skeleton_counts = Counter(self.skeletons)
        # Where most lines are unlike each other, no line is odd for being different.
        if self._is_mostly_alike(finder):
            for is_usual, members, fields in self._groups(finder):
                if self._compare(members, fields) or is_usual:
                    for line in members:
                        self.routine[line] = True
        for line in (*self.rare, *self.outliers):
            self.routine[line] = False
        self.routine_share = self.routine.count(True) / count

    def strangest(self, limit: int) -> list[int]:
        """The rarest values and the farthest numbers, `limit` at most."""
        return [
            *nlargest(limit // 2, self.rare, self.rare.__getitem__),
            *nlargest(limit // 2, self.outliers, self.outliers.__getitem__),
        ]

    def unlike(self, limit: int) -> list[int]:
        """The lines that are not routine: first those that stand alone, then the rarest forms."""
        padded = b"\1" + self.routine + b"\1"
        return nsmallest(
            limit,
            [line for line, is_routine in enumerate(self.routine) if not is_routine],
            lambda line: (
                not (padded[line] and padded[line + 2]),
                1 if line in self.rare else self.skeleton_counts[self.skeletons[line]],
            ),
        )

    def _is_mostly_alike(self, finder: LineFinder) -> bool:
        count = len(self.skeletons)
        sample = range(0, count, count // (4 * _SAMPLE) | 1)
        forms = Counter((self.skeletons[line], len(finder.lines[line].split())) for line in sample)
        return sum(size for size in forms.values() if size > 2) > _MOSTLY * len(sample)

    def _groups(self, finder: LineFinder) -> Iterator[tuple[bool, list[int], list[bytes]]]:
        """Each large group of one form: whether it sets the tone, its lines and their fields."""
        count = len(self.skeletons)
        smallest = max(_SMALLEST_GROUP, count // 80)
        common: dict[bytes, list[int]] = {
            skeleton: [] for skeleton, size in self.skeleton_counts.items() if size >= smallest
        }
        for line, skeleton in enumerate(self.skeletons):
            if skeleton in common:
                common[skeleton].append(line)
        spaced = finder.folded.translate(_TO_SPACES).split(b"\n")[1:]
        for skeleton, lines in common.items():
            by_width = defaultdict(list)
            for line in lines:
                by_width[len(spaced[line].split())].append(line)
            for width, group in by_width.items():
                if (width or skeleton) and len(group) >= smallest:
                    windows = -(-len(group) // _WINDOW)
                    for start, stop in pairwise(
                        len(group) * n // windows for n in range(windows + 1)
                    ):
                        members = group[start:stop]
                        fields = b" ".join(map(spaced.__getitem__, members)).split()
                        yield 4 * len(lines) > count, members, fields

    def _compare(self, members: Sequence[int], fields: Sequence[bytes]) -> bool:
        """Note what stands out in each column. False if no column has anything in common."""
        width = len(fields) // len(members)
        steady = [self._compare_column(members, fields[at::width]) for at in range(width)]
        if width == 2 and steady[0]:
            self._compare_by_key(members, fields[::2], fields[1::2])
        return any(steady) or not width

    def _compare_by_key(
        self, members: Sequence[int], keys: Sequence[bytes], values: Sequence[bytes]
    ) -> None:
        """In `key: value` lines, a value is only to be compared with those of the same key."""
        by_key = defaultdict(list)
        for position, key in enumerate(keys):
            by_key[key].append(position)
        for positions in by_key.values():
            if _SMALLEST_GROUP <= len(positions) < len(keys):
                self._compare_column(
                    [members[at] for at in positions], [values[at] for at in positions]
                )

    def _compare_column(self, members: Sequence[int], column: Sequence[bytes]) -> bool:
        sample = column[:: len(column) // _SAMPLE | 1]
        if _is_repetitive(sample):
            self._note_rare(members, column)
            return True
        wording = b" ".join(sample).translate(None, _DIGITS).split(b" ")
        if not _is_repetitive(wording):
            return False
        joined = b" ".join(column)
        self._note_rare(members, joined.translate(None, _DIGITS).split(b" "))
        if usual := _numbers(b" ".join(sample)):
            self._note_outliers(members, _numbers(joined), sorted(usual))
        return True

    def _note_rare(self, members: Sequence[int], column: Sequence[bytes]) -> None:
        if column[0] == column[-1] and column.count(column[0]) == len(column):
            return
        counts = Counter(column)
        seldom = max(1, len(column) // 150)
        rare = {value for value, count in counts.items() if count <= seldom}
        if 0 < len(rare) <= max(1, min(len(column) // 60, 2 * (len(counts) - len(rare)) + 2)):
            for line, value in zip(members, column, strict=True):
                if value in rare:
                    self.rare[line] = len(column) / counts[value] / len(counts)

    def _note_outliers(
        self, members: Sequence[int], numbers: list[float], usual: list[float]
    ) -> None:
        low, middle, high = (usual[len(usual) * tenth // 10] for tenth in (1, 5, 8))
        reach = 4 * max(high - low, abs(middle) / 50) or 1
        if numbers and (max(numbers) > high + reach or min(numbers) < low - reach):
            far = {
                line: abs(number - middle) / reach
                for line, number in zip(members, numbers, strict=True)
                if not low - reach <= number <= high + reach
            }
            self.outliers.update({line: far[line] for line in nlargest(4, far, far.__getitem__)})


def _is_repetitive(sample: Sequence[bytes]) -> bool:
    return 2 * len(set(sample)) <= len(sample)


def _numbers(fields: bytes) -> list[float]:
    """The number in each field, or a neighbour's if it has none; nothing if many have none."""
    digits = fields.translate(None, _NOT_NUMERIC).split(b" ")
    try:
        return list(map(float, digits))
    except ValueError:
        sound = [field.replace(b".", b"", 1).isdigit() for field in digits]
        if sum(sound) < 0.9 * len(digits):
            return []
        filler = digits[sound.index(True)]
        return [float(field if good else filler) for field, good in zip(digits, sound, strict=True)]
