"""Rank data, search hits or a run that did not fail: its two ends, and whatever stands out."""

import re
from collections.abc import Sequence
from math import log2

from slimtui.engines.failures import is_passing
from slimtui.engines.focus.output import CUES
from slimtui.engines.focus.ranking import Ranking, lift_ends, lift_odd_lines
from slimtui.engines.focus.repeats import Failures, lines_of, order_failures
from slimtui.engines.focus.similar import SimilarLines
from slimtui.engines.plain import LineFinder
from slimtui.engines.result import Reason
from slimtui.i18n import N_

_HIT = r"(?:[A-Za-z]:)?[^:\s]+(?=:\d+:)"
_FAILURE = 12.0
_MOST_HINTS = 12
# A log ends with its news and data begins with its best; of other text, who knows.
_DISTANCE_WEIGHTS = {"log": (3, 1), "text": (1, 1)}


def rank_listing(
    finder: LineFinder, failures: Failures, similar: SimilarLines, kind: str
) -> Ranking:
    lines, ends = finder.lines, finder.ends
    ranking = Ranking(len(lines))
    head, tail = _DISTANCE_WEIGHTS.get(kind, (1, 3))
    total = ends[-1]
    distances = [
        head * end if head * end < tail * (total - end) else tail * (total - end) for end in ends
    ]
    ranking.add(N_("closeness to either end"), [2 - 0.5 * log2(20 + far) for far in distances])
    if kind == "search":
        ranking.lift(N_("first hit in its file"), _first_hits(lines), Reason.STRUCTURE)
    elif kind in _DISTANCE_WEIGHTS:
        hints = _hints(finder, similar)
        ranking.lift(N_("its own words"), hints, Reason.SCORE)
    strange = similar.strangest(8)
    around = range(-4, 5) if kind == "json" else range(-1, 2)
    nearby = {i + step: -1.5 - abs(step) / 10 for i in strange for step in around if step}
    nearby |= {i: -1.0 for _, head, stop in failures.distinct[-8:] for i in (head - 1, stop)}
    ranking.add_some(N_("failure"), dict.fromkeys(lines_of(failures.all), _FAILURE))
    order_failures(ranking, failures)
    lift_odd_lines(ranking, lines, similar)
    lift_ends(ranking, lines, opening=2, closing=2)
    inside = {line: points for line, points in nearby.items() if 0 <= line < len(lines)}
    ranking.lift(N_("next to a line that matters"), inside, Reason.CONTEXT)
    return ranking


def _hints(finder: LineFinder, similar: SimilarLines) -> dict[int, float]:
    """The last few lines that sound like trouble, though none is surely a failure."""
    sounding = sorted(finder.holding(f"{CUES['trouble']}|{CUES['warning']}"))
    unusual = {finder.lines[line]: line for line in sounding if not similar.routine[line]}
    latest = [line for line in sorted(unusual.values())[::-1] if not is_passing(finder.lines[line])]
    return {line: -2.2 - rank / 10 for rank, line in enumerate(latest[:_MOST_HINTS])}


def _first_hits(lines: Sequence[str]) -> dict[int, float]:
    """Which files match says more than a file's tenth match does."""
    match = re.compile(_HIT).match
    firsts: dict[str, int] = {}
    for index, line in enumerate(lines):
        if hit := match(line):
            firsts.setdefault(hit[0], index)
    return {line: -1 - 0.3 * log2(1 + rank) for rank, line in enumerate(firsts.values())}
