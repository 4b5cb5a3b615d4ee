"""Terminal output as a reader sees it, and a quick way to find the lines that hold a phrase."""

import re
from array import array
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, MutableSequence, Sequence
from functools import cache
from heapq import merge
from itertools import accumulate, groupby

LONG_LINE = 500

# Patterns here and in the modules that use this one stay strings, for `re` to compile on first
# use: the `slim` command would otherwise spend longer compiling them than running them.
_COLOUR = r"\x1b\[[0-9;?]*[A-Za-z]"
_SPELLED_COLOUR = r"\^\[\[[0-9;?]*[A-Za-z]"
_STAMP = r"\n\ufeff?\d{4}-\d\d-\d\dT[\d:.]{8,18}Z(?: |(?=\r?\n))"
# `gh run view --log` puts the job and the step before the stamp.
_JOB_AND_STEP = r"\n[^\t\n]{1,200}\t[^\t\n]{1,200}\t(?=\ufeff?\d{4}-\d\d-\d\dT)"
_LINE_NUMBER = r" {0,9}([0-9]{1,9})(?:: |\t|→|  |:\r?$)"

# Most phrases that are searched for hold one of these, and few lines do. Searching only those lines
# halves the time. A phrase that holds none is found just the same.
_STEMS = (
    b"fail|err|not |n't |ception|exit|fatal|expected|assert|trace|denied|connect|unable|invalid"
    b"|kill|abort|panic|no |\ne| be |warn|sig|drop |undefined|timed out|destroy|replacement"
    b"|***|(http |zero|return|[-] |econn|crit|emerg|sever|stack|terminat|\n@@|\n---|\n==|[ run"
    b"|\n#|: e|: f|\xe2|\xe4|\xe5|\xe6|\xe7|\xe9"
).split(b"|")
_LOWER_CASE = bytes(range(256)).lower()
_SMALL_TEXT = 30_000
_FEW_LINES = 8000
_Needle = tuple[bytes, bool]
"""What to search for, and whether its case counts."""

compiled: Callable[[str], re.Pattern[str]] = cache(re.compile)
"""For a pattern that is tried on many lines, where `re`'s own look-up would take longest."""


def without_colours(text: str) -> str:
    return re.sub(_COLOUR, "", text) if "\x1b" in text else text


def without_redraws(text: str) -> str:
    """Keep of each line only what follows its last carriage return. Line ends stay."""
    lines = text.split("\n")
    return "\n".join([x[x.rstrip().rfind("\r") + 1 :] if "\r" in x else x for x in lines])


def without_stamps(text: str) -> str:
    """Drop the UTC timestamp with which CI services and container runtimes start each line."""
    return re.sub(_STAMP, "\n", f"\n{text}")[1:]


def without_digits(text: str) -> bytes:
    """What two lines share if they differ only in their numbers."""
    return text.encode("utf-8", "surrogatepass").translate(None, b"0123456789")


def plain_text(text: str) -> str:
    """The same lines with nothing but what they say."""
    text = without_colours(text)
    if "^" in text and "^[" in text:
        text = re.sub(_SPELLED_COLOUR, "", text)
    if "\r" in text:
        text = text.replace("\r\n", "\n")
    if "\r" in text:
        text = without_redraws(text).replace("\r", "")
    if "\t" in text[:500] and re.search(_JOB_AND_STEP, f"\n{text[:500]}"):
        text = re.sub(_JOB_AND_STEP, "\n", f"\n{text}")[1:]
    is_stamped = re.search(_STAMP, f"\n{text[:2000]}\n{text[-2000:]}")
    return without_stamps(text) if is_stamped else text


def line_number(line: str) -> int | None:
    """The number that a read put before `line`: `12: `, `12→`, or `12` and a tab or two spaces."""
    match = compiled(_LINE_NUMBER).match(line)
    return int(match[1]) if match else None


def without_line_numbers(text: str) -> str:
    return re.sub(rf"(?m)\n{_LINE_NUMBER}", "\n", f"\n{text}")[1:]


def lines_at(text: str, places: Iterable[int]) -> Iterator[int]:
    """The line that each of `places`, which rise, is on."""
    line = counted = 0
    for place in places:
        line += text.count("\n", counted, place)
        counted = place
        yield line


def lines_holding(
    find: Callable[..., int], needle: bytes, ends: Sequence[int], at: int = 0, most: int = -1
) -> Sequence[int]:
    """The first `most` lines in which `find` finds `needle` from `at` on, given where each ends."""
    lines: MutableSequence[int] = [] if len(ends) < _FEW_LINES else array("i")
    line = 0
    while most and (at := find(needle, at)) >= 0:
        if ends[line] <= at:
            line += 1
            # Hits come in runs, so the next line is tried before a search.
            if ends[line] <= at:
                line = bisect_right(ends, at, line)
        lines.append(line)
        at = ends[line]
        most -= 1
    return lines


def in_order(runs: Sequence[Sequence[int]]) -> Sequence[int]:
    """The lines of several rising runs, each once. A set of very many would take too much room."""
    if len(runs) == 1:
        return runs[0]
    if sum(map(len, runs)) < _FEW_LINES:
        return sorted(set().union(*runs))
    return array("i", (line for line, _equal in groupby(merge(*runs))))


def _running_totals(sizes: Sequence[int]) -> Sequence[int]:
    """A list is quicker to make and to search, but takes five times the room."""
    return list(accumulate(sizes)) if len(sizes) < _FEW_LINES else array("q", accumulate(sizes))


class _Index:
    """Lines as UTF-8 between two line feeds, as they are and in lower case."""

    def __init__(self, exact: bytes, ends: Sequence[int]) -> None:
        self.exact = exact
        self.folded = exact.translate(_LOWER_CASE)
        self.ends = ends
        self.finders = self.folded.find, exact.find

    def only(self, lines: Sequence[int]) -> _Index:
        exact, ends = self.exact, self.ends
        rows = [exact[ends[line - 1] if line else 0 : ends[line]] for line in lines]
        return _Index(b"".join([*rows, b"\n"]), _running_totals(list(map(len, rows))))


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
        exact = text.encode("utf-8", "surrogatepass")
        del text
        if not self._is_ascii:
            sizes = [
                len(line if line.isascii() else line.encode("utf-8", "surrogatepass")) + 1
                for line in lines
            ]
        elif is_clipped:
            sizes = [len(line) + 1 for line in lines]
        self.ends = _running_totals(sizes)
        """Where each line ends in `folded`."""
        self._index = _Index(exact, self.ends)
        self.folded = self._index.folded
        """In lower case, as UTF-8, between two line feeds."""
        self._is_long = len(exact) > _SMALL_TEXT
        self._by_stem: dict[bytes, tuple[Sequence[int], _Index | None]] = {b"": ((), self._index)}

    def has(self, phrases: str) -> bool:
        """Whether `holding` would find a line."""
        finders = self._index.finders
        needles = _needles(phrases, self._is_ascii)
        return any(finders[is_exact](needle) >= 0 for needle, is_exact in needles)

    def holding(self, phrases: str) -> Sequence[int]:
        """The lines with any of `phrases`, which `|` separates, in order.

        A phrase's case counts only if it has a capital. A line feed at its start or end stands
        for the start or end of the line.
        """
        found: list[Sequence[int]] = []
        by_stem = self._by_stem
        for stem, needles in _needles_by_stem(phrases, self._is_ascii, self._is_long):
            numbers, index = by_stem.get(stem) or self._narrow(stem)
            if index:
                finders = index.finders
                for needle, is_exact in needles:
                    if numbers and needle == stem:
                        found.append(numbers)
                    elif (at := finders[is_exact](needle)) >= 0:
                        lines = lines_holding(finders[is_exact], needle, index.ends, at)
                        found.append([numbers[line] for line in lines] if numbers else lines)
        return in_order(found) if found else ()

    def _narrow(self, stem: bytes) -> tuple[Sequence[int], _Index | None]:
        """The lines with a stem, as a text of their own; or the whole text, if they are many."""
        whole = self._index
        narrowed: tuple[Sequence[int], _Index | None] = (), whole
        most = len(self.lines) // 8 + 8
        numbers = lines_holding(whole.finders[False], stem, whole.ends, most=most)
        if len(numbers) < most:
            narrowed = numbers, whole.only(numbers) if numbers else None
        self._by_stem[stem] = narrowed
        return narrowed


@cache
def _needles(phrases: str, ascii_only: bool) -> list[_Needle]:
    needles = phrases.encode().split(b"|")
    return [(each, each != each.lower()) for each in needles if each.isascii() or not ascii_only]


@cache
def _needles_by_stem(
    phrases: str, ascii_only: bool, uses_stems: bool
) -> list[tuple[bytes, list[_Needle]]]:
    by_stem: dict[bytes, list[_Needle]] = {}
    for needle in _needles(phrases, ascii_only):
        folded = needle[0].lower()
        stem = next((stem for stem in _STEMS if uses_stems and stem in folded), b"")
        by_stem.setdefault(stem, []).append(needle)
    return list(by_stem.items())
