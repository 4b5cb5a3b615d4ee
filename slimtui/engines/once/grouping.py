"""Find what many lines start with, so that it can be said once."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from slimtui.engines.once import markers
from slimtui.engines.once.block import Block
from slimtui.engines.once.layout import SEPARATORS, Run
from slimtui.engines.once.options import COMMON_PREFIXES, SEARCH_HITS

# In characters, as are the other sizes here.
_MARKER_COST = 8
_LEAST_GAIN = 24
_DSH_HIT = "Line "


class Group(NamedTuple):
    """Search lines that go under one marker."""

    start: int
    stop: int
    folder: str


def groups_of_hits(runs: Sequence[Run]) -> Iterator[Group]:
    """Each stretch of hits that grouping makes shorter."""
    for in_search, stretch in groupby(runs, lambda run: bool(run.path) or _separates(run)):
        if in_search and (hits := [run for run in stretch if run.path]):
            paths = [path for path, _runs in groupby(run.path for run in hits)]
            folder = _common_start(paths, "/\\")
            if len(folder) * (len(paths) - 1) < _LEAST_GAIN:
                folder = ""
            before = sum((len(run.path) + 1) * len(run.lines) for run in hits)
            added = [markers.hits(0, folder), *(markers.heading(p[len(folder) :]) for p in paths)]
            after = sum(len(words) + _MARKER_COST for words in added)
            if before > after:
                yield Group(hits[0].start, hits[-1].stop, folder)


def common_prefixes(run: Run, block: Block) -> Iterator[tuple[int, int, str, str]]:
    """The start, stop and prefix of lines that all begin alike, and the step that shortens them."""
    steps, call = block.steps, block.call
    is_dsh_search = steps[SEARCH_HITS] and call.origin.tool == "grep"
    if call.shows_a_file or not (steps[COMMON_PREFIXES] or is_dsh_search):
        return
    stop = run.start
    for opening, alike in groupby(run.lines, lambda line: line[: len(_DSH_HIT)]):
        lines = list(alike)
        start, stop = stop, stop + len(lines)
        if is_dsh_search and opening == _DSH_HIT:
            prefix, step = _DSH_HIT, SEARCH_HITS
        elif steps[COMMON_PREFIXES] and len(lines) > 2:
            prefix, step = _common_start(lines, "/\\ \t"), COMMON_PREFIXES
        else:
            continue
        cost = len(markers.common_prefix(len(lines), prefix)) + _MARKER_COST + _LEAST_GAIN
        if len(prefix) * len(lines) > cost and not block.fixed.touches(start, stop):
            yield start, stop, prefix, step


def _separates(run: Run) -> bool:
    return run.number is None and SEPARATORS.issuperset(run.lines)


def _common_start(texts: Sequence[str], endings: str) -> str:
    first, last = min(texts), max(texts)
    pairs = enumerate(zip(first, last, strict=False))
    common = first[: next((at for at, (one, other) in pairs if one != other), len(first))]
    return common[: max(map(common.rfind, endings)) + 1]
