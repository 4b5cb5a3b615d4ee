"""Line scores, built up from named parts so that each can be explained."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import accumulate
from math import log2
from operator import add

from slimtui.engines.failures import Failure
from slimtui.engines.focus.similar import SimilarLines
from slimtui.engines.result import Reason
from slimtui.i18n import N_

# All rankings share one scale, so that blocks of different kinds can compete.
ENVELOPE = 100.0
ESSENTIAL = 30.0
DISTINCT = 0.0
"""Every distinct failure scores this or more, and every repeat of one less."""

MARKER_SIZE = 30
"""About how many characters it costs to keep a line apart from the others."""

_FEW_ODD_LINES = 16
_MOST_ODD_LINES = 300
# A longer line, such as a payload, must not crowd out others merely for its place or form.
_LONGEST_LIFTED = 400


class Ranking:
    def __init__(self, count: int) -> None:
        self.scores = [0.0] * count
        self.reasons: dict[int, Reason] = {}
        self.failures: Sequence[Failure] = ()
        self._parts: list[tuple[str, Sequence[float] | Mapping[int, float]]] = []

    def add(self, name: str, points: Sequence[float]) -> None:
        """Add a part that every line has."""
        self.scores = list(map(add, self.scores, points)) if self._parts else list(points)
        self._parts.append((name, points))

    def add_some(self, name: str, points: Mapping[int, float]) -> None:
        scores = self.scores
        for line, value in points.items():
            scores[line] += value
        self._parts.append((name, points))

    def lift(self, name: str, floors: Mapping[int, float], reason: Reason) -> None:
        """Bring lines up to their floors. The first reason given for a line stands."""
        scores = self.scores
        self.add_some(name, {i: low - scores[i] for i, low in floors.items() if low > scores[i]})
        self.reasons = dict.fromkeys(floors, reason) | self.reasons

    def cap(self, name: str, lines: Iterable[int], ceiling: float) -> None:
        """Bring lines below `ceiling`, keeping their order among themselves."""
        scores = self.scores
        high = [line for line in lines if scores[line] > ceiling - 0.01]
        self.add_some(
            name, {i: ceiling - 0.01 / (1.01 + scores[i] - ceiling) - scores[i] for i in high}
        )

    def parts(self, line: int) -> dict[str, float]:
        totals: dict[str, float] = {}
        for name, points in self._parts:
            value = points.get(line, 0.0) if isinstance(points, Mapping) else points[line]
            totals[name] = totals.get(name, 0.0) + value
        return totals


def fading(size: float) -> float:
    """The points of a line after `size` characters of its sort: 0, then less with each doubling.

    Sorts that fade alike share any budget evenly, and a lead of one point doubles a sort's share.
    """
    return -log2(1 + size / 400)


def lift_odd_lines(ranking: Ranking, lines: Sequence[str], similar: SimilarLines) -> None:
    """In a text of like lines, those that differ are what a reader looks for."""
    strangest = similar.strangest(_FEW_ODD_LINES // 2)
    floors = dict.fromkeys(strangest, DISTINCT - 0.015)
    if similar.routine_share >= 0.75:
        odd = [
            i
            for i in similar.unlike(_MOST_ODD_LINES)
            if 0 < len(lines[i].strip()) < _LONGEST_LIFTED
        ]
        spent = accumulate(len(lines[line]) + MARKER_SIZE for line in odd)
        floors = {line: fading(size) / 2 for line, size in zip(odd, spent, strict=True)}
        if len(odd) <= _FEW_ODD_LINES:
            floors = dict.fromkeys(odd, ESSENTIAL - 1)
        else:
            floors |= dict.fromkeys(strangest, DISTINCT + 0.3)
    for _kind, head, _stop in ranking.failures:
        if ranking.scores[head] < DISTINCT:
            floors.pop(head, None)
    ranking.lift(N_("odd among like lines"), floors, Reason.OUTLIER)


def lift_ends(ranking: Ranking, lines: Sequence[str], opening: int, closing: int) -> None:
    """Keep the first lines, where a header stands, and the last, where the verdict does."""
    near = range(len(lines))
    first = [line for line in near[:10] if lines[line].strip()][:opening]
    last = [line for line in near[:-11:-1] if lines[line].strip()][:closing]
    failing = {failure.head for failure in ranking.failures}
    for name, chosen, reason in (
        (N_("opening line"), first, Reason.OPENING),
        (N_("closing line"), last, Reason.CLOSING),
    ):
        floors = {
            line: ESSENTIAL - 2
            for line in chosen
            if line not in failing and len(lines[line]) < _LONGEST_LIFTED
        }
        ranking.lift(name, floors, reason)
