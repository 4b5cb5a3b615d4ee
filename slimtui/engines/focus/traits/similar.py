"""Group lines that have one form, and find the values that stand out within a group.

Lines have one form when they have the same separators and the same number of fields between them.
In a text of `key: value` lines, they have one form when they have the same key.
"""

import re
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from heapq import nlargest, nsmallest
from itertools import pairwise

from slimtui.engines.focus.traits.columns import (
    MOST_CATEGORIES,
    is_repetitive,
    outliers,
    rare_pairs,
    rare_values,
    sample_of,
)
from slimtui.engines.focus.traits.structure import TABLE_HEADER
from slimtui.engines.text.line_finder import LineFinder
from slimtui.engines.text.plain import compiled

_SEPARATORS = b",;:=\"'|()[]{}<>"
_DIGITS = b"0123456789"
_TO_SPACES = bytes.maketrans(_SEPARATORS, b" " * len(_SEPARATORS))
_NOT_SEPARATORS = bytes(set(range(256)) - set(_SEPARATORS + b"\n"))
_NOT_NUMERIC = bytes(set(range(256)) - set(_DIGITS + b".- "))
_FIELD = r'[ \t]*+(?:- |[~+] )?("?[A-Za-z_$@][\w.$@/-]*"?) *[:=](?: |$)|[ \t]*+(?:[][{}]+,?|---|)$'

_MOSTLY = 0.7
_SMALLEST_GROUP = 16
# A long text is compared a part at a time, so that its fields are never all in memory.
_WINDOW = 2048
_SAMPLE = 96


class SimilarLines:
    def __init__(self, finder: LineFinder, has_failures: bool) -> None:
        lines = finder.lines
        count = len(lines)
        self.routine = bytearray(count)
        """For each line, whether it is one of many alike with nothing to set it apart."""
        self.rare: dict[int, float] = {}
        """Lines with a value that their column seldom has, and how surprising it is."""
        self.outliers: dict[int, float] = {}
        """Lines with a number far from its column's others, and how far."""
        self._form_counts = array("H")
        self._finder = finder
        self.first_of_key: dict[bytes, int] = {}
        sample = sample_of(lines, _SAMPLE)
        self.has_fields = _are_fields(sample)
        # Where most lines are unlike each other, no line is odd for being different.
        is_mostly_alike = not self.has_fields and _are_alike(sample, has_failures)
        self.is_table = not self.has_fields and any(map(compiled(TABLE_HEADER).match, lines[:4]))
        is_compared = self.has_fields or is_mostly_alike or self.is_table
        for start, stop, text in self._windows() if is_compared else ():
            if self.has_fields:
                self._compare_fields(start, text)
            elif is_mostly_alike:
                self._compare_forms(start, text)
            if self.is_table and self.routine.count(True, start, stop) < 0.95 * (stop - start):
                self._compare_first_columns(start, text)
        for line in (*self.rare, *self.outliers):
            self.routine[line] = False
        self.routine_share = self.routine.count(True) / count

    @cached_property
    def form_counts(self) -> Sequence[int]:
        """For each line, how many nearby have the same separators."""
        if not self._form_counts:
            for _start, _stop, text in self._windows():
                skeletons = _skeletons(text)
                self._form_counts.fromlist(list(map(Counter(skeletons).__getitem__, skeletons)))
        return self._form_counts

    def _windows(self) -> Iterator[tuple[int, int, bytes]]:
        folded, ends = self._finder.folded, self._finder.ends
        windows = -(-len(ends) // _WINDOW)
        for start, stop in pairwise(len(ends) * n // windows for n in range(windows + 1)):
            yield start, stop, folded[ends[start - 1] + 1 if start else 1 : ends[stop - 1]]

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
            (match.start() for match in re.finditer(b"\0", self.routine)),
            lambda line: (
                not (padded[line] and padded[line + 2]),
                1 if line in self.rare or line in self.outliers else self.form_counts[line],
            ),
        )

    def _compare_forms(self, start: int, text: bytes) -> None:
        skeletons = _skeletons(text)
        smallest = max(_SMALLEST_GROUP, len(skeletons) // 80)
        forms = defaultdict(list)
        for line, skeleton in enumerate(skeletons):
            forms[skeleton].append(line)
        self._form_counts.fromlist([len(forms[skeleton]) for skeleton in skeletons])
        spaced = text.translate(_TO_SPACES).split(b"\n")
        for skeleton, lines in forms.items():
            if len(lines) < smallest:
                continue
            for group, columns in _tables(lines, spaced, smallest):
                members = [line + start for line in group] if start else group
                sets_the_tone = 4 * len(lines) > len(skeletons)
                if (self._compare(members, columns) or sets_the_tone) if columns else skeleton:
                    for line in members:
                        self.routine[line] = True

    def _compare_first_columns(self, start: int, text: bytes) -> None:
        """A table's last column may be free text, which gives its rows many forms."""
        rows = [line.split() for line in text.translate(_TO_SPACES).split(b"\n")]
        widths = sorted(filter(None, map(len, rows)))
        width = widths[len(widths) // 8] if widths else 0
        members = [line for line, row in enumerate(rows, start) if len(row) >= width]
        if width > 1 and len(members) >= _SMALLEST_GROUP:
            self._compare(members, list(zip(*[rows[n - start] for n in members], strict=False)))

    def _compare_fields(self, start: int, text: bytes) -> None:
        separator = b":" if text.count(b":") >= text.count(b" = ") else b" = "
        fields = [line.rstrip(b", ").partition(separator) for line in text.split(b"\n")]
        groups: dict[bytes, list[int]] = defaultdict(list)
        for line, (key, is_field, _value) in enumerate(fields, start):
            groups[key if is_field else b""].append(line)
        for key, members in groups.items():
            if len(self.first_of_key) < _WINDOW:
                self.first_of_key.setdefault(key, members[0])
            if len(members) >= _SMALLEST_GROUP and key:
                values = [fields[line - start][2].strip().replace(b" ", b"_") for line in members]
                self._compare_column(members, values, [])
            if len(members) > 3:
                for line in members:
                    self.routine[line] = True
        self._compare_records(start, fields, groups)

    def _compare_records(
        self, start: int, fields: Sequence[tuple[bytes, ...]], groups: Mapping[bytes, list[int]]
    ) -> None:
        """Keys that stand equally often are taken for the columns of one table."""
        tables = defaultdict(list)
        for key, members in groups.items():
            if key and len(members) >= _SMALLEST_GROUP:
                tables[len(members)].append(members)
        for keys in tables.values():
            columns = [[fields[line - start][2] for line in members] for members in keys]
            self._note(self.rare, keys[-1], rare_pairs(columns))

    def _compare(self, members: Sequence[int], columns: Sequence[Sequence[bytes]]) -> bool:
        """Note what stands out in each column. False if no column has anything in common."""
        steady = False
        categories: list[Sequence[bytes]] = []
        for column in columns:
            if column[0] == column[-1] and column.count(column[0]) == len(column):
                steady = True
            else:
                steady |= self._compare_column(members, column, categories)
        self._note(self.rare, members, rare_pairs(categories))
        return steady

    def _compare_column(
        self, members: Sequence[int], column: Sequence[bytes], categories: list[Sequence[bytes]]
    ) -> bool:
        """Adds the column to `categories` if a few values fill it."""
        sample = sample_of(column)
        distinct = len(set(sample))
        if has_few_values := 2 * distinct <= len(sample):
            self._note(self.rare, members, rare_values(column))
            if 1 < distinct <= MOST_CATEGORIES:
                categories.append(column)
            if distinct < 4:
                return True
        joined_sample = b" ".join(sample)
        if not is_repetitive(wordings := joined_sample.translate(None, _DIGITS).split(b" ")):
            return False
        if not has_few_values:
            wording = b" ".join(column).translate(None, _DIGITS) + b" "
            if wording != (wordings[0] + b" ") * len(column):
                self._note(self.rare, members, rare_values(wording.split(b" ")[:-1]))
        usual = _numbers(joined_sample)
        # Numbers that only rise are a counter or a clock.
        if usual != sorted(usual) and (numbers := _numbers(b" ".join(column))):
            self._note(self.outliers, members, outliers(numbers))
        return True

    @staticmethod
    def _note(notes: dict[int, float], members: Sequence[int], found: Mapping[int, float]) -> None:
        for place, surprise in found.items():
            notes[members[place]] = max(surprise, notes.get(members[place], 0.0))


def _tables(
    lines: list[int], spaced: Sequence[bytes], smallest: int
) -> Iterator[tuple[list[int], list[list[bytes]]]]:
    """The lines by their number of fields, each large group with its columns."""
    by_width = defaultdict(list)
    fields_by_width: dict[int, list[bytes]] = defaultdict(list)
    for line in lines:
        row = spaced[line].split()
        by_width[len(row)].append(line)
        fields_by_width[len(row)] += row
    for width, group in by_width.items():
        if len(group) >= smallest:
            yield group, [fields_by_width[width][column::width] for column in range(width)]


def _skeletons(text: bytes) -> list[bytes]:
    return skeleton_of(text).split(b"\n")


def skeleton_of(line: bytes) -> bytes:
    return line.translate(None, _NOT_SEPARATORS)


def _are_alike(sample: Sequence[str], has_failures: bool) -> bool:
    """Beside failures, oddness counts only in a text that a few forms fill."""
    rows = "\n".join(sample).encode("utf-8", "surrogatepass")
    widths = (len(line.split()) for line in sample)
    forms = Counter(zip(skeleton_of(rows).split(b"\n"), widths, strict=True))
    smallest = max(len(sample) // 8, 3) if has_failures else 3
    return sum(size for size in forms.values() if size >= smallest) > _MOSTLY * len(sample)


def _are_fields(sample: Sequence[str]) -> bool:
    if not any(map(compiled(_FIELD).match, filter(None, sample[-12:]))):
        return False
    matches = list(filter(None, map(compiled(_FIELD).match, sample)))
    keys = Counter(match[1] for match in matches if match[1])
    commonest = max(keys.values(), default=0)
    return len(matches) > _MOSTLY * len(sample) and 0 < 3 * commonest < 2 * len(sample)


def _numbers(fields: bytes) -> list[float]:
    """The number in each field, or a neighbour's if it has none; nothing if many have none."""
    digits = fields.translate(None, _NOT_NUMERIC).split(b" ")
    try:
        if is_repetitive(digits[:_SAMPLE]):
            numbers = {field: float(field) for field in set(digits)}
            return list(map(numbers.__getitem__, digits))
        return list(map(float, digits))
    except ValueError:
        sound = [field.replace(b".", b"", 1).isdigit() for field in digits]
        if sum(sound) < 0.9 * len(digits):
            return []
        filler = digits[sound.index(True)]
        return [float(field if good else filler) for field, good in zip(digits, sound, strict=True)]
