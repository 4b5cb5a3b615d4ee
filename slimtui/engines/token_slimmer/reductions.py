"""What the plugin does to lines before it chooses among them: strip, fold, merge blanks, cut.

Each line carries its place in the original, in half lines: twice the number of the original line,
plus one if it starts in the middle of that line, after a CR.
"""

import re
from array import array
from collections.abc import Iterable, Iterator, Sequence
from itertools import count, groupby, pairwise
from typing import NamedTuple

from slimtui.engines.base import TextStats
from slimtui.engines.settings import Settings
from slimtui.engines.text.content_type import STAMP
from slimtui.engines.text.measure import SPACE, ascii_view, slabs, units
from slimtui.engines.text_stats import blank_runs
from slimtui.engines.token_slimmer.lines import Lines

_Placed = tuple[int, str]

_TEMPLATE = (
    (STAMP.decode() + r"(?:\.\d++)?(?:Z|[+-]\d\d:?\d\d)?", "<ts>"),
    (r"(?i)[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}", "<uuid>"),
    (r"(?i)\b[\da-f]{16,}+\b", "<hex>"),
    (r"\d++", "<n>"),
)
_SHORTEST_TEMPLATED = 8
_BREAKS = "[ \t\u3000-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7af\uf900-\ufaff\uff00-\uff60]++"


class ReductionOptions(NamedTuple):
    """The reductions that act on one block. None or 0 where a step does not."""

    split_at_returns: bool
    strip_ends: bool
    repeated_run: int
    repeated_chars: int
    templated_run: int
    most_blanks: int | None
    ceiling: int
    head: int

    @classmethod
    def of(cls, settings: Settings, log_mode: bool, read_body: bool) -> ReductionOptions:
        templated = settings["foldTemplatedLines"]
        repeated = settings["foldRepeatedLines"] and (log_mode or templated)
        ceiling = settings["readMaxLineChars" if read_body else "genericMaxLineChars"]
        return cls(
            log_mode and settings["stripCarriageReturns"],
            log_mode and settings["stripTrailingWhitespace"],
            repeated and settings["repeatedLineMinRun"],
            repeated and settings["repeatedLineMinChars"],
            templated and settings["templatedLineMinRun"],
            settings["maxConsecutiveBlankLines"] if log_mode else None,
            ceiling,
            min(settings["truncatedLineHeadChars"], ceiling),
        )

    @property
    def rewrites(self) -> bool:
        """Whether a step is on that only the text itself can rule out."""
        return bool(
            self.split_at_returns or self.strip_ends or self.repeated_run or self.templated_run
        )

    def merges(self, longest_blank_run: int, padded_blanks: bool) -> bool:
        if self.most_blanks is None or not longest_blank_run:
            return False
        return padded_blanks or longest_blank_run > self.most_blanks

    def spares(self, text_stats: TextStats) -> bool:
        """True only if no step acts on such a text."""
        return not (
            self.rewrites
            or self.merges(text_stats.longest_blank_run, text_stats.padded_blanks)
            or 0 < self.ceiling < text_stats.longest_line
        )


class Reduction(NamedTuple):
    lines: Lines
    places: Sequence[int]
    """Each line's place, and then the end of the original."""
    altered: Sequence[int] = ()
    """The lines that are not simply an original line."""
    preserved: int = 0
    """How many dense lines the ceiling left whole."""


def untouched(source: Lines) -> Reduction:
    return Reduction(source, range(0, 2 * len(source) + 1, 2))


def reduce_lines(source: Lines, options: ReductionOptions, note: str | None) -> Reduction:
    if not (
        options.rewrites
        or (
            options.most_blanks is not None and options.merges(*blank_runs(ascii_view(source.text)))
        )
        or (options.ceiling and source.longer_than(options.ceiling))
    ):
        return untouched(source)

    originals = source.text.split("\n")
    placed: Iterable[_Placed] = zip(count(0, 2), originals)
    if options.split_at_returns:
        placed = _split_at_returns(originals)
    if options.strip_ends:
        placed = ((place, line.rstrip(" \t")) for place, line in placed)
    if options.repeated_run or options.templated_run:
        placed = _fold(list(placed), options)
    if options.most_blanks is not None:
        placed = _merge_blanks(placed, options.most_blanks)

    lines, places = [], array("I")
    preserved = 0
    for place, line in placed:
        if options.ceiling and units(line) > options.ceiling:
            if _is_dense(line):
                preserved += 1
            else:
                line = _cut(line, options, note)
        lines.append(line)
        places.append(place)
    if lines == originals:
        return untouched(source)._replace(preserved=preserved)
    places.append(2 * len(originals))
    altered = [
        index
        for index, (line, (place, end)) in enumerate(zip(lines, pairwise(places), strict=True))
        if end - place != 2 or line != originals[place // 2]
    ]
    return Reduction(Lines("\n".join(lines)), places, array("I", altered), preserved)


def _split_at_returns(lines: list[str]) -> Iterator[_Placed]:
    for index, line in enumerate(lines):
        first, *rest = (line if index == len(lines) - 1 else line.removesuffix("\r")).split("\r")
        yield 2 * index, first
        for piece in rest:
            yield 2 * index + 1, piece


def _fold(placed: list[_Placed], options: ReductionOptions) -> Iterator[_Placed]:
    trimmed = [line.rstrip(SPACE) for _place, line in placed]
    templates = _templates(trimmed) if options.templated_run else trimmed
    equal_until, alike_until = _run_ends(trimmed), _run_ends(templates)
    index = 0
    while index < len(placed):
        line = trimmed[index]
        if (
            0 < options.repeated_run <= (run := equal_until[index] - index)
            and units(line) >= options.repeated_chars
            and re.search("[A-Za-z0-9]", line)
        ):
            marker = f"⟪×{run} identical lines⟫"
        elif (
            0 < options.templated_run <= (run := alike_until[index] - index)
            and units(line) >= _SHORTEST_TEMPLATED
            and line != templates[index]
        ):
            marker = f"⟪×{run} identical-pattern lines⟫"
        else:
            yield placed[index]
            index += 1
            continue
        yield placed[index][0], line
        yield placed[index + 1][0], marker
        index += run


def _templates(lines: list[str]) -> list[str]:
    templates = []
    for slab in slabs("\n".join(lines)):
        for pattern, placeholder in _TEMPLATE:
            slab = re.sub(pattern, placeholder, slab, flags=re.ASCII)
        templates += slab.split("\n")
    return templates


def _run_ends(lines: list[str]) -> list[int]:
    """For each line, the first later one that differs from it."""
    ends = list(range(1, len(lines) + 1))
    for index in reversed(range(len(lines) - 1)):
        if lines[index] == lines[index + 1]:
            ends[index] = ends[index + 1]
    return ends


def _merge_blanks(placed: Iterable[_Placed], most: int) -> Iterator[_Placed]:
    for blank, run in groupby(placed, lambda item: not item[1].lstrip(SPACE)):
        if not blank:
            yield from run
            continue
        places = [place for place, _line in run]
        yield from ((place, "") for place in places[:most])
        if len(places) > most:
            yield places[most], f"⟪+{len(places) - most} blank lines⟫"


def _is_dense(line: str) -> bool:
    return units(re.sub(_BREAKS, "", line)) / units(line) >= 0.9


def _cut(line: str, options: ReductionOptions, note: str | None) -> str:
    """Cut at UTF-16 positions, through a surrogate pair if one is in the way."""
    data = line.encode("utf-16-le", "surrogatepass")
    tail = (options.ceiling - options.head) // 4
    start = data[: 2 * options.head].decode("utf-16-le", "surrogatepass")
    end = data[len(data) - 2 * tail :].decode("utf-16-le", "surrogatepass")
    omitted = len(data) // 2 - options.head - tail
    hint = f" — {note}" if note else ""
    return f"{start}⋮⟪[... {omitted} chars omitted{hint} (slimmed v1)]⟫{end}"
