"""Finding the next line of some kind, in either direction and around the ends."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import chain

from slimtui.engines.result import MAX_HEAT, Reason, Slimmed
from slimtui.stores.model import Progress
lazy from slimtui.engines.text.failures import find_incidents
lazy from slimtui.engines.text.plain import without_colours


def next_of(positions: Sequence[int], line: int, way: int) -> int | None:
    """The one of `positions`, which rise, that comes after or before `line`."""
    if not positions:
        return None
    if way > 0:
        return positions[bisect_right(positions, line) % len(positions)]
    return positions[bisect_left(positions, line) - 1]


def search_pattern(text: str, ignore_case: bool = False) -> re.Pattern[str]:
    """The text as typed; its case counts only if it has a capital."""
    return re.compile(re.escape(text), re.IGNORECASE if ignore_case or text.islower() else 0)


def next_match(
    lines: Sequence[str], pattern: re.Pattern[str], start: int, way: int, progress: Progress
) -> tuple[int, int] | None:
    """The line and column of the first match from line `start` on."""
    total = len(lines)
    order = (
        (range(start, total), range(start))
        if way > 0
        else (range(start, -1, -1), range(total - 1, start, -1))
    )
    for done, index in enumerate(chain(*order)):
        if match := pattern.search(without_colours(lines[index])):
            return index, match.start()
        if not done % 2000:
            progress(done, total)
    return None


def error_lines(slimmed: Slimmed) -> list[int]:
    """The first line of each failure, and each line that the engine keeps as an error."""
    incidents = find_incidents(slimmed.lines)
    known = {line for incident in incidents for line in incident.lines}
    hottest = (line for line, heat in enumerate(slimmed.heat()) if heat == MAX_HEAT)
    own = {n for n in hottest if n not in known and slimmed.explain(n).reason is Reason.FAILURE}
    return sorted(own.union(incident.heads[0] for incident in incidents))
